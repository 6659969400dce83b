import type { OpenChat } from '../../app/kernel/ports';
import type { PlanFeed } from '../../app/send/planFeed';
import { verdictOn } from '../../app/window/verdict';
import type { Winnow } from '../../app/winnow';
import type { Plan } from '../../core/context/plan';
import type { Remedy } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { fill, find, hint } from '../dom';
import { remedyButton, verdictText } from '../window/verdict';

/** These remedies have a button in the drawer at all times. It is highlighted, and gets no twin. */
const OWN_BUTTONS: Partial<Record<Remedy, string>> = {
  compact: 'winnow_compact_now',
  find_blocks: 'winnow_find_blocks',
  patterns: 'manage_strip_patterns',
};

/** Keeps the top of the drawer saying how the chat stands and what to do next. Returns a function that shows it anew. */
export function bindStanding(app: Winnow, feed: PlanFeed, drawer: HTMLElement, isInView: () => boolean): () => void {
  const plans = new WeakMap<OpenChat, Plan>();
  let drawn = '';
  const show = (): void => {
    const { chat } = app;
    const plan = chat && plans.get(chat);
    const verdict = plan && verdictOn(app.arrival, plan);
    const waiting = chat ? t`Reading the chat…` : t`Open a chat first.`;
    // A button must not be replaced under the pointer, nor a screen reader be told the same twice.
    const state = JSON.stringify(verdict ?? waiting);
    if (state === drawn) return;
    drawn = state;
    const { remedy } = verdict ?? {};
    fill(find(drawer, 'div', 'winnow_verdict'), ...(verdict ? verdictText(verdict) : [hint(waiting)]));
    fill(find(drawer, 'span', 'winnow_remedy'), remedy && !OWN_BUTTONS[remedy] && remedyButton(app, remedy));
    for (const [name, id] of Object.entries(OWN_BUTTONS))
      find(drawer, 'button', id).classList.toggle('winnow-primary', name === remedy);
  };
  feed.subscribe((plan, chat) => {
    plans.set(chat, plan);
    if (isInView()) show();
  });
  // The chat may have been planned while the drawer was still loading.
  feed.refresh();
  return show;
}

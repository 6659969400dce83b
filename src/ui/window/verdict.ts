import { adoptByHand } from '../../app/arrival/offers';
import { setMark } from '../../app/chat/marks';
import type { Winnow } from '../../app/winnow';
import type { Remedy, Verdict } from '../../core/context/verdict';
import { t } from '../../core/i18n';
import { showFindBlocks } from '../blocks/dialog';
import { button, h, hint, icon, type Child } from '../dom';
import { compactByHand, repairByHand } from '../memory/actions';
import { showPatternEditor } from '../patterns/editor';

function switchMemoryOn(app: Winnow): Promise<void> {
  const chat = app.requireChat();
  return app.store.saveState(chat, { injection: { ...app.store.state(chat).injection, enabled: true } });
}

const endOnlyRange = (app: Winnow): Promise<unknown> =>
  setMark(app.requireSession(), 'only', { from: 0, to: app.requireChat().messages.length - 1 }, false);

const switchStrippingOn = (app: Winnow): unknown =>
  app.store.changeSettings((settings) => (settings.content_stripping.apply_to_prompt = true));

export function remedyButton(app: Winnow, remedy: Remedy): HTMLElement {
  const remedies: Record<Remedy, [label: string, tooltip: string, run: (app: Winnow) => unknown]> = {
    compact: [t`Compact Now`, t`Have the model write recaps of all but the newest messages`, compactByHand],
    adopt: [
      t`Adopt them`,
      t`Turns another tool's summaries of this chat into its memory, with no model call.`,
      () => adoptByHand(app.arrival),
    ],
    repair: [t`Repair`, t`Have the model write the out-of-date recaps again`, repairByHand],
    memory_on: [t`Switch the memory on`, t`Send this chat's recaps in place of their messages`, switchMemoryOn],
    send_all: [t`Send all messages again`, t`Remove the range that alone is sent`, endOnlyRange],
    find_blocks: [t`Find status blocks`, t`Look for text that the replies repeat. It calls no model`, showFindBlocks],
    patterns: [t`Manage patterns`, t`See and edit the patterns that tell Winnow what a block is`, showPatternEditor],
    strip_on: [
      t`Switch stripping on`,
      t`Send only the current status block. The chat stays as it is`,
      switchStrippingOn,
    ],
  };
  const [label, title, run] = remedies[remedy];
  const attributes = { class: 'winnow-primary', title, 'data-remedy': remedy, 'data-key': `remedy:${remedy}` };
  return button(label, () => app.attempt(() => run(app)), attributes);
}

export const verdictText = ({ tone, text, advice }: Verdict): Child[] => [
  h(
    'p',
    { class: 'winnow-verdict-text', 'data-tone': tone },
    icon(tone === 'good' ? 'circle-check' : 'triangle-exclamation'),
    h('strong', {}, text),
  ),
  advice && hint(advice),
];

import { findPassages } from '../../app/recall';
import { previewPlan } from '../../app/request/planner';
import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import type { Passage } from '../../core/recall/quote';
import { load } from '../dialog';
import { button, fill, h, hint, type Child } from '../dom';
import { goToButton } from '../window/messageRow';
import type { Frame } from '../window/tab';

export interface RecallView {
  element: HTMLElement;
  /** Shows the passages of the next request, unless the user is trying another message. */
  show(plan: Plan, passages: readonly Passage[]): void;
}

/** The passages that the next request quotes, and a box to see those of any other message. */
export function recallView(frame: Frame): RecallView {
  const { app, session } = frame;
  const [planned, tried] = [h('div'), h('div', { 'aria-live': 'polite' })];
  const label = t`Try a question about the story`;
  const box = h('input', { type: 'search', class: 'text_pole', placeholder: label, 'aria-label': label });

  const draw = (plan: Plan, passages: readonly Passage[]): Child[] => {
    if (!app.store.options(session.chat).recall.enabled) return [hint(t`Recall is switched off.`)];
    if (plan.answering.trim() === '')
      return [hint(t`When your message reaches back to something that is no longer sent, Winnow quotes it.`)];
    if (passages.length === 0) return [hint(t`Nothing would be recalled.`)];
    const row = ({ index, text }: Passage): HTMLElement =>
      h(
        'li',
        { class: 'winnow-message winnow-passage' },
        h('p', {}, index >= 0 && h('b', {}, `#${index} `), text),
        // A prologue's passage has no message in this chat.
        index >= 0 && goToButton(frame, index),
      );
    return [h('ol', { class: 'winnow-list' }, ...passages.map(row))];
  };
  const tryIt = async (): Promise<void> => {
    const text = box.value.trim();
    planned.hidden = text !== '';
    // A slow answer to an earlier question then fills an element that has left the page.
    const result = h('div');
    fill(tried, result);
    if (text === '') return;
    await load(result, t`Reading the chat…`, async () => {
      const plan = await previewPlan(app.planner, text);
      return draw(plan, (await findPassages(app.recall, plan)).passages);
    });
  };
  box.addEventListener('keydown', ({ key, isComposing }) => void (key === 'Enter' && !isComposing && tryIt()));
  box.addEventListener('input', () => void (box.value === '' && tryIt()));
  const ask = button(t`Try`, tryIt, { title: t`Show what sending this would recall. Nothing is sent` });
  return {
    element: h('div', { class: 'winnow-recall' }, h('div', { class: 'winnow-search' }, box, ask), planned, tried),
    show: (plan, passages) => fill(planned, ...draw(plan, passages)),
  };
}

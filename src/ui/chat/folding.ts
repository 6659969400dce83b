import { textOf, type ChatMessage } from '../../core/chat/message';
import type { Span } from '../../core/contentStripping/spans';
import { t } from '../../core/i18n';
import { formatMessagePart, isBeingEdited, redrawMessage, type ShownMessage } from '../../host/page';
import { h } from '../dom';

/** More folds than this in one message are clutter, and each costs a pass through the Markdown renderer. */
const MOST_FOLDS = 12;

/** Joins spans that only white space separates, so that they share one fold. */
function joinNeighbours(text: string, spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const { from, to } of spans) {
    const last = joined.at(-1);
    if (last && text.slice(last.to, from).trim() === '') last.to = to;
    else joined.push({ from, to });
  }
  return joined;
}

/** Folds the stale blocks of a message on screen. With no spans, it undoes any folding. */
export function foldMessage(shown: ShownMessage, message: ChatMessage, stale: readonly Span[]): void {
  const body = shown.element.querySelector('.mes_text');
  const text = textOf(message);
  // A translation on screen is not the text that the spans describe.
  const spans = message.extra?.display_text === undefined ? joinNeighbours(text, stale).slice(0, MOST_FOLDS) : [];
  const key = spans.map(({ from, to }) => `${from}-${to}`).join();
  if (
    !body ||
    isBeingEdited(shown.element) ||
    (body.querySelector<HTMLElement>('.winnow-fold')?.dataset.spans ?? '') === key
  )
    return;
  if (spans.length === 0) {
    redrawMessage(shown);
    return;
  }
  const part = (from: number, to?: number): DocumentFragment =>
    formatMessagePart(text.slice(from, to), message, shown.index);
  const parts = spans.flatMap(({ from, to }, i) => [
    part(spans[i - 1]?.to ?? 0, from),
    h('details', { class: 'winnow-fold', 'data-spans': key }, h('summary', {}, t`Old block`), part(from, to)),
  ]);
  body.replaceChildren(...parts, part(spans.at(-1)?.to ?? 0));
}

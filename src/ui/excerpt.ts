import type { Span } from '../core/spans';
import { t } from '../core/i18n';
import { button, h } from './dom';

const CONTEXT = 120;
const LONGEST_SPAN = 3000;
const MOST_SPANS = 50;

function abridge(text: string, head: number, tail: number): string {
  if (text.length <= head + tail + 20) return text;
  // Whole words, in the scripts that have spaces.
  const start = text.slice(0, head).replace(/ \S{0,20}$/, '');
  const end = text.slice(text.length - tail).replace(/^\S{0,20} /, '');
  return [start, '…', end].filter(Boolean).join(' ');
}

/** The text around the spans, with the spans struck out. */
export function excerpt(text: string, spans: readonly Span[]): HTMLElement {
  const view = h('div', { class: 'winnow-excerpt' });
  let at = 0;
  for (const { from, to } of spans.slice(0, MOST_SPANS)) {
    view.append(abridge(text.slice(at, from), at === 0 ? 0 : CONTEXT, CONTEXT));
    view.append(h('del', {}, h('mark', {}, abridge(text.slice(from, to), LONGEST_SPAN, CONTEXT))));
    at = to;
  }
  view.append(abridge(text.slice(at), CONTEXT, 0));
  return view;
}

export function messageExcerpt({
  index,
  text,
  spans,
}: {
  index: number;
  text: string;
  spans: readonly Span[];
}): HTMLElement {
  return h('div', {}, h('small', {}, t`Message ${index}`), excerpt(text, spans));
}

/** A list that draws a page at a time, so that a long chat cannot freeze the page. */
export function paged<T>(items: readonly T[], pageSize: number, draw: (item: T) => HTMLElement): HTMLElement {
  let shown = 0;
  const more = button('', () => showPage());
  const list = h('div', { class: 'winnow-list' }, more);
  const showPage = (): void => {
    more.before(...items.slice(shown, (shown += pageSize)).map(draw));
    more.textContent = t`Show more (${items.length - shown} left)`;
    if (shown >= items.length) more.remove();
  };
  showPage();
  return list;
}

import { textOf, type ChatMessage } from '../../core/chat/message';
import { mergeSpans, type Span } from '../../core/spans';
import { t } from '../../core/i18n';
import { formatMessage, isBeingEdited, type ShownMessage } from '../../host/page';
import { readRendered, siblingRunsOf, splitAround, type SiblingRun } from './renderedText';

/** More folds than this in one message are clutter, and each costs a pass through the Markdown renderer. */
const MOST_FOLDS = 12;
/** A private-use character, which no format gives a meaning. */
const PLACEHOLDER = '\ue000';
/** A fold inside one of these would be copied with the code, or clicked with the control. */
const UNDIVIDED = 'pre, code, svg, math, a, button, label, select, summary, textarea';

/** What was last done to a message's body. Once the host draws it anew, `nodes` are no longer in it. */
const done = new WeakMap<Element, { key: string; nodes: (Node | null)[] }>();

/** Trims the spans, and joins those that only white space separates, so that they share one fold. */
function joinNeighbours(text: string, spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans) {
    const block = text.slice(span.from, span.to);
    const from = span.to - block.trimStart().length;
    const to = span.from + block.trimEnd().length;
    const last = joined.at(-1);
    if (from >= to) continue;
    if (last && text.slice(last.to, from).trim() === '') last.to = to;
    else joined.push({ from, to });
  }
  return joined;
}

/** The text on screen and its stale blocks. In a translation, those are the blocks that were left as they were. */
function shownText(message: ChatMessage, stale: readonly Span[]): { text: string; spans: Span[] } {
  const saved = textOf(message);
  const display = message.extra?.display_text;
  const text = typeof display === 'string' && display !== '' ? display : saved;
  const inTranslation = ({ from, to }: Span): Span[] => {
    const at = text.indexOf(saved.slice(from, to));
    return at < 0 ? [] : [{ from: at, to: at + to - from }];
  };
  const spans = text === saved ? stale : mergeSpans(stale.slice(0, MOST_FOLDS).flatMap(inTranslation));
  return { text, spans: joinNeighbours(text, spans).slice(0, MOST_FOLDS) };
}

/**
 * Where the blocks lie in the drawn message. Markdown and Regex scripts can turn a block into anything, so the host
 * is asked to draw the message with a placeholder in the block's stead: what differs is the block. A block is
 * left unfolded if it changes how the rest is drawn, or if it is drawn as nothing.
 */
function locate(body: Element, draw: (text: string) => string, text: string, spans: readonly Span[]): Span[] {
  const whole = draw(text);
  // If the screen does not show this text, another extension has replaced it, and no place would be right.
  if (!readRendered(body).text.startsWith(whole)) return [];
  const places = spans.flatMap(({ from, to }) => {
    const [before = '', after, ...more] = draw(text.slice(0, from) + PLACEHOLDER + text.slice(to)).split(PLACEHOLDER);
    if (after === undefined || more.length > 0 || !whole.startsWith(before) || !whole.endsWith(after)) return [];
    return [{ from: before.length, to: whole.length - after.length }];
  });
  return mergeSpans(places.filter(({ from, to }) => from < to));
}

/** Whether the node is visible. A block that the card's own HTML hides or folds needs no fold from Winnow. */
function isInView(node: Node, body: Element): boolean {
  for (let element = node instanceof Element ? node : node.parentElement; element && element !== body;) {
    const { display, visibility } = getComputedStyle(element);
    if (display === 'none' || visibility === 'hidden' || element.matches('details:not([open])')) return false;
    element = element.parentElement;
  }
  return true;
}

/** Whether the run can be wrapped without upsetting what holds it, such as the cells of a table or a grid. */
function canWrap({ parent, nodes }: SiblingRun, body: Element): boolean {
  if (parent === body) return true;
  const laysOutChildren = /flex|grid|table(?!-cell)/.test(getComputedStyle(parent).display);
  const takesSummary = nodes.some((node) => node.nodeName === 'SUMMARY');
  return !laysOutChildren && !takesSummary && !body.contains(parent.closest(UNDIVIDED));
}

function wrap<K extends 'details' | 'span'>(
  { nodes }: SiblingRun,
  tag: K,
  className: string,
): HTMLElementTagNameMap[K] {
  const wrapper = Object.assign(document.createElement(tag), { className });
  nodes[0]?.before(wrapper);
  wrapper.append(...nodes);
  return wrapper;
}

/** The nodes are moved and not copied, so code keeps its highlighting and its copy button. */
function fold(body: Element, place: Span): void {
  const pieces = readRendered(body).pieces.filter(({ from, to }) => from < place.to && place.from < to);
  if (!pieces.some(({ node }) => isInView(node, body))) return;
  splitAround(body, place);
  const runs = siblingRunsOf(body, place);
  const [first, ...later] = runs;
  if (!first || !runs.every((run) => canWrap(run, body))) return;
  const summary = Object.assign(document.createElement('summary'), { textContent: t`Old block` });
  // With "Click to edit" on, the host would open the editor.
  summary.addEventListener('click', (event) => event.stopPropagation());
  const details = wrap(first, 'details', 'winnow-fold');
  details.prepend(summary);
  // A block that starts inside a paragraph and goes on after it has further parts, which open with the first.
  const rest = later.map((run) => wrap(run, 'span', 'winnow-fold-rest'));
  const follow = (): void => rest.forEach((part) => (part.hidden = !details.open));
  details.addEventListener('toggle', follow);
  follow();
}

const wrappersIn = (body: Element): Element[] => [...body.querySelectorAll('.winnow-fold, .winnow-fold-rest')];

function unfold(body: Element): void {
  for (const wrapper of wrappersIn(body)) {
    const parent = wrapper.parentElement;
    wrapper.querySelector(':scope > summary')?.remove();
    wrapper.before(...wrapper.childNodes);
    wrapper.remove();
    parent?.normalize();
  }
}

/** Folds the stale blocks of a message on screen, in what the host has drawn. With no spans, it undoes any folding. */
export function foldMessage(shown: ShownMessage, message: ChatMessage, stale: readonly Span[]): void {
  const body = shown.element.querySelector('.mes_text');
  if (!body || isBeingEdited(shown.element) || (stale.length === 0 && !done.has(body))) return;
  const { text, spans } = shownText(message, stale);
  const key = JSON.stringify([spans, text]);
  const last = done.get(body);
  if (last?.key === key && last.nodes.every((node) => body.contains(node))) return;

  unfold(body);
  const draw = (source: string): string => readRendered(formatMessage(source, message, shown.index)).text;
  if (spans.length > 0) for (const place of locate(body, draw, text, spans)) fold(body, place);
  done.set(body, { key, nodes: [body.firstChild, ...wrappersIn(body)] });
}

import type { Span } from '../../spans';
import { readLines } from './lines';
import { hasWords, withoutTags } from './text';
import { readWrappers } from './wrappers';

/** What rendering hides, or else one character that a reader sees. List numbers are drawn, not selected. */
const PIECE = /<\/?\p{L}[^<>]*>|&\w+;|^(?:```|~~~).*|^ *\d+[.)] |\]\([^()\s]*\)|([\p{L}\p{N}])/gmu;

/** The letters and digits that survive rendering. */
export function visible(text: string): string {
  return text.replace(PIECE, '$1').replace(/[^\p{L}\p{N}]+/gu, '');
}

function findVisible(text: string, wanted: string): Span | undefined {
  const start = visible(text).lastIndexOf(wanted);
  if (start < 0) return undefined;
  let seen = 0;
  let from = 0;
  for (const { 1: character, index } of text.matchAll(PIECE)) {
    if (!character) continue;
    if (seen === start) from = index;
    seen += character.length;
    if (seen >= start + wanted.length) return { from, to: index + character.length };
  }
  return undefined;
}

/** Widens a selection over the marks that rendering took from it. */
function widen(text: string, selected: Span, example: string): Span {
  let { from, to } = selected;
  for (const wrapper of readWrappers(text, 0)) {
    if (wrapper.to <= selected.from || wrapper.from >= selected.to) continue;
    const outside = text.slice(wrapper.from, selected.from) + text.slice(selected.to, wrapper.to);
    if (visible(outside.replace(/<summary[^<>]*>.{0,200}?<\/summary>/, ''))) continue;
    from = Math.min(from, wrapper.from);
    to = Math.max(to, wrapper.to);
  }
  const lines = readLines(text, 0);
  let first = lines.findIndex((line) => line.to > from);
  let last = lines.findIndex((line) => line.to >= to);
  const isFrame = (index: number, blankAt: number): boolean => {
    const line = lines[index];
    if (line?.kind !== 'rule' || line.text.includes('<')) return false;
    return example.includes(line.text) || (!lines[blankAt]?.blankBefore && !/^[`~]/.test(line.text));
  };
  if (!hasWords(withoutTags(text.slice(lines[first]?.from, from)).replace(/^ *\d+[.)] /, ''))) {
    while (isFrame(first - 1, first)) first--;
    from = lines[first]?.from ?? from;
  }
  if (!hasWords(withoutTags(text.slice(to, lines[last]?.to)))) {
    while (isFrame(last + 1, last + 1)) last++;
    to = lines[last]?.to ?? to;
  }
  return { from, to };
}

/** The example as the newest reply that holds it has it, with its Markdown and HTML. Itself when none does. */
export function sourceForm(example: string, replies: readonly string[]): string {
  const wanted = visible(example);
  for (const text of wanted ? replies.toReversed() : []) {
    const exact = text.lastIndexOf(example);
    const span = exact < 0 ? findVisible(text, wanted) : { from: exact, to: exact + example.length };
    if (!span) continue;
    const { from, to } = widen(text, span, example);
    return text.slice(from, to).trim();
  }
  return example;
}

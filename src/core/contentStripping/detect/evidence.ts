import { atEdge, isSpeaker, textOf, type Chat, type Copy } from './chat';
import { wordsOf, type Shape } from './lines';
import { unique } from './source';
import { groupBy, share } from './stats';
import { namesPanel, namesState, namesStory, soundsSpoken } from './vocabulary';

const GAUGE = /\d ?[/%]|\d:\d\d|[█▓▒░■□▰▱●○★☆♥❤]/u;
const wordCount = (text: string): number => wordsOf(text).split(' ').filter(Boolean).length;

/** Whether the value is a number or a gauge with little else. */
export function isMeasure({ value, sentence }: Shape): boolean {
  if (sentence || soundsSpoken(value)) return false;
  return GAUGE.test(value) ? wordCount(value) <= 5 : /\d/.test(value) && wordCount(value) <= 1 && value.length <= 16;
}

/** Whether one label's values read as somebody's lines, or head a chapter or a letter. */
export function isSpeech(chat: Chat, fields: readonly Shape[]): boolean {
  const label = fields[0]?.label ?? '';
  if (isSpeaker(chat, label)) return share(fields, isMeasure) < 0.7;
  // `Day 3: …` opens a diary entry.
  if (namesState(label) && !/\d/.test(label)) return false;
  if (namesStory(label)) return true;
  return share(fields, (field) => field.sentence || soundsSpoken(field.value)) >= 0.35;
}

/** Whether labels come back within a copy or change places between copies, as speakers do and fields do not. */
function takesTurns(copies: readonly (readonly Shape[])[]): boolean {
  const orders = copies.map((copy) => copy.filter((shape) => shape.label && shape.value).map((shape) => shape.key));
  const swapped = (order: string[], i: number): boolean => {
    const places = order.map((key) => orders[i - 1]?.indexOf(key) ?? -1).filter((place) => place >= 0);
    return places.some((place, j) => place < (places[j - 1] ?? -1));
  };
  return (
    orders.filter((order, i) => unique(order).length < order.length || swapped(order, i)).length > orders.length / 4
  );
}

/** The fields of each label that at least half of the copies have. */
export function recurringFields(copies: readonly (readonly Shape[])[]): Shape[][] {
  const groups = groupBy(copies.flat(), (shape) => (shape.kind === 'field' ? shape.key : ''));
  return [...groups.values()].filter(
    (group) => group.length >= Math.max(copies.length / 2, Math.min(copies.length, 2)),
  );
}

function countStateLabels(groups: readonly (readonly Shape[])[]): number {
  return groups.filter(([field]) => namesState(field?.label ?? '')).length;
}

/** Whether the lines hold a table with its labels across the top, and either usual labels or numbers under them. */
function isStateTable(lines: readonly Shape[]): boolean {
  const rule = lines.findIndex((line) => line.kind === 'rule' && /\|.*--/.test(line.text));
  const cellsOf = (line: Shape | undefined): string[] => line?.text.split('|').map((cell) => cell.trim()) ?? [];
  const hasNumbers = cellsOf(lines[rule + 1]).some((cell) => /^\d[\d/%:.,]*$/.test(cell));
  return rule > 0 && cellsOf(lines[rule - 1]).filter(namesState).length >= (hasNumbers ? 1 : 2);
}

/** Whether copies, each a list of lines or cells, record state. Anything in doubt is story. `piped` says that
 * bars separate the cells, which dialogue never has. */
export function recordsState(chat: Chat, copies: readonly (readonly Shape[])[], piped = false): boolean {
  const groups = recurringFields(copies);
  const filled = groups.filter((group) => group.some((field) => field.value));
  const data = filled.filter((group) => !isSpeech(chat, group));
  const named = countStateLabels(data);
  if (named >= 2 || share(copies, isStateTable) >= 0.7) return true;
  const firsts = copies.map((copy) => copy.find((shape) => shape.kind !== 'rule'));
  const titled = share(firsts, (first) => !!first && namesPanel(first.label || first.text)) >= 0.7;
  const items = copies.flatMap((copy) => copy.slice(1)).filter((shape) => shape.kind !== 'rule');
  if (titled && items.length > 0 && share(items, (item) => item.sentence && !item.marker) < 0.5) return true;
  if (data.length * 2 <= filled.length && filled.length > 0) return false;
  const measured = data.filter((group) => share(group, isMeasure) >= 0.7).length;
  if (data.length < 2)
    return items.length >= copies.length && share(items, (item) => isMeasure(item) && GAUGE.test(item.value)) >= 0.7;
  if (measured === data.length) return true;
  if (takesTurns(copies)) return false;
  if (measured + named > 0 || piped || chat.chosen) return true;
  // Words alone: a state keeps its values short, and has more than the two parts of a call and its answer.
  return data.length >= 3 && share(data.flat(), (field) => wordCount(field.value) <= 4) >= 0.7;
}

/** A text that never changes is a refrain, unless it is labelled as blocks are. */
export function changes(chat: Chat, copies: readonly Copy[], shapes: readonly (readonly Shape[])[]): boolean {
  if (chat.chosen || unique(copies.map((copy) => textOf(chat, copy).trim())).length > 1) return true;
  return countStateLabels(recurringFields(shapes)) >= (share(copies, (copy) => atEdge(chat, copy)) >= 0.8 ? 2 : 3);
}

/** A short name: the block's title, or else its first labels. */
export function nameOf(shapes: readonly Shape[], title = ''): string {
  const [first] = shapes.filter((shape) => shape.kind !== 'rule');
  const heading = first && first.kind !== 'field' ? wordsOf(first.text) : '';
  const labels = unique(shapes.filter((shape) => shape.kind === 'field').map((field) => field.label || field.lead));
  return Array.from(title || heading || labels.slice(0, 3).join(', '))
    .slice(0, 40)
    .join('');
}

// Reads one match of a pattern, and compares two. A match that has been read is called a sheet.
import type { Hit } from '../../scan';
import { sum } from '../../tokens';
import { HALF, SOME, unique } from '../detect/stats';
import { hasWords, withoutTags } from '../detect/text';
import { lowerWords, readOutline, readValues, type Outline } from './outline';

export interface Sheet extends Outline {
  /** Several where a pattern takes a block line by line. */
  hits: readonly Hit[];
  /** No story stands before it in its reply, or none after it. */
  opens: boolean;
  ends: boolean;
  /** It ended the reply until that was continued. */
  endedReply?: boolean;
  /** Its values by field. They are read when first asked for. */
  values: () => ReadonlyMap<string, string>;
}

/** Reads the text that `hits` cover. `all` are the reply's hits of every pattern, which do not count as story. */
export function readSheet(text: string, hits: readonly Hit[], all: readonly Hit[], speaker: string): Sheet {
  const own = hits.map(({ from, to }) => text.slice(from, to)).join('\n');
  let values: ReadonlyMap<string, string> | undefined;
  return {
    ...readOutline(own, speaker),
    hits,
    opens: !holdsWords(text, all, 0, hits[0]?.from ?? 0),
    ends: !holdsWords(text, all, hits.at(-1)?.to ?? 0, text.length),
    values: () => (values ??= readValues(own)),
  };
}

/** Reads a block by itself. */
export function readBlock(text: string, speaker: string): Sheet {
  const hits = [{ from: 0, to: text.length, rule: 0 }];
  return readSheet(text, hits, hits, speaker);
}

/** Whether that stretch of the text has words outside the hits. */
export function holdsWords(text: string, hits: readonly Hit[], from: number, to: number): boolean {
  let at = from;
  for (const hit of [...hits, { from: to, to }]) {
    if (hit.to <= at && hit.from < to) continue;
    if (hasWords(withoutTags(text.slice(at, Math.min(hit.from, to))))) return true;
    at = hit.to;
    if (at >= to) break;
  }
  return false;
}

export const countShared = (a: readonly string[], b: readonly string[]): number =>
  a.filter((item) => b.includes(item)).length;

export const haveSameNames = (a: Sheet, b: Sheet): boolean =>
  a.names.length + b.names.length === 0 || countShared(a.names, b.names) > 0;

/** Whether `part` has the first labels of `whole` and no others, as a copy that was cut off does. */
export const isStartOf = (part: Sheet, whole: Sheet): boolean =>
  part.labels.every((label, i) => label === whole.labels[i]);

/** Whether two sheets share most of their labels, or all but one. */
export function haveSameLabels(a: Sheet, b: Sheet): boolean {
  if (isStartOf(a, b)) return true;
  const [shared, most] = [countShared(a.labels, b.labels), Math.max(a.labels.length, b.labels.length)];
  return shared > most * HALF || (shared > 0 && shared === most - 1);
}

/** How alike two values of one field are, from 0 to 1: by their words, and by how near their first numbers are. */
function compareValues(a: string, b: string): number {
  if (a === b) return 1;
  const [x = NaN, y = NaN] = [a, b].map((value) => parseFloat(/\d+/.exec(value)?.[0] ?? ''));
  const [first = [], second = []] = [a, b].map((value) => unique(lowerWords(value)));
  const words = (2 * countShared(first, second)) / (first.length + second.length);
  const numbers = x === y ? 1 : Math.max(0, 1 - Math.abs(x - y) / (Math.max(x, y) * SOME));
  const scores = [words, numbers].filter((score) => !Number.isNaN(score));
  return sum(scores) / Math.max(1, scores.length);
}

/** How well one sheet follows on from another, from 0 to 1: the mean likeness of their values. */
export function continuity(a: Sheet, b: Sheet): number {
  const scores = Array.from(a.values(), ([field, value]) => compareValues(value, b.values().get(field) ?? ''));
  return sum(scores) / Math.max(a.values().size, b.values().size);
}

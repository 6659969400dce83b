// Finds one text in another when it may have been changed a little, by looking for short excerpts of it.
import { groupBy } from '../groupBy';

/** An excerpt is this many characters: about five words, which two texts seldom share by chance. */
export const EXCERPT = 24;
const EXCERPTS_PER_TEXT = 8;

/** Where a text's excerpts start, spread evenly over it. A text shorter than one excerpt has none. */
function excerptStarts({ length }: string): number[] {
  const count = Math.min(EXCERPTS_PER_TEXT, Math.ceil(length / EXCERPT));
  const starts: number[] = [];
  for (let i = 0; i < count && length >= EXCERPT; i++)
    starts.push(Math.round((i * (length - EXCERPT)) / (count - 1 || 1)));
  return starts;
}

const holdsExcerpt = (whole: string, text: string, at: number): boolean => whole.includes(text.slice(at, at + EXCERPT));

/** How much of `text` is in `whole`, from 0 to 1. A short text such as "Yes." counts only in another short one. */
export function shareIn(text: string, whole: string): number {
  const starts = excerptStarts(text);
  if (starts.length === 0) return Number(text !== '' && whole.length < 3 * EXCERPT && whole.includes(text));
  return starts.filter((at) => holdsExcerpt(whole, text, at)).length / starts.length;
}

const TABLE_BITS = 22;
const BASE = 0x01000193;
/** What the first character of an excerpt has been multiplied by when it leaves the rolling hash. */
const LEAVING = Array.from({ length: EXCERPT }).reduce<number>((power) => Math.imul(power, BASE), 1);
const IN_REQUEST = 1;
const EXPECTED = 2;
const LEAST_SHARE_FOUND = 0.75;

const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - TABLE_BITS);

function slotAt(text: string, at: number): number {
  let hash = 0;
  for (let i = at; i < at + EXCERPT; i++) hash = (Math.imul(hash, BASE) + text.charCodeAt(i)) | 0;
  return slotOf(hash);
}

function flagEveryExcerpt(table: Uint8Array, text: string, flag: number): void {
  let hash = 0;
  for (let i = 0; i < text.length; i++) {
    hash = (Math.imul(hash, BASE) + text.charCodeAt(i)) | 0;
    if (i >= EXCERPT) hash = (hash - Math.imul(text.charCodeAt(i - EXCERPT), LEAVING)) | 0;
    const slot = slotOf(hash);
    if (i >= EXCERPT - 1) table[slot] = (table[slot] ?? 0) | flag;
  }
}

/**
 * Returns a test of whether a text is in `request` other than through the `expected` texts. What it shares with those,
 * such as the labels of a status block, counts neither way. A test takes the same time however long the request is,
 * unless the text is found.
 */
export function searchOf(request: string, expected: readonly string[]): (text: string) => boolean {
  const table = new Uint8Array(2 ** TABLE_BITS);
  flagEveryExcerpt(table, request, IN_REQUEST);
  for (const text of expected) flagEveryExcerpt(table, text, EXPECTED);
  return (text) => {
    const starts = excerptStarts(text);
    const flagged: number[] = [];
    let missing = 0;
    for (const at of starts) {
      const flags = table[slotAt(text, at)];
      if (flags === IN_REQUEST) flagged.push(at);
      else if (flags === 0 && ++missing > starts.length * (1 - LEAST_SHARE_FOUND)) return false;
    }
    // Different excerpts can share a slot, so the flagged ones are looked up in the request itself.
    const found = flagged.filter((at) => holdsExcerpt(request, text, at)).length;
    return found >= Math.max(starts.length > 2 ? 2 : 1, (flagged.length + missing) * LEAST_SHARE_FOUND);
  };
}

/** Returns a function that replaces each key of `replacements` in a text, but for keys shorter than an excerpt. */
export function replacerOf(replacements: ReadonlyMap<string, string>): (text: string) => string {
  const longestFirst = [...replacements.keys()]
    .filter((key) => key.length >= EXCERPT)
    .sort((a, b) => b.length - a.length);
  const byOpening = groupBy(longestFirst, (key) => key.slice(0, EXCERPT));
  return (text) => {
    let result = '';
    let done = 0;
    for (let at = 0; at <= text.length - EXCERPT; at = Math.max(at + 1, done)) {
      const key = byOpening.get(text.slice(at, at + EXCERPT))?.find((each) => text.startsWith(each, at));
      if (key === undefined) continue;
      result += text.slice(done, at) + (replacements.get(key) ?? '');
      done = at + key.length;
    }
    return result + text.slice(done);
  };
}

import { fingerprint, joinPrints, printOf, printsOf, splitPrints } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import { hashText } from '../hash';
import type { Chapter } from '../stored/recaps';
import { align, GONE, SURE_RUN, UNKNOWN } from './align';

/** Where a chapter's messages stand now. When all are gone, it ends just before it starts. */
export interface Placement extends Range {
  /** Its messages are all there, together, and say what they said. */
  intact: boolean;
  /** The messages in its range that are edited or new. */
  changed: number[];
  /** Some of its messages are gone. */
  lost: boolean;
  /** By offset in the stored chapter, the message's index now, or `GONE`. */
  indexes: readonly number[];
}

/** Of the messages in a range. The part of it that lies in the prologue has none. */
export const hashRange = (chat: readonly ChatMessage[], { from, to }: Range): string =>
  hashText(joinPrints(chat.slice(Math.max(0, from), Math.max(0, to + 1)).map(printOf)));

/** What ties a chapter to these messages as they are now. */
export function tieTo(chat: readonly ChatMessage[], range: Range): Pick<Chapter, 'prints' | 'after' | 'ended'> {
  const joined = (from: number, end: number): string => joinPrints(chat.slice(from, end).map(printOf));
  const end = range.to + 1;
  const last = chat[range.to];
  return {
    prints: joined(range.from, end),
    after: joined(end, end + SURE_RUN),
    ended: (last && hasMark(last, 'scene_break')) || undefined,
  };
}

const parsed = new WeakMap<Chapter, { joined: string; prints: number[] }>();

function storedPrints(chapter: Chapter): number[] | undefined {
  const joined = chapter.prints;
  if (joined === undefined) return undefined;
  if (parsed.get(chapter)?.joined !== joined) parsed.set(chapter, { joined, prints: splitPrints(joined) });
  return parsed.get(chapter)?.prints;
}

/** The places that one check may try for format 1 chapters that have moved, in all and for each, which bounds its cost. */
const SEARCHES = { inAll: 800, nearby: 10, onward: 30 };

/** Returns a function that finds chapters of format 1, in order, by the hash of their exact text. */
function hashFinder(chat: readonly ChatMessage[]): (chapter: Chapter) => number | undefined {
  let exact: string[] | undefined;
  let starts: Map<string, number[]> | undefined;
  let searches = SEARCHES.inAll;
  let [shift, free] = [0, 0];
  const startsOf = (all: readonly string[]): Map<string, number[]> => {
    const found = new Map<string, number[]>();
    all.forEach((print, i) => found.get(print)?.push(i) ?? found.set(print, [i]));
    return found;
  };
  return ({ from, to, first = '', hash }) => {
    const all = (exact ??= chat.map(fingerprint));
    const standsAt = (start: number): boolean =>
      all[start] === first && hashText(all.slice(start, start + to - from + 1).join()) === hash;
    const expected = from + shift;
    let found = [from, expected].find(standsAt);
    if (found === undefined && searches > 0) {
      const candidates = (starts ??= startsOf(all)).get(first) ?? [];
      // After a short deletion it is near its old place, and after a long one soon after the last chapter that was found.
      const near = (index: number, before: number, after: number): number[] => {
        const at = candidates.findLastIndex((start) => start < index) + 1;
        return candidates.slice(Math.max(0, at - before), at + after);
      };
      const tried = [...near(expected, SEARCHES.nearby, 2), ...near(free, 0, SEARCHES.onward)];
      searches -= tried.length;
      found = tried.find(standsAt);
    }
    if (found !== undefined) [shift, free] = [found - from, found + to - from + 1];
    return found;
  };
}

interface Sought {
  chapter: Chapter;
  prints: readonly number[];
  /** Where all its messages were seen to stand, with no alignment needed. */
  start: number | undefined;
}

function seek(chapters: readonly Chapter[], chat: readonly ChatMessage[], now: readonly number[]): Sought[] {
  const findByHash = hashFinder(chat);
  return chapters.map((chapter) => {
    const prints = storedPrints(chapter);
    if (prints) {
      const inPlace = prints.every((print, i) => now[chapter.from + i] === print);
      return { chapter, prints, start: inPlace ? chapter.from : undefined };
    }
    const start = findByHash(chapter);
    const size = Math.min(chapter.to - chapter.from + 1, chat.length + 1);
    const found = start === undefined ? Array<number>(size).fill(UNKNOWN) : now.slice(start, start + size);
    return { chapter, prints: found, start };
  });
}

/** For each of these chapters, the index in `now` of each of its messages. `now` starts at the chat index `base`. */
function alignChapters(sought: readonly Sought[], now: readonly number[], base: number): number[][] {
  // The chat as the chapters remember it. What lay between them is unknown, but for the messages just after each.
  const before: number[] = [];
  const settled: (number | undefined)[] = [];
  const addGap = (previous: Chapter | undefined, length: number): void => {
    const after = splitPrints(length > 0 ? (previous?.after ?? '') : '');
    for (let i = 0; i < Math.min(length, now.length); i++) before.push(after[i] ?? UNKNOWN);
  };
  const offsets = sought.map(({ chapter, prints, start }, i) => {
    const previous = sought[i - 1]?.chapter;
    addGap(previous, previous ? chapter.from - previous.to - 1 : base > 0 ? 0 : chapter.from);
    const offset = before.length;
    prints.forEach((print, k) => {
      before.push(print);
      if (start !== undefined && start >= base && start + k - base < now.length) settled[offset + k] = start + k - base;
    });
    return offset;
  });
  addGap(sought.at(-1)?.chapter, SURE_RUN);
  const indexes = align(before, now, settled).map((index) => (index === GONE ? GONE : index + base));
  return sought.map(({ prints }, i) => indexes.slice(offsets[i], (offsets[i] ?? 0) + prints.length));
}

/** @param free The messages that no other chapter has. */
function placementAt(
  indexes: readonly number[],
  prints: readonly number[],
  now: readonly number[],
  free: Range,
): Placement {
  let from = indexes.find((index) => index !== GONE) ?? free.from;
  let to = indexes.findLast((index) => index !== GONE) ?? free.from - 1;
  const missing = prints.filter((_, k) => indexes[k] === GONE);
  // An alignment keeps the order, so it misses a message that has been moved to the chapter's very edge.
  const hasMovedTo = (index: number): boolean => {
    const print = now[index] ?? UNKNOWN;
    return (
      index >= free.from && index <= free.to && missing.includes(print) && now.indexOf(print) === now.lastIndexOf(print)
    );
  };
  while (hasMovedTo(from - 1)) from--;
  while (hasMovedTo(to + 1)) to++;
  const changed: number[] = [];
  let next = from;
  indexes.forEach((index, k) => {
    if (index === GONE) return;
    while (next < index) changed.push(next++);
    if (prints[k] !== now[next++] && prints[k] !== UNKNOWN) changed.push(index);
  });
  while (next <= to) changed.push(next++);
  const lost = missing.some((print) => !changed.some((index) => now[index] === print));
  return { from, to, intact: !lost && changed.length === 0 && prints[0] !== UNKNOWN, changed, lost, indexes };
}

const undisturbed = new WeakMap<Chapter, Placement>();

/** The placement of a chapter whose messages all stand at `start`. At most sends that is every chapter. */
function standing({ chapter, prints, start: from = 0 }: Sought): Placement {
  const known = undisturbed.get(chapter);
  if (known?.from === from && known.indexes.length === prints.length) return known;
  const indexes = prints.map((_, i) => from + i);
  const placement = { from, to: from + prints.length - 1, intact: true, changed: [], lost: false, indexes };
  undisturbed.set(chapter, placement);
  return placement;
}

/** Finds each chapter's messages. Deleting or inserting a message touches its own chapter and only moves the later ones. */
export function placeChapters(chapters: readonly Chapter[], chat: readonly ChatMessage[]): Placement[] {
  if (chapters.length === 0) return [];
  const now = printsOf(chat);
  const sought = seek(chapters, chat, now);
  const endOf = (one: Sought | undefined): number => (one?.start === undefined ? 0 : one.start + one.prints.length);
  const isDisturbed = ({ start }: Sought, i: number): boolean => start === undefined || start < endOf(sought[i - 1]);
  const first = sought.findIndex(isDisturbed);
  if (first < 0) return sought.map(standing);

  // Only what lies between the undisturbed chapters at either end is aligned, with one of those on each side as a bound.
  const from = Math.max(0, first - 1);
  const base = first > 0 ? (sought[from]?.start ?? 0) : 0;
  const bound = sought.findLastIndex(isDisturbed) + 1;
  const isBounded = (sought[bound]?.start ?? -1) >= endOf(sought[first - 1]);
  const end = isBounded ? bound + 1 : sought.length;
  const middle = sought.slice(from, end);
  const limit = isBounded ? endOf(sought[bound]) : now.length;
  const located = alignChapters(middle, now.slice(base, limit), base);
  let next = limit;
  const nextStarts = located
    .toReversed()
    .map((indexes) => {
      const after = next;
      next = indexes.find((index) => index !== GONE) ?? next;
      return after;
    })
    .reverse();
  let free = base;
  const aligned = located.map((indexes, i) => {
    const placement = placementAt(indexes, middle[i]?.prints ?? [], now, {
      from: free,
      to: (nextStarts[i] ?? limit) - 1,
    });
    free = placement.to + 1;
    return placement;
  });
  return [...sought.slice(0, from).map(standing), ...aligned, ...sought.slice(end).map(standing)];
}

// The memory is a tree: chapters are written from messages, and merged recaps from other recaps.
import type { Absent } from '../story/audience';
import { GONE } from './align';
import type { Placement } from './placement';
import type { Range } from '../chat/range';
import type { Recap, Chapter, Merged } from '../stored/recaps';

/**
 * How a recap stands to the chat as it is now:
 * - `current`: it tells of its messages as they are.
 * - `outdated`: one of them has changed. It may still be sent, with a correction, so that the story stays covered.
 * - `withheld`: it tells of a message that is kept from the model, or of an ending that was deleted. It is never sent.
 * - `orphaned`: its messages or its sources are gone, so it stands for nothing.
 */
export type RecapStatus = 'current' | 'outdated' | 'withheld' | 'orphaned';

/**
 * A recap, with where it stands in the chat as it is now. The chapters of a prologue stand before message 0, one place
 * each: three of them are at -3, -2 and -1. So they are ordered and merged by the same rules as all others.
 */
export interface Placed<R extends Recap = Recap> extends Range {
  recap: R;
  status: RecapStatus;
  /** For a withheld recap, the cause: a key of the rule for what may be seen, such as `unseen`, or `deleted`. */
  withheldFor?: string;
  /** The members who do not get it, since they did not see all that it tells of. */
  absent: Absent;
  /** Some of them saw part of that, so it is to be cut anew, or merged anew. */
  mixed: boolean;
  /** Its place among the recaps of its level, from 1. */
  number: number;
  sources: Placed[];
  /** The recap that is built on it. */
  parent?: Placed;
}

export interface PlacedChapter extends Placed<Chapter>, Placement {
  /** The messages that it read, and that are now kept from the model. */
  barred: readonly number[];
  /** The messages that an order kept from it, and that it may now read. */
  regained: readonly number[];
}

export interface Memory {
  /** In the order of the story. */
  chapters: PlacedChapter[];
  /** Sources come before what is built on them. */
  merged: Placed<Merged>[];
  /** Many messages were hidden, and their chapters stay until the user says whether those are still history. */
  hiddenInDoubt?: number;
}

export const isCurrent = ({ status }: Pick<Placed, 'status'>): boolean => status === 'current';
export const isWithheld = ({ status }: Pick<Placed, 'status'>): boolean => status === 'withheld';
/** Whether any message, or any part of the prologue, is left for it to stand for. */
export const standsForStory = (placed: Placed): boolean => hasMessages(placed) && placed.status !== 'orphaned';
/** Whether it tells only of the story before this chat. */
export const isPrologue = ({ from, to }: Range): boolean => from < 0 && to < 0;
/** False once all its messages have been deleted. That cannot happen to a prologue. */
export const hasMessages = (range: Range): boolean => range.from <= range.to;
export const follows = (before: Range | undefined, after: Range): boolean => before?.to === after.from - 1;
export const isChapter = (placed: Placed): placed is PlacedChapter => placed.recap.level === 'chapter';
export const allRecaps = (memory: Memory): Placed[] => [...memory.chapters, ...memory.merged];
export const byStoryOrder = (a: Range, b: Range): number => a.from - b.from;

/** The chapters under a recap. */
export function chaptersUnder(placed: Placed, found: PlacedChapter[] = []): PlacedChapter[] {
  if (isChapter(placed)) found.push(placed);
  for (const source of placed.sources) chaptersUnder(source, found);
  return found;
}

/** The recaps that are built on this one, nearest first. */
export const ancestorsOf = ({ parent }: Placed): Placed[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** By chat index, the messages of a chapter that its writer was not shown, with the reason. */
export function unreadOf({ recap, indexes }: PlacedChapter): Map<number, string> {
  const unread = new Map<number, string>();
  for (const [offset, reason] of Object.entries(recap.unread)) {
    const index = indexes[Number(offset)] ?? GONE;
    if (index !== GONE) unread.set(index, reason);
  }
  return unread;
}

/** The messages of a chapter that an out-of-date recap of them tells wrongly, or not at all. */
export function changesOf({ recap, indexes, changed, regained }: PlacedChapter): number[] {
  const amended = (recap.amended ?? []).map((offset) => indexes[offset] ?? GONE).filter((index) => index !== GONE);
  return [...new Set([...changed, ...amended, ...regained])].sort((a, b) => a - b);
}

/** The largest recaps that pass the test and tell only of messages that the cut-off has passed, oldest first. */
export function largestRecaps(memory: Memory, test: (placed: Placed) => boolean = () => true): Placed[] {
  const usable = (placed: Placed): Placed[] =>
    hasMessages(placed) && test(placed) && chaptersUnder(placed).every(({ recap }) => recap.live)
      ? [placed]
      : placed.sources.flatMap(usable);
  return allRecaps(memory)
    .filter(({ parent, status }) => !parent && status !== 'orphaned')
    .flatMap(usable)
    .sort(byStoryOrder);
}

/** The largest current recaps that stand for messages before `end`. */
export const topRecaps = (memory: Memory, end = Infinity): Placed[] =>
  largestRecaps(memory, (placed) => isCurrent(placed) && placed.to < end);

/** The first index that the recaps do not cover. */
export function cutoffOf(recaps: readonly Placed[]): number {
  // The span of a scattered recap holds scenes that it does not tell of.
  const told = (placed: Placed): Range[] => (placed.recap.scattered ? placed.sources.flatMap(told) : [placed]);
  const ranges = recaps.flatMap(told).sort(byStoryOrder);
  return ranges.reduce((cutoff, range) => (range.from <= cutoff && cutoff <= range.to ? range.to + 1 : cutoff), 0);
}

// In a group with secrets, the recaps that the same members get form a thread. Only those can be merged with each
// other, so the threads that a member gets must share that member's budget.
import { FRAME_TOKENS, noteTokens, recapTokens } from './injection';
import { notesBeside } from './selection';
import { isSameAbsence } from '../story/audience';
import type { Sizes } from './merging';
import { sum } from '../tokens';
import { chaptersUnder, type Placed, type Memory } from './tree';

export interface Thread {
  /** Its largest recaps, oldest first. */
  recaps: Placed[];
  /** The tokens that it may take, so that none of its readers is over the budget. */
  share: number;
  /** The tokens by which it should shrink. 0 or less while it is within its share, or its readers within the budget. */
  excess: number;
}

/** The messages under a thread, but at least one for each chapter. A thread four times as long gets twice the share. */
const weightOf = (recaps: readonly Placed[]): number =>
  Math.sqrt(sum(recaps.flatMap((placed) => chaptersUnder(placed)).map(({ from, to }) => to - from + 1)));

/** The threads that anyone reads, the one that is furthest over its share first. */
export function crowdedThreads(memory: Memory, top: readonly Placed[], { budget, members = [] }: Sizes): Thread[] {
  const groups: Placed[][] = [];
  for (const placed of top.filter(({ mixed }) => !mixed)) {
    const group = groups.find(([first]) => first && isSameAbsence(first.absent, placed.absent));
    if (group) group.push(placed);
    else groups.push([placed]);
  }
  const notes = notesBeside(memory, top);
  const readers = members.map((member) => {
    const isRead = ({ absent }: Placed): boolean => !absent.includes(member);
    const read = groups.filter((recaps) => recaps.every(isRead));
    const fixed = FRAME_TOKENS + sum(notes.filter(isRead).map(noteTokens));
    const over = fixed + sum(read.flat().map(recapTokens)) - budget;
    return { read, over, perWeight: Math.max(0, budget - fixed) / sum(read.map(weightOf)) };
  });
  const threads = groups.flatMap((recaps): Thread | [] => {
    const own = readers.filter(({ read }) => read.includes(recaps));
    if (own.length === 0) return [];
    const share = Math.floor(weightOf(recaps) * Math.min(...own.map(({ perWeight }) => perWeight)));
    const overShare = sum(recaps.map(recapTokens)) - share;
    return { recaps, share, excess: Math.min(overShare, Math.max(...own.map(({ over }) => over))) };
  });
  const overShare = ({ recaps, share }: Thread): number => sum(recaps.map(recapTokens)) - share;
  return threads.sort((a, b) => overShare(b) - overShare(a));
}

import type { Range } from '../chat/range';
import { formatMemory, memoryTokens, withinBudget } from './injection';
import { chaptersUnder, topRecaps, type Memory, type Placed } from './validity';

export interface MemoryAsk {
  /** The tokens that the memory may take. */
  budget: number;
  /** No recap may tell of this index or a later one. */
  end: number;
  /** Whether all these messages together could return to the request word for word. */
  fits(returning: readonly Range[]): boolean;
}

/** Messages that a sent recap stands for. */
export interface Cover extends Range {
  /** By chat index, the messages that its writer was not shown, with the reason. */
  unread: ReadonlyMap<number, string>;
}

export interface SelectedMemory {
  /** In the order of the story. */
  recaps: Placed[];
  text: string;
  tokens: number;
  covers: Cover[];
  /** The changed messages under an out-of-date recap that stays. The plan sends their text. */
  corrections: number[];
  overBudget: boolean;
}

/** Chooses the recaps of one request. */
export function selectMemory(memory: Memory, ask: MemoryAsk): SelectedMemory {
  const usable = topRecaps(memory, ask.end);
  const recaps = withinBudget(usable, ask.budget);
  const covers = recaps.flatMap(chaptersUnder).map(({ from, to, recap }) => ({
    from,
    to,
    unread: new Map(Object.entries(recap.unread).map(([offset, reason]) => [from + Number(offset), reason])),
  }));
  return {
    recaps,
    text: formatMemory(recaps),
    tokens: memoryTokens(recaps),
    covers,
    corrections: [],
    overBudget: memoryTokens(usable) > ask.budget,
  };
}

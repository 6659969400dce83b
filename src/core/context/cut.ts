// A cut is the first message of the history that is sent. It moves rarely and far, so that a cache holds between moves.
import { fingerprint } from '../chat/fingerprint';
import { exchangeStart, type ChatMessage } from '../chat/message';
import type { Entry } from './entry';

/** More deletions than this before a cut have changed the prefix anyway. */
const FURTHEST_MOVE = 200;
/** How much emptier than two steps a history must be before its cut moves back. */
const SLACK = 0.05;

export interface CutPosition {
  index: number;
  /** The fingerprint of the message there. */
  first: string;
}

export function storeCut(chat: readonly ChatMessage[], index: number): CutPosition {
  const first = chat[index];
  return first && index > 0 ? { index, first: fingerprint(first) } : { index: 0, first: '' };
}

/** Where a stored cut stands now; 0 if its message is gone. */
export function locateCut(chat: readonly ChatMessage[], cut: CutPosition): number {
  const start = Math.min(cut.index, chat.length - 1);
  for (let index = start; index > Math.max(0, start - FURTHEST_MOVE); index--) {
    const message = chat[index];
    if (message && fingerprint(message) === cut.first) return index;
  }
  return 0;
}

export interface CutRules {
  /** The tokens for everything that is counted against the limit, `spent` included. */
  limit: number;
  /** The limit when nothing is cut, if that is higher. */
  limitUncut?: number;
  /** The tokens that no cut saves. */
  spent: number;
  /** The share of the limit that is in use just after a move. */
  refill: number;
  /** The cut does not pass this index. */
  floor: number;
  /** Where it stood for the last request. */
  held: number;
  /** Whether the request is otherwise as it was then. If not, the cache is lost anyway and messages may return. */
  steady: boolean;
}

export interface FoundCut {
  index: number;
  /** The tokens that were counted, which is all of them only when the index is 0. */
  counted: number;
}

/**
 * Finds the cut among `movable`, the entries that may give way, counting from the newest and no further than it must.
 * With a limit of 1,000 and a refill of 0.8, the cut holds until the history passes 1,000, then leaves at most 800.
 */
export async function findCut(
  movable: readonly Entry[],
  chat: readonly ChatMessage[],
  rules: CutRules,
  cost: (entry: Entry) => Promise<number>,
): Promise<FoundCut> {
  const { limit, refill, floor, held } = rules;
  const worthHolding = limit * Math.max(2 * refill - 1 - SLACK, refill / 2);
  let counted = rules.spent;
  let afterStep = chat.length;
  let heldFits = true;
  /** The tokens of the request if the cut stays where it is. */
  let ifHeld = counted;
  for (const entry of movable.toReversed()) {
    if (entry.index < held && heldFits && rules.steady && ifHeld >= worthHolding) {
      return { index: Math.min(held, floor), counted };
    }
    counted += await cost(entry);
    if (entry.index >= held) ifHeld = counted;
    if (counted <= limit * refill) afterStep = entry.index;
    if (counted > limit && entry.index >= held) heldFits = false;
    if (counted > (rules.limitUncut ?? limit)) {
      const whole = exchangeStart(chat, afterStep, 1);
      // The newest reply is what the user answers, so it stays even if the message before it cannot.
      const stepped = Math.min(whole > (movable.at(-1)?.index ?? 0) ? afterStep : whole, floor);
      return { index: heldFits ? Math.min(held, stepped) : stepped, counted };
    }
  }
  return { index: 0, counted };
}

// The user's explicit orders. They hold however much room there is.
import { exchangeStart, isReply } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import { discard, isSent, leaveOut, type Entry } from './entry';

export const isInOnlyRange = ({ message }: Entry): boolean => hasMark(message, 'only');

/** Leaves out the messages outside the only-range, and returns that range if there is one. */
export function applyOnlyRange(entries: readonly Entry[]): Range | undefined {
  const first = entries.find(isInOnlyRange);
  for (const entry of first ? entries : []) if (!isInOnlyRange(entry)) discard(entry, 'outside_only');
  return first && { from: first.index, to: entries.findLastIndex(isInOnlyRange) };
}

/** Keeps the newest `count` messages, less the replies that would be left without their user message. */
export function keepLast(entries: readonly Entry[], count: number): void {
  const sent = entries.filter(isSent);
  if (sent.length <= count) return;
  const messages = sent.map((entry) => entry.message);
  const start = exchangeStart(messages, sent.length - count, 1);
  // The newest replies are what the user answers, so they stay even without the message before them.
  const first = messages.slice(start).some(isReply) ? start : sent.length - count;
  for (const entry of sent.slice(0, first)) leaveOut(entry, 'keep_last');
}

/** Leaves out the replies to a user message that was sent before `drop_before`. */
export function dropOrphanedReplies(entries: readonly Entry[]): void {
  let orphaned = false;
  for (const entry of entries) {
    if (entry.message.is_user) orphaned = entry.visibility.history === 'before_date';
    else if (orphaned) discard(entry, 'before_date');
  }
}

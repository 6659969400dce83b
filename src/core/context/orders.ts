// The user's explicit orders. They hold however much room there is.
import { exchangeStart } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import type { Clock } from './attachments';
import { isSent, leaveOut, type Entry } from './entry';

export const isInOnlyRange = ({ message }: Entry): boolean => hasMark(message, 'only');

/** Leaves out skipped messages and those outside the only-range, and returns that range if there is one. */
export function applySelection(entries: readonly Entry[]): Range | undefined {
  const first = entries.find(isInOnlyRange);
  for (const entry of entries) {
    if (hasMark(entry.message, 'skip')) leaveOut(entry, 'skipped');
    else if (first && !isInOnlyRange(entry)) leaveOut(entry, 'outside_only');
  }
  return first && { from: first.index, to: entries.findLastIndex(isInOnlyRange) };
}

/** Keeps the newest `count` messages, less the replies that would be left without their user message. */
export function keepLast(entries: readonly Entry[], count: number): void {
  const sent = entries.filter(isSent);
  if (sent.length <= count) return;
  const messages = sent.map((entry) => entry.message);
  for (const entry of sent.slice(0, exchangeStart(messages, sent.length - count, 1))) leaveOut(entry, 'keep_last');
}

export function dropBefore(entries: readonly Entry[], date: number, clock: Clock): void {
  if (!(date > 0)) return;
  let orphaned = false;
  for (const entry of entries.filter(isSent)) {
    const old = clock.sentAt(entry.message) < date;
    if (entry.message.is_user) orphaned = old;
    if (old || orphaned) leaveOut(entry, 'before_date');
  }
}

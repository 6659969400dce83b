import { fingerprint } from '../chat/fingerprint';
import { exchangeStart, type ChatMessage } from '../chat/message';
import type { Trim } from '../stored/chatState';
import type { CountTokens } from '../tokens';
import type { Clock } from './attachments';
import { billedText, isPinned, isSent, leaveOut, type Entry } from './entry';
import type { Reason } from './reasons';

/** A trim leaves this share of the budget in use, so that many turns pass before the next one. */
const SHARE_AFTER_TRIM = 0.6;

const NO_TRIM: Trim = { budget: 0, index: 0, first: '' };

/** Leaves out the first `count` of the entries, and the replies that would be left without their user message. */
function leaveOutOldest(sent: readonly Entry[], count: number, reason: Reason): void {
  if (count <= 0) return;
  const messages = sent.map((entry) => entry.message);
  for (const entry of sent.slice(0, exchangeStart(messages, count, 1))) leaveOut(entry, reason);
}

export function keepLast(entries: readonly Entry[], count: number): void {
  if (count === 0) return;
  const sent = entries.filter(isSent);
  leaveOutOldest(sent, sent.length - count, 'keep_last');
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

/** Where the stored cut stands now, if it was made under this budget and its message is still there. */
function heldCut(chat: readonly ChatMessage[], trim: Trim, budget: number): number {
  if (trim.budget !== budget) return 0;
  for (let index = Math.min(trim.index, chat.length - 1); index > 0; index--) {
    const message = chat[index];
    if (message && fingerprint(message) === trim.first) return index;
  }
  return 0;
}

export interface ChatBudget {
  tokens: number;
  /** The pinned messages' tokens, which no cut saves. */
  pins: number;
  trim: Trim;
  /** The first of the recent messages, which are never trimmed. */
  recent: number;
}

/** Holds the chat under its budget by a cut that moves rarely and far. Only what may be sent is counted. */
export async function trimToBudget(
  entries: readonly Entry[],
  chat: readonly ChatMessage[],
  budget: ChatBudget,
  count: CountTokens,
): Promise<{ trim: Trim; tooSmall: boolean }> {
  if (budget.tokens === 0) return { trim: NO_TRIM, tooSmall: false };
  const sent = entries.filter(isSent);
  let total = budget.pins;
  let cut = Math.min(heldCut(chat, budget.trim, budget.tokens), budget.recent);
  let roomy = chat.length;
  let tooSmall = total > budget.tokens;
  for (const entry of sent.toReversed()) {
    if (entry.index < cut) break;
    if (!isPinned(entry)) total += await count(billedText(entry));
    if (total <= budget.tokens * SHARE_AFTER_TRIM) roomy = entry.index;
    if (total <= budget.tokens) continue;
    tooSmall ||= entry.fixed || entry.index >= budget.recent;
    cut = Math.min(exchangeStart(chat, roomy, 1), budget.recent);
    break;
  }
  for (const entry of sent) if (entry.index < cut) leaveOut(entry, 'chat_budget');
  const first = chat[cut];
  return {
    trim: first && cut > 0 ? { budget: budget.tokens, index: cut, first: fingerprint(first) } : NO_TRIM,
    tooSmall,
  };
}

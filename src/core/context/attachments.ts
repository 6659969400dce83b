import { hasMedia, isReply, isToolCall, type ChatMessage, type ToolInvocation } from '../chat/message';
import type { Budget } from '../stored/settings';
import type { CountTokens } from '../tokens';
import { isPinned, isSent, leaveOut, shorten, type Entry } from './entry';

/** These stand in for a result, because providers reject a call that has none. The model reads them. */
const LEFT_OUT = '[Output left out]';
const SHORTENED = ' [Rest left out]';
const LEAST_WORTH_SENDING = 20;

export interface Clock {
  now: number;
  /** When the message was sent, in milliseconds, or NaN. */
  sentAt: (message: ChatMessage) => number;
}

const invocationsOf = (entry: Entry): ToolInvocation[] => entry.message.extra?.tool_invocations ?? [];

async function cutTo(text: string, tokens: number, room: number, count: CountTokens): Promise<string> {
  for (let share = room / tokens; share * tokens >= LEAST_WORTH_SENDING; share *= 0.8) {
    const cut = text.slice(0, Math.floor(text.length * share)).replace(/[\ud800-\udbff]$/, '') + SHORTENED;
    if ((await count(cut)) <= room) return cut;
  }
  return LEFT_OUT;
}

async function fitResults(calls: readonly Entry[], budget: number, count: CountTokens): Promise<void> {
  let room = budget;
  for (const entry of calls.toReversed()) {
    const tools = invocationsOf(entry).map((invocation) => ({ ...invocation }));
    for (const tool of tools.toReversed()) {
      const result = tool.result ?? '';
      if (result.length <= LEFT_OUT.length) continue;
      const tokens = room > 0 ? await count(result) : Infinity;
      if (tokens > room && !entry.fixed) {
        tool.result = room > 0 ? await cutTo(result, tokens, room, count) : LEFT_OUT;
        entry.tools = tools;
        shorten(entry, 'tool_budget');
      }
      room -= tokens;
    }
  }
}

/** Applies the tool rules to finished calls: those that a reply or a user message follows. */
export async function limitTools(
  entries: readonly Entry[],
  budget: Budget,
  clock: Clock,
  count: CountTokens,
): Promise<void> {
  const lastSpoken = entries.findLast(({ message }) => isReply(message) || message.is_user)?.index ?? -1;
  const calls = entries.filter((entry) => isToolCall(entry.message) && isSent(entry));
  const oldest = budget.tool_max_age_minutes > 0 ? clock.now - budget.tool_max_age_minutes * 60_000 : undefined;
  for (const entry of calls) {
    if (entry.fixed || entry.index > lastSpoken) continue;
    if (budget.hide_tool_calls) leaveOut(entry, 'tool_call');
    else if (oldest !== undefined && clock.sentAt(entry.message) < oldest) leaveOut(entry, 'tool_age');
    else if (budget.hide_tool_output) {
      entry.tools = invocationsOf(entry).map((invocation) => ({ ...invocation, result: LEFT_OUT }));
      shorten(entry, 'tool_output');
    }
  }
  const whole = calls.filter((entry) => isSent(entry) && !entry.tools);
  if (budget.max_tool_tokens > 0) await fitResults(whole, budget.max_tool_tokens, count);
}

export function limitMedia(entries: readonly Entry[], keep: number): void {
  if (keep === 0) return;
  for (const entry of entries.filter((e) => isSent(e) && hasMedia(e.message)).slice(0, -keep)) {
    if (isPinned(entry)) continue;
    entry.withoutMedia = true;
    if (entry.text.trim() === '') leaveOut(entry, 'media');
    else shorten(entry, 'media');
  }
}

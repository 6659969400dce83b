import { textOf } from '../chat/message';
import { t } from '../i18n';
import { memoryTokens } from '../memory/injection';
import { estimateTokens, type CountTokens } from '../tokens';
import { billedText, isPinned, isSent, type Entry, type State } from './entry';
import type { Plan, Warning } from './plan';
import { describeReason, type Reason } from './reasons';

export interface MessageReport {
  index: number;
  state: State;
  reason: string;
  /** What it costs in the request: 0 when it is not sent. */
  tokens: number;
  estimate?: true;
}

export interface Report {
  messages: MessageReport[];
  tokens: Record<'context' | 'total' | 'other' | 'memory' | 'pins' | 'chat' | 'tools' | 'saved', number>;
  warnings: string[];
}

export interface Surroundings {
  /** The card, system prompt, World Info and all else that is neither chat nor memory. */
  otherTokens: number;
  /** What the host dropped from the last real request, while that still tells. */
  dropped: ReadonlySet<number> | undefined;
}

export function describeWarning(warning: Warning): string {
  return {
    chat_budget: t`The chat budget is too small for the pins and the recent messages. They are sent anyway: raise the budget or unpin some.`,
    pin_budget: t`Pinned messages go over the budget for memory and pins. They are sent anyway: raise the budget or unpin some.`,
    memory_budget: t`The memory is over its budget, so some messages may be back in the prompt. Press Compact Now, or raise the budget.`,
  }[warning];
}

/** Counts what is sent from the newest message back, and stops once it passes `limit`. */
export async function countSent(plan: Plan, limit: number, count: CountTokens): Promise<Map<Entry, number>> {
  const counts = new Map<Entry, number>();
  let total = 0;
  for (const entry of plan.entries.toReversed()) {
    if (total > limit) break;
    if (!isSent(entry)) continue;
    const tokens = await count(billedText(entry));
    counts.set(entry, tokens);
    total += tokens;
  }
  return counts;
}

/** The plan as the user sees it, with what the host drops on top of it. */
export async function buildReport(plan: Plan, around: Surroundings, count: CountTokens): Promise<Report> {
  const context = plan.contextSize;
  const other = around.otherTokens;
  const memory = memoryTokens(plan.recaps);
  const counts = await countSent(plan, context, count);
  const tokens = { context, total: other + memory, other, memory, pins: 0, chat: 0, tools: 0, saved: -memory };
  let full = false;

  const describe = (entry: Entry): MessageReport => {
    const { index, message } = entry;
    const row = (state: State, reason: Reason, cost = 0): MessageReport => ({
      index,
      state,
      reason: describeReason(reason),
      tokens: cost,
    });
    if (entry.state !== 'full' && entry.reason !== 'hidden' && entry.reason !== 'absent') {
      const before = billedText({ ...entry, text: textOf(message), tools: undefined });
      tokens.saved += estimateTokens(before) - (isSent(entry) ? estimateTokens(billedText(entry)) : 0);
    }
    if (!isSent(entry)) return row(entry.state, entry.reason);
    if (around.dropped?.has(index)) return row('omitted', 'dropped');
    const cost = counts.get(entry) ?? estimateTokens(billedText(entry));
    full ||= tokens.total + cost > context;
    if (full && !around.dropped) return { ...row('omitted', 'may_drop'), estimate: true };
    tokens.total += cost;
    tokens[isPinned(entry) ? 'pins' : message.is_system ? 'tools' : 'chat'] += cost;
    // The last real request still held it, and that fact outranks a guess about the next.
    return full ? { ...row(entry.state, 'may_drop', cost), estimate: true } : row(entry.state, entry.reason, cost);
  };

  const messages = plan.entries.toReversed().map(describe).reverse();
  tokens.saved = Math.max(0, tokens.saved);
  return { messages, tokens, warnings: plan.warnings.map(describeWarning) };
}

import { estimateTokens, sum } from '../tokens';
import { billedText, isInHistory, isPinned, isSent, type Cost, type Entry, type State } from './entry';
import { tokensOf, type InjectionKey } from './injections';
import type { Plan } from './plan';
import { describeReason } from './reasons';
import { examplesIn } from './room';
import { describeWarning } from './warnings';

export interface MessageReport {
  index: number;
  state: State;
  reason: string;
  /** What it costs in the request: 0 when it is not sent. */
  tokens: number;
  /** It is left out for lack of room, and the room is not measured yet. */
  estimate?: true;
}

export type RequestPart = 'other' | 'memory' | 'facts' | 'pins' | 'chat' | 'tools' | 'recall';

export interface Report {
  messages: MessageReport[];
  /** The parts add up to `total`. `lore` is the share of `other` that World Info takes. */
  tokens: Record<RequestPart | 'lore' | 'context' | 'total' | 'saved', number>;
  warnings: string[];
}

/** The history's tokens without Winnow, as far as the host would fit them into `space`. They are estimated by length. */
function historyWithoutWinnow(entries: readonly Entry[], costs: ReadonlyMap<Entry, number>, space: number): number {
  const estimated = sum(Array.from(costs.keys(), (entry) => estimateTokens(billedText(entry))));
  const scale = estimated > 0 ? sum([...costs.values()]) / estimated : 1;
  let tokens = 0;
  for (const entry of entries.toReversed()) {
    if (entry.offered === '' || entry.reason === 'pinned_hidden') continue;
    const whole = billedText({ ...entry, text: entry.offered, tools: undefined });
    const cost = (entry.state === 'full' ? costs.get(entry) : undefined) ?? estimateTokens(whole) * scale;
    if (tokens + cost > space) break;
    tokens += cost;
  }
  return Math.round(tokens);
}

/** The plan as the user sees it, with every message that is sent counted. */
export async function buildReport(plan: Plan, cost: Cost): Promise<Report> {
  const { entries, injections, rest, contextSize: context } = plan;
  const costs = new Map<Entry, number>();
  for (const entry of entries.filter(isSent)) costs.set(entry, await cost(entry));

  const injected = (key: InjectionKey): number => tokensOf(injections.filter((each) => each.key === key));
  const parts: Record<RequestPart, number> = {
    other: rest.tokens,
    memory: injected('memory') + injected('ledger') + injected('corrections'),
    facts: injected('facts'),
    pins: 0,
    chat: plan.typedTokens,
    tools: 0,
    recall: injected('recall'),
  };
  for (const [entry, tokens] of costs) {
    if (isInHistory(entry)) parts[isPinned(entry) ? 'pins' : entry.message.is_system ? 'tools' : 'chat'] += tokens;
  }
  parts.other += examplesIn(context - sum(Object.values(parts)), rest);
  const total = sum(Object.values(parts));

  const fixed = rest.tokens + plan.typedTokens;
  const bare = fixed + historyWithoutWinnow(entries, costs, context - fixed);
  const saved = Math.max(0, bare + examplesIn(context - bare, rest) - total);
  return {
    messages: entries.map((entry) => ({
      index: entry.index,
      state: entry.state,
      reason: describeReason(entry.reason),
      tokens: costs.get(entry) ?? 0,
      ...(entry.reason === 'context_full' && !rest.measured && { estimate: true }),
    })),
    tokens: { context, total, ...parts, lore: rest.lore, saved },
    warnings: plan.warnings.map(describeWarning),
  };
}

import { textOf } from '../../core/chat/message';
import { NO_MATCH } from '../../core/contentStripping/match';
import type { Span } from '../../core/spans';
import { staleHits } from '../../core/context/currentBlocks';
import type { Plan } from '../../core/context/plan';
import { scanChat, scanIn } from '../kernel/matching/chatScan';
import type { Kernel } from '../kernel/kernel';

/**
 * By chat index from `from` on, the blocks in the saved texts that the plan does not take for the current ones.
 * The newest on screen is never called old, even if it is not sent, as when a Regex script keeps it from the model.
 */
export async function staleSpans(
  { scanner }: Pick<Kernel, 'scanner'>,
  plan: Plan,
  from: number,
): Promise<Map<number, Span[]>> {
  const messages = plan.entries.map(({ message }) => message);
  const { patterns, scans } = await scanChat(scanner, plan.patterns, messages);
  const entries = plan.entries.slice(from);
  // The depths are those of the next send, which adds a message unless the user's own is waiting for an answer.
  let depth = entries.filter(({ message }) => !message.is_system).length + (messages.at(-1)?.is_user ? 0 : 1);
  const holders = entries.map(({ message, index }) => ({
    message,
    text: () => textOf(message),
    hits: scanIn(message, scans[index] ?? NO_MATCH).hits,
    depth: message.is_system ? Infinity : --depth,
  }));
  const stale = staleHits(patterns, holders);
  return new Map(
    entries.map(({ index, currentRules = [] }, i) => {
      const current = currentRules.map((rule) => plan.patterns[rule]);
      return [index, stale[i]?.filter(({ rule, replaced }) => replaced ?? !current.includes(patterns[rule])) ?? []];
    }),
  );
}

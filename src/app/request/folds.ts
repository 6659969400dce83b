import { textOf } from '../../core/chat/message';
import { NO_MATCH } from '../../core/contentStripping/match';
import type { Span } from '../../core/spans';
import { staleHits } from '../../core/context/currentBlocks';
import type { Plan } from '../../core/context/plan';
import type { Kernel } from '../kernel/kernel';
import { sourceOf } from '../kernel/matching/scanner';

/**
 * By chat index from `from` on, the blocks in the saved texts that the plan does not take for the current ones.
 * The newest on screen is never called old, even if it is not sent, as when a Regex script keeps it from the model.
 */
export async function staleSpans(
  { scanner }: Pick<Kernel, 'scanner'>,
  plan: Plan,
  from: number,
): Promise<Map<number, Span[]>> {
  const entries = plan.entries.slice(from);
  const { patterns, scans } = await scanner.scan(
    plan.patterns,
    entries.map(({ message }) => sourceOf(message)),
  );
  const matched = entries.map(({ message }, i) => ({
    message,
    text: () => textOf(message),
    hits: (scans[i] ?? NO_MATCH).hits,
  }));
  const stale = staleHits(patterns, matched);
  return new Map(
    entries.map(({ index, currentRules = [] }, i) => {
      const current = currentRules.map((rule) => plan.patterns[rule]);
      return [index, stale[i]?.filter(({ rule }) => !current.includes(patterns[rule])) ?? []];
    }),
  );
}

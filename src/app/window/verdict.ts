import type { Plan } from '../../core/context/plan';
import { verdictOf, type Circumstances, type Verdict } from '../../core/context/verdict';
import { waitingChapters } from '../../core/memory/compaction';
import type { Arrival } from '../arrival/arrival';
import { toolToAdopt } from '../arrival/offers';
import type { Session } from '../kernel/session';
import { Work, nextCutoff } from '../memory/work';

function strippingIn({ store, scanner, chat }: Session): Circumstances['stripping'] {
  const patterns = store.patterns(chat);
  if (patterns.length === 0) return 'no_patterns';
  if (!store.settings().content_stripping.apply_to_prompt) return 'off';
  return scanner.runnable(patterns).length < patterns.length ? 'pattern_cannot_run' : 'on';
}

function hasWork(work: Work, { memoryBudget }: Plan): boolean {
  const open = [...work.failures, ...work.scenes(), ...waitingChapters(work.memory, work.end)];
  if (open.length > 0 || work.needsRepair()) return true;
  return work.merge({ budget: memoryBudget, room: Infinity }, false) !== undefined;
}

/** The verdict on a plan of the open chat's next request. */
export function verdictOn(arrival: Arrival, plan: Plan): Verdict {
  const { session } = arrival;
  const { injection, chapters } = session.state();
  return verdictOf(plan, {
    memoryOn: injection.enabled,
    hasPrologue: chapters.some(({ prologue }) => prologue),
    toolToAdopt: toolToAdopt(arrival),
    compactsByItself: session.options().auto_compact,
    canCompact: () => hasWork(new Work(session, nextCutoff(session)), plan),
    stripping: strippingIn(session),
  });
}

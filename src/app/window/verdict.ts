import type { Plan } from '../../core/context/plan';
import { verdictOf, type Circumstances, type Verdict } from '../../core/context/verdict';
import { waitingChapters } from '../../core/memory/compaction';
import { toolToAdopt } from '../arrival/offers';
import { Work, nextCutoff } from '../memory/work';
import type { Winnow } from '../winnow';

async function whyBlocksAreSent(app: Winnow): Promise<Circumstances['blocksSent']> {
  const { session, blockWatch } = app.requireOpen();
  const patterns = session.patterns();
  if (patterns.length > 0 && !app.store.settings().content_stripping.apply_to_prompt) return 'stripping_off';
  if (app.scanner.runnable(patterns).length < patterns.length) return 'pattern_cannot_run';
  return (await blockWatch.hasUnstripped(app)) ? 'no_pattern' : undefined;
}

function hasWork(work: Work, { memoryBudget }: Plan): boolean {
  const open = [...work.failures, ...work.scenes(), ...waitingChapters(work.memory, work.end)];
  if (open.length > 0 || work.needsRepair()) return true;
  return work.merge({ budget: memoryBudget, room: Infinity }, false) !== undefined;
}

/** The verdict on a plan of the open chat's next request. */
export async function verdictOn(app: Winnow, plan: Plan): Promise<Verdict> {
  const { session, arrival } = app.requireOpen();
  const blocksSent = await whyBlocksAreSent(app);
  const { enabled, injection, chapters } = session.state();
  return verdictOf(plan, {
    winnowOn: enabled,
    memoryOn: injection.enabled,
    hasPrologue: chapters.some(({ prologue }) => prologue),
    toolToAdopt: toolToAdopt(arrival),
    compactsByItself: session.options().auto_compact,
    canCompact: () => hasWork(new Work(session, nextCutoff(session)), plan),
    blocksSent,
  });
}

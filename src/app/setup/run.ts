import { assertOpen } from '../kernel/store';
import { compactNow } from '../memory/compact';
import { previewPlan } from '../request/planner';
import type { ChatFeatures } from '../winnow';
import { storeAnswers } from './answers';
import type { SetupStep, StepId } from './step';
import { wouldCompact } from './steps';

export interface SetupResult {
  done: StepId[];
  /** For each step that was done: what changed, and where to undo it. */
  changes: string[];
}

/** Does the `chosen` ones of the `offered` steps, and remembers the others as refused. */
export async function runSteps(
  { session }: ChatFeatures,
  offered: readonly SetupStep[],
  chosen: readonly SetupStep[],
): Promise<SetupResult> {
  const changes: string[] = [];
  for (const step of chosen) {
    assertOpen(session.chat);
    changes.push(await step.run());
  }
  const done = [...new Set(chosen.map(({ id }) => id))];
  const unticked = offered.filter((step) => !chosen.includes(step)).map(({ id }) => id);
  storeAnswers(session, done, unticked);
  if (done.length > 0) await session.store.saveState(session.chat, {});
  return { done, changes };
}

/** Runs the compaction that the set-up announced, unless stripping or adopting has made it needless. */
export async function compactAfterSetup({ recapper, planner }: ChatFeatures, { done }: SetupResult): Promise<void> {
  if (done.includes('auto_compact') && wouldCompact(recapper, await previewPlan(planner)))
    await compactNow(recapper, { unasked: true });
}

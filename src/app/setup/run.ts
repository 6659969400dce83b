import { assertOpen } from '../kernel/store';
import { compactNow } from '../memory/compact';
import { previewPlan } from '../request/planner';
import type { ChatFeatures } from '../winnow';
import { storeAnswers } from './answers';
import type { SetupStep, StepId } from './step';
import { wouldCompact } from './steps';

/**
 * Does the `chosen` ones of the `offered` steps, and remembers the others as refused. It stops at a step that fails.
 * @param onChange Told after each step what it changed, and where to undo that.
 */
export async function runSteps(
  { session }: ChatFeatures,
  offered: readonly SetupStep[],
  chosen: readonly SetupStep[],
  onChange?: (text: string) => void,
): Promise<StepId[]> {
  for (const step of chosen) {
    assertOpen(session.chat);
    const change = await step.run();
    onChange?.(change);
  }
  const done = [...new Set(chosen.map(({ id }) => id))];
  const unticked = offered.filter((step) => !chosen.includes(step)).map(({ id }) => id);
  storeAnswers(session, done, unticked);
  if (done.length > 0) await session.store.saveState(session.chat, {});
  return done;
}

/** Runs the compaction that the set-up announced, unless stripping or adopting has made it needless. */
export async function compactAfterSetup({ recapper, planner }: ChatFeatures, done: readonly StepId[]): Promise<void> {
  if (done.includes('auto_compact') && wouldCompact(recapper, await previewPlan(planner)))
    await compactNow(recapper, { unasked: true });
}

import { overlaps, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { waitingChapters } from '../../core/memory/compaction';
import { isFailureOf } from '../../core/memory/failures';
import { afterSettledScenes } from '../../core/memory/sceneBreak';
import type { Failure } from '../../core/stored/recaps';
import type { Running } from '../operationQueue';
import { previewPlan } from '../request/planner';
import { Cancelled, type OpenChat } from '../ports';
import { claimCompaction } from '../saving/compactionClaim';
import type { Winnow } from '../winnow';
import { dateChapters } from './dates';
import { failuresOf, keepRecaps } from './records';
import { startRun, type Run } from './run';
import { endOfCompaction, Work } from './work';

/** One piece of work for the scheduler. */
export interface Task {
  /** Two tasks of one key are the same work, and the second joins the first. */
  key: string;
  title: string;
  /** The messages that it would send to the model, to be announced first. */
  stretches(): Range[];
  /** Resolves to what failed and was passed over. */
  perform(running: Running): Promise<Failure[]>;
}

/** Another tab is doing the work. That is no failure, and no reason to pause. */
export class Elsewhere extends Cancelled {}

/** Lets work that was passed over be tried again. */
function forgetFailures(app: Winnow, chat: OpenChat, forgotten: readonly Failure[]): Promise<void> {
  const stands = (failure: Failure): boolean => !forgotten.some((other) => isFailureOf(other, failure.level, failure));
  return app.store.keepState(chat, { failures: failuresOf(app, chat).filter(stands) });
}

async function mend(run: Run, scenes: (work: Work) => Range[]): Promise<void> {
  await run.rewriteChapters();
  await run.writeScenes(scenes);
}

/**
 * Recaps what lies before the newest messages, merges to the budget and moves the cut-off.
 * @param retry Failures to try again, once all else is written: scenes that always fail must not hold up the rest.
 */
export function compaction(app: Winnow, chat: OpenChat, retry: readonly Failure[] = []): Task {
  // Messages that arrive meanwhile wait for the next compaction.
  const target = endOfCompaction(app, chat);
  const end = (): number => Math.min(target, endOfCompaction(app, chat));
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(app, chat, running, end);
    const claim = await claimCompaction(app, chat);
    if (!claim) throw new Elsewhere(t`Another tab is compacting this chat.`);
    try {
      await run.quoteGaps();
      await mend(run, (work) => work.scenes());
      if (retry.length > 0) {
        await forgetFailures(app, chat, retry);
        await mend(run, (work) => work.scenes());
      }
      await run.repairMerged();
      await run.mergeToBudget(true);
      await dateChapters(app, chat);
    } finally {
      // However it ends, the cut-off passes what was finished in one step, so that the prompt's prefix changes once.
      const moving = chat.isOpen() ? keepRecaps(app, chat, new Work(app, chat, end()).withCutoffMoved()) : undefined;
      await Promise.resolve(moving).finally(() => claim.release());
    }
    return run.failed;
  };
  const stretches = (): Range[] => {
    const work = new Work(app, chat, end());
    return [...work.rewrites(), ...work.scenesToWrite(), ...retry.filter(({ level }) => level === 'chapter')];
  };
  return { key: 'compaction', title: t`Writing recaps`, stretches, perform };
}

/** Whether a compaction would have anything to do. */
export async function canCompact(app: Winnow, chat: OpenChat): Promise<boolean> {
  const work = new Work(app, chat);
  if (work.scenes().length > 0 || work.needsRepair() || waitingChapters(work.memory, work.end).length > 0) return true;
  return work.merge({ budget: (await previewPlan(app, chat)).memoryBudget, room: Infinity }, false) !== undefined;
}

/** Brings the recaps that are out of date up to date, and leaves the cut-off where it is. */
export function repair(app: Winnow, chat: OpenChat, retry: readonly Failure[] = []): Task {
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(app, chat, running, () => endOfCompaction(app, chat));
    await keepRecaps(app, chat, app.store.state(chat));
    await forgetFailures(app, chat, retry);
    await mend(run, (work) => work.holes());
    await run.repairMerged();
    await run.mergeToBudget(false);
    return run.failed;
  };
  const stretches = (): Range[] => {
    const work = new Work(app, chat);
    return [...work.rewrites(), ...work.holes()];
  };
  return { key: 'repair', title: t`Repairing the memory`, stretches, perform };
}

/** Recaps the scenes that have ended. Their chapters wait for the next compaction. */
export function endedScenes(app: Winnow, chat: OpenChat): Task {
  const before = afterSettledScenes(chat.messages);
  const end = (): number => Math.min(before, chat.messages.length);
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(app, chat, running, end);
    await run.writeScenes((work) => work.scenesToWrite());
    return run.failed;
  };
  return {
    key: 'scenes',
    title: t`Writing recaps`,
    stretches: () => new Work(app, chat, end()).scenesToWrite(),
    perform,
  };
}

/** Tries one failed recap again. */
export function retryOf(app: Winnow, chat: OpenChat, failure: Failure): Task {
  const end = (): number => endOfCompaction(app, chat);
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(app, chat, running, () =>
      Math.min(chat.messages.length, Math.max(end(), failure.to + 1)),
    );
    await forgetFailures(app, chat, [failure]);
    await mend(run, (work) =>
      work
        .scenes()
        .filter((scene) => overlaps(scene, failure))
        .map(({ from, to }) => ({ from, to: Math.min(to, failure.to) })),
    );
    await keepRecaps(app, chat, new Work(app, chat, Math.min(end(), failure.to + 1)).withCutoffMoved());
    await run.repairMerged();
    await run.mergeToBudget(false);
    return run.failed;
  };
  return { key: `retry ${failure.level} ${failure.from}`, title: t`Writing recaps`, stretches: () => [], perform };
}

import type { Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { waitingChapters } from '../../core/memory/compaction';
import { afterSettledScenes } from '../../core/memory/sceneBreak';
import type { Failure } from '../../core/stored/recaps';
import type { Running } from '../kernel/queue';
import type { Caller } from '../recapCalls/caller';
import { dateChapters } from './dates';
import { keepRecaps } from './records';
import { startRun } from './run';
import { endOfCompaction, Work, nextCutoff } from './work';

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

/**
 * Recaps what lies before the newest messages, merges to the budget and moves the cut-off.
 * @param retry Failures to try again, once all else is written: scenes that always fail must not hold up the rest.
 */
export function compaction(caller: Caller, retry: readonly Failure[] = []): Task {
  const { session } = caller;
  const { chat } = session;
  // Messages that arrive meanwhile wait for the next compaction.
  const target = nextCutoff(session);
  const end = (): number => Math.min(target, endOfCompaction(session));
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(caller, running, end);
    try {
      await run.quoteGaps();
      await run.rewriteChapters();
      await run.writeScenes((work) => work.scenes());
      await run.retry(retry);
      await run.repairMerged();
      await run.mergeToBudget(true);
      await dateChapters(session);
    } finally {
      // However it ends, the cut-off passes what was finished in one step, so that the prompt's prefix changes once.
      if (chat.isOpen()) await keepRecaps(session, new Work(session, end()).withCutoffMoved());
    }
    return run.failed;
  };
  const stretches = (): Range[] => {
    const work = new Work(session, end());
    return [...work.rewrites(), ...work.scenesToWrite(), ...retry.filter(({ level }) => level === 'chapter')];
  };
  return { key: 'compaction', title: t`Writing recaps`, stretches, perform };
}

/** Whether a compaction would have anything to do. */
export async function canCompact(caller: Caller): Promise<boolean> {
  const work = new Work(caller.session, nextCutoff(caller.session));
  if (work.scenes().length > 0 || work.needsRepair() || waitingChapters(work.memory, work.end).length > 0) return true;
  return work.merge({ budget: await caller.memoryBudget(), room: Infinity }, false) !== undefined;
}

/** Brings the recaps that are out of date up to date, and leaves the cut-off where it is. */
export function repair(caller: Caller, retry: readonly Failure[] = []): Task {
  const { session } = caller;
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(caller, running, () => endOfCompaction(session));
    await keepRecaps(session, session.state());
    await run.rewriteChapters();
    await run.writeScenes((work) => work.holes());
    await run.retry(retry);
    await run.repairMerged();
    await run.mergeToBudget(false);
    return run.failed;
  };
  const stretches = (): Range[] => {
    const work = new Work(session);
    return [...work.rewrites(), ...work.holes()];
  };
  return { key: 'repair', title: t`Repairing the memory`, stretches, perform };
}

/** Recaps the scenes that have ended. Their chapters wait for the next compaction. */
export function endedScenes(caller: Caller, retry: readonly Failure[] = []): Task {
  const { session } = caller;
  const { chat } = session;
  const before = afterSettledScenes(chat.messages);
  const end = (): number => Math.min(before, chat.messages.length);
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(caller, running, end);
    await run.writeScenes((work) => work.scenesToWrite());
    await run.retry(retry);
    return run.failed;
  };
  return {
    key: 'scenes',
    title: t`Writing recaps`,
    stretches: () => new Work(session, end()).scenesToWrite(),
    perform,
  };
}

/** Tries one failed recap again. */
export function retryOf(caller: Caller, failure: Failure): Task {
  const { session } = caller;
  const { chat } = session;
  const end = (): number => endOfCompaction(session);
  const perform = async (running: Running): Promise<Failure[]> => {
    const run = await startRun(caller, running, () => Math.min(chat.messages.length, Math.max(end(), failure.to + 1)));
    await run.retry([failure]);
    await keepRecaps(session, new Work(session, Math.min(end(), failure.to + 1)).withCutoffMoved());
    await run.repairMerged();
    await run.mergeToBudget(false);
    return run.failed;
  };
  return { key: `retry ${failure.level} ${failure.from}`, title: t`Writing recaps`, stretches: () => [], perform };
}

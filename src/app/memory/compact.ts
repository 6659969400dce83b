import { t } from '../../core/i18n';
import { describeFailure } from '../../core/memory/failures';
import { remerge } from '../../core/memory/merging';
import { chaptersIn, withoutVouchesAbove } from '../../core/memory/recapEdits';
import {
  hasMessages,
  standsForStory,
  isChapter,
  isPrologue,
  isCurrent,
  ancestorsOf,
  type Placed,
} from '../../core/memory/tree';
import type { Failure } from '../../core/stored/recaps';
import { setMark } from '../chat/marks';
import type { Running } from '../kernel/queue';
import type { Recapper } from './recapper';
import { saveResults } from '../saving/saveResults';
import { checkedMemory, failuresOf, findRecap, keepRecaps } from './records';
import { startRun } from './run';
import type { Start } from './scheduler';
import { canCompact, compaction, endedScenes, repair, retryOf } from './tasks';
import { endOfCompaction, Work } from './work';
import { writeChapters, writeMerged } from './write';

/** "Compact Now". False when there was nothing to do. During a run it waits for that, and ends if that is cancelled. */
export async function compactNow(recapper: Recapper, start: Pick<Start, 'unasked'> = {}): Promise<boolean> {
  const { session } = recapper;
  const scheduler = recapper.scheduler;
  const joined = scheduler.underWay;
  await joined;
  await checkedMemory(session);
  const failures = failuresOf(session);
  if (failures.length === 0 && !(await canCompact(recapper))) {
    await scheduler.resume();
    return joined !== undefined;
  }
  await scheduler.run(compaction(recapper, failures), start);
  return true;
}

/** "Repair": writes again what is out of date. False when all of that is the user's own, or nothing is. */
export async function repairMemory(recapper: Recapper): Promise<boolean> {
  const { session } = recapper;
  const work = new Work(session);
  const failed = work.failures.filter((failure) => chaptersIn(work.memory, failure).length > 0);
  const hasGone = work.memory.chapters.some((chapter) => !hasMessages(chapter) && !chapter.recap.edited);
  if (failed.length === 0 && !hasGone && !work.needsRepair()) return false;
  await recapper.scheduler.run(repair(recapper, failed));
  return true;
}

/** Ends a pause and goes on with what is left. After an error that is "Retry", and the failed scenes are tried again last. */
export async function resumeRecaps(recapper: Recapper): Promise<void> {
  const { scheduler } = recapper;
  const { reason, task, error } = scheduler.pause ?? {};
  const start = { unasked: reason !== 'declined' };
  const retry = error === undefined ? [] : failuresOf(recapper.session);
  if (task === 'scenes') await scheduler.run(endedScenes(recapper, retry), start);
  else if (task === 'repair') await scheduler.run(repair(recapper, retry), start);
  else if (retry.length > 0 || (await canCompact(recapper))) await scheduler.run(compaction(recapper, retry), start);
  else await scheduler.resume();
}

export function retryFailure(recapper: Recapper, failure: Failure): Promise<void> {
  return recapper.scheduler.run(retryOf(recapper, failure));
}

/** Excludes the messages of a failed scene from memory. Their chapter then needs no call, and says that it read none. */
export async function leaveOut(recapper: Recapper, failure: Failure): Promise<void> {
  await setMark(recapper.session, 'exclude', failure, true);
  await retryFailure(recapper, failure);
}

/** Whether there is still something to make the recap from. */
export const canRemake = (placed: Placed): boolean =>
  standsForStory(placed) && !(isChapter(placed) && isPrologue(placed)) && placed.sources.every(isCurrent);

/** Writes one recap again, at the user's word, and then what is built on it. An edit made since the click wins. */
export function redoRecap(recapper: Recapper, id: string): Promise<void> {
  const { session } = recapper;
  const { chat } = session;
  const asked = findRecap(session.memory(), id)?.recap;
  const run = async (running: Running): Promise<void> => {
    await session.store.saveState(chat, {}, running.signal);
    const steps = await startRun(recapper, running, () => endOfCompaction(session));
    steps.writing.writer.writesAnew = true;
    const memory = session.memory();
    const placed = findRecap(memory, id);
    if (!placed) throw new Error(t`That recap no longer exists.`);
    if (!canRemake(placed)) throw new Error(t`What this recap was made from is gone or out of date.`);
    const redo = async (): Promise<boolean> =>
      isChapter(placed)
        ? writeChapters(session, steps.writing, [placed], [placed])
        : writeMerged(session, steps.writing, remerge(memory, placed, await steps.sizes()), false);
    if (placed.recap.text === asked?.text && (await redo()))
      await keepRecaps(session, withoutVouchesAbove(session.state(), [placed]));
    const above = ancestorsOf(placed).map(({ recap }) => recap.id);
    await steps.repairMerged(({ recap }) => above.includes(recap.id));
    await steps.mergeToBudget(false);
    await recapper.scheduler.resume();
    await saveResults(session, running.signal);
    for (const failure of steps.failed) session.host.notify('error', describeFailure(failure));
  };
  return recapper.scheduler.once(`redo ${id}`, () =>
    session.queue.add({ type: 'generate_scene_recap', title: t`Redoing a recap`, run }),
  );
}

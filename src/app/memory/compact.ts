import { t } from '../../core/i18n';
import { describeFailure } from '../../core/memory/failures';
import { remerge } from '../../core/memory/merging';
import { chaptersIn, withoutVouchesAbove } from '../../core/memory/recapEdits';
import { ancestorsOf, hasMessages, isChapter, isPrologue, type Placed } from '../../core/memory/validity';
import type { Failure } from '../../core/stored/recaps';
import { setMark } from '../chat/marks';
import type { Running } from '../operationQueue';
import type { Winnow } from '../winnow';
import { checkedMemory, failuresOf, findRecap, keepRecaps } from './records';
import { startRun } from './run';
import { schedulerOf, type Start } from './scheduler';
import { canCompact, compaction, endedScenes, repair, retryOf } from './tasks';
import { endOfCompaction, Work } from './work';
import { writeChapters, writeMerged } from './write';

/** "Compact Now". False when there was nothing to do. During a run it waits for that, and ends if that is cancelled. */
export async function compactNow(app: Winnow, start: Pick<Start, 'unasked'> = {}): Promise<boolean> {
  const session = app.requireSession();
  const { chat } = session;
  const scheduler = schedulerOf(app, session);
  const joined = scheduler.underWay;
  await joined;
  await checkedMemory(app, chat);
  const failures = failuresOf(app, chat);
  if (failures.length === 0 && !(await canCompact(app, chat))) {
    await scheduler.resume();
    return joined !== undefined;
  }
  await scheduler.run(compaction(app, chat, failures), start);
  return true;
}

/** "Repair": writes again what is out of date. False when all of that is the user's own, or nothing is. */
export async function repairMemory(app: Winnow): Promise<boolean> {
  const chat = app.requireChat();
  const work = new Work(app, chat);
  const failed = work.failures.filter((failure) => chaptersIn(work.memory, failure).length > 0);
  const hasGone = work.memory.chapters.some((chapter) => !hasMessages(chapter) && !chapter.recap.edited);
  if (failed.length === 0 && !hasGone && !work.needsRepair()) return false;
  await schedulerOf(app).run(repair(app, chat, failed));
  return true;
}

/** Ends a pause and goes on with what is left, passing over the scenes that have failed. */
export async function resumeRecaps(app: Winnow): Promise<void> {
  const chat = app.requireChat();
  const scheduler = schedulerOf(app);
  const unasked = scheduler.pause?.reason !== 'declined';
  const interrupted = scheduler.pause?.task;
  if (interrupted === 'scenes') await scheduler.run(endedScenes(app, chat), { unasked });
  else if (interrupted === 'repair') await scheduler.run(repair(app, chat), { unasked });
  else if (await canCompact(app, chat)) await scheduler.run(compaction(app, chat), { unasked });
  else await scheduler.resume();
}

export function retryFailure(app: Winnow, failure: Failure): Promise<void> {
  return schedulerOf(app).run(retryOf(app, app.requireChat(), failure));
}

/** Excludes the messages of a failed scene from memory. Their chapter then needs no call, and says that it read none. */
export async function leaveOut(app: Winnow, failure: Failure): Promise<void> {
  await setMark(app, 'exclude', failure, true);
  await retryFailure(app, failure);
}

/** Whether there is still something to make the recap from. */
export const canRemake = (placed: Placed): boolean =>
  hasMessages(placed) &&
  !placed.detached &&
  !(isChapter(placed) && isPrologue(placed)) &&
  placed.sources.every(({ valid }) => valid);

/** Writes one recap again, at the user's word, and then what is built on it. An edit made since the click wins. */
export function redoRecap(app: Winnow, id: string): Promise<void> {
  const chat = app.requireChat();
  const asked = findRecap(app.memory(chat), id)?.recap;
  const run = async (running: Running): Promise<void> => {
    await app.store.saveState(chat, {}, running.signal);
    const steps = await startRun(app, chat, running, () => endOfCompaction(app, chat));
    const memory = app.memory(chat);
    const placed = findRecap(memory, id);
    if (!placed) throw new Error(t`That recap no longer exists.`);
    if (!canRemake(placed)) throw new Error(t`What this recap was made from is gone or out of date.`);
    const redo = (): Promise<boolean> =>
      isChapter(placed)
        ? writeChapters(app, steps.writing, [placed], [placed])
        : writeMerged(app, steps.writing, remerge(memory, placed, steps.sizes), false);
    if (placed.recap.text === asked?.text && (await redo()))
      await keepRecaps(app, chat, withoutVouchesAbove(app.store.state(chat), [placed]));
    const above = ancestorsOf(placed).map(({ recap }) => recap.id);
    await steps.repairMerged(({ recap }) => above.includes(recap.id));
    await steps.mergeToBudget(false);
    await schedulerOf(app).resume();
    await app.store.saveState(chat, {}, running.signal);
    for (const failure of steps.failed) app.host.notify('error', describeFailure(failure));
  };
  return schedulerOf(app).once(`redo ${id}`, () =>
    app.queue.add({ type: 'generate_scene_recap', title: t`Redoing a recap`, run }),
  );
}

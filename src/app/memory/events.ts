import { withoutFuture } from '../../core/memory/recapEdits';
import { previewPlan } from '../request/planner';
import { isCompactionUnfinished } from '../saving/claim';
import { dateChapters } from './dates';
import { detectScene } from './detectScene';
import { considerCompaction } from './due';
import type { Recapper } from './recapper';
import { checkedMemory } from './records';
import { reviewMemory, settle, takeNews, recordLostEnd } from './review';
import { compaction, endedScenes, type Task } from './tasks';

/** Chapters of format 1 gain their prints and story time while they are valid, so that a later edit can be told apart. */
async function takeStock(recapper: Recapper): Promise<void> {
  const { session } = recapper;
  const { chat } = session;
  await session.store.restored(chat);
  if (session.state().chapters.length === 0) return;
  await checkedMemory(session);
  const memory = session.memory();
  takeNews(recapper, memory);
  recordLostEnd(session);
  if (!memory.chapters.some(({ intact, recap }) => intact && recap.prints === undefined && !recap.prologue)) return;
  settle(session);
  await dateChapters(session);
}

/** @param writtenAs The chat's name when its state was last written. Another name now means a rename or a branch. */
export function openMemory(recapper: Recapper, writtenAs: string): void {
  const { session } = recapper;
  const { store } = session;
  const { chat } = session;
  if (writtenAs !== '' && writtenAs !== chat.id && store.isWritable(chat)) {
    const branched = chat.parent === writtenAs;
    store.changeState(chat, branched ? { ...withoutFuture(store.state(chat), chat.messages), pause: null } : {});
  }
  void session.attempt(() => takeStock(recapper));
  const resumed = async (): Promise<Task | undefined> => {
    if (!(await isCompactionUnfinished(session))) return undefined;
    await checkedMemory(session);
    return compaction(recapper);
  };
  void recapper.scheduler.consider(resumed, { unasked: true });
}

/** Deleting a range is one event for each message, and is looked at once, when they have stopped. */
const QUIET_MS = 600;

/** To be called when a message has been edited, deleted, hidden or marked. */
export async function pastChanged(recapper: Recapper): Promise<void> {
  const { session } = recapper;
  recordLostEnd(session);
  recapper.settling.abort();
  const wait = (recapper.settling = new AbortController());
  await session.host.sleep(QUIET_MS, wait.signal);
  if (!wait.signal.aborted && session.chat.isOpen()) await reviewMemory(recapper);
}

/** The automatic work after a reply, each step queued when the last ends: detect, recap, compact, repair. */
export async function recapsAfterReply(recapper: Recapper): Promise<void> {
  const { session } = recapper;
  const { chat } = session;
  const scheduler = recapper.scheduler;
  if (chat.isOpen() && session.options().auto_scene_break_on_new_message) {
    if (!scheduler.isPaused) await session.attempt(() => detectScene(recapper));
    await scheduler.consider(() => {
      const task = endedScenes(recapper);
      return task.stretches().length > 0 ? task : undefined;
    });
    await scheduler.underWay?.catch(() => undefined);
  }
  await considerCompaction(recapper, () => previewPlan(recapper.planner));
  // Moving a message raises no event, so this is where it is noticed.
  if (chat.isOpen()) await session.attempt(() => reviewMemory(recapper));
}

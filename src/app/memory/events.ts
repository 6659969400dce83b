import { withoutFuture } from '../../core/memory/recapEdits';
import { previewPlan } from '../request/planner';
import { isCompactionUnfinished } from '../saving/compactionClaim';
import type { Session, Winnow } from '../winnow';
import { dateChapters } from './dates';
import { detectScene } from './detectScene';
import { considerCompaction } from './due';
import { checkedMemory } from './records';
import { reviewMemory, settle, takeNews } from './review';
import { schedulerOf } from './scheduler';
import { compaction, endedScenes, type Task } from './tasks';

/** Chapters of format 1 gain their prints and story time while they are valid, so that a later edit can be told apart. */
async function takeStock(app: Winnow, session: Session): Promise<void> {
  const { chat } = session;
  await app.store.restored(chat);
  if (app.store.state(chat).chapters.length === 0) return;
  await checkedMemory(app, chat);
  const memory = app.memory(chat);
  takeNews(session, memory);
  if (!memory.chapters.some(({ intact, recap }) => intact && recap.prints === undefined && !recap.prologue)) return;
  settle(app, chat, memory);
  await dateChapters(app, chat);
}

/** @param writtenAs The chat's name when its state was last written. Another name now means a rename or a branch. */
export function openMemory(app: Winnow, session: Session, writtenAs: string): void {
  const { store } = app;
  const { chat } = session;
  if (writtenAs !== '' && writtenAs !== chat.id && store.isWritable(chat)) {
    const branched = chat.parent === writtenAs;
    store.changeState(chat, branched ? { ...withoutFuture(store.state(chat), chat.messages), pause: null } : {});
  }
  void app.attempt(() => takeStock(app, session));
  const resumed = async (): Promise<Task | undefined> => {
    if (!(await isCompactionUnfinished(app, chat))) return undefined;
    await checkedMemory(app, chat);
    return compaction(app, chat);
  };
  void schedulerOf(app, session).consider(resumed, { unasked: true });
}

/** Deleting a range is one event for each message, and is looked at once, when they have stopped. */
const QUIET_MS = 600;
const waits = new WeakMap<Session, AbortController>();

/** To be called when a message has been edited or deleted. */
export async function pastChanged(app: Winnow): Promise<void> {
  const { session } = app;
  if (!session) return;
  const wait = new AbortController();
  waits.get(session)?.abort();
  waits.set(session, wait);
  await app.host.sleep(QUIET_MS, wait.signal);
  if (!wait.signal.aborted && session.chat.isOpen()) await reviewMemory(app, session);
}

/** The automatic work after a reply, each step queued when the last ends: detect, recap, compact, repair. */
export async function recapsAfterReply(app: Winnow, session: Session): Promise<void> {
  const { chat } = session;
  const scheduler = schedulerOf(app, session);
  if (chat.isOpen() && app.store.options(chat).auto_scene_break_on_new_message) {
    if (scheduler.phase !== 'stopped') await app.attempt(() => detectScene(app, chat));
    await scheduler.consider(() => {
      const task = endedScenes(app, chat);
      return task.stretches().length > 0 ? task : undefined;
    });
    await scheduler.underWay?.catch(() => undefined);
  }
  await considerCompaction(app, session, () => previewPlan(app, chat));
  // Moving a message raises no event, so this is where it is noticed.
  if (chat.isOpen()) await app.attempt(() => reviewMemory(app, session));
}

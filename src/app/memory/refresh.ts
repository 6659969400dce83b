import { overlaps, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { unreadByOrder } from '../../core/memory/messageFilter';
import { chaptersIn, withoutVouchesAbove } from '../../core/memory/recapEdits';
import { isPrologue, type PlacedChapter } from '../../core/memory/validity';
import type { Chapter } from '../../core/stored/recaps';
import type { Running } from '../kernel/queue';
import { sceneOf } from '../recapCalls/scene';
import { dateChapters } from './dates';
import type { Recapper } from './recapper';
import { checkedMemory, saveRecaps } from './records';
import { reviewMemory } from './review';

/** What today's rules change about a chapter, given the offsets that they would leave unread. */
function underRules({ recap }: PlacedChapter, unread: Chapter['unread']): Pick<Chapter, 'stale' | 'amended'> {
  const wasUnread = Object.keys(recap.unread);
  const nowRead = wasUnread.filter((offset) => !(offset in unread)).map(Number);
  // The others are there for a merged recap that has yet to take them in.
  const amended = [...nowRead, ...(recap.amended ?? []).filter((offset) => !(offset in recap.unread))];
  return {
    stale: Object.keys(unread).join() !== wasUnread.join() || undefined,
    amended: amended.length > 0 ? amended : undefined,
  };
}

/**
 * Applies today's rules to the chapters. One that would now read other messages is out of date until it is redone,
 * or until the rules change back. It calls no model, and returns how many chapters are out of date for this reason.
 */
export async function refreshMemory(recapper: Recapper, within?: Range): Promise<number> {
  const { session } = recapper;
  const { chat } = session;
  const run = async ({ signal, update }: Running): Promise<number> => {
    const chapters = (await checkedMemory(session)).chapters.filter(
      (chapter) => chapter.intact && !isPrologue(chapter) && (!within || overlaps(chapter, within)),
    );
    const changes = new Map<string, Partial<Chapter>>();
    const pace = session.host.pacer();
    let outdated = 0;
    for (const [done, chapter] of chapters.entries()) {
      signal.throwIfAborted();
      update({ done, total: chapters.length });
      const { recap } = chapter;
      const unread = recap.adopted
        ? { ...recap.unread, ...unreadByOrder(chat.messages, chapter) }
        : (await sceneOf(session, chapter, chat.messages)).unread;
      const change = underRules(chapter, unread);
      await pace();
      if (change.stale) outdated++;
      if (change.stale ?? chapter.recap.stale) changes.set(chapter.recap.id, change);
    }
    if (!within) await dateChapters(session, true);
    if (changes.size > 0) {
      const spoilt = chapters.filter(({ recap }) => changes.get(recap.id)?.stale && !recap.stale);
      const state = withoutVouchesAbove(session.state(), spoilt);
      const marked = state.chapters.map((recap) =>
        changes.has(recap.id) ? { ...recap, ...changes.get(recap.id) } : recap,
      );
      await saveRecaps(session, { ...state, chapters: marked });
    }
    session.emit('data');
    return outdated;
  };
  return session.queue.add({ type: 'generate_scene_recap', title: t`Refreshing memory`, run });
}

/** An order about some messages, such as to skip them, reaches their chapters at once. */
export async function orderChanged(recapper: Recapper, range: Range): Promise<void> {
  const { session } = recapper;
  const apply = async (): Promise<void> => {
    if ((await refreshMemory(recapper, range)) > 0) await reviewMemory(recapper);
  };
  // A recap that is being written may have read them, so it is checked when it ends. The order does not wait for that.
  if (recapper.scheduler.underWay) void session.attempt(apply);
  else if (chaptersIn(await checkedMemory(session), range).length > 0) await apply();
}

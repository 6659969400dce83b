import type { ChatMessage } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { withoutVouchesAbove } from '../../core/memory/recapEdits';
import { isPrologue, type PlacedChapter } from '../../core/memory/tree';
import type { Chapter } from '../../core/stored/recaps';
import { visibility } from '../../core/story/visibility';
import type { Running } from '../kernel/queue';
import { dateChapters } from './dates';
import type { Recapper } from './recapper';
import { checkedMemory, saveRecaps } from './records';
import { chapterScene } from './write';

/**
 * What today's settings change about a chapter, given the offsets that they would leave unread. The user's orders about
 * single messages are not stored here: every check of the memory reads them from the chat.
 */
function underRules(
  { recap, from, regained }: PlacedChapter,
  unread: Chapter['unread'],
  isBarred: (index: number) => boolean,
): Pick<Chapter, 'stale' | 'amended'> {
  const bySettings = (offsets: Chapter['unread']): string[] =>
    Object.keys(offsets).filter(
      (offset) => !isBarred(from + Number(offset)) && !regained.includes(from + Number(offset)),
    );
  const wasUnread = bySettings(recap.unread);
  const nowRead = wasUnread.filter((offset) => !(offset in unread)).map(Number);
  // The others are there for a merged recap that has yet to take them in.
  const amended = [...nowRead, ...(recap.amended ?? []).filter((offset) => !(offset in recap.unread))];
  return {
    stale: bySettings(unread).join() !== wasUnread.join() || undefined,
    amended: amended.length > 0 ? amended : undefined,
  };
}

/**
 * Applies today's rules to the chapters. One that would now read other messages is out of date until it is redone,
 * or until the rules change back. It calls no model, and returns how many chapters are out of date for this reason.
 */
export async function refreshMemory(recapper: Recapper): Promise<number> {
  const { session } = recapper;
  const { chat } = session;
  const run = async ({ signal, update }: Running): Promise<number> => {
    const chapters = (await checkedMemory(session)).chapters.filter(
      (chapter) => chapter.intact && !isPrologue(chapter),
    );
    const changes = new Map<string, Partial<Chapter>>();
    const rules = session.rules();
    const isBarred = (message?: ChatMessage): boolean => !!message && visibility(message, rules).derived !== undefined;
    const pace = session.host.pacer();
    let outdated = 0;
    for (const [done, chapter] of chapters.entries()) {
      signal.throwIfAborted();
      update({ done, total: chapters.length });
      const { unread } = chapter.recap.adopted ? chapter.recap : await chapterScene(session, chapter, chat.messages);
      const change = underRules(chapter, unread, (index) => isBarred(chat.messages[index]));
      await pace();
      if (change.stale) outdated++;
      if (change.stale ?? chapter.recap.stale) changes.set(chapter.recap.id, change);
    }
    await dateChapters(session, true);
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

import type { Range } from '../../core/chat/range';
import { briefly, LONGEST_TIME, type Moment } from '../../core/status/storyTime';
import { hasMessages, isPrologue } from '../../core/memory/tree';
import type { Chapter } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';
import { chapterMoments } from '../status/moments';

type Dates = Pick<Chapter, 'since' | 'until' | 'place'>;

/** A heading is paid for in every request, so a field that rambles is shortened. */
const LONGEST = { time: LONGEST_TIME, place: 60 };

function datesIn(moments: readonly (Moment | undefined)[]): Dates {
  const values = (key: keyof Moment): string[] =>
    moments.flatMap((moment) => (moment?.[key] ? [briefly(moment[key].replace(/\s+/g, ' '), LONGEST[key])] : []));
  const [times, places] = [values('time'), values('place')];
  // A chapter often opens where the one before ended, so the middle tells the place better.
  return { since: times[0], until: times.at(-1), place: places[places.length >> 1] };
}

export const datesOf = async (session: Session, range: Range): Promise<Dates> =>
  datesIn((await chapterMoments(session, [range])).flat());

/**
 * Gives story time to the chapters that have none, as when they are older than the pattern that finds it; with `anew`,
 * to all. It changes the state in memory only.
 */
export async function dateChapters(session: Session, anew = false): Promise<void> {
  const { chat } = session;
  const chapters = session
    .memory()
    .chapters.filter((chapter) => hasMessages(chapter) && !isPrologue(chapter))
    .filter((chapter) => anew || !(chapter.recap.since ?? chapter.recap.place));
  if (chapters.length === 0) return;
  const moments = await chapterMoments(session, chapters);
  const changes = new Map<string, Dates>();
  for (const [i, { recap }] of chapters.entries()) {
    const dates = datesIn(moments[i] ?? []);
    if (dates.since !== recap.since || dates.until !== recap.until || dates.place !== recap.place)
      changes.set(recap.id, dates);
  }
  if (changes.size === 0) return;
  const dated = session.state().chapters.map((recap) => ({ ...recap, ...changes.get(recap.id) }));
  session.store.changeState(chat, { chapters: dated });
}

import type { Range } from '../../core/chat/range';
import { briefly, LONGEST_TIME, type Moment } from '../../core/status/storyTime';
import { hasMessages, isPrologue } from '../../core/memory/tree';
import type { Chapter } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';
import { momentsOf } from '../status';

type Dates = Pick<Chapter, 'since' | 'until' | 'place'>;

/** A heading is paid for in every request, so a field that rambles is shortened. */
const LONGEST = { time: LONGEST_TIME, place: 60 };

function datesIn(moments: readonly (Moment | undefined)[]): Dates {
  const values = (key: keyof Moment): string[] =>
    moments.flatMap((moment) => (moment?.[key] ? [briefly(moment[key].replace(/\s+/g, ' '), LONGEST[key])] : []));
  const [times, places] = [values('time'), values('place')];
  // The first message still stands where the chapter before ended, so the middle tells the place better.
  return { since: times[0], until: times.at(-1), place: places[places.length >> 1] };
}

export const datesOf = async (session: Session, range: Range): Promise<Dates> =>
  datesIn(await momentsOf(session, range));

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
  const [first, last] = [chapters[0], chapters.at(-1)];
  if (!first || !last) return;
  const moments = await momentsOf(session, { from: first.from, to: last.to });
  const changes = new Map<string, Dates>();
  for (const { recap, from, to } of chapters) {
    const dates = datesIn(moments.slice(from - first.from, to + 1 - first.from));
    if (dates.since !== recap.since || dates.until !== recap.until || dates.place !== recap.place)
      changes.set(recap.id, dates);
  }
  if (changes.size === 0) return;
  const dated = session.state().chapters.map((recap) => ({ ...recap, ...changes.get(recap.id) }));
  session.store.changeState(chat, { chapters: dated });
}

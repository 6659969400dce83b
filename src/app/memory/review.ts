import { t } from '../../core/i18n';
import { GONE } from '../../core/memory/align';
import { settled } from '../../core/memory/recapEdits';
import { allRecaps, type Memory, type PlacedChapter } from '../../core/memory/validity';
import type { Recaps } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';
import type { Recapper } from './recapper';
import { checkedMemory } from './records';
import { repair } from './tasks';
import { Work } from './work';

export const compactsByItself = (session: Session): boolean =>
  session.options().auto_compact && session.state().injection.enabled;

/** Names what has happened under a chapter, in a way that does not change when earlier messages come or go. */
const changeKey = ({ recap, changed, indexes }: PlacedChapter): string =>
  [recap.id, changed.length, indexes.filter((index) => index !== GONE).length, recap.stale].join();

/** The chapters that are out of date in a way that the user has not been told of. From now on they count as told. */
export function takeNews(recapper: Recapper, memory: Memory): PlacedChapter[] {
  const known = recapper.knownChanges;
  const outOfDate = memory.chapters.filter(({ valid }) => !valid);
  recapper.knownChanges = new Set(outOfDate.map(changeKey));
  return outOfDate.filter((chapter) => !known?.has(changeKey(chapter)));
}

const isSame = (a: readonly object[], b: readonly object[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** Brings the stored recaps in line with the chat, in memory only: the change to the chat goes out with a save of its own. */
export function settle(session: Session, memory: Memory): void {
  const { chat } = session;
  const before: Recaps = session.state();
  const after = settled(memory, chat.messages);
  if (!isSame(before.chapters, after.chapters) || !isSame(before.merged, after.merged))
    session.store.changeState(chat, after);
}

function describeNews(news: readonly PlacedChapter[], automatic: boolean): string {
  const what = news.some(({ lost }) => lost)
    ? t`Messages under a recap were deleted. The memory may still mention them.`
    : news.some(({ changed }) => changed.length > 0)
      ? t`A message under a recap has changed, so the recap is out of date.`
      : t`Other messages now count for a recap, so it is out of date. It may still mention those that were left out.`;
  const next = automatic
    ? t`Winnow is repairing it.`
    : t`Choose "Repair" or "It is still right" above the message box.`;
  return `${what} ${next}`;
}

/** Looks at the memory after a change to the past: tells the user once, and has `auto_compact` repair it. */
export async function reviewMemory(recapper: Recapper): Promise<void> {
  const { session } = recapper;
  if (session.state().chapters.length === 0) return;
  await checkedMemory(session);
  const memory = session.memory();
  const news = takeNews(recapper, memory);
  settle(session, memory);
  const work = new Work(session);
  const scheduler = recapper.scheduler;
  const automatic = compactsByItself(session) && work.needsRepair();
  const matters = session.state().injection.enabled && allRecaps(work.memory).some(({ valid }) => !valid);
  if (news.length > 0 && matters)
    session.host.notify('warning', describeNews(news, automatic && scheduler.phase === 'idle'));
  if (automatic) await scheduler.consider(() => (new Work(session).needsRepair() ? repair(recapper) : undefined));
}

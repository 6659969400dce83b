import { t } from '../../core/i18n';
import { GONE } from '../../core/memory/align';
import { isCurrent, isWithheld, allRecaps, isChapter, type Memory, type Placed } from '../../core/memory/tree';
import { hasLostEnd } from '../../core/memory/validity';
import type { Recaps } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';
import type { Recapper } from './recapper';
import { checkedMemory, tidied } from './records';
import { repair } from './tasks';
import { Work } from './work';

/** False while the chat's memory, or Winnow itself, is switched off in it. */
export const usesMemory = (session: Session): boolean => session.state().enabled && session.state().injection.enabled;

export const compactsByItself = (session: Session): boolean => session.options().auto_compact && usesMemory(session);

/** Names what has happened under a chapter, in a way that does not change when earlier messages come or go. */
const changeKey = (placed: Placed): string => {
  if (!isChapter(placed)) return [placed.recap.id, placed.mixed].join();
  const { recap, changed, indexes, barred, regained, mixed } = placed;
  return [
    recap.id,
    changed.length,
    indexes.filter((index) => index !== GONE).length,
    recap.stale,
    barred.length,
    regained.length,
    mixed,
  ].join();
};

/** Whether a recap is out of date in a way that the user has not been told of. */
export const hasNews = ({ knownChanges, session }: Recapper): boolean =>
  allRecaps(session.memory()).some((placed) => !isCurrent(placed) && !knownChanges?.has(changeKey(placed)));

/** The recaps that are out of date in a way that the user has not been told of. From now on they count as told. */
export function takeNews(recapper: Recapper, memory: Memory): Placed[] {
  const known = recapper.knownChanges;
  const outOfDate = allRecaps(memory).filter((placed) => !isCurrent(placed));
  recapper.knownChanges = new Set(outOfDate.map(changeKey));
  return outOfDate.filter((placed) => (isChapter(placed) || placed.mixed) && !known?.has(changeKey(placed)));
}

const isSame = (a: readonly object[], b: readonly object[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** Brings the stored recaps in line with the chat, in memory only: the change to the chat goes out with a save of its own. */
export function settle(session: Session): void {
  const { chat } = session;
  const before: Recaps = session.state();
  const after = tidied(session, before);
  if (!isSame(before.chapters, after.chapters) || !isSame(before.merged, after.merged))
    session.store.changeState(chat, after);
}

/** Once a new message follows, a deleted ending looks like any other deletion. So it is recorded without delay. */
export function recordLostEnd(session: Session): void {
  const { messages } = session.chat;
  const mayBeLost = session.state().chapters.some(({ to, truncated }) => to >= messages.length && !truncated);
  if (mayBeLost && session.memory().chapters.some((chapter) => hasLostEnd(chapter, messages))) settle(session);
}

function describeChange(news: readonly Placed[]): string {
  if (news.some(({ withheldFor }) => withheldFor === 'deleted'))
    return t`The end of the chat was deleted, so the recaps that tell of it are not sent.`;
  if (news.some(isWithheld)) return t`A recap tells of a message that is now kept from the model, so it is not sent.`;
  if (news.some(({ mixed }) => mixed))
    return t`A recap tells of messages that some members did not see, so they do not get it.`;
  if (news.filter(isChapter).some(({ lost }) => lost))
    return t`Messages under a recap were deleted. The memory may still mention them.`;
  return news.filter(isChapter).some(({ changed }) => changed.length > 0)
    ? t`A message under a recap has changed, so the recap is out of date.`
    : t`Other messages now count for a recap, so it is out of date.`;
}

function describeNews(news: readonly Placed[], automatic: boolean): string {
  const what = describeChange(news);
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
  settle(session);
  const work = new Work(session);
  const scheduler = recapper.scheduler;
  const automatic = compactsByItself(session) && work.needsRepair();
  const matters = usesMemory(session) && allRecaps(work.memory).some((placed) => !isCurrent(placed));
  if (news.some((placed) => isWithheld(placed) || placed.mixed)) session.isFirstTime('withheld');
  if (news.length > 0 && matters)
    session.host.notify('warning', describeNews(news, automatic && scheduler.phase === 'idle'));
  if (automatic) await scheduler.consider(() => (new Work(session).needsRepair() ? repair(recapper) : undefined));
}

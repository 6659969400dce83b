// Which parts of a chat recall may quote, given the plan of a request.
import { textOf } from '../chat/message';
import { hasMark } from '../chat/notes';
import { isSent, type Entry } from '../context/entry';
import { isInOnlyRange } from '../context/orders';
import type { Plan } from '../context/plan';
import type { Reason } from '../context/reasons';
import { isHiddenHistory, quickExclusion, type MemoryRules } from '../memory/messageFilter';
import { isChapter, isPrologue, unreadOf, type Placed, type PlacedChapter } from '../memory/validity';

export interface Scope {
  /** The index of the message being answered. Nothing from there on counts, so a swipe sees what the first try did. */
  now: number;
  /** The messages that are out of the request for lack of room, or hidden and still history, in order. */
  lost: Entry[];
  /** The messages that the request holds. */
  held: Entry[];
  /** The chapters that a merged recap stands for. */
  chapters: PlacedChapter[];
}

const FOR_LACK_OF_ROOM: ReadonlySet<Reason> = new Set<Reason>([
  'recap',
  'uncorrected',
  'context_full',
  'chat_budget',
  'keep_last',
  'block_only',
]);

const isAnswered = ({ fixed, message }: Entry): boolean => fixed && Boolean(message.is_user);

/** The chapters under a merged recap. Under one that the user edited, they may hold what the user took out. */
const mergedInto = ({ recap, sources }: Placed): PlacedChapter[] =>
  recap.edited ? [] : sources.flatMap((source) => (isChapter(source) ? source : mergedInto(source)));

/** @param isTooOld Whether a message was sent before `drop_before`. */
export function scopeOf(plan: Plan, rules: MemoryRules, isTooOld: (entry: Entry) => boolean): Scope {
  const { entries, answering, typedTokens } = plan;
  const now = typedTokens > 0 || answering === '' ? entries.length : entries.findLastIndex(isAnswered);
  const hasOnlyRange = entries.some(isInOnlyRange);
  // A recap or a carried block replaces the reason that an order gave, so the orders are read from the message.
  const isBarred = (entry: Entry): boolean =>
    (Boolean(entry.message.is_system) && !isHiddenHistory(entry.message, rules)) ||
    hasMark(entry.message, 'skip') ||
    (hasOnlyRange && !isInOnlyRange(entry)) ||
    quickExclusion(entry.message, rules) !== undefined ||
    isTooOld(entry);

  const scope: Scope = { now, lost: [], held: [], chapters: [] };
  const barred = new Set<number>();
  for (const entry of entries.slice(0, Math.max(0, now))) {
    const isLost = FOR_LACK_OF_ROOM.has(entry.reason);
    if (!isLost && isSent(entry)) scope.held.push(entry);
    else if (isBarred(entry)) barred.add(entry.index);
    else if (isLost && entry.offered !== '') scope.lost.push(entry);
    // The host offers no text of a hidden message, so the saved one is searched.
    else if (isHiddenHistory(entry.message, rules)) scope.lost.push({ ...entry, text: textOf(entry.message) });
  }
  const tellsOfBarred = (chapter: PlacedChapter): boolean => {
    if (isPrologue(chapter)) return false;
    const unread = unreadOf(chapter);
    return entries.slice(chapter.from, chapter.to + 1).some(({ index }) => barred.has(index) && !unread.has(index));
  };
  scope.chapters = plan.recaps
    .flatMap(mergedInto)
    .filter((chapter) => chapter.valid && chapter.to < now && !tellsOfBarred(chapter))
    .filter(({ recap }) => !plan.memoryText.includes(recap.text));
  return scope;
}

// Which parts of a chat recall may quote, given the plan of a request.
import { textOf } from '../chat/message';
import { isSent, type Entry } from '../context/entry';
import { isInOnlyRange } from '../context/orders';
import type { Plan } from '../context/plan';
import type { Reason } from '../context/reasons';
import { isChapter, isCurrent, isPrologue, type PlacedChapter, type Placed } from '../memory/tree';

export interface RecallScope {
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
  'recap_withheld',
  'old_aside',
  'chat_budget',
  'keep_last',
  'block_only',
]);

const isAnswered = ({ fixed, message }: Entry): boolean => fixed && Boolean(message.is_user);

/** The chapters under a merged recap. Under one that the user edited, they may hold what the user took out. */
const mergedInto = ({ recap, sources }: Placed): PlacedChapter[] =>
  recap.edited || recap.struck ? [] : sources.flatMap((source) => (isChapter(source) ? source : mergedInto(source)));

export function scopeOf(plan: Plan): RecallScope {
  const { entries, answering, typedTokens } = plan;
  const now = typedTokens > 0 || answering === '' ? entries.length : entries.findLastIndex(isAnswered);
  const hasOnlyRange = entries.some(isInOnlyRange);
  const scope: RecallScope = { now, lost: [], held: [], chapters: [] };
  for (const entry of entries.slice(0, Math.max(0, now))) {
    const { reason, visibility, message } = entry;
    const isLost = FOR_LACK_OF_ROOM.has(reason);
    if (!isLost && isSent(entry)) scope.held.push(entry);
    else if (visibility.recall || (hasOnlyRange && !isInOnlyRange(entry))) continue;
    // Another extension quotes it already.
    else if (!isSent(entry) && plan.retrieved.includes(entry.index)) continue;
    // The host offers no text of a hidden message, so the saved one is searched.
    else if (visibility.history === 'hidden') scope.lost.push({ ...entry, text: textOf(message) });
    else if (isLost && entry.offered !== '') scope.lost.push(entry);
  }
  scope.chapters = plan.recaps
    .flatMap(mergedInto)
    .filter((chapter) => isCurrent(chapter) && chapter.to < now && (!hasOnlyRange || isPrologue(chapter)))
    .filter(({ recap }) => !plan.memoryText.includes(recap.text));
  return scope;
}

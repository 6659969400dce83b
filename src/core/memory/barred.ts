// What the user's orders about single messages mean for the chapters over them.
import { NOBODY, absentAt, absentFromAny, isSameAbsence, isHiddenByUser, type Absent } from '../story/audience';
import { sum } from '../tokens';
import type { Placement } from './placement';
import { isHiddenStory, type ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import type { Chapter } from '../stored/recaps';
import { visibility, restrictionRule, type Restriction, type StoryRules } from '../story/visibility';

/** Fewer hidden messages than half a chapter are more likely unwanted ones than history that was put away. */
export const MUCH_HIDDEN = 20;

/** The summarisers that hide the messages that they have summarised. */
const HIDING_TOOLS = ['memorybooks', 'summaryception'];

/** One chapter's messages on which it and the rule for what may be seen disagree. */
export interface Orders {
  /** By chat index, why a message that it read is now kept from the model. */
  barred: Map<number, Restriction>;
  regained: number[];
  /** Who did not see one or more of the messages that it read, and whether any of those saw others. */
  absent: Absent;
  mixed: boolean;
}

/** Whether the tool that wrote an adopted chapter also hid its messages. The chapter is then all that is left of them. */
export function wasPutAway({ adopted = '' }: Chapter, range: Range, chat: readonly ChatMessage[]): boolean {
  if (!HIDING_TOOLS.includes(adopted)) return false;
  return chat.slice(range.from, range.to + 1).filter(isHiddenStory).length * 2 >= range.to - range.from + 1;
}

function ordersOn(chapter: Chapter, placement: Placement, chat: readonly ChatMessage[], rules: StoryRules): Orders {
  const orders: Orders = { barred: new Map(), regained: [], absent: NOBODY, mixed: false };
  const audiences: Absent[] = [];
  const asides: [index: number, absent: Absent][] = [];
  const putAway = wasPutAway(chapter, placement, chat);
  placement.indexes.forEach((index, offset) => {
    const message = chat[index];
    if (!message) return;
    const { derived, recall } = visibility(message, rules);
    const unread = chapter.unread[offset];
    if (unread === 'aside' && !recall) asides.push([index, absentAt(message, rules.company)]);
    if (unread === undefined) {
      if (rules.company) audiences.push(absentAt(message, rules.company));
      if (derived && !(derived === 'system' && putAway)) orders.barred.set(index, derived);
    } else if (!recall && restrictionRule(unread)?.isOrder && !(chapter.adopted && unread === 'system')) {
      // An adopted chapter stores `system` for every message that its tool passed over, hidden or not.
      orders.regained.push(index);
    }
  });
  orders.absent = absentFromAny(audiences);
  orders.mixed = audiences.some((absent) => absent.length < orders.absent.length);
  for (const [index, absent] of asides) if (isSameAbsence(absent, orders.absent)) orders.regained.push(index);
  return orders;
}

/** How many messages of the story the user has hidden. Those that Presence hid for a member do not count. */
export const countHiddenStory = (messages: readonly ChatMessage[], company: StoryRules['company']): number =>
  messages.filter((message) => isHiddenStory(message) && isHiddenByUser(message, company)).length;

/** The hidden messages, less those that a chapter has passed over or whose tool hid them. */
function countNewlyHidden(
  placements: readonly Placement[],
  orders: readonly Orders[],
  chat: readonly ChatMessage[],
  { company }: StoryRules,
): number {
  const hiddenIn = (messages: readonly ChatMessage[]): number => countHiddenStory(messages, company);
  const underChapters = sum(placements.map(({ from, to }) => hiddenIn(chat.slice(from, to + 1))));
  const read = orders.flatMap(({ barred }) => [...barred.values()]).filter((reason) => reason === 'system').length;
  return read > 0 ? read + hiddenIn(chat) - underChapters : 0;
}

/**
 * The orders on each chapter. People also hide history once it is summarised, so when many messages have been hidden,
 * that counts only once the user has said that they are not history. Until then `hiddenInDoubt` is their number.
 */
export function ordersOnChapters(
  chapters: readonly Chapter[],
  placements: readonly Placement[],
  chat: readonly ChatMessage[],
  rules: StoryRules,
): { orders: Orders[]; hiddenInDoubt?: number } {
  const orders = placements.flatMap((placement, i) =>
    chapters[i] ? ordersOn(chapters[i], placement, chat, rules) : [],
  );
  const hasHidden = orders.some(({ barred }) => barred.size > 0) && rules.includeHidden === undefined;
  const hidden = hasHidden ? countNewlyHidden(placements, orders, chat, rules) : 0;
  if (hidden < MUCH_HIDDEN) return { orders };
  // Another order on the same message still counts.
  for (const { barred } of orders) {
    for (const index of [...barred.keys()]) {
      const other = chat[index] && visibility(chat[index], { ...rules, includeHidden: true }).derived;
      if (other) barred.set(index, other);
      else barred.delete(index);
    }
  }
  return { orders, hiddenInDoubt: hidden };
}

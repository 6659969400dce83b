// What the user's orders about single messages mean for the chapters over them.
import { sum } from '../tokens';
import type { Placement } from './placement';
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import type { Chapter } from '../stored/recaps';
import { isHiddenStory, visibility, restrictionRule, type Restriction, type StoryRules } from '../story/visibility';

/** Fewer hidden messages than half a chapter are more likely unwanted ones than history that was put away. */
export const MUCH_HIDDEN = 20;

/** The summarisers that hide the messages that they have summarised. */
const HIDING_TOOLS = ['memorybooks', 'summaryception'];

/** One chapter's messages on which it and the rule for what may be seen disagree. */
export interface Orders {
  /** By chat index, why a message that it read is now kept from the model. */
  barred: Map<number, Restriction>;
  regained: number[];
}

/** Whether the tool that wrote an adopted chapter also hid its messages. The chapter is then all that is left of them. */
export function wasPutAway({ adopted = '' }: Chapter, range: Range, chat: readonly ChatMessage[]): boolean {
  if (!HIDING_TOOLS.includes(adopted)) return false;
  return chat.slice(range.from, range.to + 1).filter(isHiddenStory).length * 2 >= range.to - range.from + 1;
}

function ordersOn(chapter: Chapter, placement: Placement, chat: readonly ChatMessage[], rules: StoryRules): Orders {
  const orders: Orders = { barred: new Map(), regained: [] };
  const putAway = wasPutAway(chapter, placement, chat);
  placement.indexes.forEach((index, offset) => {
    const message = chat[index];
    if (!message) return;
    const { derived, recall } = visibility(message, rules);
    const unread = chapter.unread[offset];
    if (unread === undefined) {
      if (derived && !(derived === 'system' && putAway)) orders.barred.set(index, derived);
    } else if (!recall && restrictionRule(unread)?.isOrder && !(chapter.adopted && unread === 'system')) {
      // An adopted chapter stores `system` for every message that its tool passed over, hidden or not.
      orders.regained.push(index);
    }
  });
  return orders;
}

/** The hidden messages, less those that a chapter has passed over or whose tool hid them. */
function countNewlyHidden(
  placements: readonly Placement[],
  orders: readonly Orders[],
  chat: readonly ChatMessage[],
): number {
  const hiddenIn = (messages: readonly ChatMessage[]): number => messages.filter(isHiddenStory).length;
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
  const hidden = hasHidden ? countNewlyHidden(placements, orders, chat) : 0;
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

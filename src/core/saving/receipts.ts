// An "item" is a recap, a fact, an edit of the ledger or a found scene break. Its "receipt" is a short hash of its id and one
// of its text, such as `k3f9a2:07xq1m`. A chat's state lists the receipt of every item that it has ever held. That is
// how an item that was deleted or rewritten (its receipt is listed) is told from one that a save has lost (it is not).
import { hashText } from '../hash';
import type { ChatState } from '../stored/chatState';

export const ITEM_LISTS = [
  'chapters',
  'merged',
  'facts',
  'found_breaks',
  'own_lines',
  'pinned_lines',
  'joined_names',
] as const;
export type ItemLists = Pick<ChatState, (typeof ITEM_LISTS)[number]>;

export interface StateItem {
  id: string;
  text?: string;
  edited?: boolean;
}

export const itemsOf = (lists: Partial<ItemLists>): StateItem[] =>
  ITEM_LISTS.flatMap((list): StateItem[] => lists[list] ?? []);

const short = (text: string): string => hashText(text).slice(-6);
const receiptOf = ({ id, text = '' }: StateItem): string => `${short(id)}:${short(text)} `;

export const hasReceipt = (receipts: string, item: StateItem): boolean => receipts.includes(receiptOf(item));
/** Whether there is a receipt for this item with any text. */
export const hasReceiptForId = (receipts: string, id: string): boolean => receipts.includes(`${short(id)}:`);
/** Whether there is a receipt for this text under any id. */
export const hasReceiptForText = (receipts: string, text: string): boolean => receipts.includes(`:${short(text)} `);

export const joinReceipts = (a: string, b: string): string => [...new Set((a + b).split(' '))].join(' ');

export const withReceipts = (receipts: string, items: readonly StateItem[]): string =>
  items.length > 0 ? joinReceipts(receipts, items.map(receiptOf).join('')) : receipts;

/** The items that only one of two states holds. Items are never changed in place, so an edited one counts twice. */
export function changedItems(before: ItemLists, after: ItemLists): StateItem[] {
  if (ITEM_LISTS.every((list) => before[list] === after[list])) return [];
  const [old, now] = [new Set(itemsOf(before)), new Set(itemsOf(after))];
  return [...old, ...now].filter((item) => old.has(item) !== now.has(item));
}

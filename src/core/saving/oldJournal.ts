// Winnow 1.1 kept what was not saved yet as a journal of steps, under the keys `step/<time>/<tab>/<chat's identity>`.
import { hashText } from '../hash';
import { openChatState, type ChatState } from '../stored/chatState';
import type { BackedUp } from './putBack';
import { ITEM_LISTS, itemsOf, withReceipts, type StateItem } from './receipts';

interface JournalStep {
  /** `item` is absent for a deletion, and `was` is a hash of the item that it replaced or deleted. */
  change?: { items: { key: string; id: string; item?: StateItem; was?: string }[] };
  /** These two are of a message on which a scene break was found. */
  index?: number;
  fingerprint?: string;
}

/** The steps that the file lacks, read as a backup. `steps` are pairs of a key and its JSON text. */
export function journalAsBackup(steps: [string, string][], file: ChatState & { journal?: object }): BackedUp {
  // The file says, by tab, the time of the last step that it contains.
  const saved: Record<string, unknown> = { ...file.journal };
  const lists = new Map<string, Map<string, unknown>>(ITEM_LISTS.map((list) => [list, new Map()]));
  const replaced = new Set<string | undefined>();
  for (const [key, json] of steps.toSorted(([a], [b]) => a.localeCompare(b))) {
    const [, time, tab = ''] = key.split('/');
    if (Number(time) <= Number(saved[tab] ?? 0)) continue;
    const { change, index, fingerprint } = JSON.parse(json) as JournalStep;
    if (fingerprint) lists.get('found_breaks')?.set(key, { id: `${time}`, index, hash: fingerprint });
    for (const { key: list, id, item, was } of change?.items ?? []) {
      lists.get(list)?.set(id, item);
      replaced.add(was);
    }
  }
  const isReplaced = (item: StateItem): boolean => replaced.has(hashText(JSON.stringify([item])));
  const written = Object.fromEntries([...lists].map(([list, items]) => [list, [...items.values()].filter(Boolean)]));
  const { value } = openChatState({ ...written, receipts: withReceipts('', itemsOf(file).filter(isReplaced)) });
  // The steps hold only what changed, but a merged recap is put back by comparing all its sources.
  const unchanged = <T extends StateItem>(list: string, items: T[]): T[] =>
    items.filter(({ id }) => !lists.get(list)?.has(id));
  const chapters = [...unchanged('chapters', file.chapters), ...value.chapters];
  const merged = [...unchanged('merged', file.merged), ...value.merged];
  return { state: { ...value, chapters, merged }, deleted: '' };
}

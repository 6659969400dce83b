// The browser's backup of one chat's recaps, facts and found scene breaks. It outlives a reload, a rename and another
// device's save over the file. Its keys are:
//   backup/<id>                    the label: which chat this is, and the state's other backed-up keys
//   backup/<id>/<list>/<item's id> one item of the state, such as a chapter
//   backup/<id>/reply/<hash>       one reply of the model, under a hash of what the model was given
import { textOf } from '../../core/chat/message';
import { hashText } from '../../core/hash';
import { journalAsBackup } from '../../core/saving/oldJournal';
import type { BackedUp } from '../../core/saving/putBack';
import {
  hasReceiptForText,
  ITEM_LISTS,
  joinReceipts,
  withReceipts,
  type ItemLists,
  type StateItem,
} from '../../core/saving/receipts';
import { openChatState, type ChatState } from '../../core/stored/chatState';
import { isRecord } from '../../core/stored/repair';
import type { Host, OpenChat } from './ports';
import type { SafeStorage } from './safeStorage';

/** The backup of a chat that has not been opened for this long is removed. */
const KEPT_FOR_MS = 90 * 24 * 60 * 60 * 1000;

/** The keys of the state that say what not to try or ask again. The side with the later `progress_at` has them right. */
export function progressOf({ pause, failures, scanned, asked }: ChatState): Partial<ChatState> {
  return { pause, failures, scanned, asked };
}

interface BackupLabel {
  key: string;
  name: string;
  /** See `OpenChat.lineage`. */
  lineage: string;
  /** A hash of the chat's first message and its date. */
  opening: string;
  usedAt: number;
  /** The receipts of what the user has deleted from this chat in this browser. */
  deleted: string;
  state: Partial<ChatState>;
}

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

export class Backup {
  private label: BackupLabel;
  /** The keys of an old journal that has been read, to be removed once the backup holds their contents. */
  private journalKeys: string[] = [];

  constructor(
    private readonly host: Pick<Host, 'now' | 'chatNames'>,
    private readonly storage: SafeStorage,
    private readonly chat: OpenChat,
  ) {
    const { id: name, lineage, identity, messages } = chat;
    const opening = hashText(JSON.stringify(messages.slice(0, 1).map((first) => [first.send_date, textOf(first)])));
    const key = `backup/${hashText(identity + opening)}`;
    this.label = { key, name, lineage, opening, usedAt: 0, deleted: '', state: {} };
  }

  /** Finds this chat's backup, if it has one, and removes those that have expired. */
  async read(file: ChatState): Promise<BackedUp | undefined> {
    const keys = await this.storage.keys();
    const found = await this.storage.get(keys.filter((key) => /^backup\/\w+$/.test(key)));
    const labels = (found.filter(isRecord) as unknown as BackupLabel[]).sort((a, b) => b.usedAt - a.usedAt);
    const own = await this.ownAmong(labels);
    const oldest = this.host.now() - KEPT_FOR_MS;
    const expired = new Set(labels.filter((label) => label !== own && label.usedAt < oldest).map(({ key }) => key));
    const isExpired = (key: string): boolean =>
      key.startsWith('step/') ? Number(key.split('/')[1]) < oldest : expired.has(key.split('/', 2).join('/'));
    void this.storage.remove(keys.filter(isExpired));
    if (!own) return this.readJournal(keys, file);

    this.label = { ...this.label, key: own.key, deleted: own.deleted, state: own.state };
    const read = async (list: string): Promise<[string, unknown[]]> => [
      list,
      await this.storage.get(keys.filter((key) => key.startsWith(`${own.key}/${list}/`))),
    ];
    const lists = Object.fromEntries(await Promise.all(ITEM_LISTS.map(read)));
    return { state: openChatState({ ...own.state, ...lists }).value, deleted: own.deleted };
  }

  private async ownAmong(labels: BackupLabel[]): Promise<BackupLabel | undefined> {
    const { name, lineage, opening } = this.label;
    // A file from an old SillyTavern has no id of its own until it is saved, so its lineage is new at each load.
    const named = labels.find((each) => each.name === name && (each.lineage === lineage || each.opening === opening));
    const related = labels.filter((each) => each.lineage === lineage);
    if (named ?? related.length === 0) return named;
    // A copy of a chat has its lineage too. Only after a rename is the old name gone.
    const names = await this.host.chatNames().catch(() => undefined);
    return names && related.find((each) => !names.includes(each.name));
  }

  private async readJournal(keys: string[], file: ChatState): Promise<BackedUp | undefined> {
    const own = keys.filter((key) => key.startsWith('step/') && key.endsWith(`/${this.chat.identity}`));
    const found = await this.storage.get(own);
    const steps = own.flatMap((key, i): [string, string][] => (typeof found[i] === 'string' ? [[key, found[i]]] : []));
    this.journalKeys = steps.map(([key]) => key);
    return steps.length > 0 ? journalAsBackup(steps, file) : undefined;
  }

  /**
   * Brings the backup from `before` to `state`. It writes only the items that differ.
   * @param byUser The items that are gone were deleted by the user, and not dropped along with their messages.
   */
  async write(before: Partial<ItemLists>, state: ChatState, byUser = false): Promise<void> {
    const { label } = this;
    const journalKeys = this.journalKeys.splice(0);
    const keyed = (lists: Partial<ItemLists>): Map<string, StateItem> =>
      new Map(
        ITEM_LISTS.flatMap((list) => (lists[list] ?? []).map((item) => [`${label.key}/${list}/${item.id}`, item])),
      );
    const [old, now] = [keyed(journalKeys.length > 0 ? {} : before), keyed(state)];
    const written = [...now].filter(([key, item]) => !isSame(old.get(key), item));
    const removed = [...old].filter(([key]) => !now.has(key));
    const receipts = joinReceipts(label.state.receipts ?? '', state.receipts);
    label.state = { ...progressOf(state), progress_at: state.progress_at, receipts };
    const removedItems = removed.map(([, item]) => item);
    if (byUser) label.deleted = withReceipts(label.deleted, removedItems);
    await Promise.all([this.set(written), this.storage.remove(removed.map(([key]) => key))]);
    if (journalKeys.length > 0 && !this.storage.hasFailed) await this.storage.remove(journalKeys);
  }

  /** The reply to this input from this chat's backup, else from another's, unless the user deleted its recap there. */
  async reply(input: string): Promise<{ text: string } | undefined> {
    const ending = `/reply/${hashText(input)}`;
    const keys = (await this.storage.keys()).filter((key) => key.endsWith(ending));
    const key = keys.find((each) => each === this.label.key + ending) ?? keys[0];
    if (key === undefined) return undefined;
    const found = await this.storage.get([key, key.slice(0, -ending.length)]);
    const [reply, label] = found as [{ text: string }?, BackupLabel?];
    return reply && label && !hasReceiptForText(label.deleted, reply.text) ? reply : undefined;
  }

  keepReply(input: string, reply: unknown): Promise<void> {
    return this.set([[`${this.label.key}/reply/${hashText(input)}`, reply]]);
  }

  private set(entries: [string, unknown][]): Promise<void> {
    return this.storage.set([...entries, [this.label.key, { ...this.label, usedAt: this.host.now() }]]);
  }
}

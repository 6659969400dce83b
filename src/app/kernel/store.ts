import { resolveActivePatterns } from '../../core/contentStripping/scopes';
import type { Pattern } from '../../core/contentStripping/pattern';
import { t } from '../../core/i18n';
import { prepareCheck } from '../../core/memory/validity';
import { changedItems, hasReceiptForText, itemsOf, withReceipts } from '../../core/saving/receipts';
import { openChatState, type ChatState } from '../../core/stored/chatState';
import { profileInForce } from '../../core/stored/profiles';
import { isRecord, own, type Opened } from '../../core/stored/repair';
import { openSettings, type Options, type Settings } from '../../core/stored/settings';
import type { StoryRules } from '../../core/story/visibility';
import { Cancelled, type Host, type OpenChat } from './ports';
import { Backup, progressOf } from './backup';
import { changesFromBackup } from './restore';
import { SafeStorage } from './safeStorage';
import { rulesOf } from './session';

export function assertOpen(chat: Pick<OpenChat, 'isOpen'>): void {
  if (!chat.isOpen()) throw new Cancelled(t`The chat was closed.`);
}

const pathsOf = ({ damage }: Opened<unknown>): string =>
  damage
    .slice(0, 8)
    .map(({ path }) => path || 'auto_recap')
    .join(', ');

/** A script may hold the stored object, so it stays the same one. */
const inPlaceOf = (stored: unknown, value: object): object => (isRecord(stored) ? Object.assign(stored, value) : value);

/**
 * Reads and writes what Winnow stores. Scripts change it too, so it is checked on every read and never cached.
 * A read only reads: it gives defaults for what is missing or damaged, and `mend` and the writes store those.
 */
export class Store {
  readonly browser: SafeStorage;
  /** For each open chat, its backup, once that has been read and merged into the state. */
  private readonly backups = new WeakMap<OpenChat, Backup>();
  private readonly restoring = new WeakMap<OpenChat, Promise<unknown>>();
  private readonly warnedNewer = new WeakSet<object>();

  constructor(
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {
    this.browser = new SafeStorage(host);
  }

  private report(opened: Opened<unknown>, holder: object, newer: string): void {
    if (opened.damage.length > 0) {
      const text = t`Invalid stored values were replaced by defaults, and kept under "damaged": ${pathsOf(opened)}`;
      this.host.notify('warning', text);
    }
    if (!opened.newer || this.warnedNewer.has(holder)) return;
    this.warnedNewer.add(holder);
    this.host.notify('warning', newer);
  }

  private mendSettings(): Opened<Settings> {
    const root = this.host.settingsRoot();
    const opened = openSettings(root.auto_recap);
    if (!opened.newer) root.auto_recap = inPlaceOf(root.auto_recap, opened.value);
    if (opened.damage.length > 0) this.host.saveSettings();
    this.report(opened, root, newerSettings());
    return opened.newer ? opened : openSettings(root.auto_recap);
  }

  /** A chat that Winnow has never written to is left as it is. */
  private mendState(chat: OpenChat): Opened<ChatState> {
    const opened = this.openState(chat);
    const metadata = chat.metadata();
    if (!opened.newer && metadata.auto_recap !== undefined)
      metadata.auto_recap = inPlaceOf(metadata.auto_recap, opened.value);
    this.report(opened, chat, newerChat());
    return this.openState(chat);
  }

  /** Stores the migrations and repairs that reads have only worked out, and tells the user of any damage. */
  mend(chat: OpenChat | undefined): void {
    this.mendSettings();
    if (chat?.isOpen()) this.mendState(chat);
  }

  settings(): Settings {
    return openSettings(this.host.settingsRoot().auto_recap).value;
  }

  changeSettings<T>(change: (settings: Settings) => T): T {
    const { value, newer } = this.mendSettings();
    if (newer) throw new Error(newerSettings());
    const result = change(value);
    this.host.saveSettings();
    this.onChange();
    return result;
  }

  /** Changes the settings in force for the chat: those of its profile, if it has one. */
  changeOptions(chat: OpenChat | undefined, change: (options: Options) => unknown): void {
    this.changeSettings(() => change(this.options(chat)));
  }

  /** True the first time that it is asked about a topic, across reloads. */
  isFirstTime(topic: string): boolean {
    const { value, newer } = this.mendSettings();
    if (newer || value.told.includes(topic)) return false;
    value.told.push(topic);
    this.host.saveSettings();
    return true;
  }

  profileName(chat: OpenChat | undefined, settings = this.settings()): string {
    return profileInForce(settings, chat?.owner, chat ? this.state(chat).profile : '');
  }

  /** The top-level settings in force: those of the bound profile, if there is one. */
  options(chat: OpenChat | undefined): Options {
    const settings = this.settings();
    return own(settings.profiles, this.profileName(chat, settings)) ?? settings;
  }

  patterns(chat: OpenChat | undefined): Pattern[] {
    return resolveActivePatterns(this.settings().content_stripping, chat);
  }

  private openState(chat: OpenChat): Opened<ChatState> {
    assertOpen(chat);
    return openChatState(chat.metadata().auto_recap);
  }

  state(chat: OpenChat): ChatState {
    const { value, newer } = this.openState(chat);
    // A later format may mean something else by its recaps, so none of them may hide a message.
    return newer ? { ...value, chapters: [], merged: [] } : value;
  }

  isWritable(chat: OpenChat): boolean {
    return !this.openState(chat).newer;
  }

  private writableState(chat: OpenChat): ChatState {
    const { value, newer } = this.mendState(chat);
    if (newer) throw new Error(newerChat());
    return value;
  }

  /** Changes the state in memory at once, and resolves when the browser's backup has the change too. */
  private change(chat: OpenChat, changes: Partial<ChatState>, byUser = false): Promise<void> {
    const state = this.writableState(chat);
    const before = { ...state };
    chat.metadata().auto_recap = Object.assign(state, changes, { chat_id: chat.id });
    const items = changedItems(before, state);
    const hasProgressed = JSON.stringify(progressOf(before)) !== JSON.stringify(progressOf(state));
    state.receipts = withReceipts(state.receipts, items);
    if (hasProgressed) state.progress_at = Math.max(this.host.now(), state.progress_at + 1);
    this.onChange();
    const backup = items.length > 0 || hasProgressed ? this.backups.get(chat) : undefined;
    return backup?.write(before, state, byUser) ?? Promise.resolve();
  }

  /** Puts back what the backup has and the state lacks. Resolves to the state that the backup held. */
  private async restore(chat: OpenChat, backup: Backup): Promise<ChatState | undefined> {
    const kept = await backup.read(this.state(chat));
    if (!kept) return undefined;
    const rules = (): StoryRules => rulesOf({ host: this.host, store: this, chat });
    await prepareCheck(kept.state, chat.messages, this.host.pacer(), rules());
    const changes = changesFromBackup(this.host, this.state(chat), kept, chat.messages, rules());
    if (changes) await this.change(chat, changes);
    return kept.state;
  }

  /** To be called as a chat opens. It merges the browser's backup into the state, and then makes the backup the same. */
  async open(chat: OpenChat): Promise<void> {
    if (!chat.isOpen() || !this.isWritable(chat)) return;
    const backup = new Backup(this.host, this.browser, chat);
    const opened = this.restore(chat, backup).then((kept) => {
      const state = this.state(chat);
      // Recaps from before there were receipts get theirs now.
      state.receipts = withReceipts(state.receipts, itemsOf(state));
      this.backups.set(chat, backup);
      if (kept ?? (state.receipts || state.progress_at)) void backup.write(kept ?? {}, state);
    });
    this.restoring.set(chat, Promise.allSettled([opened]));
    await opened;
  }

  /** Resolves once the chat has what this browser kept of it. */
  async restored(chat: OpenChat): Promise<void> {
    await this.restoring.get(chat);
  }

  /** Takes in what other tabs of this browser have kept since the chat opened. */
  async catchUp(chat: OpenChat): Promise<void> {
    await this.restored(chat);
    const backup = this.backups.get(chat);
    if (backup) await this.restore(chat, backup);
  }

  /**
   * Calls `write`, unless this browser has its result from an earlier call with the same input, as after a cancel or
   * in a branch. A text that this chat has held before is not used again: it was deleted or replaced for a reason.
   * @param anew Calls `write` whatever has been kept.
   */
  async paidOnce<T extends { text: string }>(
    chat: OpenChat,
    input: string,
    anew: boolean,
    write: () => Promise<T>,
  ): Promise<T> {
    await this.restored(chat);
    const backup = this.backups.get(chat);
    if (!backup) return write();
    const kept = anew ? undefined : ((await backup.reply(input)) as T | undefined);
    if (kept && !hasReceiptForText(this.state(chat).receipts, kept.text)) return kept;
    const written = await write();
    await backup.keepReply(input, written);
    return written;
  }

  /** `keepState` for a change that is not worth waiting for. */
  changeState(chat: OpenChat, changes: Partial<ChatState>): void {
    void this.change(chat, changes);
  }

  /**
   * For the results of background work. It changes the state in memory at once, resolves when a reload would keep
   * the change, and uploads nothing: the change reaches the file with the next save.
   */
  async keepState(chat: OpenChat, changes: Partial<ChatState>): Promise<void> {
    await this.change(chat, changes);
  }

  /** For the user's own action: the change is in the file when this resolves. If it rejects, the change is kept. */
  async saveState(chat: OpenChat, changes: Partial<ChatState>, signal?: AbortSignal): Promise<void> {
    const kept = this.change(chat, changes, true);
    await chat.save({ signal }).finally(() => kept);
  }
}

const newerSettings = (): string =>
  t`These settings come from a newer Winnow, so this one will not change them. Update Winnow.`;
const newerChat = (): string =>
  t`This chat's memory comes from a newer Winnow, so this one will not use or change it. Update Winnow.`;

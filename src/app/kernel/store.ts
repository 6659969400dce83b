import { fingerprint } from '../../core/chat/fingerprint';
import type { Mark } from '../../core/chat/notes';
import { resolveActivePatterns } from '../../core/contentStripping/scopes';
import type { Pattern } from '../../core/contentStripping/pattern';
import { t } from '../../core/i18n';
import { describeChange } from '../../core/saving/stateChanges';
import { openChatState, type ChatState } from '../../core/stored/chatState';
import { profileInForce } from '../../core/stored/profiles';
import { isRecord, own, type Opened } from '../../core/stored/repair';
import { openSettings, type Options, type Settings } from '../../core/stored/settings';
import { Cancelled, type Host, type OpenChat } from './ports';
import { Journal, withProgress, type Step } from './journal';
import { replayJournal, type Replay } from './replay';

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
  readonly journal: Journal;
  private readonly restoring = new WeakMap<OpenChat, Promise<void>>();
  private readonly warnedNewer = new WeakSet<object>();

  constructor(
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {
    this.journal = new Journal(host);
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
    return newer ? { ...value, chapters: [], merged: [], compacting: false } : value;
  }

  isWritable(chat: OpenChat): boolean {
    return !this.openState(chat).newer;
  }

  private writableState(chat: OpenChat): ChatState {
    const { value, newer } = this.mendState(chat);
    if (newer) throw new Error(newerChat());
    return value;
  }

  private assign(chat: OpenChat, changes: Partial<ChatState>): void {
    chat.metadata().auto_recap = Object.assign(this.writableState(chat), changes, { chat_id: chat.id });
  }

  /** Makes the changes, and adds the step that would repeat them to the journal. */
  private record(chat: OpenChat, step: Step, changes: Partial<ChatState>): Promise<void> {
    const progress = this.writableState(chat).journal;
    const { entry, kept } = this.journal.add(chat, step, progress);
    this.assign(chat, { ...changes, journal: withProgress(progress, entry) });
    this.onChange();
    return kept;
  }

  private async replay(chat: OpenChat, justLoaded: boolean): Promise<void> {
    if (!chat.isOpen() || !this.isWritable(chat)) return;
    const replay: Replay = {
      host: this.host,
      journal: this.journal,
      chat,
      state: () => this.state(chat),
      assign: (changes) => this.assign(chat, changes),
    };
    if (await replayJournal(replay, justLoaded)) this.onChange();
  }

  /** To be called as a chat opens. It brings back what this browser kept and the file does not hold. */
  open(chat: OpenChat): Promise<void> {
    chat.onSaved((metadata) => this.journal.saved(chat, () => openChatState(metadata()?.auto_recap).value.journal));
    const replayed = this.replay(chat, true);
    const restored = replayed.catch(() => undefined).then(() => void this.restoring.delete(chat));
    this.restoring.set(chat, restored);
    return replayed;
  }

  /** Resolves once the chat has what this browser kept of it. */
  async restored(chat: OpenChat): Promise<void> {
    await this.restoring.get(chat);
  }

  /** Takes in what other tabs of this browser have kept since the chat opened. */
  async catchUp(chat: OpenChat): Promise<void> {
    await this.restored(chat);
    await this.replay(chat, false);
  }

  /** `keepState` for a change that is not worth waiting for. */
  changeState(chat: OpenChat, changes: Partial<ChatState>): void {
    // What is worked out as a chat opens will be worked out again the next time, and needs no step.
    if (!this.restoring.has(chat)) return void this.keep(chat, changes);
    this.assign(chat, changes);
    this.onChange();
  }

  private keep(chat: OpenChat, changes: Partial<ChatState>): Promise<void> {
    const change = describeChange(this.writableState(chat), changes);
    if (change) return this.record(chat, { change }, changes);
    this.assign(chat, changes);
    this.onChange();
    return Promise.resolve();
  }

  /**
   * For the results of background work. It changes the state in memory at once, resolves when a reload would keep
   * the change, and uploads nothing: the change reaches the file with the next save.
   */
  async keepState(chat: OpenChat, changes: Partial<ChatState>): Promise<void> {
    await this.keep(chat, changes);
  }

  /** Keeps a mark that background work has just set on the message at `index`. */
  async keepMark(chat: OpenChat, index: number, mark: Mark): Promise<void> {
    const message = chat.messages[index];
    if (message) await this.record(chat, { mark, index, fingerprint: fingerprint(message) }, {});
  }

  /** For the user's own action: the change is in the file when this resolves. If it rejects, the change is kept. */
  async saveState(chat: OpenChat, changes: Partial<ChatState>, signal?: AbortSignal): Promise<void> {
    const kept = this.keep(chat, changes);
    await chat.save({ signal }).finally(() => kept);
  }
}

const newerSettings = (): string =>
  t`These settings come from a newer Winnow, so this one will not change them. Update Winnow.`;
const newerChat = (): string =>
  t`This chat's memory comes from a newer Winnow, so this one will not use or change it. Update Winnow.`;

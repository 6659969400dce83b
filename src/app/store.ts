import { resolveActivePatterns } from '../core/contentStripping/scopes';
import type { Pattern } from '../core/contentStripping/pattern';
import { t } from '../core/i18n';
import { openChatState, type ChatState } from '../core/stored/chatState';
import { profileInForce } from '../core/stored/profiles';
import { own, type Opened } from '../core/stored/repair';
import { openSettings, type Options, type Settings } from '../core/stored/settings';
import { Cancelled, type Host, type OpenChat } from './ports';

export function assertOpen(chat: OpenChat): void {
  if (!chat.isOpen()) throw new Cancelled(t`The chat was closed.`);
}

const pathsOf = ({ damage }: Opened<unknown>): string =>
  damage
    .slice(0, 8)
    .map(({ path }) => path || 'auto_recap')
    .join(', ');

/** Reads and writes what Winnow stores. Scripts change it too, so it is checked on every read and never cached. */
export class Store {
  private readonly warnedNewer = new WeakSet<object>();

  constructor(
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {}

  private report(opened: Opened<unknown>, holder: object, newer: string): void {
    if (opened.damage.length > 0) {
      const text = t`Invalid stored values were replaced by defaults, and kept under "damaged": ${pathsOf(opened)}`;
      this.host.notify('warning', text);
    }
    if (!opened.newer || this.warnedNewer.has(holder)) return;
    this.warnedNewer.add(holder);
    this.host.notify('warning', newer);
  }

  private openSettings(): Opened<Settings> {
    const root = this.host.settingsRoot();
    const opened = openSettings(root.auto_recap);
    if (!opened.newer) root.auto_recap = opened.value;
    if (opened.damage.length > 0) this.host.saveSettings();
    this.report(opened, root, newerSettings());
    return opened;
  }

  settings(): Settings {
    return this.openSettings().value;
  }

  changeSettings<T>(change: (settings: Settings) => T): T {
    const { value, newer } = this.openSettings();
    if (newer) throw new Error(newerSettings());
    const result = change(value);
    this.host.saveSettings();
    this.onChange();
    return result;
  }

  /** True the first time that it is asked about a topic, across reloads. */
  isFirstTime(topic: string): boolean {
    const { value, newer } = this.openSettings();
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
    const metadata = chat.metadata();
    const opened = openChatState(metadata.auto_recap);
    if (opened.damage.length > 0) metadata.auto_recap = opened.value;
    this.report(opened, chat, newerChat());
    return opened;
  }

  /** Reading leaves a chat that Winnow has never written to as it is. */
  state(chat: OpenChat): ChatState {
    const { value, newer } = this.openState(chat);
    // A later format may mean something else by its recaps, so none of them may hide a message.
    return newer ? { ...value, chapters: [], merged: [], compacting: false } : value;
  }

  isWritable(chat: OpenChat): boolean {
    return !this.openState(chat).newer;
  }

  /** Changes the state in memory. It reaches the file with the next save. */
  changeState(chat: OpenChat, changes: Partial<ChatState>): void {
    const { value, newer } = this.openState(chat);
    if (newer) throw new Error(newerChat());
    chat.metadata().auto_recap = Object.assign(value, changes, { chat_id: chat.id });
    this.onChange();
  }

  /** For the results of background work. */
  keepState(chat: OpenChat, changes: Partial<ChatState>): Promise<void> {
    return this.saveState(chat, changes);
  }

  /** For the user's own action: the change is in the file when this resolves. */
  async saveState(chat: OpenChat, changes: Partial<ChatState>, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.changeState(chat, changes);
    await chat.save();
  }
}

const newerSettings = (): string =>
  t`These settings come from a newer Winnow, so this one will not change them. Update Winnow.`;
const newerChat = (): string =>
  t`This chat's memory comes from a newer Winnow, so this one will not use or change it. Update Winnow.`;

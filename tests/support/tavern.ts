import type { Locator, Page } from '@playwright/test';
import { GROUP, GROUP_ID, ownerOf, readChat, type ChatFile } from './chatFiles';
import type { ScriptedModel } from './model';
import type { ModelRequest } from './modelWire';
import { installProbe } from './probe';
import { MAIN_CHAT, seed, type SeedOptions } from './seed';
import type { SillyTavernServer } from './server';
import { deepMerge, readSettings, type SettingsFile } from './settings';
import { until } from './until';

export interface OpenOptions extends SeedOptions {
  /** SillyTavern's interface language, such as 'zh-cn'. */
  locale?: string;
  /** Runs once the files are written and before the page loads: the place to add or damage one. */
  prepare?(userDir: string): void | Promise<void>;
}

/** Bare SillyTavern throws this on every load. */
const isHostError = (error: Error): boolean =>
  error.message.includes('replaceChild') && /lib\.js/.test(error.stack ?? '');

/** Drives one page of a running SillyTavern as a user would, and reads what reached the model and the disk. */
export class Tavern {
  /** Uncaught errors in the page, other than SillyTavern's own. */
  readonly pageErrors: Error[] = [];
  /** How long to wait for a load, a request or a save. */
  timeoutMs = 45_000;
  /** SillyTavern's own extensions that `open` switches off, unless its `settings` list others. */
  disabledExtensions: string[] = [];

  private constructor(
    readonly page: Page,
    readonly server: SillyTavernServer,
    readonly model: ScriptedModel,
  ) {}

  static async attach(page: Page, server: SillyTavernServer, model: ScriptedModel): Promise<Tavern> {
    const tavern = new Tavern(page, server, model);
    page.on('pageerror', (error) => isHostError(error) || tavern.pageErrors.push(error));
    // tsx wraps named functions in `__name`, including those that are sent to the page.
    await page.addInitScript(`globalThis.__name = (value) => value; (${installProbe.toString()})();`);
    return tavern;
  }

  /** Replaces all data and loads the app, connected and with the main chat open. The model's script is kept. */
  async open(options: OpenOptions = {}): Promise<void> {
    // A static file: the same origin, with no app that could still save.
    await this.page.goto(`${this.server.url}/robots.txt`);
    await this.page.evaluate((locale) => localStorage.setItem('language', locale), options.locale ?? 'en');
    const settings = deepMerge(
      { extension_settings: { disabledExtensions: this.disabledExtensions } },
      options.settings ?? {},
    );
    await seed(this.server, this.model.url, { ...options, settings });
    await options.prepare?.(this.server.userDir);
    await this.page.goto(this.server.url, { waitUntil: 'commit' });
    await this.started();
    if (!options.closed) await this.loaded(options.name ?? MAIN_CHAT);
  }

  /** Reloads at once, without waiting for any save, and returns to the chat that was open. */
  async reload(): Promise<void> {
    const before = await this.currentChat();
    await this.page.reload({ waitUntil: 'commit' });
    await this.started();
    if (!before) return;
    await until('a chat', () => this.page.evaluate(() => window.probe.loadedChat), this.timeoutMs);
    await this.switchChat(before.name, before.owner);
  }

  /** `owner` ('Elara', 'Bram' or 'group') is needed only where two chats share a name. */
  async switchChat(name: string, owner?: string): Promise<void> {
    owner ??= ownerOf(this.server, name, (await this.currentChat())?.owner);
    await this.page.evaluate(
      async ({ name, owner, groupId }) => {
        const { probe } = window;
        const script = await probe.module<{ isChatSaving: boolean }>('/script.js');
        // SillyTavern refuses to change character during a save.
        while (script.isChatSaving) await new Promise((resolve) => setTimeout(resolve, 10));
        if (groupId) {
          const groups = await probe.module<{ openGroupById(id: string): Promise<void> }>('/scripts/group-chats.js');
          if (probe.context().groupId !== groupId) await groups.openGroupById(groupId);
          if (probe.context().getCurrentChatId() !== name) await probe.context().openGroupChat(groupId, name);
          return;
        }
        const id = probe.context().characters.findIndex((character) => character.avatar === `${owner}.png`);
        await probe.context().selectCharacterById(id);
        if (probe.context().getCurrentChatId() !== name) await probe.context().openCharacterChat(name);
      },
      { name, owner, groupId: owner === GROUP ? GROUP_ID : undefined },
    );
    await this.loaded(name);
  }

  async send(text: string): Promise<ModelRequest> {
    await this.page.locator('#send_textarea').fill(text);
    return this.generate(() => this.page.locator('#send_but').click());
  }

  /** Generates a new swipe. The last message must be showing its last one. */
  swipe(): Promise<ModelRequest> {
    return this.generate(() => this.page.locator('#chat .last_mes .swipe_right').click());
  }

  regenerate(): Promise<ModelRequest> {
    return this.generate(() => this.chooseOption('#option_regenerate'));
  }

  continue(): Promise<ModelRequest> {
    return this.generate(() => this.chooseOption('#option_continue'));
  }

  /** Resolves with the first chat request that `action` causes, once generation and the save have ended. */
  async generate(action: () => Promise<unknown>): Promise<ModelRequest> {
    const count = this.model.of('chat').length;
    await action();
    const request = await this.model.waitFor('chat', count + 1, this.timeoutMs);
    await this.idle();
    return request;
  }

  /** Waits until SillyTavern is neither generating nor saving. It does not wait for Winnow's queue. */
  async idle(): Promise<void> {
    // The flags drop for a moment between the steps of one generation, so one quiet look proves nothing.
    let quietLooks = 0;
    const quiet = async (): Promise<boolean> => {
      quietLooks = (await this.page.evaluate(() => window.probe.busy())) ? 0 : quietLooks + 1;
      return quietLooks >= 3;
    };
    await until('generation and the save to end', quiet, this.timeoutMs);
  }

  /** Runs a slash command. Its result is parsed if it is JSON, and otherwise comes as text. Errors throw. */
  async command<T = unknown>(text: string): Promise<T> {
    const output = await this.page.evaluate(async (text) => {
      const options = { handleParserErrors: false, handleExecutionErrors: false };
      const result = await window.probe.context().executeSlashCommandsWithOptions(text, options);
      if (result.isAborted) throw new Error(result.abortReason);
      return result.pipe ?? '';
    }, text);
    try {
      return JSON.parse(output) as T;
    } catch {
      return output as T;
    }
  }

  /** A chat as it is on disk now; the open one by default. */
  async chatFile(name?: string, owner?: string): Promise<ChatFile> {
    const current = await this.currentChat();
    name ??= current?.name ?? MAIN_CHAT;
    return readChat(this.server, owner ?? ownerOf(this.server, name, current?.owner), name);
  }

  /** settings.json as it is on disk now. SillyTavern delays its saves by a second, so poll for a change. */
  settingsFile(): Promise<SettingsFile> {
    return Promise.resolve(readSettings(this.server));
  }

  /** Title and text of every toast since the page loaded. */
  toasts(): Promise<string[]> {
    return this.page.evaluate(() => window.probe.toasts);
  }

  /** Opens the Extensions panel and Winnow's drawer in it, unless they are open. Returns the drawer. */
  async openDrawer(): Promise<Locator> {
    const drawer = this.page.locator('#winnow_settings');
    const content = drawer.locator('.inline-drawer-content').first();
    if (!(await drawer.isVisible())) await this.page.locator('#extensions-settings-button > .drawer-toggle').click();
    await drawer.waitFor();
    if (!(await content.isVisible())) await drawer.locator('.inline-drawer-toggle').first().click();
    await content.waitFor();
    return drawer;
  }

  /** Goes through SillyTavern's "Install extension" dialog, and leaves the Extensions panel closed. */
  async installExtension(url: string): Promise<void> {
    const panel = this.page.locator('#extensions-settings-button > .drawer-toggle');
    const dialog = this.page.locator('dialog[open]').last();
    await panel.click();
    await this.page.locator('#third_party_extension_button').click();
    await dialog.locator('.popup-input').fill(url);
    let answered = false;
    const installing = this.page.waitForResponse('**/api/extensions/install').finally(() => (answered = true));
    // Newer hosts ask a second time before they install third-party code.
    const confirm = (): Promise<void> =>
      dialog
        .locator('.popup-button-ok')
        .click({ timeout: 500 })
        .catch(() => undefined);
    const [response] = await Promise.all([
      installing,
      until('the install', () => confirm().then(() => answered), this.timeoutMs),
    ]);
    if (!response.ok()) throw new Error(`The install failed: ${await response.text()}\n${this.server.log()}`);
    if (await this.page.locator('#rm_extensions_block').isVisible()) await panel.click();
  }

  private currentChat(): Promise<{ name: string; owner: string } | undefined> {
    return this.page.evaluate((group) => {
      const context = window.probe.context();
      const name = context.getCurrentChatId();
      const owner = context.groupId ? group : context.characters[Number(context.characterId)]?.avatar.slice(0, -4);
      return name && owner ? { name, owner } : undefined;
    }, GROUP);
  }

  private async chooseOption(selector: string): Promise<void> {
    await this.page.locator('#options_button').click();
    await this.page.locator(selector).click();
  }

  private async started(): Promise<void> {
    const connected = (): boolean => window.probe?.ready && window.probe.context().onlineStatus !== 'no_connection';
    await this.page.waitForFunction(connected, undefined, { polling: 25, timeout: this.timeoutMs });
  }

  private async loaded(name: string): Promise<void> {
    const options = { polling: 25, timeout: this.timeoutMs };
    await this.page.waitForFunction((name) => window.probe.loadedChat === name, name, options);
  }
}

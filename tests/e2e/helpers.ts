import type { Locator } from '@playwright/test';
import { RECALL_FRAME } from '../../src/core/recall/quote';
import { expect, proseOf, type Message, type ModelRequest, type Tavern } from '../support';

export const pattern = (source: string, fields: object = {}) => ({
  id: `id-${source}`,
  name: source,
  pattern: source,
  flags: 'g',
  enabled: true,
  ...fields,
});

export const SEASON = pattern(String.raw`\[Season: [^\]\n]*\]`, { name: 'Season' });

/** Winnow's settings with the one pattern that matches the blocks of `story`. A compaction leaves just 12 messages. */
export const withSeason = (stripping: object = {}, options: object = {}) => ({
  content_stripping: { global_patterns: [SEASON], ...stripping },
  keep_recent_percent: 0,
  ...options,
});

export const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, i) => from + i);

/** The recalled passages in the request, with their frame. */
export function recalled({ text }: ModelRequest): string {
  const start = text.indexOf(RECALL_FRAME.start);
  return start < 0 ? '' : text.slice(start, text.indexOf(RECALL_FRAME.end, start) + RECALL_FRAME.end.length);
}

/** The messages whose prose is in the request, other than as a recalled passage. */
export const sent = (request: ModelRequest, messages: Message[]): number[] => {
  const text = request.text.replace(recalled(request), '');
  return messages.flatMap((message, index) => (text.includes(proseOf(message)) ? [index] : []));
};

export const texts = (messages: Message[]) => messages.map(({ mes, swipes }) => ({ mes, swipes }));

export interface Recap {
  from: number;
  to: number;
  text: string;
  valid: boolean;
  when?: string;
}

export interface Status {
  cutoff: number;
  chapters: Recap[];
  sections: Recap[];
  longTerm: Recap | null;
  queue: { type: string; status: string }[];
  failed: { type: string; error: string }[];
}

export interface Report {
  messages: { index: number; state: string; reason: string; tokens: number; estimate?: true }[];
  tokens: Record<string, number>;
  warnings: string[];
}

export const status = (tavern: Tavern) => tavern.command<Status>('/recap-status quiet=true');
export const compact = (tavern: Tavern) => tavern.command<Status>('/recap-now quiet=true');
export const report = (tavern: Tavern) => tavern.command<Report>('/context-report quiet=true');

export async function settled(tavern: Tavern): Promise<void> {
  await expect.poll(async () => (await status(tavern)).queue, { timeout: 60_000 }).toEqual([]);
}

export async function expectToast(tavern: Tavern, text: RegExp): Promise<void> {
  await expect.poll(async () => (await tavern.toasts()).join('\n')).toMatch(text);
}

/** Changes Winnow's settings in the running page, as a script would. */
export function configure(tavern: Tavern, changes: Record<string, unknown>): Promise<void> {
  return tavern.page.evaluate((changes) => {
    const { extensionSettings } = window.probe.context() as unknown as { extensionSettings: { auto_recap: object } };
    const { lodash } = (window as unknown as { SillyTavern: { libs: { lodash: { set(...a: unknown[]): void } } } })
      .SillyTavern.libs;
    for (const [path, value] of Object.entries(changes)) lodash.set(extensionSettings.auto_recap, path, value);
  }, changes);
}

/** Just after a chat loads, SillyTavern clicks its text box, which closes any open menu. Waits for that. */
export const textBoxFocused = ({ page }: Tavern): Promise<void> => expect(page.locator('#send_textarea')).toBeFocused();

export async function editMessage(tavern: Tavern, index: number, text: string): Promise<void> {
  const message = tavern.page.locator(`.mes[mesid="${index}"]`);
  await message.locator('.mes_edit').click();
  await message.locator('.edit_textarea').fill(text);
  await message.locator('.mes_edit_done').click();
  await expect.poll(async () => (await tavern.chatFile()).messages[index]?.mes).toBe(text);
}

/** Opens the drawer, with every folded setting in view. */
export async function openSettings(tavern: Tavern): Promise<Locator> {
  const drawer = await tavern.openDrawer();
  await drawer.evaluate((panel) => panel.querySelectorAll('details').forEach((details) => (details.open = true)));
  return drawer;
}

export type TabName = 'story' | 'status' | 'request';

/** Opens the window from the drawer, or turns to a tab of the open one, and waits until that is drawn. */
export async function openWindow(tavern: Tavern, tab: TabName): Promise<Locator> {
  const window = tavern.page.locator('.winnow-window');
  const doors = { story: '#winnow_view_memory', status: '#winnow_status', request: '#winnow_inspect' };
  // By the keyboard, since a toast may lie over the tabs.
  if (await window.isVisible()) await window.locator(`#winnow_tab_${tab}`).press('Enter');
  else await (await tavern.openDrawer()).locator(doors[tab]).click();
  await window.locator(`.winnow-${tab}`).waitFor();
  return window;
}

export async function openEditor(tavern: Tavern): Promise<Locator> {
  await (await tavern.openDrawer()).locator('#manage_strip_patterns').click();
  return tavern.page.locator('.pattern-editor-dialog');
}

export const topDialog = (tavern: Tavern): Locator => tavern.page.locator('dialog[open]').last();

export async function answer(tavern: Tavern, button: 'ok' | 'cancel' = 'ok'): Promise<void> {
  const dialog = await topDialog(tavern).elementHandle();
  await topDialog(tavern).locator(`.popup-button-${button}`).click();
  await dialog?.waitForElementState('hidden');
}

/** Takes the offer above the message box with only these steps ticked, and returns the result that it then shows. */
export async function acceptOffer(tavern: Tavern, ...steps: string[]): Promise<string> {
  const dialog = tavern.page.locator('.winnow-setup');
  await tavern.page.locator('#winnow_offer_open').click();
  await dialog.locator('#winnow_setup_run').waitFor();
  for (const card of await dialog.locator('[data-step]').all())
    await card.getByRole('checkbox').setChecked(steps.includes((await card.getAttribute('data-step'))!));
  await dialog.locator('#winnow_setup_run').click();
  await expect(dialog.locator('.winnow-change')).toHaveCount(steps.length);
  const result = await dialog.innerText();
  await answer(tavern);
  return result;
}

export async function closeDrawer(tavern: Tavern): Promise<void> {
  await tavern.page.locator('#extensions-settings-button > .drawer-toggle').click();
  await expect(tavern.page.locator('#winnow_settings')).toBeHidden();
}

/** Starts a command and does not wait for it. */
export const start = (tavern: Tavern, command: string): void => void tavern.command(command).catch(() => undefined);

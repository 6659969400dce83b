import axe from 'axe-core';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, story, test, type Tavern } from '../support';
import {
  answer,
  closeDrawer,
  compact,
  editMessage,
  openEditor,
  openSettings,
  openWindow,
  pattern,
  SEASON,
  textBoxFocused,
  topDialog,
  withSeason,
} from './helpers';

const LIGHT = {
  main_text_color: 'rgba(35, 33, 40, 1)',
  italics_text_color: 'rgba(90, 90, 100, 1)',
  quote_text_color: 'rgba(150, 80, 0, 1)',
  blur_tint_color: 'rgba(248, 246, 242, 1)',
  chat_tint_color: 'rgba(248, 246, 242, 1)',
  user_mes_blur_tint_color: 'rgba(238, 235, 228, 1)',
  bot_mes_blur_tint_color: 'rgba(248, 246, 242, 1)',
  shadow_color: 'rgba(255, 255, 255, 0)',
  border_color: 'rgba(0, 0, 0, 0.3)',
};

/** Checks one screen of Winnow's, and keeps a picture of it in the test's output folder. */
async function inspect(tavern: Tavern, name: string, selector: string): Promise<void> {
  const { page } = tavern;
  const screen = page.locator(selector).last();
  await expect(screen).toBeVisible();
  await page.evaluate(() => document.querySelectorAll('.toast').forEach((toast) => toast.remove()));
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), animations: 'disabled' });
  const findings = await screen.evaluate(async (element) => {
    const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(element);
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const overflow =
      element.scrollWidth > element.clientWidth + 1 || element.getBoundingClientRect().right > innerWidth;
    return [
      ...serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
      ...(overflow ? ['too wide'] : []),
    ];
  });
  expect.soft(findings, name).toEqual([]);
}

for (const [look, width, theme] of [
  ['dark desktop', 1400, {}],
  ['light phone', 360, LIGHT],
] as const) {
  test(`every screen fits and passes axe: ${look}`, async ({ tavern }) => {
    const { page } = tavern;
    // It checks a dozen screens in one page load.
    test.slow();
    await page.setViewportSize({ width, height: width < 500 ? 740 : 900 });
    const stripping = {
      apply_to_messages: true,
      apply_to_display: true,
      messages_depth: 4,
      global_patterns: [SEASON, pattern('(broken')],
    };
    const winnow = withSeason(stripping, { context_budget: { max_prompt_tokens: 900 } });
    await tavern.open({
      messages: story(181),
      winnow,
      context: 8192,
      settings: { power_user: { ...theme, chat_truncation: 20 } },
    });
    await page.evaluate(axe.source);
    await compact(tavern);
    await tavern.command('/context-pin quiet=true 179');
    for (const text of ['What is left in the cellar?', 'And the roof?']) await tavern.send(text);
    await editMessage(tavern, 165, 'A changed word.');
    const drawer = await openSettings(tavern);
    const visit = async (name: string, button: string, selector: string, ready = selector) => {
      await drawer.locator(button).click();
      await page.locator(ready).first().waitFor();
      await inspect(tavern, name, selector);
      await answer(tavern);
    };

    await visit('find', '#winnow_find_blocks', '.winnow-find-blocks', '.winnow-finding');
    for (const tab of ['story', 'status', 'request'] as const) {
      await openWindow(tavern, tab);
      await inspect(tavern, tab, '.winnow-window');
    }
    await answer(tavern);
    await visit('manual', '#winnow_manual', '.winnow-manual', '.winnow-manual table');
    await visit('strip', '#strip_content_now', '.winnow-strip-preview');
    const editor = await openEditor(tavern);
    await inspect(tavern, 'editor', '.pattern-editor-dialog');
    await editor.locator('.pattern-edit').first().click();
    await editor.locator('mark').first().scrollIntoViewIfNeeded();
    await inspect(tavern, 'tester', '.pattern-editor-dialog');
    await answer(tavern);

    tavern.model.on('recap', { status: 401 });
    await compact(tavern);
    await drawer.locator('.inline-drawer-header').evaluate((header) => header.scrollIntoView());
    await inspect(tavern, 'drawer', '#winnow_settings');
    await visit('prompts', '#winnow_prompts', '.winnow-prompts');

    await closeDrawer(tavern);
    await page.locator('.mes[mesid="178"] .winnow-mark[data-kind="scissors"]').press('Enter');
    await inspect(tavern, 'stripped', '.winnow-stripped');
    await answer(tavern, 'cancel');
    await page.locator('.mes[mesid="179"] .winnow-mark[data-kind="pin"]').press('Enter');
    await inspect(tavern, 'message', '.winnow-message-options');
    await answer(tavern);
    await inspect(tavern, 'marks', '.mes[mesid="178"] .winnow-marks');
    await inspect(tavern, 'fold', '.winnow-fold');
    expect(tavern.pageErrors).toEqual([]);
  });
}

test('the main path works by keyboard alone', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open({ messages: story(9) });
  await textBoxFocused(tavern);
  await page.locator('#extensions-settings-button .drawer-icon').press('Enter');
  await page.locator('#winnow_settings .inline-drawer-icon').press('Enter');
  await page.locator('#winnow_find_blocks').waitFor();
  const tabTo = async (selector: string) => {
    const focused = () => page.evaluate((selector) => document.activeElement?.matches(selector), selector);
    await page.locator(selector).waitFor();
    for (let presses = 0; presses < 20 && !(await focused()); presses++) await page.keyboard.press('Tab');
    await expect(page.locator(selector)).toBeFocused();
  };
  await tabTo('#winnow_find_blocks');
  await page.keyboard.press('Enter');
  await tabTo('#winnow_accept_blocks');
  await expect(page.locator('dialog[open]')).toHaveCount(1);
  await page.keyboard.press('Enter');
  await expect(page.locator('.pattern-count')).toHaveText('1 pattern active (Character)');
  await expect(page.locator('dialog[open]')).toHaveCount(0);

  await tabTo('#manage_strip_patterns');
  await page.keyboard.press('Space');
  await tabTo('.pattern-enabled');
  await page.keyboard.press('Space');
  await expect(page.locator('.pattern-enabled')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(page.locator('.pattern-count')).toHaveText('0 patterns active (Character)');

  await page.locator('#winnow_view_memory').press('Enter');
  await expect(page.getByRole('tab', { name: 'Story' })).toBeFocused();
  await page.keyboard.press('ArrowLeft');
  await expect(page.getByRole('tab', { name: 'Next request', selected: true })).toBeFocused();
  await tabTo('.winnow-run > details > summary');
  await page.keyboard.press('Enter');
  await tabTo('.winnow-message[data-index="1"] .winnow-go');
  await page.keyboard.press('Enter');
  await expect(page.locator('dialog[open]')).toHaveCount(0);
  await expect(page.locator('#winnow_settings')).toBeHidden();
});

test('the interface speaks Simplified Chinese', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open({ messages: story(9), locale: 'zh-cn' });
  const words = JSON.parse(readFileSync(join(tavern.server.userDir, 'extensions/winnow/locales/zh-cn.json'), 'utf8'));
  const drawer = await tavern.openDrawer();
  await page.screenshot({ path: test.info().outputPath('chinese.png') });
  const english = async (text: Promise<string>) => (await text).match(/[a-z]{2,} [a-z]{2,}/gi);
  expect(await english(drawer.textContent().then(String))).toBeNull();
  const tooltips = drawer.evaluate((panel) =>
    Array.from(panel.querySelectorAll('[title]'), (each) => each.getAttribute('title')).join(),
  );
  expect(await english(tooltips)).toBeNull();
  expect(await english((await openEditor(tavern)).innerText())).toBeNull();
  await page.locator('#detect_strip_patterns').click();
  await topDialog(tavern).getByText(words['Make a pattern from an example']).click();
  await page.locator('#winnow_learn_block').click();
  await expect(topDialog(tavern)).toContainText(words['Select or paste one status block first.']);
});

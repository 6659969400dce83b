import { expect, story, test } from '../support';
import { answer, closeDrawer, openSettings, openWindow, report, sent, withSeason } from './helpers';

test('the verdict leads from a forgetting chat to a whole one, and the window finds and shows its text', async ({
  tavern,
}) => {
  const { page } = tavern;
  const messages = story(201);
  messages[31].mes += ' I hid the <b>garnet</b> brooch in the dovecote.';
  await tavern.open({
    messages,
    winnow: withSeason(),
    context: 4096,
    settings: { power_user: { chat_truncation: 20 } },
  });
  const reached = sent(await tavern.send('Onward.'), messages);
  const forgotten = (await report(tavern)).messages.filter(({ state }) => state === 'omitted').length;
  expect(forgotten).toBe(reached[0]);

  const drawer = await tavern.openDrawer();
  const verdict = `${forgotten} old messages are being forgotten.`;
  await expect(drawer.locator('#winnow_verdict strong')).toHaveText(verdict);
  await expect(drawer.locator('.winnow-primary')).toHaveText('Compact Now');
  const controls = drawer.locator('#winnow_content').locator('a, button, input, select, summary');
  expect(await controls.filter({ visible: true }).count()).toBeLessThanOrEqual(12);
  await openSettings(tavern);
  const untitled = (all: HTMLElement[]) => all.filter((each) => !each.closest('[title]')).map((each) => each.outerHTML);
  expect(await controls.filter({ visible: true }).evaluateAll(untitled)).toEqual([]);
  await closeDrawer(tavern);

  await page.locator('#extensionsMenuButton').click();
  await page.locator('#winnow_open').click();
  await expect(page.locator('.winnow-story')).toContainText('There are no recaps yet');
  const window = await openWindow(tavern, 'request');
  await expect(window.locator('.winnow-verdict strong')).toHaveText(verdict);
  await expect(window.locator('.winnow-run .winnow-tag')).toHaveText(['Forgotten', 'Sent']);
  await expect(window.locator('.winnow-run').last()).toContainText(messages[forgotten].mes.slice(0, 40));
  await window.locator('.winnow-verdict').getByRole('button', { name: 'Compact Now' }).click();
  const question = page.getByText('Start?');
  await question.or(window.getByText('The model gets recaps')).waitFor();
  if (await question.isVisible()) await answer(tavern);
  await expect(window.locator('.winnow-run .winnow-tag')).toHaveText(['Recapped', 'Sent']);
  await expect(window.locator('.winnow-verdict')).toContainText('The model gets recaps');

  await window.getByLabel('Try a question').fill('Where did I hide the garnet brooch?');
  await window.getByLabel('Try a question').press('Enter');
  await expect(window.locator('.winnow-passage', { hasText: '#31' })).toContainText('<b>garnet</b> brooch');

  await openWindow(tavern, 'story');
  const box = window.getByLabel('Search recaps and messages');
  await box.fill('e');
  await expect(window.locator('.winnow-results .winnow-message')).toHaveCount(12);
  await box.fill('BROOCH <b>garnet');
  const hit = window.locator('.winnow-results .winnow-message');
  await expect(hit).toHaveCount(1);
  await expect(hit).toContainText(/Recapped.*<b>garnet<\/b> brooch/);
  await hit.getByRole('button', { name: 'Go to message 31' }).click();
  const message = page.locator('.mes[mesid="31"]');
  await expect(message).toBeInViewport();

  await page.locator('#winnow_open').dispatchEvent('click');
  await expect(box).toHaveValue('BROOCH <b>garnet');
  await expect(hit).toHaveCount(1);
  await answer(tavern);

  await message.locator('.winnow-mark[data-kind="summarised"]').click();
  const chapter = window.locator('.winnow-recap:has(> details[open])');
  await expect(chapter.locator('summary').first()).toBeFocused();
  await chapter.getByText('Read its messages').click();
  const [, from, to] = (/Messages (\d+)-(\d+)/.exec(await chapter.innerText()) ?? []).map(Number);
  expect(from <= 31 && 31 <= to).toBe(true);
  await expect(chapter.locator('.winnow-message').first()).toContainText(`#${from}`);
  await answer(tavern);

  await page.setViewportSize({ width: 360, height: 740 });
  const last = page.locator('.mes[mesid="202"]');
  await last.locator('.mes_text p').first().selectText();
  await page.locator('#send_textarea').click();
  await last.locator('.extraMesButtonsHint').click();
  await expect(last.locator('[class*="winnow-button"]')).toBeInViewport({ ratio: 1 });
  await page.screenshot({ path: test.info().outputPath('button.png'), animations: 'disabled' });
  await last.locator('.winnow-button-options').click();
  await expect(page.locator('#winnow_make_fact')).toHaveText('Make a fact from this message');
  const status = page.locator('.winnow-message-status');
  await page.locator('#winnow_range').fill('198');
  await expect(status).toContainText('Sent without its');
  await page.getByLabel('Skip: leave out').check();
  await expect(status).toContainText('In a skipped range.');
  await page.getByLabel('Pin: always send').check();
  await expect(status).not.toContainText('skipped');
  await expect(page.getByLabel('Skip: leave out')).not.toBeChecked();
  await page.locator('#winnow_range').fill('100-202');
  await expect(status).toHaveText(/Sent \d+Recapped \d+/);
  await page.getByLabel('Send only these').check();
  await page.getByRole('button', { name: 'Show it in the next request' }).click();
  await expect(window.locator('.winnow-message[data-index="202"] summary')).toBeFocused();
  // A pinned reply that also loses its old block.
  await expect(window.locator('.winnow-run', { hasText: 'Message 198' })).toContainText(/Pinned.*without its old/);
  await tavern.command('/context-pin quiet=true off=true 198');
  await window.getByRole('button', { name: 'Send all messages again' }).click();
  await expect(window.locator('.winnow-verdict')).toContainText('The model gets recaps');
  expect(tavern.pageErrors).toEqual([]);
});

import axe from 'axe-core';
import { expect, story, test, type Tavern } from '../support';
import {
  answer,
  closeDrawer,
  compact,
  openWindow,
  recalled,
  SEASON,
  textBoxFocused,
  topDialog,
  withSeason,
} from './helpers';

interface History {
  name: string;
  values: { index: number; value: string }[];
}
type Facts = { id: string; text: string }[];

/** Checks that a dialog passes axe and fits a desktop and a phone, and keeps a picture of each. */
async function inspect({ page }: Tavern, name: string, selector: string): Promise<void> {
  await page.evaluate(axe.source);
  for (const width of [360, 1400]) {
    await page.setViewportSize({ width, height: 800 });
    await page.evaluate(() => document.querySelectorAll('.toast').forEach((toast) => toast.remove()));
    await page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`), animations: 'disabled' });
    const findings = await page.locator(selector).evaluate(async (element) => {
      const { violations } = await (window as unknown as { axe: typeof axe }).axe.run(element);
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      return [...serious.map(({ id }) => id), ...(element.scrollWidth > element.clientWidth + 1 ? ['too wide'] : [])];
    });
    expect.soft(findings, `${name} at ${width}`).toEqual([]);
  }
}

test('status history follows strips and swipes, and its dialog goes to a message', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(121, { swipes: 2 });
  messages[119].mes += ' You said [Season: Never | Treasury: 1 bits].';
  await tavern.open({
    messages,
    winnow: withSeason({ apply_to_messages: true, messages_depth: 0, global_patterns: [SEASON] }),
    settings: { power_user: { chat_truncation: 20 } },
  });
  const before = await tavern.command<History[]>('/status-history quiet=true');
  expect(before.map(({ name, values }) => [name, values.length])).toEqual(
    ['Season', 'Treasury', 'Status', 'Condition'].map((name) => [name, 61]),
  );
  await tavern.command('/strip-content quiet=true');
  expect((await tavern.chatFile()).messages[0].mes).not.toContain('Season');
  expect(await tavern.command('/status-history quiet=true')).toEqual(before);
  expect(await tavern.command('/status-get quiet=true treasury')).toBe('204 bits');
  await page.locator('#chat .last_mes .swipe_left').click();
  await expect.poll(() => tavern.command('/status-get quiet=true treasury')).toBe('104 bits');
  await expect(tavern.command('/status-get Gold')).rejects.toThrow('The fields are: Season, Treasury');

  const dialog = await openWindow(tavern, 'status');
  await expect(dialog.locator('[data-field="Treasury"] summary')).toContainText('104 bits');
  await expect(dialog.locator('.winnow-status-chart')).toHaveCount(2);
  await dialog.locator('[data-field="Status"] summary').click();
  await expect(dialog.locator('.winnow-status-change')).toHaveCount(12);
  await inspect(tavern, 'status', '.winnow-window');
  await dialog.getByRole('button', { name: 'Older' }).click();
  await dialog.locator('.winnow-status-change', { hasText: '#90' }).click();
  await expect(dialog).toBeHidden();
  await expect(page.locator('#chat .mes[mesid="90"]')).toBeInViewport();
  // The drawer must not be left covering it.
  await expect(page.locator('#winnow_settings')).toBeHidden();
});

test('a slip is pointed out, corrected in a stripped reply and undone, and a lost item is recalled', async ({
  tavern,
}) => {
  const block = (gold: number, pack: string) => `[Season: Spring | Gold: ${gold} | Pack: ${pack}]`;
  const messages = story(9).map((message, i) => {
    const state = i < 6 ? block(54 - i / 2, 'rope, silver locket, bread') : block(520, 'rope, bread');
    return message.is_user ? message : { ...message, mes: `The road goes on.\n\n${state}`, swipes: undefined };
  });
  await tavern.open({ messages, winnow: withSeason({ apply_to_messages: true, messages_depth: 0 }) });
  const question = 'Where is my locket?';
  const line = 'Pack had "silver locket" until this point, and not since.';
  expect(await tavern.command(`/recall quiet=true ${question}`)).toMatchObject({
    passages: [{ index: 4, text: line }],
  });
  await tavern.command('/strip-content quiet=true');
  const stripped = (await tavern.chatFile()).messages;

  const dialog = await openWindow(tavern, 'status');
  await expect(dialog.locator('.winnow-slip')).toHaveText([/Gold went from 52 to 520 in message 6/, /"silver locket"/]);
  await dialog.getByRole('button', { name: 'Edit Pack' }).click();
  const box = dialog.getByRole('textbox', { name: 'New value of Pack' });
  await box.fill('rope] and more');
  await box.press('Enter');
  await expect(dialog).toContainText('would break the block');
  await inspect(tavern, 'slips', '.winnow-window');
  await box.fill('rope, map');
  await box.press('Enter');
  await expect(dialog.locator('[data-field="Pack"] summary')).toHaveText('Pack: rope, map');
  await inspect(tavern, 'corrected', '.winnow-window');
  await dialog.getByRole('button', { name: 'Undo' }).click();
  await expect.poll(async () => (await tavern.chatFile()).messages).toEqual(stripped);
  await dialog.getByRole('button', { name: 'Restore 52' }).click();
  await expect(dialog.locator('.winnow-slip')).toHaveCount(1);
  await answer(tavern);
  await closeDrawer(tavern);

  await expect(tavern.command('/status-set field=Silver 3')).rejects.toThrow('There is no field "Silver"');
  expect(await tavern.command('/status-set quiet=true field=gold 53')).toEqual({
    index: 8,
    field: 'Gold',
    value: '53',
  });
  expect((await tavern.chatFile()).messages[8].mes).toBe('The road goes on.');
  const request = await tavern.send(question);
  expect(request.text.match(/\[Season: .*?\]/g)).toEqual([block(53, 'rope, bread')]);
  expect(recalled(request)).toContain(line);
});

test('facts reach the model as text in a full context, and a branch drops those of its future', async ({ tavern }) => {
  const { page } = tavern;
  const MACROS = '<b>Odo</b> says {{setvar::spy::yes}}{{user}} to <USER>.';
  await tavern.open({
    messages: story(121),
    winnow: withSeason(),
    context: 4096,
    settings: { power_user: { chat_truncation: 20 } },
  });
  const [debt] = await tavern.command<Facts>('/fact-add quiet=true Elara owes six coins.');
  expect(debt).toEqual({ id: expect.any(String), text: 'Elara owes six coins.' });
  await expect(tavern.command('/fact-add')).rejects.toThrow(/empty|needs/);
  await expect(tavern.command(`/fact-add ${'long '.repeat(200)}`)).rejects.toThrow('too long');

  await textBoxFocused(tavern);
  const last = page.locator('#chat .last_mes');
  await last.locator('.extraMesButtonsHint').click();
  await last.locator('.winnow-button-options').click();
  await page.locator('#winnow_make_fact').click();
  const draft = page.locator('.winnow-new-fact textarea');
  await expect(draft).toHaveValue(/^(?!.*Season).{100}/);
  await inspect(tavern, 'new-fact', '.winnow-new-fact');
  await draft.fill('The cellar is flooded.');
  await draft.press('Enter');
  await expect(page.locator('dialog[open]')).toHaveCount(0);

  await openWindow(tavern, 'story');
  const view = page.locator('.winnow-facts');
  await view.getByRole('button', { name: 'New fact' }).click();
  await view.locator('textarea').fill(MACROS);
  await view.getByRole('button', { name: 'Add the fact' }).click();
  await expect(view.locator('.winnow-fact').last()).toHaveText(MACROS);
  await view.getByRole('button', { name: 'Edit the fact' }).first().click();
  const editor = view.locator(`[data-fact="${debt.id}"] textarea`);
  await editor.fill('');
  await editor.press('Enter');
  await expect(view).toContainText('A fact cannot be empty.');
  await editor.fill('Elara owes seven coins.');
  await inspect(tavern, 'facts', '.winnow-facts');
  await editor.press('Escape');
  await expect(editor).toHaveValue('Elara owes seven coins.');
  await editor.press('Enter');
  await expect(editor).toBeHidden();
  await expect(topDialog(tavern)).toContainText('Elara owes seven coins.');
  await answer(tavern);
  await closeDrawer(tavern);

  const expected = `- Elara owes seven coins.\n- The cellar is flooded.\n- ${MACROS}`;
  const sent = async () => (await tavern.send('And then?')).text.replaceAll('\u200b', '');
  expect(await sent()).toContain(expected);
  await compact(tavern);
  expect((await sent()).split(expected)).toHaveLength(2);
  const { metadata } = await tavern.chatFile();
  expect(JSON.stringify(metadata.variables ?? {})).not.toContain('spy');

  await tavern.command('/branch-create 110');
  const texts = async () => (await tavern.command<Facts>('/fact-list quiet=true')).map(({ text }) => text);
  await expect.poll(texts).toEqual(['Elara owes seven coins.', MACROS]);
  expect(await tavern.command(`/fact-remove quiet=true ${debt.id}`)).toHaveLength(1);
  expect(await sent()).not.toMatch(/seven coins|is flooded/);
  expect((await tavern.chatFile('main')).metadata).toMatchObject({ auto_recap: { facts: { length: 3 } } });
});

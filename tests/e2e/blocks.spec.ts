import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, story, test, type Message, type Tavern } from '../support';
import { answer, closeDrawer, expectToast, openEditor, topDialog } from './helpers';

const PLACES = ['the mill', 'North Gate', 'the forge', 'the cellar', 'Harbour Road', 'the ferry', 'Signal Hill'];
const fields = (turn: number): string[] => [`Time: ${7 + turn}:15`, `Place: ${PLACES[turn]}`, `Gold: ${90 - turn}`];
const fenced = (turn: number): string => ['```', ...fields(turn), '```'].join('\n');
const summary = (turn: number): string =>
  `<details><summary>Summary</summary>\nThey searched ${PLACES[turn]} and found nothing.\n</details>`;
const goldIn = (text: string): string[] => text.match(/(?<=Gold: )\d+/g) ?? [];

/** A plain greeting, then five replies that each end with a status block and a summary of their turn. */
const messages = story(11, { blocks: false }).map((message, index): Message => {
  if (message.is_user || index === 0) return message;
  const mes = [message.mes, fenced(index / 2 - 1), summary(index / 2 - 1)].join('\n\n');
  return { ...message, mes, swipes: [mes] };
});

async function photograph({ page }: Tavern, name: string): Promise<void> {
  await page.evaluate(() => document.querySelectorAll('.toast').forEach((toast) => toast.remove()));
  for (const width of [360, 1400]) {
    await page.setViewportSize({ width, height: 900 });
    await page.screenshot({ path: test.info().outputPath(`${name}-${width}.png`), animations: 'disabled' });
    const overflow = await page.locator('.winnow-find-blocks').evaluate((box) => box.scrollWidth - box.clientWidth);
    expect.soft(overflow).toBeLessThanOrEqual(1);
  }
}

async function openLearning(tavern: Tavern, index: number): Promise<string> {
  const message = tavern.page.locator(`.mes[mesid="${index}"]`);
  await message.locator('.winnow-button-options').dispatchEvent('click');
  const learn = topDialog(tavern).locator('#winnow_learn_selection');
  const label = await learn.innerText();
  await learn.click();
  return label;
}

test('a block is found beside a record, mended when it drifts, and made plain by an edit', async ({ tavern }) => {
  const { page, model } = tavern;
  await tavern.open({ messages, chats: [{ name: 'other', messages: story(3, { blocks: false }) }] });
  await expect(tavern.command('/strip-detect quiet=true scope=chat')).rejects.toThrow('scope= would be ignored');
  expect(await tavern.command('/strip-detect scope=chat')).toMatchObject([
    { kind: 'state', selected: true, matches: 5 },
    { kind: 'record', selected: false, matches: 5 },
  ]);
  const dialog = page.locator('.winnow-find-blocks');
  await expect(dialog.locator('select')).toHaveValue('chat');
  await expect(dialog.locator('[data-kind=state]')).toContainText('A fenced block with Time, Place, Gold');
  await expect(dialog.locator('[data-kind=record]')).toContainText('sums up its own turn');
  await expect(dialog.locator('[data-kind=record] input')).not.toBeChecked();
  await photograph(tavern, 'found');
  await answer(tavern);

  await tavern.command('/strip-detect add=true');
  await expectToast(tavern, /Added\. In force here, from the Character list: Time, Place, Gold\./);
  const drifted = (turn: number) => () => `The road goes on.\n\n**[${fields(turn).join(' | ')}]**`;
  model.on('chat', drifted(5));
  const request = await tavern.send('Onward.');
  expect(goldIn(request.text)).toEqual(['86']);
  expect(request.text.match(/They searched/g)).toHaveLength(5);

  model.on('chat', drifted(6));
  await tavern.send('Onward.');
  await page.locator('.toast', { hasText: 'no longer match' }).click();
  await expect(dialog.locator('#winnow_accept_blocks')).toHaveText('Mend');
  await expect(dialog.locator('select')).toBeHidden();
  await photograph(tavern, 'mend');
  await dialog.locator('#winnow_accept_blocks').click();
  expect(goldIn((await tavern.send('Onward.')).text)).toEqual(['84']);

  const editor = await openEditor(tavern);
  await expect(editor.locator('.pattern-shape summary')).toHaveText('Text in [ … ] with Time, Place, Gold');
  await expect(editor).toContainText('It removes every folded section');
  await editor.locator('.pattern-row').getByRole('button', { name: 'Edit' }).click();
  await editor.locator('#new-pattern-regex').fill(String.raw`Gold: \d+`);
  await editor.locator('#add-pattern-btn').click();
  await expect(editor.locator('.pattern-row')).toContainText(String.raw`Gold: \d+`);
  await expect(editor.locator('.pattern-shape')).toHaveCount(0);
  await answer(tavern);
  await closeDrawer(tavern);

  await page.locator('.mes[mesid="2"] .mes_text p').first().selectText();
  await tavern.switchChat('other');
  expect(await openLearning(tavern, 2)).not.toContain('selected');
  await expect(dialog).toContainText('No block was found in this message');
  await expect(dialog.locator('.winnow-warning')).toHaveCount(0);
  await photograph(tavern, 'ordinary');
});

test("one state and all story reach the model, past a card's Regex script, a continue and a reload", async ({
  tavern,
}) => {
  const sheet = (name: string, gold: number): string =>
    `<details><summary>Status</summary>\n<b>Name:</b> ${name}\n<b>Level:</b> ${name.length}\n<b>Gold:</b> ${gold}\n</details>`;
  const chat = story(11, { blocks: false }).map((message, index): Message => {
    const stranger = index === 4 ? [sheet('Veyra the Grey', 7000), 'You say nothing.'] : [];
    const mes = message.is_user
      ? `${message.mes}${index === 3 ? ' (Note: be brief)' : ''}`
      : [message.mes, ...stranger, sheet('Kael', 90 - index)].join('\n\n');
    return { ...message, mes, swipes: [mes] };
  });
  const script = { replaceString: '', trimStrings: [], promptOnly: true, markdownOnly: false, substituteRegex: 0 };
  const tags = { ...script, id: 'tags', scriptName: 'Tags', findRegex: '/<[^>]+>/g', placement: [2], maxDepth: 99 };
  const notes = {
    ...script,
    id: 'notes',
    scriptName: 'Notes',
    findRegex: '/\\(Note:.*?\\)/g',
    placement: [1],
    minDepth: 1,
  };
  await tavern.open({
    messages: chat,
    card: { extensions: { regex_scripts: [notes] } },
    settings: { extension_settings: { regex: [tags], character_allowed_regex: ['Elara.png'] } },
  });
  const editor = await openEditor(tavern);
  await editor.locator('#import_installed_regex').click();
  await expect(editor.locator('.pattern-outcome')).toContainText('Imported: 1 · Skipped: 1');
  await editor.locator('#winnow_switch_off_scripts').click();
  await expect(editor.locator('.pattern-outcome')).toContainText('switched off: 1');
  await answer(tavern);
  await closeDrawer(tavern);
  expect(await tavern.command('/strip-patterns quiet=true scope=global list')).toEqual([]);
  await tavern.command('/strip-detect add=true');

  tavern.model.on(
    'chat',
    () => `${'The rain goes on and nobody comes, '.repeat(9)}so he sleeps.\n\n${sheet('Kael', 3)}`,
  );
  await tavern.generate(() => tavern.command('/continue await=true'));
  await expect.poll(async () => (await tavern.chatFile()).messages[10]?.extra).toHaveProperty('winnow.continued');
  await expect.poll(() => readFileSync(join(tavern.server.userDir, 'settings.json'), 'utf8')).toContain('"shape"');
  await tavern.reload();
  const { text } = await tavern.send('Onward. (Note: go on)');
  expect(goldIn(text)).toEqual(['7000', '3']);
  expect(text.match(/\(Note.*?\)|<\/?details>|so he sleeps/g)).toEqual(['so he sleeps', '(Note: go on)']);
});

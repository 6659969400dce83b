import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, proseOf, story, test, type Message, type ModelRequest, type Tavern } from '../support';
import { writeLore } from '../support/lore';
import { recapOf } from '../support/recaps';
import { answer, compact, configure, editMessage, expectToast, openWindow, status } from './helpers';

interface Line {
  subject: string;
  topic: string;
  value: string;
  index: number;
  sent: boolean;
}

/** Makes the model give these lines, by message index, for the scene which has that message. */
function scriptLines(tavern: Tavern, messages: Message[], script: Record<number, string[]>): void {
  tavern.model.on('recap', ({ text }) => {
    const scene = /<scene>[^]*<\/scene>/.exec(text)?.[0];
    const recap = recapOf(text, 'A recap.', 400);
    const lines = Object.entries(script).flatMap(([at, given]) =>
      scene?.includes(proseOf(messages[Number(at)])) ? given : [],
    );
    return scene ? `Title: A scene\nRecord: ${recap}\nLedger:\n${lines.map((line) => `- ${line}`).join('\n')}` : recap;
  });
}

const ledgerIn = ({ text }: ModelRequest): string => /\[Ledger: [^]*\[End Ledger\]/.exec(text)?.[0] ?? '';
const values = async (tavern: Tavern, subject = ''): Promise<string[]> =>
  (await tavern.command<Line[]>(`/ledger quiet=true ${subject}`)).map(({ value }) => value);

test('a line is replaced and ended, is back in a branch, and the user’s value outlasts a repair, a merge and the chat', async ({
  tavern,
}) => {
  const messages = story(93, { blocks: false });
  const script = {
    2: [
      'Mira | whereabouts | jailed at Thornfield | gaoler',
      'Mira | debt | six coins | usury',
      'Mira | hair | red | tresses',
      'not a line',
    ],
    60: ['mira | Whereabouts | free at the mill | amnesty', 'Mira | debt | -'],
  };
  await tavern.open({ messages, winnow: { keep_recent_percent: 0 } });
  scriptLines(tavern, messages, script);
  await compact(tavern);
  const first = await tavern.send('Go on.');
  expect(ledgerIn(first)).toContain('Mira:\n- whereabouts: free at the mill\n- hair: red\n[End');
  expect(first.text.indexOf('[Ledger')).toBeGreaterThan(first.text.indexOf('[End Compressed History]'));
  expect(first.text).not.toMatch(/gaoler|amnesty|tresses|not a line|six coins/);

  await tavern.command('/branch-create 52');
  await expect.poll(() => values(tavern, 'mira')).toEqual(['jailed at Thornfield', 'six coins', 'red']);
  expect(ledgerIn(await tavern.send('Go on.'))).toContain('jailed at Thornfield');
  await tavern.switchChat('main');

  const view = await openWindow(tavern, 'status');
  const hair = view.locator('[data-field="Mira.hair"]');
  await hair.getByRole('button', { name: 'Edit Mira.hair' }).click();
  await hair.getByRole('textbox').fill(' ');
  await hair.getByRole('textbox').press('Enter');
  await expect(hair).toContainText('A value cannot be empty.');
  const hostile = '{{setvar::hit::1}} <img src=x onerror=alert(1)> grey';
  await hair.getByRole('textbox').fill(hostile);
  await hair.getByRole('textbox').press('Enter');
  await expect(hair.locator('.winnow-status-value')).toHaveText(hostile);
  await view.locator('[data-field="Mira.whereabouts"] summary').click();
  await expect(view.locator('.winnow-status-change')).toHaveText([/free at the mill/, /^#0jailed/]);
  await view.locator('.winnow-status-change').last().click();
  await expect(tavern.page.locator('.mes[mesid="0"]')).toBeInViewport();
  await expect(tavern.command(`/ledger-set subject=Mira topic=hair ${'x'.repeat(401)}`)).rejects.toThrow(
    /limit is 400/,
  );

  // The first chapter is written anew under the second, and both are merged.
  script[2] = [
    'Mira | whereabouts | in the stocks | pillory',
    'Mira | hair | brown | tresses',
    'Odo | trade | bees | honey',
  ];
  await editMessage(tavern, 4, 'Something else happened in the yard that day.');
  await configure(tavern, { 'context_budget.max_prompt_tokens': 260 });
  await compact(tavern);
  expect((await status(tavern)).sections).toHaveLength(1);
  const expected = ['free at the mill', hostile, 'bees'];
  expect(await values(tavern)).toEqual(expected);

  await tavern.command('/recap-continue quiet=true');
  const next = ledgerIn(await tavern.send('Go on.')).replaceAll('\u200b', '');
  for (const value of expected) expect(next).toContain(value);
  expect(await tavern.command('/getvar hit')).toBe('');

  const later = story(21, { blocks: false, label: 'later' });
  scriptLines(tavern, later, { 2: ['Mira | hair | shorn | scissors'] });
  await tavern.page.evaluate((more) => void window.probe.context().chat.push(...(more as never[])), later);
  await compact(tavern);
  await expectToast(tavern, /changed your ledger line about Mira \(hair\) to "shorn"/);
});

test('a secret reaches neither the member who was away nor their lorebook, which is written twice beside the user’s entries', async ({
  tavern,
}) => {
  const messages = story(73, { blocks: false, group: true });
  let worlds = '';
  const prepare = (userDir: string): void => {
    worlds = join(userDir, 'worlds');
    writeLore(userDir, [{ key: ['Mira'], comment: 'Mira', content: 'My own entry.' }]);
  };
  await tavern.open({ messages, group: true, prepare });
  scriptLines(tavern, messages, {
    2: ['Mira | whereabouts | at the inn | bed', 'Odo | trade | bees | honey', 'the mill | roof | leaks | rain'],
    30: ['Mira | whereabouts | hiding in the cellar | cask'],
  });
  await tavern.command('/context-unseen member=Bram quiet=true 21-40');
  await compact(tavern);
  await tavern.command('/ledger-set quiet=true subject=Mira topic=whereabouts hiding under the cellar');
  const asked = (name: string) => tavern.generate(() => tavern.command(`/trigger await=true ${name}`));
  expect(ledgerIn(await asked('Elara'))).toContain('under the cellar');
  const bram = await asked('Bram');
  expect([/cellar/.test(bram.text), /at the inn/.test(ledgerIn(bram))]).toEqual([false, true]);

  const entries = () =>
    Object.values(
      (JSON.parse(readFileSync(join(worlds, 'lore.json'), 'utf8')) as { entries: Record<string, object> }).entries,
    );
  expect(await tavern.command('/ledger-lorebook quiet=true name=lore')).toEqual({ name: 'lore', entries: 3 });
  await tavern.command('/setentryfield file=lore uid=2 field=content Odo keeps wasps.');
  await tavern.command('/ledger-set quiet=true subject=Odo topic=trade fishing');
  await tavern.command('/ledger-set quiet=true subject="the mill" topic=roof mended');
  await tavern.command('/ledger-lorebook quiet=true name=lore');
  expect(entries()).toMatchObject([
    { content: 'My own entry.' },
    {
      key: ['Mira'],
      content: expect.stringContaining('cellar'),
      characterFilter: { isExclude: false, names: ['Elara'] },
    },
    { content: 'Odo keeps wasps.' },
    { key: ['the mill'], content: expect.stringContaining('mended') },
  ]);
  expect((await tavern.chatFile()).metadata.world_info).toBeUndefined();
  expect(await tavern.command('/ledger-lorebook quiet=true')).toEqual({ name: 'main - Ledger', entries: 3 });
});

test('a chat of version 2 has its suggestions as lines that wait to be kept, and its chapters can be given lines', async ({
  tavern,
}) => {
  const [header, ...messages] = readFileSync(new URL('../fixtures/formats/v2/chat.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Message);
  const metadata = header.chat_metadata as { auto_recap: { chapters: { suggestions?: string[] }[] } };
  metadata.auto_recap.chapters[0].suggestions = ['Yasha is a fugitive.', 'Nott owes a button.'];
  await tavern.open({ messages, metadata });
  expect(await tavern.command('/ledger quiet=true Yasha')).toMatchObject([
    { value: 'Yasha is a fugitive.', sent: false },
  ]);
  const view = await openWindow(tavern, 'status');
  await view.locator('[data-subject="Nott"]').getByRole('button', { name: 'Keep' }).click();

  tavern.model.on('recap', 'Record 1\nLedger:\n- Odo | trade | bees | honey');
  await view.getByRole('button', { name: 'Fill in from older chapters' }).click();
  await answer(tavern);
  await expect(view.locator('[data-field="Odo.trade"]')).toBeVisible();
  await answer(tavern);
  const request = await tavern.send('Go on.');
  expect(ledgerIn(request)).toMatch(/Nott owes a button[^]*trade: bees/);
  expect(request.text).not.toContain('fugitive');
});

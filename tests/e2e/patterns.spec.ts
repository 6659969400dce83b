import { readFileSync } from 'node:fs';
import { blocksIn, expect, statusBlock, story, test, type Tavern } from '../support';
import {
  answer,
  closeDrawer,
  expectToast,
  openEditor,
  pattern,
  range,
  SEASON,
  sent,
  topDialog,
  withSeason,
} from './helpers';

const sample = (name: string) => readFileSync(new URL(`../fixtures/samples/regex/${name}.json`, import.meta.url));
const names = async (tavern: Tavern, scope = '') =>
  (await tavern.command<{ name: string }[]>(`/strip-patterns quiet=true ${scope && `scope=${scope}`} list`)).map(
    (p) => p.name,
  );

test('three clicks take a fresh install to a clean request', async ({ tavern }) => {
  const messages = story(21);
  await tavern.open({ messages });
  const drawer = await tavern.openDrawer();
  await drawer.locator('#winnow_find_blocks').click();
  await expect(topDialog(tavern).locator('.winnow-finding')).toContainText('Matches: 11');
  await expect(topDialog(tavern).locator('mark').first()).toHaveText(/^\[Season: [^\]]+\]$/);
  await topDialog(tavern).locator('#winnow_accept_blocks').click();
  await expect(drawer.locator('.pattern-count')).toHaveText('1 pattern active (Character)');

  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toEqual([statusBlock(20)]);
  expect(sent(request, messages)).toEqual(range(0, 20));
});

test('/strip-detect proposes and adds, and a selection makes a pattern', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open({ messages: story(9) });
  const found = await tavern.command<{ tokens: number }[]>('/strip-detect quiet=true');
  expect(found).toEqual([
    {
      name: expect.any(String),
      pattern: expect.any(String),
      flags: expect.any(String),
      matches: 5,
      tokens: expect.any(Number),
      kind: 'state',
      selected: true,
    },
  ]);
  expect(found[0].tokens).toBeGreaterThan(80);
  expect(await names(tavern)).toEqual([]);
  await tavern.command('/strip-detect quiet=true add=true scope=global');
  await tavern.command('/strip-detect quiet=true add=true scope=global');
  const [name, ...others] = await names(tavern, 'global');
  expect(others).toEqual([]);
  await tavern.command(`/strip-patterns quiet=true remove ${name.replaceAll('|', '\\|')}`);

  const last = page.locator('.mes[mesid="8"]');
  await last.getByText(statusBlock(8)).selectText();
  await last.locator('.extraMesButtonsHint').click();
  await last.locator('.winnow-button-options').click();
  await page.getByRole('button', { name: 'Make a pattern from the selected text' }).click();
  await page.locator('#winnow_accept_blocks').click();
  expect(blocksIn((await tavern.send('Onward.')).text)).toEqual([statusBlock(8)]);
});

test('the editor adds, tests, edits, orders, copies, disables and deletes', async ({ tavern }) => {
  await tavern.open({ messages: story(9) });
  const editor = await openEditor(tavern);
  const rows = editor.locator('.pattern-row');
  const result = editor.locator('.pattern-test-result');
  const source = editor.locator('#new-pattern-regex');

  await source.fill('(unclosed');
  await editor.locator('#add-pattern-btn').click();
  await expect(editor.locator('.pattern-error')).toContainText('Unterminated group');
  await expect(rows).toHaveCount(0);
  await source.fill('[\\s\\S]+');
  await expect(result).toContainText('takes most of a message');
  await editor.locator('#pattern-test-text').fill(`[${'a'.repeat(60)}`);
  await source.fill(String.raw`\[(?:[^|\]]+\|?)+\]`);
  await expect(result).toContainText('too slow');

  await editor.locator('#pattern-test-text').fill('Before [Season: x] after');
  await editor.locator('#new-pattern-name').fill('Mine');
  await source.fill(SEASON.pattern);
  await expect(result.locator('mark').first()).toHaveText('[Season: x]');
  await expect(result).toContainText('5 of 9');
  await source.press('Enter');
  await editor.locator('.preset-btn[data-preset="img-tags"]').press('Enter');
  await expect(rows).toHaveCount(2);
  await expect(editor.locator('.pattern-outcome')).toBeEmpty();

  await rows.first().locator('.pattern-edit').click();
  await editor.locator('#new-pattern-keep').fill('3');
  await editor.locator('#new-pattern-mode').selectOption('line');
  await editor.locator('#add-pattern-btn').click();
  await rows.first().locator('.pattern-down').click();
  expect((await tavern.command<object[]>('/strip-patterns quiet=true export'))[1]).toMatchObject({
    name: 'Mine',
    mode: 'line',
    keep_latest: 3,
    flags: 'gi',
  });

  await rows.last().locator('.pattern-copy').selectOption('chat');
  await expect(editor.locator('.scope-note')).toContainText('The Chat list is in force, and hides this one');
  await editor.locator('.scope-tab[data-scope="chat"]').click();
  await rows.locator('.pattern-enabled').uncheck();
  expect(await names(tavern)).toEqual([]);
  await rows.locator('.pattern-delete').click();
  expect(await names(tavern)).toHaveLength(2);
  await editor.getByRole('button', { name: 'Undo' }).click();
  expect(await names(tavern, 'chat')).toEqual(['Mine']);
  await expect.poll(async () => JSON.stringify(await tavern.settingsFile())).toContain('"chat_patterns":{"main":[{');
  expect(tavern.pageErrors).toEqual([]);
});

test('files import or are refused with the cause, and names stay text', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open();
  const editor = await openEditor(tavern);
  const outcome = editor.locator('.pattern-outcome');
  const choose = (buffer: Buffer) =>
    editor.locator('#import_strip_patterns').setInputFiles({ name: 'a.json', mimeType: 'application/json', buffer });

  await choose(Buffer.from(`\ufeff${sample('list').toString()}`, 'utf16le'));
  await expect(outcome).toContainText('Imported: 4 · Skipped: 6');
  await expect(outcome).toContainText('Hide on screen only – It only hides text on screen');
  await choose(sample('list'));
  await expect(outcome).toContainText('Imported: 0 · Skipped: 10');
  for (const [buffer, cause] of [
    [sample('not-patterns'), 'holds no patterns'],
    [sample('list').subarray(0, 900), 'cut off'],
    [Buffer.alloc(11 * 2 ** 20, ' '), 'too large'],
  ] as const) {
    await choose(buffer);
    await expect(outcome).toContainText(cause);
  }
  await expect(editor.locator('.pattern-row')).toHaveCount(4);

  const hostile = ['<img src=x onerror="document.title=\'ran\'">', '{{setvar::a::1}}'];
  await choose(Buffer.from(JSON.stringify(hostile.map((name, i) => ({ name, pattern: `x${i}` })))));
  await expect(editor.locator('.pattern-name')).toContainText(hostile);
  await tavern.command('/strip-patterns list');
  await expectToast(tavern, /<img src=x.*\{\{setvar::a::1\}\}/);
  expect(await page.title()).not.toBe('ran');
  expect(await tavern.command('/getvar a')).toBe('');

  const download = page.waitForEvent('download');
  await editor.locator('#export_strip_patterns').click();
  await editor.locator('.scope-tab[data-scope="character"]').click();
  await choose(readFileSync(await (await download).path()));
  await expect(outcome).toContainText('Imported: 6');
  expect(await names(tavern, 'character')).toEqual(await names(tavern, 'global'));

  const json = JSON.stringify(JSON.parse(sample('in-preset').toString()));
  expect(await tavern.command(`/strip-patterns quiet=true scope=chat import ${json}`)).toEqual({
    imported: 1,
    skipped: [],
  });
  await expect(tavern.command('/strip-patterns add (a')).rejects.toThrow('Unterminated group');
});

test('installed Regex scripts import in one click, and can be switched off', async ({ tavern }) => {
  const script = { ...JSON.parse(sample('one-script').toString()), findRegex: `/${SEASON.pattern}/g`, minDepth: null };
  await tavern.open({ messages: story(9), settings: { extension_settings: { regex: [script] } } });
  const editor = await openEditor(tavern);
  await editor.locator('#import_installed_regex').click();
  await editor.locator('#winnow_switch_off_scripts').click();
  await expect(editor.locator('.pattern-outcome')).toContainText('switched off: 1');
  await answer(tavern);
  await closeDrawer(tavern);
  expect(blocksIn((await tavern.send('Onward.')).text)).toEqual([statusBlock(8)]);
});

test('scopes survive renames and branches, and chats of one name stay apart', async ({ tavern }) => {
  const winnow = withSeason({ character_patterns: { 'Elara.png': [pattern('hers')] } });
  await tavern.open({ messages: story(9), winnow, chats: [{ name: 'main', owner: 'Bram' }] });
  await tavern.command('/strip-patterns quiet=true scope=chat name=first add one');
  await tavern.switchChat('main', 'Bram');
  expect(await names(tavern)).toEqual(['Season']);
  await tavern.command('/strip-patterns quiet=true scope=chat name=second add two');
  await tavern.switchChat('main', 'Elara');
  expect(await names(tavern)).toEqual(['first']);

  await tavern.command('/renamechat renamed');
  await expect.poll(() => names(tavern)).toEqual(['first']);
  await tavern.command('/branch-create 4');
  await expect.poll(async () => (await tavern.chatFile()).messages.length).toBe(5);
  expect(await names(tavern)).toEqual(['first']);

  await tavern.command('/rename-char silent=true chats=false Elowen');
  await expect.poll(() => names(tavern, 'character').catch(() => [])).toEqual(['hers']);
  expect(await names(tavern)).toEqual(['first']);
  await tavern.switchChat('main', 'Bram');
  expect(await names(tavern)).toEqual(['second']);
});

test('lists follow a sanitised rename, a deletion, a duplicate and a conversion to a group @main', async ({
  tavern,
}) => {
  const { page } = tavern;
  const winnow = withSeason({
    character_patterns: { 'Elara.png': [pattern('hers')] },
    chat_patterns: { old: [pattern('old')], spare: [pattern('spare')] },
    chat_pattern_owners: { old: 'Elara.png', spare: 'Elara.png' },
  });
  const chats = [
    { name: 'old', metadata: { auto_recap: { chat_id: 'old' } } },
    { name: 'spare' },
    { name: 'spare', owner: 'Bram' },
  ];
  await tavern.open({ messages: story(5), winnow, chats });
  const call = (name: string, ...values: unknown[]) =>
    page.evaluate(
      async ({ name, values }) => {
        const script = await window.probe.module<Record<string, (...values: unknown[]) => unknown>>('/script.js');
        const indexOf = (avatar: unknown) =>
          window.probe.context().characters.findIndex((card) => card.avatar === avatar);
        await script[name](...values.map((value) => (indexOf(value) < 0 ? value : indexOf(value))));
      },
      { name, values },
    );
  const stored = async () => JSON.stringify(await tavern.settingsFile());

  await call('deleteCharacterChatByName', 'Bram.png', 'spare');
  await call('renameChat', 'old', 'What now? Act 2');
  await tavern.switchChat('What now Act 2', 'Elara');
  expect(await names(tavern)).toEqual(['old']);
  await expect.poll(stored).toContain('"spare":[{');
  await call('deleteCharacterChatByName', 'Elara.png', 'spare');
  await expect.poll(stored).not.toContain('"spare":[{');

  const duplicated = call('duplicateCharacter');
  await answer(tavern);
  await duplicated;
  await expect.poll(stored).toContain('"Elara_1.png":[{');

  await page.locator('#options_button').click();
  await page.locator('#option_convert_to_group').click();
  await answer(tavern);
  await expectToast(tavern, /copy of its only member's patterns/);
  expect([await names(tavern), await names(tavern, 'character')]).toEqual([['old'], ['hers']]);
  expect(tavern.pageErrors).toEqual([]);
});

test('a script is switched off only where a pattern takes its place, and still hides on screen', async ({ tavern }) => {
  const { page } = tavern;
  const base = { ...JSON.parse(sample('one-script').toString()), minDepth: null };
  const regex = [
    { ...base, id: 'season', scriptName: 'Season', findRegex: `/${SEASON.pattern}/g`, markdownOnly: true },
    { ...base, id: 'tracker' },
  ];
  const card = { extensions: { regex_scripts: [{ ...base, id: 'card', scriptName: 'Unasked', findRegex: 'the' }] } };
  const accountStorage = { 'AlertRegex_Elara.png': 'true' };
  await tavern.open({ messages: story(9), card, settings: { accountStorage, extension_settings: { regex } } });
  const editor = await openEditor(tavern);
  const outcome = editor.locator('.pattern-outcome');

  await editor.locator('.scope-tab[data-scope="character"]').click();
  await editor.locator('#import_installed_regex').click();
  await expect(outcome).toContainText('import it on the Global tab');
  await expect(editor.locator('#winnow_switch_off_scripts')).toHaveCount(0);
  expect(await names(tavern)).toEqual(['Season', 'Old trackers']);
  await page.screenshot({ path: test.info().outputPath('import.png') });

  await editor.locator('.scope-tab[data-scope="global"]').click();
  await editor.locator('#import_installed_regex').click();
  await expect(editor.locator('.pattern-effect')).toContainText('the Character list hides the Global list');
  await editor.locator('#winnow_switch_off_scripts').click();
  await expect(outcome).toContainText('switched off: 2');
  await expect(page.locator('#tracker .disable_regex')).toBeChecked();
  await answer(tavern);
  await closeDrawer(tavern);
  expect(blocksIn((await tavern.send('Onward.')).text)).toEqual([statusBlock(8)]);
  await expect(page.locator('#chat')).not.toContainText('[Season');
});

test('the editor saves an edit where it was made, says what stopped, and shows a shape in words', async ({
  tavern,
}) => {
  const { page } = tavern;
  const frame = { quorum: 2, titles: [], ruleAbove: '', ruleBelow: '' };
  const shape = {
    form: 'line',
    labels: ['Season', 'Treasury', 'Status'],
    markup: false,
    lead: '',
    numeric: false,
    spoken: false,
    ...frame,
  };
  const global_patterns = [pattern('other'), { ...SEASON, applies_to: 'replies', shape }];
  await tavern.open({ messages: story(9), winnow: withSeason({ global_patterns }) });
  const editor = await openEditor(tavern);
  const rows = editor.locator('.pattern-row');
  const effect = editor.locator('.pattern-effect');
  const tab = (scope: string) => editor.locator(`.scope-tab[data-scope="${scope}"]`).click();
  const exported = async () => (await tavern.command<object[]>('/strip-patterns quiet=true export'))[1];

  await expect(rows.last().locator('.pattern-shape summary')).toContainText('Season');
  await expect(rows.last().locator('.pattern-regex')).toBeHidden();
  await rows.last().locator('.pattern-edit').click();
  await editor.locator('#new-pattern-per-speaker').check();
  await editor.locator('#new-pattern-applies-to').selectOption('all');
  await tab('chat');
  await editor.locator('#add-pattern-btn').click();
  expect(await names(tavern, 'chat')).toEqual([]);
  expect(await exported()).toMatchObject({ per_speaker: true, shape });
  expect(await exported()).not.toHaveProperty('applies_to');

  await tab('global');
  await rows.last().locator('.pattern-copy').selectOption('chat');
  await expect(effect).toContainText('no longer run here: other');
  await page.screenshot({ path: test.info().outputPath('editor.png') });
  await page.setViewportSize({ width: 360, height: 1300 });
  await page.screenshot({ path: test.info().outputPath('phone.png') });
  await editor.locator('#winnow_keep_stopped').click();
  expect(await names(tavern)).toContain('other');

  await rows.last().locator('.pattern-edit').click();
  await editor.locator('#new-pattern-regex').fill('plain');
  await editor.locator('#add-pattern-btn').click();
  expect(await exported()).not.toHaveProperty('shape');

  await rows.first().locator('.pattern-delete').click();
  await editor.locator('#new-pattern-regex').fill('/other/g');
  await editor.locator('#add-pattern-btn').click();
  await editor.getByRole('button', { name: 'Undo' }).click();
  await expect(rows).toHaveCount(2);
  expect(tavern.pageErrors).toEqual([]);
});

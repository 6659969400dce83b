import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Passage } from '../../src/core/recall/quote';
import { blocksIn, expect, statusBlock, story, test, type Message, type Tavern } from '../support';
import {
  answer,
  closeDrawer,
  compact,
  configure,
  editMessage,
  expectToast,
  openWindow,
  recalled,
  status,
  withSeason,
} from './helpers';

const QUESTION = 'Where did Borin hide the amber locket?';
const hiddenIn = (place: string) => `Borin hid the amber locket in the ${place}.`;
const placesIn = (text: string) => Array.from(text.matchAll(/amber locket in the (\w+)/g), (match) => match[1]);

const preview = (tavern: Tavern, text = QUESTION) =>
  tavern.command<{ passages: Passage[]; tokens: number }>(`/recall quiet=true ${text}`);

/** The preview waits for the index, which on a slow machine a send would not. */
const ask = (tavern: Tavern) => preview(tavern).then(() => tavern.send(QUESTION));

function plant(messages: Message[], index: number, text: string): void {
  const message = messages[index];
  message.mes = message.is_user ? text : `${text}\n\n${statusBlock(index)}`;
  if (message.swipes) message.swipes[message.swipe_id!] = message.mes;
}

test('recall quotes the past and only what may be quoted, through edits, deletions and a branch @main', async ({
  tavern,
}) => {
  const messages = story(61, { swipes: 2 });
  const places = {
    4: 'chimney',
    8: 'hayloft',
    12: 'cistern',
    16: 'belfry',
    20: 'dovecote',
    24: 'crypt',
    44: 'orchard',
  };
  for (const [index, place] of Object.entries(places)) plant(messages, Number(index), hiddenIn(place));
  plant(messages, 4, `${hiddenIn('chimney')} {{setvar::ran::yes}} <secret>${hiddenIn('vault')}</secret>`);
  messages[4].swipes![0] = hiddenIn('privy');
  const regex = [
    {
      id: 'secret',
      scriptName: 'Secret',
      findRegex: '/<secret>.*<\\/secret>/g',
      replaceString: '',
      placement: [2],
      promptOnly: true,
      trimStrings: [],
    },
  ];
  await tavern.open({ messages, winnow: withSeason(), settings: { extension_settings: { regex } } });
  await configure(tavern, { 'context_budget.keep_last_messages': 4 });
  expect(placesIn(JSON.stringify(await preview(tavern)))).toEqual(Object.values(places));

  await tavern.command('/hide 8');
  await tavern.command('/context-skip quiet=true 12');
  await tavern.command('/recap-exclude quiet=true 16');
  expect(placesIn(JSON.stringify(await preview(tavern)))).toEqual(['chimney', 'dovecote', 'crypt', 'orchard']);

  await configure(tavern, { 'context_budget.keep_last_messages': 0 });
  await compact(tavern);
  const ordinary = await tavern.send('I nod. How are you?');
  expect(recalled(ordinary)).toBe('');

  const { passages, tokens } = await preview(tavern);
  const asked = await tavern.send(QUESTION);
  const quoted = recalled(asked);
  expect(placesIn(quoted)).toEqual(['chimney', 'dovecote', 'crypt', 'orchard']);
  expect(passages.filter(({ text }) => !quoted.replaceAll('\u200b', '').includes(text))).toEqual([]);
  expect(tokens).toBeLessThanOrEqual(600);
  expect(quoted).toMatch(/Day 5, Year 847 CE\)\nElara: Borin hid/);
  expect(blocksIn(asked.text)).toHaveLength(1);
  // A macro that ran would be gone. The variable proves nothing: SillyTavern's own trial prompts run the whole chat's.
  expect(quoted.replaceAll('\u200b', '')).toContain('{{setvar::ran::yes}}');
  // The passages stand just above the question, and all before the previous reply is as it was.
  const at = asked.messages.findIndex(({ content }) => content === quoted);
  expect(asked.messages[at + 1].content).toBe(QUESTION);
  expect(asked.messages.slice(0, at - 3)).toEqual(ordinary.messages.slice(0, at - 3));
  expect(recalled(await tavern.swipe())).toBe(quoted);

  // Recaps are switched off, since an edit under one would bring its messages back or be sent as a correction.
  await configure(tavern, { 'context_budget.keep_last_messages': 4 });
  await tavern.page.evaluate(() => {
    const state = window.probe.context().chatMetadata.auto_recap as { injection: { enabled: boolean } };
    state.injection.enabled = false;
  });
  await editMessage(tavern, 20, hiddenIn('icehouse'));
  await tavern.command('/cut 24');
  expect(placesIn(recalled(await ask(tavern)))).toEqual(['chimney', 'icehouse', 'orchard']);

  await tavern.command('/branch-create 30');
  await expect.poll(async () => (await tavern.chatFile()).messages.length).toBe(31);
  await expect.poll(async () => (await preview(tavern).catch(() => undefined))?.tokens).toBeGreaterThan(0);
  expect(placesIn((await ask(tavern)).text)).toEqual(['chimney', 'icehouse']);
  expect(tavern.pageErrors).toEqual([]);
});

test('a worker that hangs or fails costs recall and not the send, and only the stemmer in use is loaded', async ({
  tavern,
  page,
}) => {
  const messages = story(41);
  plant(messages, 4, hiddenIn('chimney'));
  const fetched: string[] = [];
  page.context().on('request', (request) => fetched.push(...(request.url().match(/recall\.js|stemmers\/.*/) ?? [])));
  await tavern.open({
    messages,
    winnow: withSeason(),
    chats: [
      { name: 'second', messages },
      { name: 'third', messages },
    ],
  });
  await tavern.send(QUESTION);
  expect(fetched).toEqual([]);

  await configure(tavern, { 'context_budget.keep_last_messages': 4 });
  expect((await preview(tavern)).passages).toContainEqual({ index: 4, text: hiddenIn('chimney') });
  expect(fetched).toEqual(['recall.js', 'stemmers/en.js']);
  await expect(tavern.command('/recall')).rejects.toThrow(/text|message/);

  const script = join(tavern.server.userDir, 'extensions/winnow/dist/recall.js');
  writeFileSync(script, '// It never answers.');
  await tavern.switchChat('second');
  expect(recalled(await tavern.send(QUESTION))).toBe('');

  writeFileSync(script, 'this is not a script');
  await tavern.switchChat('third');
  const request = await tavern.send(QUESTION);
  expect([recalled(request), blocksIn(request.text)]).toEqual(['', [statusBlock(40)]]);
  await expectToast(tavern, /Recall is off until this chat is opened again/);
});

/** A story of its own: `story` gives every chat the same texts, and a text that two chats share counts as one message. */
const otherStory = (length: number): Message[] =>
  story(length).map((message) => ({
    ...message,
    mes: `Later: ${message.mes}`,
    swipes: undefined,
    swipe_id: undefined,
  }));

test('a continued chat recalls and searches the one before, through an edit, a rename and its deletion @main', async ({
  tavern,
}) => {
  const messages = story(31);
  const places = { 4: 'chimney', 8: 'hayloft', 12: 'cistern', 16: 'belfry' };
  for (const [index, place] of Object.entries(places)) plant(messages, Number(index), hiddenIn(place));
  await tavern.open({ messages, winnow: withSeason() });
  await tavern.command('/hide 8');
  await tavern.command('/context-skip quiet=true 12');
  await tavern.command('/recap-continue quiet=true name=sequel');
  const before = await tavern.chatFile('main');
  const written = statSync(before.path).mtimeMs;

  const request = await ask(tavern);
  expect([placesIn(recalled(request)), blocksIn(recalled(request))]).toEqual([['chimney', 'belfry'], []]);
  expect(request.text).not.toMatch(/locket in the (hayloft|cistern)/);
  const window = await openWindow(tavern, 'request');
  await window.locator('.winnow-last-recall summary').click();
  await expect(window.locator('.winnow-last-recall')).toContainText(`main #4 ${hiddenIn('chimney')}`);
  await openWindow(tavern, 'story');
  await window.getByLabel('Search recaps and messages').fill('elara "amber locket in"');
  await expect(window.locator('.winnow-results [data-chat="main"]')).toHaveText([/chimney/, /belfry/]);
  await answer(tavern);
  await closeDrawer(tavern);
  expect([(await tavern.chatFile('main')).raw, statSync(before.path).mtimeMs]).toEqual([before.raw, written]);

  await tavern.switchChat('main');
  await editMessage(tavern, 16, hiddenIn('icehouse'));
  await expect.poll(async () => (await tavern.chatFile()).raw).toContain('icehouse');
  await tavern.command('/renamechat The manor');
  await tavern.switchChat('sequel');
  expect((await preview(tavern)).passages).toContainEqual({ chat: 'The manor', index: 16, text: hiddenIn('icehouse') });
  await expect(tavern.command('/recap-link sequel')).rejects.toThrow(/itself/);
  await expect(tavern.command('/recap-link main')).rejects.toThrow(/no chat named "main"/);
  await tavern.switchChat('The manor');
  await expect(tavern.command('/recap-link sequel')).rejects.toThrow(/circle/);

  await tavern.switchChat('sequel');
  const { chapters } = await status(tavern);
  rmSync((await tavern.chatFile('The manor')).path);
  await tavern.reload();
  await expectToast(tavern, /"The manor" is gone/);
  const without = await ask(tavern);
  expect(placesIn(recalled(without))).toEqual([]);
  expect([chapters.length > 0, (await status(tavern)).chapters]).toEqual([true, chapters]);
  expect(tavern.pageErrors).toEqual([]);
});

test("a group's chat is linked from the list, and a member recalls only what they saw of it", async ({ tavern }) => {
  const messages = story(21);
  plant(messages, 4, hiddenIn('chimney'));
  plant(messages, 8, hiddenIn('hayloft'));
  await tavern.open({
    group: true,
    messages,
    winnow: withSeason(),
    chats: [{ name: 'later', messages: otherStory(3) }],
  });
  await tavern.command('/context-unseen quiet=true member=Bram 8');
  await tavern.switchChat('later');
  const before = await tavern.chatFile('main');
  const window = await openWindow(tavern, 'story');
  await window.locator('#winnow_link_chat').selectOption('main');
  await window.locator('#winnow_link').click();
  await expect(window.getByLabel('Unlink "main"')).toBeVisible();
  await tavern.page.keyboard.press('Escape');

  await preview(tavern);
  expect(placesIn((await tavern.send(`Bram, ${QUESTION}`)).text)).toEqual(['chimney']);
  expect(placesIn((await tavern.send(`Elara, ${QUESTION}`)).text)).toEqual(['chimney', 'hayloft']);
  expect(await tavern.command('/recap-link quiet=true off=true main')).toEqual({ linked: [] });
  expect((await preview(tavern)).passages).toEqual([]);
  expect((await tavern.chatFile('main')).raw).toBe(before.raw);
  expect(tavern.pageErrors).toEqual([]);
});

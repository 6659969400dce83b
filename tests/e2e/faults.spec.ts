import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { blocksIn, expect, gate, proseOf, statusBlock, story, test, type Message, type Tavern } from '../support';
import { prose } from '../support/prose';
import { recapOf } from '../support/recaps';
import {
  compact,
  expectToast,
  openEditor,
  pattern,
  range,
  report,
  sent,
  settled,
  start,
  status,
  texts,
  withSeason,
} from './helpers';

const saving = withSeason({ apply_to_messages: true });
const other = story(7, { label: 'other' });

/** Makes every chat take this long to load. */
const slowLoads = (tavern: Tavern, ms: number) =>
  tavern.page.route('**/api/chats/get', (route) => setTimeout(() => void route.continue().catch(() => undefined), ms));

/** Starts a command and, in the same task, the switch to another chat. */
function switchDuring(tavern: Tavern, command: string, delay: number): Promise<void> {
  return tavern.page.evaluate(
    async ({ command, delay }) => {
      const running = window.probe.context().executeSlashCommandsWithOptions(command, {});
      await new Promise((resolve) => setTimeout(resolve, delay));
      await window.probe.context().openCharacterChat('other');
      await running;
    },
    { command, delay },
  );
}

async function expectRestorable(tavern: Tavern, messages: Message[]): Promise<void> {
  await tavern.command('/strip-undo quiet=true');
  expect(texts((await tavern.chatFile()).messages)).toEqual(texts(messages));
}

test('switching to a slow chat during a strip or an undo leaves both files whole', async ({ tavern }) => {
  test.slow();
  const messages = story(1501, { swipes: 2 });
  await tavern.open({
    messages,
    winnow: saving,
    settings: { power_user: { chat_truncation: 10 } },
    chats: [{ name: 'other', messages: other }],
  });
  await slowLoads(tavern, 500);
  for (const delay of [0, 40, 120, 300]) {
    for (const command of ['/strip-content quiet=true', '/strip-undo quiet=true']) {
      if (command.includes('undo')) await tavern.command('/strip-content quiet=true');
      await switchDuring(tavern, command, delay);
      await settled(tavern);
      expect(texts((await tavern.chatFile('other')).messages)).toEqual(texts(other));
      await tavern.switchChat('main');
      await expectRestorable(tavern, messages);
    }
  }
});

test('a reload in the middle of a strip or an undo loses nothing', async ({ tavern }) => {
  const messages = story(1501);
  await tavern.open({ messages, winnow: saving, settings: { power_user: { chat_truncation: 10 } } });
  for (const command of ['/strip-content quiet=true', '/strip-undo quiet=true']) {
    if (command.includes('undo')) await tavern.command('/strip-content quiet=true');
    const saveStarts = tavern.page.waitForRequest('**/api/chats/save');
    start(tavern, command);
    await saveStarts;
    await tavern.reload();
    await expectRestorable(tavern, messages);
  }
});

test('a compaction cut short by a chat switch or a reload resumes, and touches no other chat', async ({ tavern }) => {
  const messages = story(171);
  await tavern.open({ messages, winnow: withSeason(), chats: [{ name: 'other', messages: other }] });
  const late = gate();
  tavern.model.on('recap', (_, call) => (call === 1 ? { gate: late } : call === 3 ? { hang: true } : undefined));
  start(tavern, '/recap-now quiet=true');
  await tavern.model.waitFor('recap', 2);
  await slowLoads(tavern, 600);
  const switching = tavern.switchChat('other');
  await tavern.page.waitForRequest('**/api/chats/get');
  late.release();
  await switching;
  expect((await tavern.send('Hello.')).text).not.toContain('Compressed');
  const untouched = await tavern.chatFile('other');
  expect(untouched.raw).not.toContain('auto_recap');
  expect(texts(untouched.messages.slice(0, 7))).toEqual(texts(other));

  await tavern.switchChat('main');
  await tavern.model.waitFor('recap', 4);
  await tavern.reload();
  await expect.poll(async () => (await status(tavern)).cutoff).toBe(159);
  const kept = tavern.model.of('recap').filter((_, call) => call !== 1 && call !== 3);
  expect(kept.flatMap((request) => sent(request, messages))).toEqual(range(0, 158));
  expect(texts((await tavern.chatFile()).messages)).toEqual(texts(messages));
});

test('a save that returns 500 loses nothing and says so', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(33);
  await tavern.open({ messages, winnow: saving });
  const failSaves = () =>
    page.route('**/api/chats/save', (route) => route.fulfill({ status: 500, body: 'Internal Server Error' }));
  await failSaves();
  await expect(tavern.command('/strip-content quiet=true')).rejects.toThrow('could not be saved');
  await expectToast(tavern, /Stripping the saved chat failed: The chat could not be saved/);
  expect(texts(await page.evaluate(() => window.probe.context().chat))).toEqual(texts(messages));
  expect((await compact(tavern)).failed.at(-1)?.error).toContain('could not be saved');
  expect(tavern.model.requests).toEqual([]);

  await page.unroute('**/api/chats/save');
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 16, skipped: 0 });
  await failSaves();
  await expect(tavern.command('/strip-undo quiet=true')).rejects.toThrow('could not be saved');
  await page.unroute('**/api/chats/save');
  await expectRestorable(tavern, messages);
});

test('without its worker, Winnow runs the presets, says so, and the send goes ahead', async ({ tavern }) => {
  const messages = story(11);
  const prepare = (userDir: string) =>
    writeFileSync(join(userDir, 'extensions/winnow/dist/worker.js'), 'this is not a script');
  await tavern.open({
    messages,
    prepare,
    winnow: { content_stripping: { global_patterns: [pattern('the')], apply_to_messages: true } },
  });
  await tavern.command('/strip-patterns quiet=true preset status-line');
  const request = await tavern.send('Onward.');
  await expectToast(tavern, /worker did not start, so only presets run/);
  expect(blocksIn(request.text)).toEqual([statusBlock(10)]);
  expect(sent(request, messages)).toEqual(range(0, 10));
  await expect(tavern.command('/strip-detect quiet=true')).rejects.toThrow('worker did not start');
});

test('a failing tokenizer gives way to estimates', async ({ tavern }) => {
  const messages = story(33);
  await tavern.open({ messages, winnow: withSeason({}, { message_length_threshold: 12 }) });
  await tavern.page.route('**/api/tokenizers/**', (route) => route.fulfill({ status: 500 }));
  expect((await compact(tavern)).cutoff).toBe(21);
  expect(sent(tavern.model.of('recap')[0], messages)).toEqual(range(0, 20));
  expect((await report(tavern)).tokens.chat).toBeGreaterThan(200);
  await expectToast(tavern, /tokenizer failed/);
  expect(texts((await tavern.chatFile()).messages)).toEqual(texts(messages));
});

test('a 1 MB message is stripped, restored and recapped within the context', async ({ tavern }) => {
  // Long enough that a neighbour left on its own is recapped, not kept word for word.
  const messages = story(33, { length: 300, userLength: 300 });
  const huge = range(0, 12_000)
    .map((line) => `${prose(`line ${line}`, 0)} So says the ledger.`)
    .join(' And ');
  messages[2].mes = messages[2].swipes![0] = `${huge}\n\n${statusBlock(2)}`;
  expect(huge.length).toBeGreaterThan(1_000_000);
  await tavern.open({ messages, winnow: saving, settings: { power_user: { chat_truncation: 10 } } });
  await tavern.command('/strip-content quiet=true');
  expect((await tavern.chatFile()).messages[2].mes === huge).toBe(true);
  await expectRestorable(tavern, messages);

  expect(await compact(tavern)).toMatchObject({ cutoff: 21, failed: [] });
  const recaps = tavern.model.of('recap');
  expect(Math.max(...recaps.map(({ text }) => text.length))).toBeLessThan(32_768 * 4);
  const read = recaps.map(({ text }) => text).join();
  expect(read.match(/ledger\./g)?.length).toBeGreaterThanOrEqual(12_001);
  expect(sent(await tavern.send('Onward.'), messages)).toEqual(range(21, 32));
});

test('with no chat open, and in a chat with no messages, everything answers', async ({ tavern }) => {
  await tavern.open({ messages: [], closed: true, winnow: saving });
  for (const command of [
    'strip-content',
    'strip-preview',
    'strip-undo',
    'strip-detect',
    'recap-now',
    'context-pin 0',
    'context-report',
  ]) {
    await expect(tavern.command(`/${command}`)).rejects.toThrow('Open a chat first');
  }
  expect(await status(tavern)).toMatchObject({ cutoff: 0, chapters: [], longTerm: null });
  await expect((await tavern.openDrawer()).locator('#winnow_compact_now')).toBeDisabled();
  await expect((await openEditor(tavern)).locator('.scope-tab[data-scope="chat"]')).toBeDisabled();

  await tavern.switchChat('main');
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 0, skipped: 0 });
  expect(await tavern.command('/strip-detect quiet=true')).toEqual([]);
  expect((await compact(tavern)).cutoff).toBe(0);
  expect((await report(tavern)).messages).toEqual([]);
  await expect(tavern.command('/scene-break')).rejects.toThrow('no messages');
  expect((await tavern.send('Hello.')).messages.at(-1)?.content).toBe('Hello.');
  expect(tavern.pageErrors).toEqual([]);
});

test('Regex, Summarize and World Info work beside Winnow', async ({ tavern }) => {
  const messages = story(33);
  messages[31].mes += ' Where is the windmill?';
  messages[30].extra.memory = 'An older summary.';
  const regex = [
    {
      id: 'r',
      scriptName: 'Coins',
      findRegex: '/bits/g',
      replaceString: 'coins',
      trimStrings: [],
      placement: [2],
      promptOnly: true,
    },
  ];
  const entry = (uid: number, key: string) => ({
    uid,
    key: [key],
    keysecondary: [],
    content: `Lore of the ${key}.`,
    position: 0,
    order: 1,
    scanDepth: 10,
  });
  const prepare = (userDir: string) =>
    writeFileSync(
      join(userDir, 'worlds/lore.json'),
      JSON.stringify({ entries: [entry(0, 'windmill'), entry(1, 'dragon')] }),
    );
  const settings = { extension_settings: { regex, memory: { source: 'main', promptInterval: 0 } } };
  await tavern.open({
    messages,
    prepare,
    settings,
    metadata: { world_info: 'lore' },
    winnow: withSeason({ apply_to_messages: true, messages_depth: 0 }),
  });
  tavern.model.on('recap', ({ text }) => recapOf(text, 'They met a dragon.'));
  await tavern.command('/strip-content quiet=true');
  await compact(tavern);
  const request = await tavern.send('Onward.');
  for (const text of ['Lore of the windmill.', 'Lore of the dragon.', 'An older summary.', proseOf(messages[32])])
    expect(request.text).toContain(text);
  expect(blocksIn(request.text)).toEqual([statusBlock(32)]);

  const next = await tavern.send('Again.');
  expect(blocksIn(next.text)).toEqual(blocksIn(request.reply!.replace('bits', 'coins')));
  expect((await tavern.toasts()).filter((toast) => toast.includes('Summarize extension also injects'))).toHaveLength(1);
});

test('damaged and newer data never stop Winnow, and are kept', async ({ tavern }) => {
  const messages = story(33);
  messages[2].extra.winnow = { v: 9, future: true };
  const future = { version: 9, chapters: 'another shape' };
  const winnow = withSeason({ apply_to_messages: true, messages_depth: 'deep', chat_patterns: 7 }, { mine: 1 });
  await tavern.open({ messages, winnow, metadata: { auto_recap: future } });
  await expectToast(tavern, /content_stripping\.messages_depth/);
  await expectToast(tavern, /memory comes from a newer Winnow/);
  await tavern.command('/strip-content quiet=true');
  await compact(tavern);
  expect(blocksIn((await tavern.send('Onward.')).text)).toEqual([statusBlock(32)]);

  const file = await tavern.chatFile();
  expect(file.metadata.auto_recap).toEqual(future);
  expect(file.messages[2]).toMatchObject({ mes: messages[2].mes, extra: { winnow: { v: 9, future: true } } });
  const stored = async () => (await tavern.settingsFile()).extension_settings.auto_recap;
  await expect
    .poll(stored)
    .toMatchObject({ mine: 1, content_stripping: { messages_depth: 1 }, damaged: [{ value: 7 }, { value: 'deep' }] });
});

import type { Page, Route } from '@playwright/test';
import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, gate, story, test, userMessage } from '../support';
import { Tavern } from '../support/tavern';
import { configure, editMessage, settled, start, status, texts, withSeason } from './helpers';

const SAVE = /\/api\/chats\/(group\/)?save$/;

/** Loads the app in another page, on the chat that was open last. */
async function secondTab({ server, model }: Tavern, page: Page): Promise<Tavern> {
  const tab = await Tavern.attach(page, server, model);
  await page.goto(server.url, { waitUntil: 'commit' });
  await page.waitForFunction(
    () => window.probe?.ready && window.probe.loadedChat && window.probe.context().onlineStatus !== 'no_connection',
  );
  return tab;
}

/** Runs a command, and holds the first save that follows on its way to the server. */
async function holdSaveOf(tavern: Tavern, command: string): Promise<Route> {
  let hold!: (route: Route) => void;
  const held = new Promise<Route>((resolve) => (hold = resolve));
  await tavern.page.route(SAVE, hold, { times: 1 });
  start(tavern, command);
  return held;
}

async function release(route: Route): Promise<void> {
  await route.continue();
  await (await route.request().response())?.finished();
}

test('a recap in one tab leaves the messages of another alone, and is paid for once', async ({ tavern }) => {
  test.slow();
  const winnow = withSeason({ apply_to_messages: true }, { auto_compact: true, compact_after_messages: 30 });
  await tavern.open({ messages: story(41), winnow });
  const slow = gate();
  tavern.model.on('recap', (_, call) => (call === 0 ? { gate: slow } : undefined));
  await tavern.send('From the desktop.');
  await tavern.model.waitFor('recap');

  const second = await secondTab(tavern, await tavern.page.context().newPage());
  await second.send('From the second tab.');
  await settled(second);
  expect(tavern.model.of('recap')).toHaveLength(1);
  await second.page.close();
  const newer = await tavern.chatFile();
  expect(newer.messages).toHaveLength(45);

  slow.release();
  await settled(tavern);
  const { chapters, cutoff, failed } = await status(tavern);
  expect([cutoff > 0, failed]).toEqual([true, []]);
  for (const command of ['/context-pin quiet=true 3', '/strip-content quiet=true'])
    await expect(tavern.command(command)).rejects.toThrow('changed in another tab');
  expect(texts(await tavern.page.evaluate(() => window.probe.context().chat))).toEqual(
    texts(newer.messages.slice(0, 43)),
  );
  expect((await tavern.chatFile()).raw).toBe(newer.raw);

  const calls = tavern.model.of('recap').length;
  await tavern.command('/chat-reload');
  await expect.poll(async () => (await status(tavern)).chapters).toEqual(chapters);
  expect(tavern.model.of('recap')).toHaveLength(calls);

  // What this tab does itself is never taken for another's, even when it travels compressed.
  await configure(tavern, { auto_compact: false });
  await tavern.page.evaluate(async () => {
    type Compression = { setRequestCompressionConfig(config: object): void };
    const compression = await window.probe.module<Compression>('/scripts/request-compression.js');
    compression.setRequestCompressionConfig({ enabled: true, timeout: 30_000 });
  });
  const changes = [
    () => tavern.swipe(),
    () => editMessage(tavern, 43, 'From the second tab, edited.'),
    () => tavern.command('/hide 40 | /cut 41'),
  ];
  for (const [index, change] of changes.entries()) {
    await change();
    await tavern.command(`/context-pin quiet=true ${index}`);
    expect((await tavern.chatFile()).messages[index].extra.winnow).toMatchObject({ pin: true });
  }
  expect((await tavern.chatFile()).metadata.auto_recap).toMatchObject({ chapters: { length: chapters.length } });
  expect(tavern.pageErrors).toEqual([]);
});

test("recaps outlast a rename and another device's save, and are paid for once", async ({ tavern }) => {
  const winnow = withSeason({}, { auto_compact: true, compact_after_messages: 30 });
  await tavern.open({ messages: story(101), winnow });
  await tavern.send('Onward.');
  await expect.poll(async () => (await status(tavern)).cutoff).toBeGreaterThan(80);
  await settled(tavern);
  const { chapters } = await status(tavern);
  const calls = tavern.model.of('recap').length;
  const onThePhone = await tavern.chatFile();
  expect(onThePhone.raw).not.toContain(chapters.at(-1)!.text);

  await tavern.command('/renamechat renamed');
  await expect.poll(async () => (await status(tavern)).chapters).toEqual(chapters);
  expect((await tavern.send('Again.')).text).toContain(chapters.at(-1)!.text);

  const { path } = await tavern.chatFile('renamed');
  writeFileSync(path, `${onThePhone.raw}\n${JSON.stringify(userMessage('From the phone.'))}`);
  await tavern.command('/chat-reload');
  const { text } = await tavern.send('And again.');
  expect(text).toContain('From the phone.');
  expect(text).toContain(chapters.at(-1)!.text);
  expect((await tavern.chatFile()).metadata.auto_recap).toMatchObject({ chapters: { length: chapters.length } });
  expect(tavern.model.of('recap')).toHaveLength(calls);
});

for (const group of [false, true]) {
  test(`a slow save holds no send and erases no turn (${group ? 'group' : 'solo'})${group ? ' @main' : ''}`, async ({
    tavern,
  }) => {
    test.slow();
    const { page } = tavern;
    const messages = story(33);
    const other = story(7, { label: 'other' });
    const winnow = withSeason({ apply_to_messages: true });
    await tavern.open({ messages, group, winnow, chats: [{ name: 'other', messages: other }] });
    const inMemory = async () => texts(await page.evaluate(() => window.probe.context().chat));
    const onDisk = async (name?: string) => texts((await tavern.chatFile(name)).messages);

    await page.route(SAVE, (route) => route.fulfill({ status: 500 }), { times: 1 });
    await expect(tavern.command('/context-pin quiet=true 3')).rejects.toThrow('the server answered 500');

    const cancelled = await holdSaveOf(tavern, '/strip-content quiet=true');
    await expect(page.locator('.toast', { hasText: 'Saving the chat.' }).locator('.winnow-skip-wait')).toBeVisible();
    const drawer = await tavern.openDrawer();
    await drawer.locator('#winnow_queue').getByRole('button', { name: 'Cancel' }).click();
    await settled(tavern);
    expect(await inMemory()).toEqual(texts(messages));
    await release(cancelled);
    await expect.poll(onDisk).toEqual(texts(messages));
    await page.locator('#extensions-settings-button > .drawer-toggle').click();

    for (const command of ['/strip-content quiet=true', '/recap-now quiet=true']) {
      const late = await holdSaveOf(tavern, command);
      // Not `tavern.send`, which waits for every save to end.
      const { length } = await onDisk();
      await page.locator('#send_textarea').fill('Elara, onward.');
      await page.locator('#send_but').click();
      await expect.poll(onDisk, { timeout: tavern.timeoutMs }).toHaveLength(length + 2);
      await expect(page.locator('#send_but')).toBeVisible();
      await settled(tavern);
      const newest = await onDisk();
      expect(newest).toEqual(await inMemory());
      await tavern.switchChat('other');
      await release(late);
      await expect.poll(() => onDisk('main')).toEqual(newest);
      expect(await onDisk('other')).toEqual(texts(other));
      await tavern.switchChat('main');
    }
    expect(await onDisk()).toHaveLength(37);
    expect(tavern.pageErrors).toEqual([]);
  });
}

/** Runs in the page: wraps `fetch` in each of the ways that other extensions do, with the last one outermost. */
function wrapFetch(kinds: string[]): void {
  type Fetch = typeof fetch;
  const wrappers: Record<string, (inner: Fetch) => Fetch> = {
    copied: (inner) => async (input, init) => {
      await null;
      return inner(input, { ...init });
    },
    request: (inner) => (input, init) => inner(new Request(input, init)),
    absolute: (inner) => (input, init) =>
      inner(typeof input === 'string' ? new URL(input, location.href) : input, init),
  };
  for (const kind of kinds) window.fetch = wrappers[kind](window.fetch.bind(window));
}

test("other extensions' wrappers of fetch hang nothing, lose nothing and fake no conflict", async ({
  tavern,
  page,
}) => {
  await page.addInitScript(wrapFetch, ['request', 'copied']);
  await tavern.open({ messages: story(9) });
  const watched = await page.evaluateHandle(() => window.fetch);
  const onDisk = async () => texts((await tavern.chatFile()).messages);

  for (const [round, kind] of ['copied', 'absolute', 'request'].entries()) {
    await page.evaluate((fetch) => void (window.fetch = fetch), watched);
    await page.evaluate(wrapFetch, [kind]);
    await tavern.command(`/fact-add quiet=true First ${kind} | /fact-add quiet=true Second ${kind}`);
    // Another device's message is still noticed, and is there after a reload.
    const { path } = await tavern.chatFile();
    appendFileSync(path, `\n${JSON.stringify(userMessage('From the phone.'))}`);
    await expect(tavern.command('/context-pin quiet=true 8')).rejects.toThrow('changed in another tab');
    await tavern.command('/chat-reload');
    await tavern.command(`/context-pin quiet=true ${round * 2}`);
    await tavern.command('/send Onward.');
    await tavern.idle();
    await tavern.command(`/context-pin quiet=true ${round * 2 + 1}`);
    expect(await onDisk()).toHaveLength(11 + round * 2);
  }
  const { messages, metadata } = await tavern.chatFile();
  expect(texts(messages.slice(0, 9))).toEqual(texts(story(9)));
  expect(messages.slice(0, 6)).toMatchObject(Array(6).fill({ extra: { winnow: { pin: true } } }));
  expect(metadata.auto_recap).toMatchObject({ facts: { length: 6 } });
  expect(tavern.pageErrors).toEqual([]);
});

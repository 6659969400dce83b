import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { blocksIn, expect, proseOf, story, test, type Tavern } from '../support';
import { authorsNote } from '../support/lore';
import { LOREBOOK, peer } from '../support/peers';
import {
  acceptOffer,
  answer,
  compact,
  expectToast,
  openWindow,
  recalled,
  report,
  SEASON,
  sent,
  status,
} from './helpers';

const MACROS = 'Mine {{setvar::ran::1}} {{char}} <USER> $& too.';

const times = (text: string, part: string) => text.split(part).length - 1;
const accept = (tavern: Tavern, label: string) => tavern.page.locator('.winnow-offer', { hasText: label }).click();
const forgotten = async (tavern: Tavern) => (await report(tavern)).messages.filter(({ state }) => state === 'omitted');

test("each other tool's summaries are adopted and sent, and its data stays as it is", async ({ tavern }) => {
  test.slow();
  const peers = ['summarize', 'qvink', 'memorybooks', 'summaryception'].map(peer);
  const shortened = { ...peers[3], name: 'shortened', messages: peers[3].messages.slice(0, 44) };
  await tavern.open({
    chats: [...peers, shortened],
    prepare: (userDir) => writeFileSync(join(userDir, `worlds/${LOREBOOK.name}.json`), LOREBOOK.text),
  });
  const clearToasts = () => tavern.page.evaluate(() => document.querySelector('#toast-container')?.replaceChildren());

  await tavern.switchChat('shortened');
  await expect(tavern.command('/recap-adopt')).rejects.toThrow("41-46, past this chat's end");
  expect((await status(tavern)).chapters).toEqual([]);

  for (const { name, messages, metadata, chapters } of peers) {
    await clearToasts();
    await tavern.switchChat(name);
    if (name === 'qvink') expect(await acceptOffer(tavern, 'adopt')).toContain('no recap yet: 25');
    else expect(await tavern.command('/recap-adopt')).toEqual({ source: name, adopted: chapters.length });
    await expect
      .poll(async () => (await tavern.chatFile()).metadata.auto_recap)
      .toMatchObject({ chapters: chapters.map(({ text }) => ({ text })) });
    expect(await tavern.command(`/recap-adopt quiet=true source=${name}`)).toEqual({ source: name, adopted: 0 });
    expect((await status(tavern)).chapters).toMatchObject(chapters);
    const file = await tavern.chatFile();
    expect(file).toMatchObject({ messages, metadata });

    const { text } = await tavern.send('Who shared a raw onion under the hull?');
    const memory = text.slice(text.indexOf('[Compressed'), text.indexOf('[End Compressed'));
    const places = chapters.map((chapter) => memory.indexOf(chapter.text));
    expect([places.includes(-1), places]).toEqual([false, places.toSorted((a, b) => a - b)]);
    const uncovered = messages.filter((_, i) => !chapters.some(({ from, to }) => from <= i && i <= to));
    expect([uncovered.filter(({ mes }) => !text.includes(mes)), await forgotten(tavern)]).toEqual([[], []]);
    if (name === 'qvink') expect(JSON.stringify(file.metadata)).toContain(`"suggestions":["${chapters[0].text}"]`);
  }
  expect(tavern.model.of('recap')).toEqual([]);
  expect(readFileSync(join(tavern.server.userDir, `worlds/${LOREBOOK.name}.json`), 'utf8')).toBe(LOREBOOK.text);
  await expectToast(tavern, /Summarize still sends[^]*lorebook "memorybooks-lorebook" still sends/);

  expect(recalled(tavern.model.of('chat').at(-1)!)).not.toContain('onion');
  await accept(tavern, 'Recap and recall them');
  await expect.poll(async () => (await tavern.chatFile()).metadata.auto_recap).toMatchObject({ include_hidden: true });
  await tavern.command('/recall an onion');
  expect(recalled(await tavern.swipe())).toContain('a single raw onion');
  expect((await status(tavern)).chapters).toMatchObject(peers[3].chapters);
  expect((await tavern.chatFile()).messages.filter(({ is_system }) => is_system)).toHaveLength(47);
  expect(tavern.pageErrors).toEqual([]);
});

test('a story goes on in new chats, solo and in a group, and a failure leaves none @main', async ({ tavern }) => {
  test.slow();
  const solo = { name: 'main', messages: story(61), metadata: authorsNote('It rains.') };
  const group = { ...solo, name: 'party', owner: 'group', messages: story(61, { group: true, label: 'party' }) };
  await tavern.open({
    ...solo,
    chats: [group],
    winnow: { content_stripping: { chat_patterns: { main: [SEASON], party: [SEASON] } } },
  });

  const firsts = new Map<string, string>();
  for (const { name, messages } of [solo, group]) {
    await tavern.switchChat(name);
    await tavern.command('/fact-add quiet=true Odo owes a goose. || /context-pin quiet=true 4');
    firsts.set(name, (await compact(tavern)).chapters[0].text);
    const old = await tavern.chatFile();
    const files = () => readdirSync(dirname(old.path)).sort();
    const before = files();

    // The last step before the new chat opens, and for a character the look at the old one and the loading of the new.
    const steps = name === 'party' ? [['groups/edit']] : [['chats/save'], ['chats/get'], ['chats/get', 'Part 2']];
    for (const [path, named = ''] of steps) {
      await tavern.page.route(`**/api/${path}`, async (route) => {
        if (!route.request().postData()!.includes(named)) return route.fallback();
        await route.fulfill({ status: 500 });
        await tavern.page.unroute(`**/api/${path}`);
      });
      await expect(tavern.command('/recap-continue quiet=true')).rejects.toThrow('could not be made');
      expect([files(), (await tavern.chatFile()).path]).toEqual([before, old.path]);
    }

    expect(await tavern.command('/recap-continue quiet=true')).toEqual({ chat: `${name} - Part 2` });
    expect(sent(await tavern.send('On we go.'), messages)).toEqual([4, 58, 59, 60]);
    expect(await tavern.command(`/recap-continue quiet=true name="${name}: the end?"`)).toEqual({
      chat: `${name} the end`,
    });
    expect((await tavern.chatFile(name)).raw).toBe(old.raw);
  }

  await tavern.reload();
  for (const { name, messages } of [group, solo]) {
    await tavern.switchChat(`${name} the end`);
    const newest = (await tavern.chatFile()).messages.at(-1)!.mes;
    const { text } = await tavern.send('And then?');
    for (const part of [firsts.get(name)!, 'Odo owes a goose.', proseOf(messages[4]), 'It rains.', 'On we go.'])
      expect(times(text, part), part).toBe(1);
    expect([blocksIn(text), await forgotten(tavern)]).toEqual([blocksIn(newest), []]);
  }
  expect(tavern.pageErrors).toEqual([]);
});

test('an imported memory stands once where {{winnow_memory}} is, and runs no macro', async ({ tavern }) => {
  const frame = { story_string: 'Story<{{winnow_memory}}>{{system}}{{description}}' };
  await tavern.open({ messages: story(5), settings: { power_user: { context: frame } } });
  const setUp = (position: number, main: string) =>
    tavern.page.evaluate(
      ({ position, main }) => {
        const { chatMetadata, chatCompletionSettings } = window.probe.context() as unknown as {
          chatMetadata: { auto_recap: { injection: object } };
          chatCompletionSettings: { prompts: { identifier: string; content: string }[] };
        };
        Object.assign(chatMetadata.auto_recap.injection, { position });
        chatCompletionSettings.prompts.find(({ identifier }) => identifier === 'main')!.content = main;
      },
      { position, main },
    );
  const choose = (text: string) =>
    tavern.page
      .locator('#winnow_import_memory')
      .setInputFiles({ name: 'memory.json', mimeType: 'application/json', buffer: Buffer.from(text) });

  const v1 = readFileSync('tests/fixtures/formats/v1/memory.json', 'utf8');
  await openWindow(tavern, 'story');
  await choose(v1.slice(0, 300));
  await expectToast(tavern, /cut off/);
  await choose(' '.repeat(11 * 2 ** 20));
  await expectToast(tavern, /too large/);
  await expect(tavern.command('/recap-import {"spec": "chara_card_v2"}')).rejects.toThrow('not a Winnow memory export');
  expect((await status(tavern)).chapters).toEqual([]);
  await choose(`\ufeff${v1.replace('Mine.', () => MACROS)}`);
  await expectToast(tavern, /story before this chat: 16/);
  await answer(tavern);
  expect(await tavern.command('/recap-export | /recap-import quiet=true')).toEqual({ imported: 0 });
  await tavern.command('/fact-add quiet=true Odo owes a goose.');

  const send = async () => {
    const text = (await tavern.send('Go on.')).text.replaceAll('\u200b', '');
    expect(['[Compressed', MACROS, 'a goose'].map((part) => times(text, part))).toEqual([1, 1, 1]);
    return text;
  };
  await setUp(-1, 'First<{{winnow_memory}}> Second<{{winnow_memory}}>');
  expect(await send()).toMatch(/First<\[Compressed[^]*Established Facts\]> Second<>/);
  await setUp(0, 'First<{{winnow_memory}}>');
  expect(await send()).toContain('First<>');
  await setUp(-1, 'No macro.');
  await send();
  await expectToast(tavern, /is empty, because[^]*No preset or story string has/);

  await tavern.command('/api quiet=true generic');
  expect(await send()).toMatch(/Story<\[Compressed[^]*Established Facts\]>/);
  expect(await tavern.command('/getvar ran')).toBe('');
  expect(tavern.pageErrors).toEqual([]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { importMemory } from '../../src/app/arrival/importMemory';
import { compactNow } from '../../src/app/memory/compact';
import { setMark } from '../../src/app/chat/marks';
import { addPatterns } from '../../src/app/patterns/lists';
import { undoCorrection } from '../../src/app/status/correct';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { undoStrips } from '../../src/app/stripping/undo';
import { importEntries, readEntries } from '../../src/core/contentStripping/transfer';
import { openChatState } from '../../src/core/stored/chatState';
import {
  addProfile,
  deleteProfile,
  exportProfile,
  importProfile,
  profileInForce,
  renameProfile,
} from '../../src/core/stored/profiles';
import { openSettings } from '../../src/core/stored/settings';
import { blocksSent, chatOf, FakeTavern, line, range, sentIndexes } from './support/fakeHost';
import { exportedAs } from './support/memory';
import { read } from './support/sources';

/** These files are what users have on disk. A new format gets a new folder; these are never rewritten. */
const fixture = (name: string, version = 1) => read(`tests/fixtures/formats/v${version}/${name}`);

function openFixture(version = 1): FakeTavern {
  const tavern = new FakeTavern([]);
  const [header, ...messages] = fixture('chat.jsonl', version)
    .trim()
    .split('\n')
    .map((row) => JSON.parse(row));
  tavern.root = { auto_recap: JSON.parse(fixture('settings.json', version)) };
  tavern.write('main', { messages, metadata: header.chat_metadata });
  tavern.reload();
  return tavern;
}

describe('version 1', () => {
  test('settings and chat state open whole', async () => {
    const tavern = openFixture();
    const plan = await tavern.send();
    expect(tavern.notices).toEqual([]);
    expect(tavern.app.store.settings()).toMatchObject({ ...JSON.parse(fixture('settings.json')), version: 3 });
    expect(tavern.app.store.state(tavern.chat).version).toBe(3);
    expect(tavern.app.store.options(tavern.chat).message_length_threshold).toBe(3);
    expect(plan.memoryText).toMatch(/Summary\]\nM16\.[^]+\[Section 3\] M15\.[^]+\[Chapter 12\] Mine\./);
    expect([sentIndexes(plan), blocksSent(plan)]).toEqual([[7, 23, 25, 26], ['[HP: 26]']]);
    expect(JSON.parse(exportedAs(tavern, 'json'))).toMatchObject({
      ...JSON.parse(fixture('memory.json')),
      version: 3,
    });
  });

  test('message notes still skip and still undo', async () => {
    const tavern = openFixture();
    expect(await stripContentFromMessages(tavern.app, { automatic: true })).toEqual({ modified: 0, skipped: 26 });
    await undoStrips(tavern.app);
    const swipes = ['[HP: 90]\r\n\r\nFirst take.', `Before.\n\n[HP: 2]\n\n${line(2)}`];
    expect(tavern.messages.map(({ mes }) => mes)).toEqual(
      chatOf(27)
        .map(({ mes }) => mes)
        .with(2, swipes[1]),
    );
    expect(tavern.messages[2].swipes).toEqual(swipes);
  });

  test('exports import', () => {
    expect(importEntries(readEntries(fixture('patterns.json')), []).added).toMatchObject([
      { name: 'HP', pattern: '\\[HP: \\d+\\]', flags: 'g', enabled: true },
      { name: 'Off', mode: 'message', enabled: false },
    ]);
    const settings = openSettings(undefined).value;
    expect(settings.profiles[importProfile(settings, fixture('profile.json'))]).toMatchObject(
      JSON.parse(fixture('profile.json')).settings,
    );
  });
});

describe('version 2', () => {
  const json = (name: string) => JSON.parse(fixture(name, 2));

  test('settings, recaps, the prologue, facts and cuts open whole', async () => {
    const tavern = openFixture(2);
    const plan = await tavern.send();
    expect(tavern.notices).toEqual([]);
    expect(tavern.app.store.settings()).toMatchObject({ ...json('settings.json'), version: 3 });
    expect(JSON.parse(exportedAs(tavern, 'json'))).toMatchObject({ ...json('memory.json'), version: 3 });
    expect(plan.memoryText).toMatch(/M13\.[^]+Day 7\) Recap 1\.[^]+My own words\./);
    expect(tavern.injections.find(({ key }) => key === 'facts')?.text).toContain('The mill has a cellar.');
    expect(sentIndexes(plan)).toEqual([7, 25, 26]);
    expect(tavern.messages[2].mes).toBe(line(2));
    await undoStrips(tavern.app);
    expect(tavern.messages[2].mes).toBe(`${line(2)}\n\n[Time: Day 3 | Place: Mill | HP: 2]`);
  });

  test('exports import', async () => {
    const [pattern] = json('patterns.json').patterns;
    const { added } = importEntries(readEntries(fixture('patterns.json', 2)), []);
    expect(added).toEqual([{ ...pattern, id: expect.any(String) }]);
    const settings = openSettings(undefined).value;
    const name = importProfile(settings, fixture('profile.json', 2));
    expect(settings.profiles[name]).toMatchObject(json('profile.json').settings);
    const tavern = new FakeTavern(chatOf(3));
    await importMemory(tavern.app, fixture('memory.json', 2));
    expect((await tavern.send()).memoryText).toMatch(/Chapter 1\.[^]+My own words\./);
  });
});

describe('version 3', () => {
  const json = (name: string) => JSON.parse(fixture(name, 3));
  const members = ['Mira', 'Captain Hale'].map((name) => ({ name, avatar: `${name}.png` }));

  async function expectEachMembersShare(tavern: FakeTavern): Promise<void> {
    const toldTo = async (speaker: string) => {
      const { injections } = await Object.assign(tavern, { speaker }).send();
      return injections.flatMap(({ key, text }) => (key === 'recall' ? [] : text)).join();
    };
    const [mira, hale] = [await toldTo('Mira.png'), await toldTo('Captain Hale.png')];
    for (const secret of ['story 2', 'story 4', 'value 2', 'value 4', 'a cellar'])
      expect([secret, mira.includes(secret), hale.includes(secret)]).toEqual([secret, true, false]);
    expect(hale).toMatch(/story 1[^]+story 3[^]+My own words\.[^]+value 5[^]+a goose/);
  }

  test('who saw what, the ledger, links and corrections open whole', async () => {
    const tavern = openFixture(3);
    tavern.company = { members };
    await expectEachMembersShare(tavern);
    expect(tavern.app.store.settings()).toMatchObject(json('settings.json'));
    expect(tavern.app.requireSession().state().links).toMatchObject([{ name: 'main' }]);
    expect(await undoCorrection(tavern.app.requireSession())).toMatchObject({ field: 'HP' });
    expect(tavern.messages.at(-1)?.mes).toContain('[HP: 26]');
  });

  test('exports import', async () => {
    const { added } = importEntries(readEntries(fixture('patterns.json', 3)), []);
    expect(added[1]).toMatchObject({ name: 'Notes', min_depth: 1 });
    const settings = openSettings(undefined).value;
    const name = importProfile(settings, fixture('profile.json', 3));
    expect(settings.profiles[name]).toMatchObject(json('profile.json').settings);
    const tavern = new FakeTavern(chatOf(3), { former_avatars: json('settings.json').former_avatars });
    tavern.company = { members };
    await importMemory(tavern.app, fixture('memory.json', 3));
    await expectEachMembersShare(tavern);
  });
});

describe('damaged and newer data', () => {
  test('an invalid value gets its default, is told once and is kept; an unknown key stays', () => {
    const tavern = new FakeTavern(
      [],
      { keep_recent_messages: -1, mine: true },
      { global_patterns: [{ pattern: 'a' }, { pattern: 5 }] },
    );
    expect(tavern.app.store.settings()).toMatchObject({
      keep_recent_messages: 12,
      mine: true,
      content_stripping: { global_patterns: [{ id: expect.any(String), pattern: 'a', enabled: true }] },
      damaged: [
        { path: 'content_stripping.global_patterns[1]', value: { pattern: 5 } },
        { path: 'keep_recent_messages', value: -1 },
      ],
    });
    expect(tavern.notices).toEqual([expect.stringContaining('keep_recent_messages')]);
  });

  test('a read gives the defaults and changes nothing; the next send stores them and tells', async () => {
    const tavern = new FakeTavern(chatOf(4));
    Object.assign(tavern.root.auto_recap!, { context_budget: { max_chat_tokens: 'many' } });
    const before = JSON.stringify(tavern.root);
    expect(tavern.app.store.options(tavern.chat).context_budget).toMatchObject({
      max_chat_tokens: 0,
      trim_percent: 20,
    });
    expect([JSON.stringify(tavern.root), tavern.notices]).toEqual([before, []]);
    await tavern.send();
    expect(tavern.root.auto_recap).toMatchObject({
      context_budget: { trim_percent: 20 },
      damaged: [{ value: 'many' }],
    });
    expect(tavern.notices).toEqual([expect.stringContaining('max_chat_tokens')]);
  });

  test('a damaged chapter is set aside, its messages return, and the others stay', async () => {
    const tavern = openFixture();
    Object.assign(tavern.app.store.state(tavern.chat).chapters.at(-1)!, { hash: null });
    await tavern.chat.save();
    tavern.reload();
    const plan = await tavern.send();
    expect(sentIndexes(plan)).toEqual([7, 22, 23, 25, 26]);
    expect(tavern.chat.metadata().auto_recap).toMatchObject({ damaged: [{ value: { text: 'Mine.' } }] });
  });

  test('newer data is never written', async () => {
    const messages = chatOf(30);
    messages[0].extra = { winnow: { v: 9 } };
    const tavern = new FakeTavern([], { version: 4, keep_recent_messages: 'new form' });
    tavern.write('main', { messages, metadata: { auto_recap: { version: 4 } } });
    tavern.reload();
    const before = JSON.stringify([tavern.root, tavern.read()]);
    expect(() => addPatterns(tavern.app, 'global', [])).toThrow('newer Winnow');
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow('newer Winnow');
    await expect(setMark(tavern.app.requireSession(), 'pin', { from: 0, to: 1 }, true)).rejects.toThrow('newer Winnow');
    expect(sentIndexes(await tavern.send())).toEqual(range(0, 29));
    await tavern.chat.save();
    expect(JSON.stringify([tavern.root, tavern.read()])).toBe(before);
    expect(tavern.requests).toEqual([]);
  });

  test('any value in any place opens, and is sound afterwards', () => {
    const paths = (value: unknown, path: string[] = []): string[][] => [
      path,
      ...(value && typeof value === 'object'
        ? Object.entries(value).flatMap(([key, part]) => paths(part, [...path, key]))
        : []),
    ];
    const chatState = JSON.parse(fixture('chat.jsonl').split('\n')[0]).chat_metadata.auto_recap;
    for (const [open, sound] of [
      [openSettings, JSON.parse(fixture('settings.json'))],
      [openChatState, chatState],
    ] as const) {
      const property = fc.property(
        fc.constantFrom(...paths(sound, ['root'])),
        fc.jsonValue({ maxDepth: 2 }),
        (path, junk) => {
          const holder = { root: structuredClone(sound) };
          path.slice(0, -1).reduce((part, key) => part[key], holder as unknown as Record<string, never>)[path.at(-1)!] =
            junk as never;
          expect(open(JSON.parse(JSON.stringify(open(holder.root).value))).damage).toEqual([]);
        },
      );
      fc.assert(property, { seed: 5, numRuns: 1000 });
    }
  });
});

test('profiles bind chat over character over default, through renames and deletion', () => {
  const settings = openSettings(undefined).value;
  for (const name of ['Hers', 'Here']) addProfile(settings, name, settings);
  settings.character_profiles['a.png'] = 'Hers';
  renameProfile(settings, 'Here', 'There');
  renameProfile(settings, 'There', 'Yonder');
  expect([
    profileInForce(settings, 'a.png', 'Here'),
    profileInForce(settings, 'a.png', ''),
    profileInForce(settings, 'b.png', ''),
  ]).toEqual(['Yonder', 'Hers', '']);
  expect(() => renameProfile(settings, 'Hers', 'Yonder')).toThrow('already a profile');
  expect(importProfile(settings, exportProfile('Hers', settings))).toBe('Hers (2)');
  deleteProfile(settings, 'Yonder');
  expect(profileInForce(settings, 'a.png', 'Here')).toBe('Hers');
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { compactNow } from '../../src/app/memory/compact';
import { previewPlan } from '../../src/app/request/planner';
import { verdictOn } from '../../src/app/window/verdict';
import { parseQuery, search, snippetOf } from '../../src/core/chat/textSearch';
import { runsOf } from '../../src/core/context/runs';
import { openChatState } from '../../src/core/stored/chatState';
import { idOf } from '../../src/core/stored/controlSpec';
import { controlTable } from '../../src/core/stored/controls';
import { isRecord } from '../../src/core/stored/repair';
import { copyOptions, openSettings } from '../../src/core/stored/settings';
import { chatOf, FakeTavern, PATTERN } from './support/fakeHost';
import { forgotten } from './support/memory';
import { read } from './support/sources';

const planOf = (tavern: FakeTavern) => previewPlan(tavern.app.planner);
const verdictOf = async (tavern: FakeTavern) => verdictOn(tavern.app, await planOf(tavern));

describe('the verdict', () => {
  test('counts what is forgotten, and its remedy ends that', async () => {
    const tavern = new FakeTavern(chatOf(200), { context_budget: { max_chat_tokens: 400 } });
    const lost = forgotten(await planOf(tavern)).length;
    expect(await verdictOf(tavern)).toMatchObject({
      tone: 'warning',
      text: expect.stringContaining(`${lost} old messages are being forgotten`),
      remedy: 'compact',
    });
    await compactNow(tavern.app.recapper);
    expect(await verdictOf(tavern)).toMatchObject({
      tone: 'good',
      text: 'The model gets recaps of 187 older messages, and 13 messages word for word.',
    });
    const { store } = tavern.app;
    await store.saveState(tavern.chat, { injection: { ...store.state(tavern.chat).injection, enabled: false } });
    expect(await verdictOf(tavern)).toMatchObject({ tone: 'warning', remedy: 'memory_on' });
  });

  test('offers no compaction that would do nothing', async () => {
    const tavern = new FakeTavern(chatOf(400), { keep_recent_messages: 400 });
    tavern.context = 1000;
    const verdict = await verdictOf(tavern);
    expect(verdict.text).toContain('forgotten');
    expect(verdict.remedy).toBeUndefined();
    expect(await compactNow(tavern.app.recapper)).toBe(false);
  });

  test('does not call what the user left out forgotten, nor pass it over', async () => {
    const tavern = new FakeTavern(chatOf(20));
    await setMark(tavern.app.requireSession(), 'skip', { from: 2, to: 5 }, true);
    expect(await verdictOf(tavern)).toMatchObject({ tone: 'good', text: expect.stringContaining('setting: 4.') });
    await setMark(tavern.app.requireSession(), 'only', { from: 8, to: 9 }, true);
    expect(await verdictOf(tavern)).toMatchObject({ tone: 'warning', remedy: 'send_all' });
  });

  test.each([
    [{ apply_to_prompt: false }, 'strip_on'],
    [{ global_patterns: [{ ...PATTERN, pattern: '(' }] }, 'patterns'],
    [{}, undefined],
  ])('knows why old blocks are sent: %j', async (stripping, remedy) => {
    expect((await verdictOf(new FakeTavern(chatOf(6), {}, stripping))).remedy).toBe(remedy);
  });
});

test('runs hold every message once, and an old block starts none', async () => {
  const tavern = new FakeTavern(chatOf(60));
  await compactNow(tavern.app.recapper);
  await setMark(tavern.app.requireSession(), 'pin', { from: 9, to: 9 }, true);
  const runs = runsOf((await planOf(tavern)).entries);
  expect(runs.map(({ fate }) => fate)).toEqual(['recapped', 'sent', 'recapped', 'sent']);
  expect(runs.map(({ from }) => from)).toEqual([0, ...runs.slice(0, -1).map(({ to }) => to + 1)]);
  expect(runs.at(-1)).toMatchObject({ to: 59, stripped: expect.toSatisfy((count: number) => count > 3) });
});

test('a pinned reply is a run of its own, although it loses its old block like its neighbours', async () => {
  const tavern = new FakeTavern(chatOf(20));
  await setMark(tavern.app.requireSession(), 'pin', { from: 8, to: 8 }, true);
  expect(runsOf((await planOf(tavern)).entries)[1]).toMatchObject({ from: 8, to: 8, reason: 'pinned', stripped: 1 });
});

describe('the search', () => {
  const TEXTS = ['The brass\nkey (a+b)', 'A key of BRASS', 'Ёлка don’t', '她把钥匙藏在鸽舍里'];
  const find = (input: string, texts = TEXTS) => search(texts, String, parseQuery(input), () => Promise.resolve());

  test.each([
    ['Key brass', [0, 1]],
    ['"brass key"', [0]],
    ['"brass', [0, 1]],
    ['(a+b', [0]],
    ["ёлка don't", [2]],
    ['钥匙', [3]],
    ['.*', []],
    [' "" ', []],
  ])('%s', async (input, found) => expect(await find(input)).toEqual(found.map((i) => TEXTS[i])));

  test('puts whole words first, and ignores accents both ways', async () => {
    const texts = ['I cannot go', 'Planning, with Ann', 'Zoë and Łucja', 'Zoe\u0308 left', 'Zoe', 'Ann’s key'];
    expect(await find('ann', texts)).toEqual([texts[1], texts[5], texts[0]]);
    expect(snippetOf(texts[1], parseQuery('ann')).before).toBe('Planning, with ');
    for (const typed of ['Zoe', 'ZOË']) expect(await find(typed, texts)).toEqual(texts.slice(2, 5));
    expect(await find('lucja', texts)).toEqual([texts[2]]);
  });

  test('finds any text by a part of it, and shows that part with no broken character', async () => {
    const text = fc.string({ unit: 'grapheme', maxLength: 150, size: 'max' });
    const part = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => parseQuery(each).length > 0);
    const property = fc.asyncProperty(text, part, text, async (head, typed, tail) => {
      const whole = head + typed + tail;
      expect(await find(typed, [whole])).toEqual([whole]);
      const { before, match, after } = snippetOf(whole, parseQuery(typed));
      expect(match).not.toBe('');
      expect(before + match + after).not.toMatch(/\p{Surrogate}/u);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('the table of controls', () => {
  const rows = Object.values(controlTable()).flat();
  const leaves = (values: object, prefix: string): string[] =>
    Object.entries(values).flatMap(([key, value]) =>
      isRecord(value) ? leaves(value, `${prefix}.${key}`) : Array.isArray(value) ? [] : [`${prefix}.${key}`],
    );
  const isAccepted = (key: string, value: unknown): boolean => {
    const [root, ...path] = key.split('.');
    const steps = root === 'stripping' ? ['content_stripping', ...path] : path;
    const stored = steps.reduceRight((inner, step) => ({ [step]: inner }), value);
    return (root === 'state' ? openChatState : openSettings)(stored).damage.length === 0;
  };

  test('has a row for every setting, an id for each, and a place for each group', () => {
    const settings = openSettings(undefined).value;
    const keys = [
      ...leaves(settings.content_stripping, 'stripping'),
      // The prompts have an editor of their own.
      ...leaves({ ...copyOptions(settings), prompts: {} }, 'options'),
      ...leaves(openChatState(undefined).value.injection, 'state.injection'),
    ];
    expect(rows.map(({ key }) => key)).toEqual(expect.arrayContaining(keys));
    expect(new Set(rows.map(({ key }) => idOf(key))).size).toBe(rows.length);
    const drawer = read('src/ui/drawer/Drawer.tsx') + read('src/ui/drawer/MoreSettings.tsx');
    const places = Array.from(drawer.matchAll(/(?:controls\('|controlTable\(\)\.)(\w+)/g), (match) => match[1]);
    expect(places.sort()).toEqual(Object.keys(controlTable()).sort());
  });

  test.each(rows.filter(({ kind }) => kind === 'number'))('has the limits of the schema for $key', (row) => {
    const { key, min = NaN, max = Number.MAX_SAFE_INTEGER } = row;
    expect([min - 1, min, max, max + 1].map((value) => isAccepted(key, value))).toEqual([false, true, true, false]);
  });

  test('offers only choices that the schema takes', () => {
    for (const { key, choices = [] } of rows)
      for (const [value] of choices) expect(isAccepted(key, value) || isAccepted(key, Number(value)), key).toBe(true);
  });
});

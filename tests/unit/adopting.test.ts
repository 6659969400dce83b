import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adopt } from '../../src/app/arrival/adopt';
import { tellOfDoubles } from '../../src/app/arrival/doubles';
import { adoptByHand, includeHidden, lookAtPast } from '../../src/app/arrival/offers';
import { compactNow, repairMemory } from '../../src/app/memory/compact';
import { acceptMemory, editRecap } from '../../src/app/memory/edit';
import { refreshMemory } from '../../src/app/memory/refresh';
import { findPassages } from '../../src/app/recall';
import { previewPlan } from '../../src/app/request/planner';
import { verdictOn } from '../../src/app/window/verdict';
import { indexesIn, TOOLS } from '../../src/core/arrival/summary';
import type { ChatMessage } from '../../src/core/chat/message';
import { describeMemory } from '../../src/ui/memory/actions';
import { LOREBOOK, peer } from '../support/peers';
import { chatOf, FakeTavern, range, reply, sentIndexes, user } from './support/fakeHost';
import { forgotten, rangesOf, statusOf, writeInFull } from './support/memory';

function open(messages: ChatMessage[], metadata: object, name = 'main', options: object = {}): FakeTavern {
  const tavern = new FakeTavern([], options);
  tavern.write(name, { messages, metadata });
  tavern.open(name);
  return tavern;
}

function sample(tool: string, name = tool, options: object = {}) {
  const { messages, metadata, chapters } = peer(tool);
  const tavern = open(messages, metadata, name, options);
  const book = JSON.parse(LOREBOOK.text) as { entries: Record<string, Record<string, unknown>> };
  tavern.host.lorebook = async (asked) => (asked === LOREBOOK.name ? book : undefined);
  // In place of SillyTavern's hash: the one that qvink stored for each text.
  const hashes = new Map(messages.map(({ mes, extra }) => [mes, (extra.qvink_memory as { hash?: number })?.hash]));
  tavern.host.stringHash = (text) => hashes.get(text) ?? 0;
  return { tavern, chapters, book };
}

const withSnippets = (layers: object[][], more: object = {}) => ({ summaryception: { layers }, ...more });
const snippet = (text: string, ...turnRange: number[]) => ({ text, ...(turnRange.length > 0 && { turnRange }) });

test.each(TOOLS)('%s is adopted as listed, once, with no call and none of its data changed', async (tool) => {
  const { tavern, chapters } = sample(tool);
  const before = tavern.read();
  expect(await adopt(tavern.app.requireSession())).toMatchObject({ source: tool, adopted: chapters.length });
  expect(await adopt(tavern.app.requireSession(), tool)).toMatchObject({ source: tool, adopted: 0 });
  expect(await refreshMemory(tavern.app.recapper)).toBe(0);
  tavern.reload();
  expect(statusOf(tavern).chapters).toMatchObject(chapters);
  expect(tavern.read()).toEqual({ ...before, metadata: { ...before.metadata, auto_recap: expect.anything() } });
  const plan = await tavern.send();
  expect([plan.recaps.map(({ recap }) => recap.text), forgotten(plan)]).toEqual([chapters.map(({ text }) => text), []]);
  expect(tavern.requests).toEqual([]);
});

test.each([
  ['qvink', 'qvink_memory_long'],
  ['summaryception', 'summaryception'],
])('the user is told once that %s still sends what was adopted', async (tool, key) => {
  const { tavern } = sample(tool);
  tavern.host.isInjected = (asked) => asked === key;
  await tellOfDoubles(tavern.app.requireSession());
  expect(tavern.notices).toEqual([]);
  await adoptByHand(tavern.app.arrival, undefined, true);
  await tellOfDoubles(tavern.app.requireSession());
  expect(tavern.notices).toEqual([expect.stringContaining('still sends its summaries')]);
});

test('a chat with no summaries adopts none', async () => {
  const { app } = open(chatOf(9), withSnippets([]));
  expect(await adopt(app.requireSession())).toMatchObject({ source: null, adopted: 0 });
  expect(await adopt(app.requireSession(), 'qvink')).toMatchObject({ source: 'qvink', adopted: 0 });
});

test('whatever ranges a tool stored, every summary is kept and no two chapters share a message', async () => {
  const ranges = fc.array(fc.tuple(fc.nat(39), fc.nat(15)), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(ranges, async (pairs) => {
    const stored = pairs.map(([from, size]) => ({ from, to: Math.min(39, from + size) }));
    const tavern = open(chatOf(40), withSnippets([stored.map(({ from, to }, i) => snippet(`<${i}>`, from, to))]));
    expect([
      (await adopt(tavern.app.requireSession())).adopted,
      (await adopt(tavern.app.requireSession())).adopted,
    ]).toEqual([stored.length, 0]);
    const { chapters } = statusOf(tavern);
    expect(chapters.flatMap(indexesIn)).toEqual([...new Set(stored.flatMap(indexesIn))].sort((a, b) => a - b));
    expect(chapters.flatMap(({ text }) => text.split('\n')).sort()).toEqual(stored.map((_, i) => `<${i}>`));
  });
  await fc.assert(property, { seed: 15, numRuns: 60 });
});

test('a range that the chat does not have is an error and changes nothing, except in a branch', async () => {
  const layers = [[snippet('Early.', 0, 9), snippet('Late.', 10, 30)]];
  const tavern = open(chatOf(20), withSnippets(layers));
  await expect(adopt(tavern.app.requireSession())).rejects.toThrow("10-30, past this chat's end at 19");
  expect(tavern.chat.metadata().auto_recap).toBeUndefined();
  await expect(adopt(open(chatOf(20), withSnippets([[snippet('Odd.', 9, 2)]])).app.requireSession())).rejects.toThrow(
    'damaged range',
  );
  const branch = open(chatOf(20), withSnippets(layers, { main_chat: 'parent' }));
  await adopt(branch.app.requireSession());
  expect(rangesOf(branch)).toEqual([[0, 9]]);
});

test("Winnow's own chapters stay, and a deletion does not make a summary new again", async () => {
  const messages = chatOf(31);
  const tavern = open(messages, {});
  await compactNow(tavern.app.recapper);
  tavern.messages.push(...chatOf(61).slice(31));
  tavern.messages[50].extra = { memory: 'All so far.' };
  await adopt(tavern.app.requireSession());
  expect(rangesOf(tavern)).toEqual([
    [0, 18],
    [19, 50],
  ]);
  const { tavern: other } = sample('summaryception');
  await adopt(other.app.requireSession());
  other.messages.splice(2, 1);
  expect((await adopt(other.app.requireSession())).adopted).toBe(0);
});

test.each([1, 4, 12])('after %i deletions, Summaryception claims no message that it never read', async (count) => {
  const { tavern, chapters } = sample('summaryception');
  tavern.messages.splice(10, count);
  expect([
    (await adopt(tavern.app.requireSession())).adopted,
    (await adopt(tavern.app.requireSession())).adopted,
  ]).toEqual([6, 0]);
  const plan = await tavern.send();
  expect(sentIndexes(plan)).toEqual(range(47 - count, 60 - count));
  expect(plan.recaps.map(({ recap }) => recap.text).join('\n')).toBe(chapters.map(({ text }) => text).join('\n'));
});

test.each([0, 1, 4, 8])('after %i deletions, Memory Books claims no message that it never read', async (count) => {
  const { tavern } = sample('memorybooks');
  tavern.messages.splice(10, count);
  expect([
    (await adopt(tavern.app.requireSession())).adopted,
    (await adopt(tavern.app.requireSession())).adopted,
  ]).toEqual([3, 0]);
  expect(statusOf(tavern).chapters.at(-1)).toMatchObject({ to: 46 - count, valid: true });
  expect(sentIndexes(await tavern.send())).toEqual(expect.arrayContaining(range(47 - count, 60 - count)));
});

test("a message hidden by hand does not shorten Memory Books' last chapter", async () => {
  const { tavern, chapters } = sample('memorybooks');
  tavern.messages.forEach((message, index) => (message.is_system = index === 38));
  await adopt(tavern.app.requireSession());
  expect(statusOf(tavern).chapters).toMatchObject([
    ...chapters.slice(0, -1),
    { ...chapters.at(-1), valid: false, withheld: true },
  ]);
});

describe('after a compaction that passed over hidden messages', () => {
  test.each(['summaryception', 'memorybooks'])('the summaries of %s take the place of its chapter', async (tool) => {
    const { tavern, chapters } = sample(tool);
    await lookAtPast(tavern.app.arrival);
    await compactNow(tavern.app.recapper);
    expect((await verdictOn(tavern.app, await tavern.send())).remedy).toBe('adopt');
    expect(describeMemory(tavern.app)).toMatch(/ [24] messages are recapped/);
    expect([
      (await adopt(tavern.app.requireSession())).adopted,
      (await adopt(tavern.app.requireSession())).adopted,
    ]).toEqual([chapters.length, 0]);
    expect(statusOf(tavern).chapters).toMatchObject(chapters);
    expect(sentIndexes(await tavern.send())).toEqual(range(47, 60));
  });

  test('a chapter that the user edited stays', async () => {
    const { tavern } = sample('summaryception');
    await compactNow(tavern.app.recapper);
    await editRecap(tavern.app.requireSession(), tavern.app.store.state(tavern.chat).chapters[0].id, 'Mine.');
    expect((await adopt(tavern.app.requireSession())).adopted).toBe(0);
  });

  test.each(['summarize', 'qvink'])('one hidden message gives %s no place', async (tool) => {
    const { tavern } = sample(tool);
    tavern.messages[8].is_system = true;
    await compactNow(tavern.app.recapper);
    expect((await adopt(tavern.app.requireSession())).adopted).toBe(0);
  });

  test('they get into the merged recaps too, and a compaction leaves no gap', async () => {
    const ghosted = { is_system: true, extra: { sc_ghosted: true } };
    const messages = chatOf(601).map((message, index) => ({ ...message, ...(index < 100 && ghosted) }));
    const tavern = open(messages, withSnippets([[snippet('Odo fell.', 0, 49), snippet('Odo rose.', 50, 99)]]));
    tavern.context = 4000;
    writeInFull(tavern);
    await compactNow(tavern.app.recapper);
    expect(statusOf(tavern).sections[0]).toMatchObject({ from: 0 });
    expect((await adopt(tavern.app.requireSession())).adopted).toBe(2);
    tavern.requests.length = 0;
    await compactNow(tavern.app.recapper);
    const { chapters, sections, cutoff } = statusOf(tavern);
    expect([...chapters, ...sections].filter(({ valid }) => !valid)).toEqual([]);
    expect(chapters.flatMap(indexesIn)).toEqual(range(0, cutoff - 1));
    expect(JSON.stringify(tavern.requests)).toMatch(/Odo fell.*Odo rose/);
    expect(forgotten(await tavern.send())).toEqual([]);
  });
});

describe('the verdict on a chat with summaries', () => {
  async function remedyIn(tavern: FakeTavern) {
    await lookAtPast(tavern.app.arrival);
    return (await verdictOn(tavern.app, await previewPlan(tavern.app.planner))).remedy;
  }

  test.each(TOOLS)('leads to adopting from %s before compacting, after a missed offer too', async (tool) => {
    const { tavern } = sample(tool);
    tavern.context = 1500;
    expect(await remedyIn(tavern)).toBe('adopt');
    await tavern.hostSave();
    tavern.reload();
    expect(await remedyIn(tavern)).toBe('adopt');
    await adopt(tavern.app.requireSession());
    expect(await remedyIn(tavern)).not.toBe('adopt');
  });

  test('does not lead to an adoption that would be refused or add nothing', async () => {
    for (const more of [{}, { main_chat: 'parent' }]) {
      const options = { context_budget: { max_chat_tokens: 400 } };
      expect(await remedyIn(open(chatOf(200), withSnippets([[snippet('A.', 0, 300)]], more), 'main', options))).toBe(
        'compact',
      );
    }
  });
});

test("Summarize's summary on the very last message is left", async () => {
  const { tavern, chapters } = sample('summarize');
  tavern.messages.at(-1)!.extra!.memory = 'Of a reply that may be swiped.';
  await adopt(tavern.app.requireSession());
  expect(statusOf(tavern).chapters).toMatchObject(chapters);
});

test('merged snippets in a row share a chapter, which does not claim a skipped backlog', async () => {
  const messages = chatOf(40);
  for (const index of [...range(0, 9), ...range(20, 25)])
    Object.assign(messages[index], { is_system: true, extra: { sc_ghosted: true } });
  messages[22].extra = {};
  const tavern = open(messages, withSnippets([[snippet('C.', 20, 25)], [snippet('A.'), snippet('B.')]]));
  expect((await adopt(tavern.app.requireSession())).adopted).toBe(3);
  expect(statusOf(tavern).chapters).toMatchObject([
    { from: 0, to: 19, text: 'A.\nB.', unread: 10 },
    { from: 20, to: 25, text: 'C.', unread: 1 },
  ]);
  expect(sentIndexes(await tavern.send())).toEqual([...range(10, 19), ...range(26, 39)]);
});

describe('Memory Books', () => {
  test('a renamed chat keeps its entries, with their titles', async () => {
    const { tavern, chapters } = sample('memorybooks', 'renamed');
    await adopt(tavern.app.requireSession());
    expect(statusOf(tavern).chapters).toMatchObject(chapters);
    expect(statusOf(tavern).chapters.map(({ title }) => title)).toEqual([
      'Into the marsh',
      'Salt and fire',
      'The bell is hung',
    ]);
  });

  test('tiers are followed down, old books are read, and what the user switched off is left', async () => {
    const { tavern, book } = sample('memorybooks');
    const { entries } = book;
    for (const uid of [0, 1])
      Object.assign(entries[uid], { disabledBySummaryId: undefined, disabledByArcId: 4, STMB_chatId: undefined });
    entries[4].stmbSourceEntryUids = undefined;
    entries[3].disable = true;
    entries[6] = { uid: 6, stmemorybooks: true, content: 'Tier two.', stmbSourceEntryUids: ['4', '2', '6'] };
    entries[7] = { uid: 7, content: 'A clip.', STMB_start: 50, STMB_end: 52 };
    entries[8] = { uid: 8, stmemorybooks: true, content: 'Its sources are gone.', stmbSourceEntryUids: ['99'] };
    await adopt(tavern.app.requireSession());
    expect(statusOf(tavern).chapters).toMatchObject([{ from: 0, to: 34, text: 'Tier two.' }]);
  });

  test('the user is told while the lorebook still sends them', async () => {
    const { tavern, book } = sample('memorybooks');
    await adoptByHand(tavern.app.arrival, undefined, true);
    expect(tavern.notices).toEqual([expect.stringContaining('"memorybooks-lorebook" still sends')]);
    for (const uid of [2, 3, 4]) book.entries[uid].disable = true;
    tavern.reload();
    await adoptByHand(tavern.app.arrival, undefined, true);
    expect(tavern.notices).toHaveLength(1);
  });
});

describe('qvink', () => {
  test('a summary of a message that has changed is left, and a remembered one is suggested as a fact', async () => {
    const { tavern, chapters } = sample('qvink');
    tavern.messages[2].mes += ' And more.';
    await adoptByHand(tavern.app.arrival);
    expect(statusOf(tavern).chapters).toMatchObject(chapters.filter(({ from }) => from !== 2));
    const state = tavern.app.store.state(tavern.chat);
    expect([state.chapters.flatMap(({ suggestions = [] }) => suggestions), state.facts]).toEqual([
      [chapters[0].text],
      [],
    ]);
    expect(state.chapters.filter(({ edited }) => edited).map(({ from }) => from)).toEqual([10]);
    expect(tavern.offers[0].text).toContain('no recap yet: 26');
  });

  const summarised = (length: number): ChatMessage[] =>
    chatOf(length).map((message, i) =>
      message.is_user
        ? user(message.mes.repeat(5))
        : reply(message.mes, { extra: { qvink_memory: { memory: `The mill story happens ${i}.` } } }),
    );

  test.each([199, 1001])('a compaction of %i messages takes fewer calls than recapping them anew', async (length) => {
    const tavern = writeInFull(open(summarised(length), {}));
    tavern.context = 16_000;
    await adopt(tavern.app.requireSession());
    await compactNow(tavern.app.recapper, { unasked: true });
    expect(tavern.requests.length).toBeLessThan(length / 40 + 1);
    const plan = await tavern.send();
    expect([forgotten(plan), plan.warnings]).toEqual([[], []]);
  });

  test('many lines are gathered into chapters that lose none, and claim no reply that has none', async () => {
    const messages = summarised(301);
    const stored = (index: number) => messages[index].extra!.qvink_memory as object;
    Object.assign(stored(100), { memory: null });
    Object.assign(stored(110), { edited: true });
    Object.assign(stored(120), { remember: true });
    messages[121].is_system = true;
    const tavern = open(messages, {});
    expect([
      (await adopt(tavern.app.requireSession())).adopted,
      (await adopt(tavern.app.requireSession())).adopted,
    ]).toEqual([150, 0]);
    const { chapters } = tavern.app.store.state(tavern.chat);
    const covered = chapters.flatMap(indexesIn);
    expect([chapters.length, range(0, 300).filter((i) => !covered.includes(i))]).toEqual([10, [99, 100, 101, 109]]);
    expect(chapters.flatMap(({ text }) => text.split('\n'))).toEqual(
      covered.flatMap((i) => (i === 121 ? [] : i % 2 ? `You: ${messages[i].mes}` : `The mill story happens ${i}.`)),
    );
    expect(chapters.slice(4, 6)).toMatchObject([
      { from: 110, to: 110, edited: true },
      { from: 111, unread: { 10: 'system' }, suggestions: ['The mill story happens 120.'] },
    ]);
  });
});

describe('hidden history', () => {
  const recalled = async ({ app }: FakeTavern) =>
    (await findPassages(app.recall, await previewPlan(app.planner, 'Who shared a raw onion under the hull?'))).passages;

  test('the question is put once, after the adoption, and hidden messages are recalled only after a yes', async () => {
    const { tavern } = sample('summaryception');
    const reopen = async () => {
      await tavern.hostSave();
      tavern.reload();
      await lookAtPast(tavern.app.arrival);
    };
    await reopen();
    expect(tavern.offers).toEqual([]);
    await adopt(tavern.app.requireSession());
    for (let i = 0; i < 2; i++) await reopen();
    expect(tavern.offers.map(({ text }) => text)).toEqual([
      expect.stringContaining('47 messages of this chat are hidden'),
    ]);
    expect(await recalled(tavern)).toEqual([]);
    await includeHidden(tavern.app.arrival, true);
    expect(await recalled(tavern)).toContainEqual({ index: 36, text: expect.stringContaining('onion') });
    expect(tavern.read().messages.filter(({ is_system }) => is_system)).toHaveLength(47);
  });

  test('with a yes they are recalled with no recap at all, and recapped, but comments are not', async () => {
    const { tavern } = sample('summaryception');
    tavern.messages[5] = reply('A private comment on the onion.', { is_system: true, extra: { type: 'comment' } });
    await includeHidden(tavern.app.arrival, true);
    expect((await recalled(tavern)).map(({ index }) => index)).toSatisfy(
      (all: number[]) => all.includes(36) && !all.includes(5),
    );
    await compactNow(tavern.app.recapper);
    const read = tavern.requests.map(({ prompt }) => prompt).join();
    expect([read.includes('raw onion'), read.includes('private comment')]).toEqual([true, false]);
  });

  test('neither an edit, a repair nor a small budget trades a summary for messages that would not return', async () => {
    const { tavern, chapters } = sample('summaryception');
    await adopt(tavern.app.requireSession());
    tavern.messages[7].mes = 'Something else happens here.';
    await expect(repairMemory(tavern.app.recapper)).rejects.toThrow('they are hidden');
    expect((await tavern.send()).recaps.map(({ recap }) => recap.text)).toEqual(chapters.map(({ text }) => text));
    await acceptMemory(tavern.app.requireSession());
    tavern.context = 900;
    const plan = await tavern.send();
    expect([plan.warnings.includes('memory_budget'), plan.recaps.length]).toEqual([true, 6]);
    expect(statusOf(tavern).chapters.map(({ valid, unread }) => [valid, unread])).toEqual(
      chapters.map(() => [true, undefined]),
    );
  });
});

import { describe, expect, test } from 'vitest';
import { acceptFindings } from '../../src/app/blocks/accept';
import { findBlocks, findBlocksIn, learnBlock } from '../../src/app/blocks/find';
import { hasUnstrippedBlock, patternToMend } from '../../src/app/blocks/offer';
import { addPatterns, changePatterns, listPatterns } from '../../src/app/patterns/lists';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import type { ChatMessage } from '../../src/core/chat/message';
import type { Scope } from '../../src/core/contentStripping/scopes';
import { describeShape } from '../../src/core/contentStripping/shape/describe';
import { PROSE } from '../fixtures/detect/chats';
import { TURNS, type Turn } from '../fixtures/detect/values';
import { FakeTavern, line, reply, user } from './support/fakeHost';

const fenced = (v: Turn): string => `\`\`\`\nTime: ${v.time}\nPlace: ${v.place}\nMood: ${v.mood}\n\`\`\``;
const bracketed = (v: Turn): string => `[Time: ${v.time} | Place: ${v.place} | Mood: ${v.mood}]`;
const turnsOf = (block: (v: Turn) => string, turns = TURNS.slice(0, 6)): ChatMessage[] =>
  turns.flatMap((v) => [user('Onward.'), reply(`${line(v.i)}\n\n${block(v)}`)]);

const open = (messages: ChatMessage[], stripping: object = {}): FakeTavern =>
  new FakeTavern(messages, {}, { global_patterns: [], ...stripping });

async function accept({ app }: FakeTavern, scope: Scope = 'character') {
  const selected = (await findBlocks(app)).filter((found) => found.selected);
  return acceptFindings(app, scope, selected);
}

const sentWith = async (tavern: FakeTavern, text: string): Promise<number[]> =>
  (await tavern.send()).entries.filter((entry) => entry.text.includes(text)).map(({ index }) => index);

describe('a found block', () => {
  test('is stored with its shape, and leaves the quotation of a user alone', async () => {
    const tavern = open([...turnsOf(fenced), user(`You said:\n${fenced(TURNS[0])}`)]);
    await accept(tavern);
    const [pattern] = listPatterns(tavern.app, 'character');
    expect(describeShape(pattern.shape)).toBe('A fenced block with Time, Place, Mood');
    expect(pattern).toMatchObject({ applies_to: 'replies', keep_latest: 1 });
    expect(pattern).not.toHaveProperty('per_speaker');
    expect(await sentWith(tavern, 'Mood:')).toEqual([11, 12]);
  });

  test('is found in a chat whose saved messages were stripped', async () => {
    const tavern = open(turnsOf(fenced), { apply_to_messages: true });
    await accept(tavern);
    await stripContentFromMessages(tavern.app);
    expect(tavern.messages[1].mes).toBe(line(0));
    expect(await findBlocks(tavern.app)).toMatchObject([{ matches: 6, coveredBy: { name: 'Time, Place, Mood' } }]);
  });

  test('is a record, and not selected, when it sums up its turn', async () => {
    const tavern = open(turnsOf((v) => `<summary>They left ${v.place} with ${v.items[0]}.</summary>`));
    expect(await findBlocks(tavern.app)).toMatchObject([{ kind: 'record', selected: false, doubt: 'summary' }]);
    expect(await hasUnstrippedBlock(tavern.app, tavern.chat)).toBe(false);
  });

  const group = (block: (v: Turn, name: string) => string): FakeTavern =>
    open(
      TURNS.map((v) => {
        const name = v.i % 2 ? 'Odo' : 'Mira';
        return reply(`${line(v.i)}\n\n${block(v, name)}`, { name });
      }),
    );

  test.each<[string, (v: Turn, name: string) => string, number[]]>([
    ['names its speaker', (v, name) => `[Name: ${name} | HP: ${v.hp} | Mood: ${v.mood}]`, [8, 9]],
    [
      'follows on from its speaker',
      (v, name) => `[HP: ${(name === 'Odo' ? 40 : 90) - v.i} | Gold: ${name.length}]`,
      [8, 9],
    ],
    ['is the same for all', (v) => `[HP: ${90 - v.i} | Gold: ${v.i >> 2} | Place: ${v.place}]`, [9]],
    ['lists everyone', (v) => `Mira: HP ${v.hp}/100\nOdo: HP ${v.gold}/200`, [9]],
  ])('in a group, keeps what is current when it %s', async (_, block, current) => {
    const tavern = group(block);
    await accept(tavern);
    expect(await sentWith(tavern, 'HP')).toEqual(current);
  });
});

describe('accepting says what is then in force', () => {
  const other = { name: 'other', pattern: 'other', flags: 'g' };

  test('when a higher list hides the chosen one', async () => {
    const tavern = open(turnsOf(fenced));
    addPatterns(tavern.app, 'chat', [other]);
    const { level, text } = await accept(tavern, 'global');
    expect(level).toBe('warning');
    expect(text).toMatch(/^This changes nothing in this chat.*Chat list: other\.$/);
    expect(await sentWith(tavern, 'Mood:')).toHaveLength(6);
  });

  test('when the pattern is there unticked, or there already', async () => {
    const tavern = open(turnsOf(fenced));
    await accept(tavern);
    changePatterns(tavern.app, 'character', (list) => list.map((pattern) => ({ ...pattern, enabled: false })));
    expect(await accept(tavern)).toMatchObject({ changed: 1, level: 'success' });
    expect(await sentWith(tavern, 'Mood:')).toEqual([11]);
    expect((await accept(tavern)).text).toBe(
      'Nothing new was added. In force here, from the Character list: Time, Place, Mood.',
    );
    expect(listPatterns(tavern.app, 'character')).toHaveLength(1);
  });
});

describe('when replies stop matching', () => {
  test('the mended shape is offered once, replaces the pattern, and counts both forms as one block', async () => {
    const tavern = open(turnsOf(fenced));
    await accept(tavern, 'global');
    changePatterns(tavern.app, 'global', (list) => list.map((pattern) => ({ ...pattern, name: 'Mine' })));
    expect(await patternToMend(tavern.app)).toBeUndefined();
    tavern.messages.push(...turnsOf(bracketed, TURNS.slice(6, 7)));
    expect(await patternToMend(tavern.app)).toBeUndefined();
    tavern.messages.push(...turnsOf(bracketed, TURNS.slice(7, 8)));
    expect(await patternToMend(tavern.app)).toMatchObject({ name: 'Mine' });
    expect(await patternToMend(tavern.app)).toBeUndefined();

    expect((await accept(tavern)).text).toBe('Mended. In force here, from the Global list: Mine.');
    expect(await sentWith(tavern, 'Mood:')).toEqual([15]);
    expect((await findBlocks(tavern.app)).filter(({ mends }) => mends)).toEqual([]);
  });

  test('a second block beside the first mends nothing', async () => {
    const tavern = open(turnsOf(fenced));
    await accept(tavern);
    tavern.messages.push(...turnsOf((v) => `${fenced(v)}\n\n[HP: ${v.hp} | Gold: ${v.gold}]`, TURNS.slice(6)));
    expect(await patternToMend(tavern.app)).toBeUndefined();
  });
});

describe('a pattern from one message', () => {
  test('is its block, ticked only if it has recurred', async () => {
    for (const turns of [1, 6]) {
      const { app } = open(turnsOf(fenced, TURNS.slice(0, turns)));
      expect(await findBlocksIn(app, 1)).toMatchObject([{ selected: turns > 1, matches: turns }]);
    }
  });

  test('is none, and no error, for an ordinary reply', async () => {
    for (const text of PROSE) {
      const { app } = open([...turnsOf(fenced), reply(text)]);
      expect((await findBlocksIn(app, 12)).filter(({ selected }) => selected)).toEqual([]);
    }
    expect(await findBlocksIn(open([reply(PROSE[0])]).app, 0)).toEqual([]);
  });

  test('applies to the user when only the user writes the block', async () => {
    const { app } = open(TURNS.flatMap((v) => [user(`Onward.\n\n${bracketed(v)}`), reply(line(v.i))]));
    expect(await learnBlock(app, bracketed(TURNS[0]))).toMatchObject({ applies_to: 'user', matches: 10 });
  });
});

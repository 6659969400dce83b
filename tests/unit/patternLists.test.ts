import { describe, expect, test } from 'vitest';
import {
  addBesideActive,
  addPatterns,
  changePatterns,
  listPatterns,
  restorePattern,
  updatePattern,
  withEffect,
} from '../../src/app/patterns/lists';
import {
  characterCopied,
  characterDeleted,
  chatDeleted,
  chatRenamed,
  groupOpened,
} from '../../src/app/patterns/follow';
import type { Scope } from '../../src/core/contentStripping/scopes';
import { chatOf, FakeTavern, PATTERN, range } from './support/fakeHost';

const draft = (name: string, fields: object = {}) => ({ name, pattern: name, flags: 'g', ...fields });
const active = (tavern: FakeTavern) => tavern.app.store.patterns(tavern.chat).map(({ name }) => name);
const add = ({ app }: FakeTavern, scope: Scope, ...drafts: ReturnType<typeof draft>[]) =>
  withEffect(app, scope, () => addPatterns(app, scope, drafts)).effect;

describe('a change to a list says what is in force', () => {
  test('when it works, stops other patterns, is hidden, or leaves nothing', () => {
    const tavern = new FakeTavern([]);
    expect(add(tavern, 'global', draft('a'))).toEqual({
      level: 'success',
      text: 'In force here, from the Global list: HP, a.',
      stopped: [],
    });
    expect(add(tavern, 'character', draft('a'))).toMatchObject({
      level: 'warning',
      text: expect.stringContaining('no longer run here: HP.'),
      stopped: [PATTERN],
    });
    expect(add(tavern, 'global', draft('b')).text).toMatch(/changes nothing in this chat.*Character list: a\.$/);
    expect(add(tavern, 'chat', draft('c', { enabled: false })).text).toContain('nothing is stripped');
    expect(add(tavern, 'chat', ...range(1, 9).map((n) => draft(`p${n}`))).text).toContain('p5 and 4 more');
    tavern.app.store.settings().content_stripping.apply_to_prompt = false;
    expect(add(tavern, 'chat', draft('d'))).toMatchObject({
      level: 'warning',
      text: expect.stringContaining('switched off'),
    });
  });

  test('adding a pattern that is there unticked ticks it', () => {
    const tavern = new FakeTavern([], {}, { global_patterns: [{ ...PATTERN, enabled: false }] });
    expect([1, 2].map(() => addPatterns(tavern.app, 'global', [PATTERN]))).toEqual([1, 0]);
    expect(listPatterns(tavern.app, 'global')).toEqual([PATTERN]);
  });

  test('a first list can start beside the patterns in force', () => {
    const tavern = new FakeTavern([]);
    expect(addBesideActive(tavern.app, 'chat', [draft('a')])).toBe(1);
    expect(active(tavern)).toEqual(['HP', 'a']);
  });
});

describe('editing', () => {
  test('keeps a shape until the regex changes, and makes no twin', () => {
    const { app } = new FakeTavern([]);
    addPatterns(app, 'global', [draft('a', { shape: {}, enabled: false })]);
    const [, pattern] = listPatterns(app, 'global');
    updatePattern(app, 'global', pattern, draft('a', { per_speaker: true }));
    expect(listPatterns(app, 'global')[1]).toEqual({ ...pattern, per_speaker: true });
    updatePattern(app, 'global', pattern, draft('b'));
    expect(listPatterns(app, 'global')[1]).not.toHaveProperty('shape');
    expect(() => updatePattern(app, 'global', pattern, PATTERN)).toThrow('already in this list');
    expect(() => updatePattern(app, 'global', pattern, draft('('))).toThrow('Unterminated');
  });

  test('undoing a deletion does not list a pattern twice', () => {
    const tavern = new FakeTavern([]);
    changePatterns(tavern.app, 'global', () => []);
    expect([1, 2].map(() => restorePattern(tavern.app, 'global', PATTERN, 0))).toEqual([true, false]);
    expect(active(tavern)).toEqual(['HP']);
  });
});

describe('lists follow their chats', () => {
  async function withChatList(): Promise<FakeTavern> {
    const tavern = new FakeTavern(chatOf(3));
    addPatterns(tavern.app, 'chat', [draft('mine', { applies_to: 'replies', per_speaker: true })]);
    await tavern.chat.save();
    tavern.write('copy', tavern.read());
    return tavern;
  }
  const openNew = (tavern: FakeTavern, id: string, owner?: string): string[] => {
    tavern.write(id, { messages: [], metadata: {} });
    tavern.open(id, owner);
    return active(tavern);
  };

  test('into a copy, whoever owns it and whatever has become of the original', async () => {
    const tavern = await withChatList();
    await chatDeleted(tavern.app, 'main', () => true);
    tavern.open('copy', 'group');
    expect(listPatterns(tavern.app, 'chat')).toMatchObject([
      { name: 'mine', applies_to: 'replies', per_speaker: true },
    ]);
    changePatterns(tavern.app, 'chat', () => []);
    tavern.open('copy', 'group');
    expect(active(tavern)).toEqual(['HP']);
  });

  test('and not into the next chat of a deleted one’s name', async () => {
    const tavern = await withChatList();
    await chatDeleted(tavern.app, 'main', ({ owner }) => owner === 'Odo.png');
    expect(openNew(tavern, 'main')).toEqual(['mine']);
    await chatDeleted(tavern.app, 'main', () => true);
    expect(openNew(tavern, 'main')).toEqual(['HP']);
  });

  test('nor into a chat that is renamed to it', async () => {
    const tavern = await withChatList();
    openNew(tavern, 'main');
    chatRenamed(tavern.app, 'Mira.png', 'new', 'main');
    expect([active(tavern), tavern.app.store.state(tavern.chat).patterns]).toEqual([['HP'], []]);
  });

  test('a character’s goes to its duplicate and to the group that its chat becomes, and ends with it', () => {
    const tavern = new FakeTavern([]);
    addPatterns(tavern.app, 'character', [draft('hers')]);
    characterCopied(tavern.app, 'Mira.png', 'Mira_1.png');
    groupOpened(tavern.app, 'one', ['Mira.png']);
    groupOpened(tavern.app, 'two', ['Mira.png', 'Odo.png']);
    characterDeleted(tavern.app, 'Mira.png');
    const lists = ['Mira_1.png', 'one', 'two', 'Mira.png'].map((owner) => openNew(tavern, 'any', owner));
    expect(lists).toEqual([['hers'], ['hers'], ['HP'], ['HP']]);
  });
});

import { describe, expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { addFact, editFact, listFacts, removeFact } from '../../src/app/facts';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { momentsOf, statusHistory } from '../../src/app/status';
import type { ChatMessage } from '../../src/core/chat/message';
import { LONGEST_FACT, MOST_FACTS } from '../../src/core/memory/facts';
import { fieldsNamed, oneField, valueNow, type FieldHistory } from '../../src/core/status/timeline';
import { chatOf, FakeTavern, range, reply, user } from './support/fakeHost';

const currentValue = (all: FieldHistory[], name: string) => valueNow(oneField(all, name));
const TAG = { id: 'tag', name: 'Tag', pattern: '<s1>[^]*?(?:</s1>|$)', flags: 'g', enabled: true };
const says = (fields: string, more: object = {}) => reply(`The wheel turns.\n\n<s1>\n${fields}\n</s1>`, more);
const open = (messages: ChatMessage[], pattern: object = {}) =>
  new FakeTavern(
    messages,
    {},
    { global_patterns: [{ ...TAG, ...pattern }], apply_to_messages: true, messages_depth: 0 },
  );
const historyOf = (tavern: FakeTavern) => statusHistory(tavern.app.requireSession());
const changes = async (tavern: FakeTavern) =>
  Object.fromEntries(
    (await historyOf(tavern)).map(({ name, values }) => [name, values.map(({ index, value }) => `${index}:${value}`)]),
  );

describe('status history', () => {
  test('has one entry for each change, through drift, a strip, a swipe and a deletion', async () => {
    const tavern = open([
      says('HP: 9\nMood: calm'),
      user('Hm.'),
      says('- **hp:** 9\n- **Mood:** sad'),
      says('Mood: sad\nHP: 7'),
    ]);
    const expected = { HP: ['0:9', '3:7'], Mood: ['0:calm', '2:sad'] };
    expect(await changes(tavern)).toEqual(expected);
    expect((await stripContentFromMessages(tavern.app, {})).modified).toBe(3);
    tavern.reload();
    expect(await changes(tavern)).toEqual(expected);

    Object.assign(tavern.messages[3], says('HP: 1\nMood: sad'));
    tavern.messages.splice(1, 1);
    expect(await changes(tavern)).toEqual({ HP: ['0:9', '2:1'], Mood: ['0:calm', '1:sad'] });
    tavern.app.store.changeSettings(
      ({ content_stripping }) => (content_stripping.global_patterns[0].pattern = 'HP: 1'),
    );
    expect(await changes(tavern)).toEqual({ HP: ['2:1'] });
  });

  test('ignores a quotation, a block that broke off, and a newest reply that is hidden', async () => {
    const tavern = open([
      says('HP: 10\nPlace: Mill', { is_system: true }),
      says('HP: 90\nPlace: Mill'),
      user('You said <s1>HP: 500</s1>'),
      reply('The wheel stops.\n\n<s1>\nHP: 8'),
      says('HP: 0\nPlace: Grave', { is_system: true }),
      user('No, not that.'),
    ]);
    expect(await changes(tavern)).toEqual({ HP: ['0:10', '1:90'], Place: ['0:Mill'] });
  });

  test('ends with the block that the model gets, when newer ones are hidden or skipped', async () => {
    const tavern = open([says('HP: 9'), says('HP: 8'), says('HP: 7', { is_system: true }), reply('No block.')]);
    await setMark(tavern.app.requireSession(), 'skip', { from: 1, to: 1 }, true);
    expect(await changes(tavern)).toEqual({ HP: ['0:9'] });
  });

  test('takes the last copy in a reply and no draft in its reasoning, but every character', async () => {
    const twice = (first: string, second: string) => open([reply(`<s1>${first}</s1>\nLater on.\n<s1>${second}</s1>`)]);
    expect(await changes(twice('HP: 9\nMP: 1', 'HP: 8\nMP: 2'))).toEqual({ HP: ['0:8'], MP: ['0:2'] });
    expect(await changes(twice('Place: Mill', 'HP: 8'))).toEqual({ Place: ['0:Mill'], HP: ['0:8'] });
    expect(await changes(twice('Name: Mira\nHP: 9', 'Name: Odo\nHP: 8'))).toMatchObject({
      'Mira.HP': ['0:9'],
      'Odo.HP': ['0:8'],
    });
    const drafted = reply('<think>Perhaps <s1>MP: 1</s1></think>\n<s1>HP: 8</s1>');
    expect(await changes(open([drafted]))).toEqual({ HP: ['0:8'] });
  });

  test("keeps a character's fields under one name as others come and go", async () => {
    const cast = ['## Mira\nHP: 9', '## Mira\nHP: 8\n## Odo\nHP: 3', '## Odo\nHP: 2'];
    const tavern = open(cast.map((fields) => says(`${fields}\n`)));
    expect(await changes(tavern)).toEqual({ 'Mira.HP': ['0:9', '1:8'], 'Odo.HP': ['1:3', '2:2'] });
  });

  test('names the parts of a dateline', async () => {
    const tavern = open([reply('[May 6 | 8:00 | Flat]\nRain.')], { pattern: String.raw`\[.*\]` });
    expect(await changes(tavern)).toEqual({ Time: ['0:May 6, 8:00'], Place: ['0:Flat'] });
  });

  test("reads the user's own block, a whole-message block and single lines, but not reasoning", async () => {
    const own = open([user('<s1>Pose: seated</s1>'), says('HP: 1')], { applies_to: 'user' });
    expect(await changes(own)).toEqual({ Pose: ['0:seated'] });
    expect(await changes(open([reply('HP: 3\nMP: 4')], { pattern: 'HP', mode: 'message' }))).toEqual({
      HP: ['0:3'],
      MP: ['0:4'],
    });
    expect(await changes(open([reply('HP: 3\nSo: on\nMP: 4')], { pattern: '[HM]P', mode: 'line' }))).toEqual({
      HP: ['0:3'],
      MP: ['0:4'],
    });
    expect(await changes(open([reply('<think>\nPlan: flee\n</think>')], { pattern: '<think>[^]*' }))).toEqual({});
  });

  test('in a group, blocks that describe their speaker are kept apart, and shared ones are not', async () => {
    const chat = [says('Mood: calm'), says('Mood: cross', { name: 'Odo' }), says('Mood: calm')];
    expect(await changes(open(chat))).toEqual({ Mood: ['0:calm', '1:cross', '2:calm'] });
    expect(await changes(open([chat[0]], { per_speaker: true }))).toEqual({ Mood: ['0:calm'] });
    const group = open(chat, { per_speaker: true });
    expect(await changes(group)).toEqual({ 'Mira.Mood': ['0:calm'], 'Odo.Mood': ['1:cross'] });
    const all = await historyOf(group);
    expect([currentValue(all, 'mood'), currentValue(all, 'odo.mood')]).toEqual(['calm', 'cross']);
  });

  test('a name finds its paths, and one that gives no single value says why', async () => {
    const all = await historyOf(open([says('{"hp": 1, "a": {"hp": 2, "mood": "x"}, "b": {"mood": "y"}}')]));
    expect(currentValue(all, 'HP')).toBe('1');
    expect(fieldsNamed(all, 'a').map(({ name }) => name)).toEqual(['a.hp', 'a.mood']);
    expect(() => currentValue(all, 'mood')).toThrow('Name one of: a.mood, b.mood');
    expect(() => currentValue(all, 'gold')).toThrow('The fields are: hp, a.hp');
    expect(() => currentValue([], 'gold')).toThrow('No status block');
  });
});

describe('story time', () => {
  const moments = (tavern: FakeTavern, from: number, to: number) =>
    momentsOf(tavern.app.requireSession(), { from, to });

  test('each part stays in force until the next is given, and not for ever', async () => {
    const talk = range(1, 62).map(() => user('On.'));
    const tavern = open([user('Hi.'), says('Time: noon\nPlace: Mill'), says('Time: dusk\nHP: 3'), ...talk]);
    expect(await moments(tavern, 0, 1)).toEqual([undefined, { time: 'noon', place: 'Mill' }]);
    expect(await moments(tavern, 61, 63)).toEqual([{ time: 'dusk', place: 'Mill' }, { time: 'dusk' }, undefined]);
    expect((await moments(tavern, 0, 64)).slice(61, 64)).toEqual(await moments(tavern, 61, 63));
  });

  test('a dateline gives more than its one field', async () => {
    const tavern = open([reply('<s1>[Day 5 | 8:16 AM | North Gate]</s1>\n\nThe wheel turns.')]);
    expect(await moments(tavern, 0, 0)).toEqual([{ time: 'Day 5, 8:16 AM', place: 'North Gate' }]);
  });

  test('real dates take the place of the time alone', async () => {
    const tavern = open([
      says('Time: noon\nPlace: Mill', { send_date: new Date(2024, 2, 5, 9).getTime() }),
      user('Undated.'),
    ]);
    await tavern.app.store.saveState(tavern.chat, { real_dates: true });
    expect(await moments(tavern, 0, 1)).toEqual([{ time: 'Tuesday 5 March 2024', place: 'Mill' }, { place: 'Mill' }]);
  });
});

describe('facts', () => {
  const texts = (tavern: FakeTavern) => listFacts(tavern.app.requireSession()).map(({ text }) => text);

  test('are saved as one line, once, and sent until they are removed', async () => {
    const tavern = new FakeTavern(chatOf(4));
    const [{ id }] = await addFact(tavern.app.requireSession(), ' Mira owes\nsix coins. ');
    await addFact(tavern.app.requireSession(), 'Mira owes six coins.');
    await addFact(tavern.app.requireSession(), 'Odo limps.');
    await editFact(tavern.app.requireSession(), id, 'Mira owes seven coins.');
    await expect(editFact(tavern.app.requireSession(), id, ' Odo  limps. ')).rejects.toThrow('Another fact');
    tavern.reload();
    const sent = async () => (await tavern.send()).injections.map(({ text }) => text).join();
    expect(await sent()).toContain('- Mira owes seven coins.\n- Odo limps.\n');
    await removeFact(tavern.app.requireSession(), id);
    expect(await sent()).not.toContain('coins');
  });

  test('bad input says why and changes nothing', async () => {
    const tavern = new FakeTavern(chatOf(4));
    await expect(addFact(tavern.app.requireSession(), ' \n\u200b')).rejects.toThrow('cannot be empty');
    await expect(addFact(tavern.app.requireSession(), 'x'.repeat(LONGEST_FACT + 1))).rejects.toThrow(
      '501 characters, and the limit is 500',
    );
    await expect(removeFact(tavern.app.requireSession(), 'none')).rejects.toThrow('no fact with the id "none"');
    expect(tavern.read().metadata).toEqual({});
    for (const n of range(1, MOST_FACTS)) await addFact(tavern.app.requireSession(), `Fact ${n}.`);
    await expect(addFact(tavern.app.requireSession(), 'One more.')).rejects.toThrow('Remove one first');
  });

  test('a branch drops those from its future, and a deletion or a rename drops none', async () => {
    const tavern = new FakeTavern(chatOf(20));
    await addFact(tavern.app.requireSession(), 'By hand.');
    for (const index of [2, 12, 18]) await addFact(tavern.app.requireSession(), `From ${index}.`, index);
    const { messages, metadata } = tavern.read();
    tavern.write('branch', { messages: messages.slice(0, 14), metadata: { ...metadata, main_chat: 'main' } });
    tavern.write('renamed', { messages: messages.slice(0, 3), metadata });
    tavern.open('branch');
    expect(texts(tavern)).toEqual(['By hand.', 'From 2.', 'From 12.']);
    tavern.open('renamed');
    expect(texts(tavern)).toHaveLength(4);
  });

  test('a branch from just before a message that has moved down lacks its fact, and a renamed branch keeps its own', async () => {
    const tavern = new FakeTavern(chatOf(20));
    for (const index of [4, 10]) await addFact(tavern.app.requireSession(), `From ${index}.`, index);
    const { messages, metadata } = tavern.read();
    messages.unshift(user('First.'), user('Second.'));
    tavern.write('branch', { messages: messages.slice(0, 12), metadata: { ...metadata, main_chat: 'main' } });
    tavern.open('branch');
    expect(texts(tavern)).toEqual(['From 4.']);
    tavern.messages.splice(6, 1);
    await tavern.hostSave();
    tavern.write('renamed branch', tavern.read());
    tavern.open('renamed branch');
    expect(texts(tavern)).toEqual(['From 4.']);
  });
});

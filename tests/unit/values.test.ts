import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { setUnseen } from '../../src/app/chat/members';
import { likelySlips, setValue, statusHistory, undoCorrection } from '../../src/app/status';
import { datesOf } from '../../src/app/memory/dates';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { undoStrips } from '../../src/app/stripping/undo';
import type { ChatMessage } from '../../src/core/chat/message';
import { detectBlocks } from '../../src/core/contentStripping/detect';
import { applyStrippingPatterns } from '../../src/core/contentStripping/match';
import { pointsOf } from '../../src/core/status/numbers';
import { numberIn, numbersOf, settled } from '../../src/core/status/quantity';
import { proseAt } from '../fixtures/detect/chats';
import SAMPLES from '../fixtures/samples/status.json';
import { deferred, FakeTavern, reply, user } from './support/fakeHost';

const wrapped = (block: string, story = 'The wheel turns.') => `${story}\n\n<s1>\n${block}\n</s1>`;
const open = (messages: ChatMessage[], pattern = '<s1>[^]*?</s1>') =>
  new FakeTavern(
    messages,
    {},
    {
      global_patterns: [{ id: 'p', name: 'P', pattern, flags: 'g', enabled: true }],
      apply_to_messages: true,
      messages_depth: 0,
    },
  );
const withBlocks = (...blocks: string[]) => open(blocks.map((block) => reply(wrapped(block))));
const sessionOf = (tavern: FakeTavern) => tavern.app.requireSession();
const fieldsOf = (tavern: FakeTavern) => statusHistory(sessionOf(tavern));
const valuesOf = async (...blocks: string[]) =>
  Object.fromEntries(
    (await fieldsOf(withBlocks(...blocks))).map(({ name, values }) => [name, values.map(({ value }) => value)]),
  );
const sample = (id: string) => SAMPLES.find((each) => each.id === id)!.blocks;

describe('a value is right or unknown', () => {
  test.each(SAMPLES.filter(({ expected }) => Array.isArray(expected)))('$id', async ({ blocks, field, expected }) => {
    const history = (await fieldsOf(withBlocks(...blocks))).find(({ name }) => name === field)!;
    expect(pointsOf(history, 300).map(({ number }) => number)).toEqual(expected);
  });

  test.each(SAMPLES)('$id is found, and goes whole', ({ blocks }) => {
    const found = detectBlocks(blocks.map((block, i) => `${proseAt(i)}\n\n${block}`)).filter(
      ({ selected }) => selected,
    );
    for (const block of blocks) {
      expect(applyStrippingPatterns(`${proseAt(0)}\n\n${block.replace('Mill', 'Ford')}`, found)).toBe(proseAt(0));
    }
  });

  test('two kinds of coin stay text, with no chart', async () => {
    const [, gold] = await fieldsOf(withBlocks(...sample('two-coins')));
    expect(gold.values.map(({ value }) => value)).toEqual(['1 gold, 35 silver', '95 silver', '1 gold, 10 silver']);
    expect(pointsOf(gold, 300)).toEqual([]);
  });

  test.each([
    ['95 (135 → 95)', 95],
    ['135 (-40) = 95', 95],
    ['135 (now 95)', 95],
    ['90/100 ➜ 85/100', 85],
    ['5 => -20', -20],
    ['-$1,234.50', -1234.5],
    ['1.234,5 €', 1234.5],
    ['1,20,000', 120000],
    ['0.125', 0.125],
    ['2.5M', 2.5e6],
    ['３億', 3e8],
    ['12 km', 12],
    ['45 ↑5', 45],
    ['45 →', 45],
    ['[###---] 60', 60],
    ['Friendly (45/100)', 45],
    ['13 of 100', 13],
    ...['135 - 40', '3-5', '+5 (45)', '135 → ???', '2h 30m', '5\'8"', '1万2千', '<10', 'Rope (2)', '1.2.3'].map(
      (value) => [value, undefined],
    ),
  ] as [string, number?][])('%s is %s', (value, number) => expect(numberIn(value)).toBe(number));

  test("a field's values are read together", () => {
    expect(numbersOf('Load', ['1.5 kg', '1.250 kg', '900 g'])).toEqual([1.5, 1.25, undefined]);
    expect(numbersOf('Gold', ['12 gold', '9', '7g', '95 silver'])).toEqual([12, 9, 7, undefined]);
    expect(['135 → 95', 'Mill → Room 4', '88/100'].map(settled)).toEqual(['95', 'Mill → Room 4', '88/100']);
  });

  test("a chapter's long date keeps its time of day", async () => {
    const date = 'Wednesday, the 14th of Frostmoon, Year 1203 of the Ember Crown';
    const tavern = withBlocks(`[ 📅 ${date} | 🕰️ Time 11:11 PM | 📍 The mill ]`);
    expect((await datesOf(sessionOf(tavern), { from: 0, to: 0 })).since).toBe(`${date}, Time 11:11 PM`);
  });

  test('commands add, insert and remove, and a step from an unseen start is unknown', async () => {
    expect(
      await valuesOf(
        `_.set('bag', [], ['rope', 'bread, stale']);//start: here\n_.set('npc', {"Odo": {"hp": 3}, "Ilka": {"hp": 4}});\n_.add('gold', 5);`,
        `_.insert('bag', 'key'); _.add('npc.Odo.hp', -1); _.add('npc.Odo.hp', +0.5);\n_.set('gold', 0, 10);`,
        `_.remove('bag', 1);\n_.remove('npc', 'Odo');\n{{addvar::gold::2}}{{decvar::gold}}\n_.insert('log', 'met (briefly)');`,
        `_.remove('bag', 'rope');\n_.set('gold', 11, 11 + 5);\n_.insert('npc', 'Tam', {"hp": 9});`,
      ),
    ).toEqual({
      bag: ['rope, bread, stale', 'rope, bread, stale, key', 'rope, key', 'key'],
      'npc.Odo.hp': ['3', '2.5', ''],
      'npc.Ilka.hp': ['4'],
      'npc.Tam.hp': ['9'],
      gold: ['?', '10', '11', '?'],
      log: ['…, met (briefly)'],
    });
  });

  test('a JSON Patch is applied to the state before it', async () => {
    const patch = (...steps: [string, string, unknown?][]) =>
      JSON.stringify(steps.map(([op, path, value]) => ({ op, path, value })));
    expect(
      await valuesOf(
        '{"hp": 9, "bag": ["rope", "key"], "cast": [{"name": "Odo", "hp": 3}, {"name": "Ilka", "hp": 4}]}',
        patch(['delta', '/hp', -2], ['add', '/bag/-', 'map'], ['remove', '/bag/0'], ['remove', '/cast/0']),
        patch(
          ['replace', '/bag/1', 'torn map'],
          ['replace', '/cast/0/hp', 5],
          ['add', '/cast/-', { name: 'Tam', hp: 1 }],
        ),
        patch(['remove', '/hp'], ['replace', '/bag', []]),
      ),
    ).toEqual({
      hp: ['9', '7', ''],
      bag: ['rope, key', 'key, map', 'key, torn map', ''],
      'cast.Odo.hp': ['3', ''],
      'cast.Ilka.hp': ['4', '5'],
      'cast.Tam.hp': ['1'],
    });
  });
});

describe('a history is about one subject', () => {
  test('whoever is present has their own', async () => {
    expect(await valuesOf(...sample('whoever-is-present'))).toMatchObject({
      'Odo.Affection': ['40', '45', '50'],
      'Marta.Affection': ['5'],
    });
    expect(await valuesOf('[Time: 8:00 | Name: Odo | Trust: 40]', '[Time: 9:00 | Name: Marta | Trust: 41]')).toEqual({
      Time: ['8:00', '9:00'],
      Name: ['Odo', 'Marta'],
      'Odo.Trust': ['40'],
      'Marta.Trust': ['41'],
    });
  });

  test('a heading that is a place or a title divides nothing', async () => {
    const under = (...headings: string[]) => headings.map((heading, i) => `**${heading}**\nHP: ${90 - i}\nMood: m${i}`);
    expect(Object.keys(await valuesOf(...under('The Mill', 'The Mill', 'The Ford', 'The Mill')))).toEqual([
      'HP',
      'Mood',
    ]);
    expect(
      Object.keys(
        await valuesOf(...['Rain', 'Debts', 'A Letter', 'Dawn'].map((title, i) => `## ${title}\nMood: m${i}`)),
      ),
    ).toEqual(['Mood']);
  });

  test("a row keeps its name whatever its column is called, and the party's gold is no member's", async () => {
    const table = (...rows: string[]) => ['| Hero | HP | MP |', '|-|-|-|', ...rows].join('\n');
    expect(await valuesOf(table('| Rowan | 9 | 1 |'), table('| Rowan | 8 | 1 |', '| Odo | 3 | 2 |'))).toMatchObject({
      'Rowan.HP': ['9', '8'],
    });
    expect(await valuesOf('Mira: calm | Trust: 1\nOdo — Trust: 7', 'Odo — Trust: 8')).toEqual({
      Mira: ['calm'],
      'Mira.Trust': ['1'],
      'Odo.Trust': ['7', '8'],
    });
    expect(
      (await valuesOf('## Mira\nHP: 9\n## Odo\nHP: 3\nGold: 50', '## Mira\nHP: 9\nGold: 5', '## Odo\nHP: 3\nGold: 60'))
        .Gold,
    ).toEqual(['50', '5', '60']);
  });

  test('an icon that changes with the weather is one field', async () => {
    expect(Object.values(await valuesOf(...sample('weather-by-emoji')))).toEqual([
      ['Time 10:00', 'Time 11:00', 'Time 12:00'],
      ['The mill'],
      ['Clear, 18°C', 'Rain, 14°C', 'Fog, 11°C'],
    ]);
  });
});

describe('correcting a value', () => {
  test.each([
    ['[HP: 52 | Gold: 52 | XP: 52]', 'gold', '7', '[HP: 52 | Gold: 7 | XP: 52]'],
    ['**Mood:** **very** calm', 'Mood', '$& sad', '**Mood:** **$& sad**'],
    ['Bag:\n- rope\n- key\nGold: 3', 'Bag', 'rope, locket, key', 'Bag:\n- rope\n- locket\n- key\nGold: 3'],
    [
      '| Name | HP |\n|-|-|\n| Mira | 8 |\n| Odo | 8 |',
      'Odo.HP',
      '3',
      '| Name | HP |\n|-|-|\n| Mira | 8 |\n| Odo | 3 |',
    ],
    [
      '<p style="top:3">HP: <meter value="3" max="9"></meter></p>',
      'HP',
      '5/9',
      '<p style="top:3">HP: <meter value="5" max="9"></meter></p>',
    ],
    ['<p>Place: Tam &amp; Son</p>', 'Place', 'Mill', '<p>Place: Mill</p>'],
    ['{"hp": 1, "mood": "calm"}', 'mood', 'so "calm"', '{"hp": 1, "mood": "so \\"calm\\""}'],
    ['{"hp": 1, "mp": 1}', 'mp', 'full', '{"hp": 1, "mp": "full"}'],
    ['{"bag": [{"name": "rope"}]}', 'bag', 'rope, key', '{"bag": [{"name": "rope"}, {"name": "key"}]}'],
    ['Bag: a, b\nLog:\n1. ran\n2. hid', 'Log', 'ran', 'Bag: a, b\nLog:\n1. ran'],
    ['{"bag": []}', 'bag', 'key', '{"bag": ["key"]}'],
    ["_.set('mood', 'calm', 'calm');", 'mood', "Odo's", "_.set('mood', 'calm', 'Odo\\'s');"],
    ["_.set('gold', 0, 10);\n_.add('gold', 5);", 'gold', '30', "_.set('gold', 0, 10);\n_.add('gold', 20);"],
    ['[May 6 | 8:00 | Flat]', 'Time', 'May 7, 9:00', '[May 7 | 9:00 | Flat]'],
  ])('%j', async (block, field, value, corrected) => {
    const story = 'Gold: 52, calm rope, 8 and 1.';
    const text = (inner: string) => `${story}\n<s1>${inner}</s1>`;
    const tavern = open([reply(text(block)), user('On.')]);
    expect(await setValue(sessionOf(tavern), field, value)).toMatchObject({ index: 0, value });
    expect(tavern.read().messages[0].mes).toBe(text(corrected));
    tavern.reload();
    await undoCorrection(sessionOf(tavern));
    expect(tavern.read().messages[0]).toEqual(reply(text(block)));
  });

  test('a stripped block is corrected in its undo record, in the chosen swipe alone', async () => {
    const swipes = ['Gold: 1', 'Gold: 520'].map((block) => `${wrapped(block)}\n\nAfter.`);
    const swiped = reply(swipes[1], { swipes, swipe_id: 1, swipe_info: [{ extra: {} }, { extra: {} }] });
    const tavern = open([reply(wrapped('Gold: 520')), swiped, user('On.')]);
    await stripContentFromMessages(tavern.app, {});
    const stripped = tavern.read().messages;
    expect(await setValue(sessionOf(tavern), 'Gold', '5')).toEqual({ index: 1, field: 'Gold', value: '5' });
    await setValue(sessionOf(tavern), 'Gold', '52');
    tavern.reload();
    expect(tavern.messages[1].mes).toBe('The wheel turns.\n\nAfter.');
    expect(
      (await tavern.send()).entries
        .map(({ text }) => text)
        .join()
        .match(/Gold: \d+/g),
    ).toEqual(['Gold: 52']);

    const other = tavern.secondTab();
    await undoCorrection(sessionOf(other));
    await undoCorrection(sessionOf(other));
    expect(other.read().messages).toEqual(stripped);
    await setValue(sessionOf(other), 'Gold', '52');
    await undoStrips(other.app);
    expect(other.read().messages[1].swipes).toEqual([swipes[0], swipes[1].replace('520', '52')]);
    await undoCorrection(sessionOf(other));
    expect(other.read().messages[1].swipes).toEqual(swipes);
  });

  test.each([
    ['Silver', '1', 'There is no field "Silver"'],
    ['HP', '1', 'Name one of: a.HP, b.HP'],
    ['Old', '1', 'last given in message 0'],
    ['Gold', ' ', 'Give the new value'],
    ['Gold', '1\n2', 'line break'],
    ['Gold', '1 | Luck: 9', 'would break the block'],
    ['Gold', '1 | x', 'would break the block'],
    ['Gold', '1] and so', 'would break the block'],
    ['Gold', '<b>1</b>', 'would break the block'],
  ])('%s = %j is refused', async (field, value, cause) => {
    const tavern = open(
      [reply('A. [Old: 1 | Gold: 2]'), reply('B. [Gold: 3 | a.HP: 1 | b.HP: 2]')],
      String.raw`\[[^\]]*\]`,
    );
    const before = tavern.read();
    await expect(setValue(sessionOf(tavern), field, value)).rejects.toThrow(cause);
    expect([tavern.read(), tavern.messages]).toEqual([before, before.messages]);
  });

  test('a failed save changes nothing, and an edit of the message ends its undo', async () => {
    const tavern = withBlocks('Gold: 3');
    tavern.savesFail = true;
    await expect(setValue(sessionOf(tavern), 'Gold', '4')).rejects.toThrow();
    expect(tavern.messages[0].mes).toBe(wrapped('Gold: 3'));
    tavern.savesFail = false;
    await setValue(sessionOf(tavern), 'Gold', '4');
    tavern.messages[0].mes = `Now. ${tavern.messages[0].mes}`;
    await expect(undoCorrection(sessionOf(tavern))).rejects.toThrow('no correction to undo');
  });

  test('any value changes its own field or nothing, and undo is exact', async () => {
    const blocks = [
      '[HP: 1 | Bag: a, b | MP: 1]',
      '{"HP": 1, "Bag": ["a"], "MP": 1}',
      '<p>HP: 1</p><p>Bag: a</p><p>MP: 1</p>',
    ];
    const value = fc.array(fc.constantFrom(...'[]{}<>|:*"\', 1a\\'.split(''), '</s1>', 'MP: 2'), { maxLength: 5 });
    const property = fc.asyncProperty(fc.constantFrom(...blocks), value, async (block, pieces) => {
      const tavern = withBlocks(block);
      await setValue(sessionOf(tavern), 'Bag', pieces.join('')).catch(() => undefined);
      expect((await fieldsOf(tavern)).map(({ name, values }) => (name === 'Bag' ? name : values[0].value))).toEqual([
        '1',
        'Bag',
        '1',
      ]);
      if (block.startsWith('{')) JSON.parse(tavern.messages[0].mes.split('\n')[3]);
      await undoCorrection(sessionOf(tavern)).catch(() => undefined);
      expect(tavern.messages[0].mes).toBe(wrapped(block));
    });
    await fc.assert(property, { seed: 1, numRuns: 120 });
  });
});

describe('what an old block alone says', () => {
  const BLOCKS = [
    'Place: Old Mill\nMood: wary\nGold: 12 coins\nPack: rope, silver locket, brass key',
    'Place: Old Mill\nMood: wary\nGold: 9 coins\nPack: rope, silver locket, iron key',
    'Place: Ford\nMood: glad\nGold: none\nPack: rope, iron key',
  ];
  const asking = (turn: string, blocks = BLOCKS) => open([...blocks.map((block) => reply(wrapped(block))), user(turn)]);
  async function recalled(tavern: FakeTavern, kind?: 'swipe') {
    // The send's wait for recall never runs out.
    tavern.host.sleep = () => deferred<void>().promise;
    return (await tavern.send(kind)).injections.find(({ key }) => key === 'recall')?.text;
  }

  test('is recalled in one line, as the past, though no message is out of the request', async () => {
    const tavern = asking('Where is my locket?');
    const text = await recalled(tavern);
    expect(text?.split('\n')).toEqual([
      '[Recalled from earlier in the story. This is the past.]',
      '(2 messages ago)',
      'Earlier status: Pack had "silver locket" until this point, and not since.',
      '[End of recall]',
    ]);
    // A reply that is swiped away has not happened.
    tavern.messages.push(reply(wrapped(BLOCKS[0])));
    expect(await recalled(tavern, 'swipe')).toBe(text);
  });

  test.each([
    ['I miss the brass key.', '"brass key"'],
    ['Back to the mill!', 'Place had "Old Mill"'],
    ['I try the key and take the rope.', undefined],
    ['I am wary of silver coins. The door is locked.', undefined],
  ])('%j', async (turn, line) => expect(await recalled(asking(turn))).toEqual(line && expect.stringContaining(line)));

  test('in Chinese', async () => {
    const blocks = ['背包：绳子、银吊坠\n体力：9', '背包：绳子\n体力：8'];
    expect(await recalled(asking('我的吊坠在哪里？', blocks))).toContain('银吊坠');
  });

  test('in a group, only to a member who saw the block', async () => {
    const tavern = asking('Where is my locket?');
    const members = ['Mira', 'Odo'].map((name) => ({ name, avatar: `${name}.png` }));
    tavern.company = { members };
    await setUnseen(sessionOf(tavern), members[1], { from: 0, to: 1 }, true);
    tavern.speaker = 'Mira.png';
    expect(await recalled(tavern)).toContain('silver locket');
    tavern.speaker = 'Odo.png';
    expect(await recalled(tavern)).toBeUndefined();
  });

  test('never from a message or a field that is kept from the model, nor with recall off', async () => {
    const keptBy: ((tavern: FakeTavern) => unknown)[] = [
      (tavern) => setMark(sessionOf(tavern), 'skip', { from: 0, to: 1 }, true),
      (tavern) => setMark(sessionOf(tavern), 'exclude', { from: 0, to: 1 }, true),
      (tavern) => setMark(sessionOf(tavern), 'only', { from: 2, to: 3 }, true),
      ({ messages }) => messages.slice(0, 2).forEach((message) => (message.is_system = true)),
      ({ scripts }) => scripts.push({ find: /Pack:.*/g, replacement: '', trim: [], onUser: true, onReplies: true }),
      ({ app }) =>
        app.store.changeSettings(({ content_stripping }) => (content_stripping.global_patterns[0].keep_latest = 0)),
      ({ app }) => app.store.changeSettings(({ recall }) => (recall.enabled = false)),
    ];
    for (const keep of keptBy) {
      const tavern = asking('Where is my locket?');
      await keep(tavern);
      expect(await recalled(tavern), String(keep)).toBeUndefined();
    }
  });
});

describe('likely slips', () => {
  const slipsOf = async (tavern: FakeTavern) =>
    (await likelySlips(sessionOf(tavern), await fieldsOf(tavern))).map(
      ({ index, field, offer }) => `${index} ${field}: ${offer}`,
    );
  const START = ['Gold: 60\nPack: rope, silver locket, bread x2', 'Gold: 52\nPack: rope, silver locket, bread x1'];
  const after = (story: string, ...blocks: string[]) =>
    open([...START.map((block) => reply(wrapped(block))), ...blocks.map((block) => reply(wrapped(block, story)))]);

  test('offer the earlier value, keep later gains, and go once they are mended', async () => {
    const tavern = after(
      'The door is locked.',
      'Gold: 520\nPack: rope, bread x1',
      'Gold: 515\nPack: rope, bread x1, map',
    );
    expect(await slipsOf(tavern)).toEqual(['2 Gold: 52', '2 Pack: rope, silver locket, bread x1, map']);
    await setValue(sessionOf(tavern), 'Gold', '52');
    await setValue(sessionOf(tavern), 'Pack', 'rope, silver locket, bread x1, map');
    expect(await slipsOf(tavern)).toEqual([]);
  });

  test.each([
    ['He pays in gold for both lockets.', 'Gold: 520\nPack: rope, bread x1'],
    ['The purse holds 468 coins.', 'Gold: 520\nPack: rope, silver locket, bread x1'],
    ['On.', 'Gold: 52 → 520\nPack: rope, locket (bent), bread x1'],
    ['On.', 'Gold: 40\nPack: rope, bread x1\nWorn: silver locket'],
  ])('none for %j %j', async (story, block) => expect(await slipsOf(after(story, block))).toEqual([]));

  test('a list that loses its last item is one too', async () => {
    const tavern = open([
      reply(wrapped('Pack: rope, map')),
      reply(wrapped('Pack: map', 'The rope snaps.')),
      reply(wrapped('Pack: empty')),
    ]);
    expect(await slipsOf(tavern)).toEqual(['2 Pack: map']);
  });

  test('none for a mood, a place, a time or a number that always swings', async () => {
    const block = (i: number) =>
      `Mood: ${['tired, wary', 'tired'][i % 2]}\nPlace: ${['Mill, attic', 'Mill'][i % 2]}\nYear: ${30 ** i}\nRoll: ${[9, 90][i % 2] + i}`;
    expect(await slipsOf(withBlocks(...[0, 1, 2, 3, 4, 5].map(block)))).toEqual([]);
  });
});

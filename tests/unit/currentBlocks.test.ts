import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ChatMessage } from '../../src/core/chat/message';
import { scanTexts } from '../../src/core/contentStripping/match';
import type { Pattern } from '../../src/core/contentStripping/pattern';
import { staleHits } from '../../src/core/context/currentBlocks';
import { endingOf } from '../../src/core/context/unfinished';
import { blocksSent, FakeTavern, PATTERN, reply, user } from './support/fakeHost';

const tavernWith = (messages: ChatMessage[], fields: Partial<Pattern> = {}) =>
  new FakeTavern(messages, {}, { global_patterns: [{ ...PATTERN, ...fields }] });
const sent = async (messages: ChatMessage[], fields?: Partial<Pattern>) =>
  blocksSent(await tavernWith(messages, fields).send()).map((block) => Number(/\d+/.exec(block)![0]));
const says = (name: string, hp: number, fields: object = {}) => reply(`Words. [HP: ${hp}]`, { name, ...fields });

describe("a user's quotation", () => {
  const chat = [says('Mira', 1), user('On.'), says('Mira', 2), user('Earlier it was [HP: 1], no?')];

  test('never displaces the current block, and goes once a newer one has come', async () => {
    expect(await sent(chat)).toEqual([2, 1]);
    expect(await sent([...chat, says('Mira', 3), user('On.')])).toEqual([3]);
    expect(await sent(chat, { mode: 'message' })).toEqual([2, 1]);
  });

  test('is the newest copy when only the user writes them', async () => {
    expect(await sent([user('A [HP: 1]'), reply('B'), user('C [HP: 2]'), reply('D'), user('E')])).toEqual([2]);
  });
});

describe('a group', () => {
  const chat = [says('Ann', 1), says('Bo', 2), user('On.'), says('Ann', 3), says('Cy', 4), says('Ann', 5), user('On.')];

  test('keeps the newest of each speaker with per_speaker, and of all without', async () => {
    expect(await sent(chat)).toEqual([5]);
    expect(await sent(chat, { per_speaker: true })).toEqual([2, 4, 5]);
    expect(await sent(chat, { per_speaker: true, keep_latest: 2 })).toEqual([2, 3, 4, 5]);
  });

  test('tells namesakes apart by avatar, and knows a speaker whose old messages have none', async () => {
    const [a, b] = [{ original_avatar: 'a.png' }, { original_avatar: 'b.png' }];
    const guards = [says('Guard', 1), says('Guard', 2, a), says('Guard', 3, b), user('On.')];
    expect(await sent(guards, { per_speaker: true })).toEqual([2, 3]);
  });

  test('whoever speaks when, each speaker is left with exactly their last block', () => {
    const property = fc.property(fc.array(fc.constantFrom('Ann', 'Bo', 'Cy', 'You')), (names) => {
      const messages = names.map((name, i) => says(name, i, { is_user: name === 'You' }));
      const scans = scanTexts(
        messages.map(({ mes }) => mes),
        [PATTERN],
      );
      const matched = messages.map((message, i) => ({ message, text: () => message.mes, hits: scans[i].hits }));
      const isCurrent = staleHits([{ ...PATTERN, per_speaker: true }], matched).map((hits) => hits.length === 0);
      expect(isCurrent).toEqual(
        names.map((name, i) => i === (name === 'You' ? names.length - 1 : names.lastIndexOf(name))),
      );
    });
    fc.assert(property, { seed: 12 });
  });
});

describe('an unfinished block', () => {
  const FIELDS = ['Time', 'Place', 'Mood', 'Weather', 'Goal', 'Outfit'];
  const VALUES = [
    ['08:10', 'the old mill', 'cheerful', 'drizzle', 'find the key', 'grey cloak'],
    ['09:25', 'a riverbank', 'worried :(', 'fog (thick)', 'cross over', 'wet boots'],
  ];
  type Rows = [string, string][];
  const lines = (rows: Rows, row = (name: string, value: string) => `${name}: ${value}`) =>
    rows.map(([name, value]) => row(name, value)).join('\n');
  const WRAPPED: Record<string, (rows: Rows) => string> = {
    tag: (rows) => `<status>\n${lines(rows)}\n</status>`,
    'square tag': (rows) => `[Stats]\n${lines(rows)}\n[/Stats]`,
    fence: (rows) => `\`\`\`status\n${lines(rows)}\n\`\`\``,
    comment: (rows) => `<!--\n${lines(rows)}\n-->`,
    bracket: (rows) => `[${lines(rows).replaceAll('\n', ' | ')}]`,
    'code span': (rows) => `\`${lines(rows).replaceAll('\n', ' · ')}\``,
    json: (rows) => JSON.stringify(Object.fromEntries(rows), null, 1),
    panel: (rows) => `<div class="hud">${lines(rows, (name, value) => `<div><b>${name}:</b> ${value}</div>`)}\n</div>`,
    frame: (rows) => `╔══════╗\n${lines(rows)}\n╚══════╝`,
  };
  const BARE: Record<string, (rows: Rows) => string> = {
    plain: (rows) => lines(rows),
    bold: (rows) => lines(rows, (name, value) => `**${name}:** ${value}`),
    'bracket lines': (rows) => lines(rows, (name, value) => `[${name}: ${value}]`),
    table: (rows) => `| Field | Value |\n|---|---|\n${lines(rows, (name, value) => `| ${name} | ${value} |`)}`,
  };
  const rowsOf = (turn: number): Rows => FIELDS.map((name, i) => [name, VALUES[turn][i]]);
  const printed = (block: string, after = '') => ({
    text: `Story.\n\n${block}${after}`,
    spans: [{ from: 8, to: 8 + block.length }],
  });
  const judge = (block: string, ...earlier: string[]) =>
    endingOf(
      printed(block),
      earlier.map((each) => printed(each)),
    );

  test.each(Object.entries(WRAPPED))('in a %s is cut wherever the reply stopped', (name, print) => {
    const [old, block] = [print(rowsOf(0)), print(rowsOf(1))];
    for (let end = block.indexOf('Time'); end < block.indexOf(name === 'frame' ? 'wet' : 'boots'); end++) {
      expect(judge(block.slice(0, end), old), block.slice(0, end)).toBe('cut');
    }
    expect(judge(print(rowsOf(1).slice(0, 2)), old)).toBe('whole');
  });

  test.each(Object.entries(BARE))('of %s fields is never taken as whole while two are missing', (_, print) => {
    const [old, block] = [print(rowsOf(0)), print(rowsOf(1))];
    for (let end = block.indexOf('Time') + 1; end < block.indexOf('Goal'); end++) {
      const endings = end < block.indexOf('Weather') ? ['cut'] : ['cut', 'short'];
      expect(endings, block.slice(0, end)).toContain(judge(block.slice(0, end), old));
    }
  });

  test.each(Object.entries({ ...WRAPPED, ...BARE }))('is not one that only drifted: %s', (_, print) => {
    const [old, rows] = [print(rowsOf(0)), rowsOf(1)];
    const drifts = [rows, rows.toReversed(), [...rows, ['Gold', '3']], ...rows.map((_, i) => rows.toSpliced(i, 1))];
    for (const drift of drifts as Rows[]) expect(judge(print(drift), old), print(drift)).toBe('whole');
    expect(endingOf(printed(print(rows.slice(0, 2)), '\n\nShe nods.'), [printed(old)])).toBe('whole');
  });

  test('shows itself by a broken label or word, and behind another stopped reply', () => {
    const old = lines(rowsOf(0));
    const allButLast = lines(rowsOf(1).slice(0, 5));
    expect(endingOf(printed(allButLast, '\nOutf'), [printed(old)])).toBe('cut');
    expect(judge(`${allButLast}\nOutfit:`, old)).toBe('cut');
    expect(judge(old.slice(0, old.indexOf('key') + 2), old)).toBe('cut');
    expect(judge('<a>1</a>\n<b>2</b>\n<c>3', '<a>4</a>\n<b>5</b>\n<c>6</c>\n<d>7</d>')).toBe('cut');
    expect(judge('Time: 10:00\nPlace: a', ...[0, 1].map((turn) => lines(rowsOf(turn).slice(0, 3))))).toBe('short');
    expect(judge('Time: 10:00\nPlace: a', 'Time: 09', old)).toBe('cut');
  });

  test('is whole when the model has taken to writing it so', () => {
    const short = (turn: number) => lines(rowsOf(turn).slice(0, 3));
    expect(judge(short(1), short(0), lines(rowsOf(0)))).toBe('whole');
    expect(judge(`<status>\n${short(1)}`, `<status>\n${short(0)}`)).toBe('whole');
    expect(judge('<status>\nTime: 1')).toBe('whole');
    expect(judge('HP: 1\nMood: sad :(', 'HP: 2\nMood: calm (for now)')).toBe('whole');
  });

  test.each(['---', '***', '```', '╚══╝'])(
    'is not one that has all its fields and lacks the bottom rule %s',
    (rule) => {
      const [old, block] = [lines(rowsOf(0)), lines(rowsOf(1))];
      const ruled = `${old}\n${rule}`;
      expect(judge(block, ruled, old, old)).toBe('whole');
      expect(judge(block, old, ruled, ruled)).toBe('whole');
      expect(judge(block, ruled, ruled, ruled)).not.toBe('cut');
    },
  );

  test('is in doubt, and not whole, when it stops in a label or a frame and leaves no known field', () => {
    const gauges = '❤️ Affection ███░░ 60%\n🛡️ Trust ██░░░ 40%\n💭 Mood: wary';
    expect(judge('❤️ Affection ███░░ 61%\n🛡️ Tru', gauges, gauges)).not.toBe('whole');
    const box = `╔══════╗\n║ STATE\n╠══════╣\n${lines(rowsOf(0))}\n╚══════╝`;
    expect(judge('╔══════╗\n║ STATE\n╠════', box, box)).not.toBe('whole');
  });

  test('is not one whose other characters have left, or whose fields are only hard to read', () => {
    const cast = (...names: string[]) =>
      ['| Name | Mood | Bond |', '|-|-|-|', ...names.map((name) => `| ${name} | rather calm | 3 |`)].join('\n');
    expect(judge(cast('Mira'), cast('Mira', 'Odo', 'Bram'))).toBe('short');
    expect(judge(lines(rowsOf(1)).replaceAll('\n', ' ~ '), lines(rowsOf(0)))).not.toBe('cut');
  });

  test('is never a whole reply that a pattern takes, whatever fields it lacks', async () => {
    const chat = [reply(`One.\n${lines(rowsOf(0))}`), user('On.'), reply('Two, with no fields.'), user('On.')];
    const { entries } = await tavernWith(chat, { pattern: String.raw`[\s\S]+`, applies_to: 'replies' }).send();
    expect([entries[0].state, entries[2].state]).toEqual(['omitted', 'full']);
  });

  test('gives way to the last whole one in the request, and stays beside it when in doubt', async () => {
    const texts = async (pattern: string, ...blocks: string[]) => {
      const chat = blocks.flatMap((block) => [reply(`Story.\n\n${block}`), user('On.')]);
      const { entries } = await tavernWith(chat, { pattern, flags: 'gm' }).send();
      return entries.filter(({ message }) => !message.is_user).map(({ text }) => text.slice(8));
    };
    const [old, whole] = [WRAPPED.tag(rowsOf(0)), WRAPPED.tag(rowsOf(1))];
    const tag = String.raw`<status>[\s\S]*?(?:</status>|(?![\s\S]))`;
    expect(await texts(tag, old, whole, old.slice(0, 30))).toEqual(['', whole, '']);
    const [all, four] = [lines(rowsOf(0)), lines(rowsOf(1).slice(0, 4))];
    expect(await texts(String.raw`^\w+: .*\n?`, all, all, four)).toEqual(['', all, four]);
  });
});

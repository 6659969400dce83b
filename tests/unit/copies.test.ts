import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { acceptFindings } from '../../src/app/blocks/accept';
import { findBlocks } from '../../src/app/blocks/find';
import { matchOutgoing } from '../../src/app/request/outgoing';
import { staleSpans } from '../../src/app/request/folds';
import { sceneOf } from '../../src/app/recapCalls/scene';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { markContinueEdits } from '../../src/core/chat/continues';
import { applyEdits } from '../../src/core/chat/slots';
import type { ChatMessage } from '../../src/core/chat/message';
import { carryScan } from '../../src/core/contentStripping/carry';
import { detectBlocks } from '../../src/core/contentStripping/detect';
import { scanTexts } from '../../src/core/contentStripping/match';
import { findPreset } from '../../src/core/contentStripping/presets';
import { stripEdit } from '../../src/core/contentStripping/savedStrip';
import { isSent } from '../../src/core/context/entry';
import { removeSpans } from '../../src/core/spans';
import { PROSE } from '../fixtures/detect/chats';
import SEASON from '../fixtures/detect/format-2-pattern.json';
import { LOOK_ALIKES, player, PRINTS, STRANGER } from '../fixtures/detect/lookAlikes';
import { FakeTavern, range, reply, user } from './support/fakeHost';

const chatOf = (texts: readonly string[]): ChatMessage[] => texts.flatMap((text) => [reply(text), user('On.')]);
const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();
const ticked = (texts: readonly string[]) =>
  detectBlocks(texts)
    .filter(({ selected }) => selected)
    .map((proposal, i) => ({ ...proposal, id: `found ${i}`, enabled: true }));

function open(texts: readonly string[], global_patterns: object[], stripping: object = {}): FakeTavern {
  const tavern = new FakeTavern(chatOf(texts), {}, { global_patterns, ...stripping });
  tavern.context = 100_000;
  return tavern;
}

const repliesSent = async (tavern: FakeTavern): Promise<string[]> =>
  (await tavern.send()).entries.filter((entry) => isSent(entry) && !entry.message.is_user).map(({ text }) => text);

const DETAILS = { ...findPreset('details'), name: 'Details', enabled: true };
const turns = (print: (typeof PRINTS)[string], from: number, to: number): string[] =>
  range(from, to).map((i) => `Turn ${i} goes by.\n\n${print('Status', player(i))}`);

test.each(LOOK_ALIKES)('the request has all story and one state: $id', async ({ replies }) => {
  const texts = replies.map(({ text }) => text);
  const current = replies.findLastIndex(({ block }) => block);
  const expected = replies.map(({ text, block }, i) => (block && i !== current ? text.replace(block[0], '') : text));
  expect((await repliesSent(open(texts, ticked(texts.slice(0, 8))))).map(squeeze)).toEqual(expected.map(squeeze));
});

describe("a stranger's sheet", () => {
  const stranger = PRINTS.fence('', STRANGER);
  const story = `You use Appraisal.\n\n${stranger}\n\nYou say nothing.`;
  const texts = turns(PRINTS.fence, 0, 5).with(2, `${story}\n\n${PRINTS.fence('', player(2))}`);
  const byHand = [{ id: 'fence', pattern: '```[^]*?```' }];
  const recapped = async ({ app, messages }: FakeTavern) =>
    (await sceneOf(app, { from: 4, to: 4 }, messages, 0)).objects[0].text;

  test.each([
    ['found', ticked(texts)],
    ['written by hand', byHand],
  ])('is recapped, left unfolded and kept in the saved chat, by a pattern that was %s', async (_, patterns) => {
    const tavern = open(texts, patterns, { apply_to_messages: true });
    Object.assign(tavern.messages[4], { swipe_id: 0, swipes: [texts[2], `Look.\n\n${stranger}`, texts[3]] });
    expect(await recapped(tavern)).toBe(story);
    const folds = (await staleSpans(tavern.app, await tavern.send(), 0)).get(4)!;
    expect(removeSpans(texts[2], folds).trim()).toBe(story);
    await stripContentFromMessages(tavern.app);
    expect(tavern.messages[4].swipes).toEqual([story, `Look.\n\n${stranger}`, 'Turn 3 goes by.']);
  });

  test('reaches the model again if it was once stripped from the saved chat', async () => {
    const tavern = open(texts, ticked(texts));
    const [scan] = scanTexts([texts[2]], ticked(texts));
    applyEdits([stripEdit({ message: tavern.messages[4] }, scan.spans, 'then')]);
    expect(tavern.messages[4].mes).not.toContain('Veyra');
    expect([(await repliesSent(tavern))[2], await recapped(tavern)]).toEqual([story, story]);
  });

  test('is not in the preview, which starts with the most unusual removal', async () => {
    const odd = PRINTS.fence('', [...player(1), ['Curse', 'the toad is watching']]);
    const [{ samples }] = await findBlocks(open(texts.with(1, `Turn 1 goes by.\n\n${odd}`), []).app);
    expect(samples.map(({ index }) => index)).toEqual([2, 10, 8, 6, 4, 0]);
    expect(samples.map(({ spans }) => spans.length)).toEqual([1, 1, 1, 1, 1, 1]);
  });

  test('is the state once the story stays with that person, and so is a player who is renamed', async () => {
    const renamed = [...texts, turns(PRINTS.fence, 5, 5)[0].replace('Kael', 'Sir Kael')];
    const moved = [...texts, ...range(0, 2).map((i) => `Her turn ${i}.\n\n${stranger}`)];
    for (const all of [renamed, moved]) {
      const holders = (await repliesSent(open(all, byHand))).flatMap((text, i) => (text.endsWith('```') ? i : []));
      expect(holders).toEqual([all.length - 1]);
    }
  });
});

describe('a continue that joins story and a new block to the old one', () => {
  const season = (day: number) =>
    `[Season: Spring - Day ${day} | Treasury: ${95 - day} bits | Status: Morning routine]`;
  const PARAGRAPH = ` ${'The rain went on and on and nobody came up the road, '.repeat(6)}so she slept.`;

  test('leaves one block, with a pattern that format 2 stored and no record of the continue', async () => {
    const texts = range(0, 3).map((day) => `She waits.\n\n${season(day)}`);
    const tavern = open(texts.with(3, `${texts[3]}${PARAGRAPH}\n\n${season(4)}`), [SEASON]);
    expect((await repliesSent(tavern)).join('').match(/Day \d/g)).toEqual(['Day 4']);
    tavern.messages.push(...chatOf([`She wakes.\n\n${season(5)}`]));
    const sent = (await repliesSent(tavern)).join('');
    expect([sent.match(/Day \d/g), sent.includes(PARAGRAPH)]).toEqual([['Day 5'], true]);
  });

  test('leaves one block when the host saves the reply as a Regex script made it', async () => {
    const texts = turns(PRINTS.details, 0, 3);
    const tavern = open(texts, ticked(texts));
    const offered = texts[3].replace(/<[^>]+>/g, '');
    applyEdits(markContinueEdits(tavern.messages[6], offered));
    const added = `${PARAGRAPH}\n\n${PRINTS.details('Status', player(9))}`;
    tavern.messages[6].mes = offered + added;
    expect(squeeze((await repliesSent(tavern))[3])).toBe(squeeze(`Turn 3 goes by.${added}`));
  });

  test.each(Object.entries(PRINTS))('leaves one block after a reload: %s', async (_, print) => {
    const texts = turns(print, 0, 3);
    const tavern = open(texts, ticked(texts));
    tavern.messages.pop();
    await tavern.send('continue');
    tavern.messages[6].mes += `${PARAGRAPH}\n\n${print('Status', player(9))}`;
    tavern.messages.push(user('On.'));
    await tavern.hostSave();
    tavern.reload();
    const sent = (await repliesSent(tavern)).map(squeeze);
    expect(sent.slice(2)).toEqual([
      'Turn 2 goes by.',
      squeeze(`Turn 3 goes by.${PARAGRAPH} ${print('Status', player(9))}`),
    ]);
  });
});

describe('two forms of one block', () => {
  const stories = (count: number) => range(0, count - 1).map((i) => `Turn ${i} goes by.`);
  const bare: (typeof PRINTS)[string] = (_, rows) => rows.map((row) => row.join(': ')).join('\n');

  test.each([
    ['no wrapper', bare],
    ['bold labels', PRINTS.bold],
    ['another wrapper', PRINTS.fence],
    ['one line', PRINTS.bracket],
  ])('have one current copy when the model turns to %s', async (_, print) => {
    const [before, after] = [turns(PRINTS.details, 0, 4), turns(print, 5, 9)];
    const texts = [...before, ...after];
    expect(ticked(texts)).toHaveLength(1);
    const both = [...ticked(before), ...ticked(after)];
    for (const patterns of [ticked(before), ticked(texts), both, [DETAILS]]) {
      expect(await repliesSent(open(texts, patterns))).toEqual([...stories(9), texts[9]]);
    }
    expect((await repliesSent(open(texts, ticked(after)))).join().match(/Gold/g)).toHaveLength(1);
  });

  test('are found and accepted as one', async () => {
    const tavern = open([...turns(PRINTS.details, 0, 4), ...turns(bare, 5, 9)], []);
    const findings = await findBlocks(tavern.app);
    expect(findings).toMatchObject([{ selected: true, matches: 10 }]);
    expect(acceptFindings(tavern.app, 'character', findings).changed).toBe(1);
  });

  test('do not include story that ends a reply with no block', async () => {
    const texts = [...turns(PRINTS.details, 0, 3), ...PROSE, `A card reads:\n\n${bare('', STRANGER)}`];
    expect((await repliesSent(open(texts, [DETAILS]))).slice(3)).toEqual(texts.slice(3));
  });
});

describe('what the host makes of a message', () => {
  const withoutTags = (text: string) => text.replace(/<[^>]+>/g, '');
  const SCRIPTS = [
    withoutTags,
    (text: string) => text.replace(/<[^>]+>/g, ' '),
    (text: string) => withoutTags(text).replace(/[*"]/g, ''),
    (text: string) => text.replace(/^(\w+): /gm, '- $1 = '),
    (text: string) => `An attached file.\n\n${withoutTags(text)}\n\nA caption about Gold and other such things`,
  ];

  test('loses the block and none of the story', () => {
    const prose = fc.constantFrom('', ...PROSE);
    const property = fc.property(prose, prose, fc.constantFrom(...SCRIPTS), (before, after, script) => {
      const saved = [before, PRINTS.details('Status', player(1)), after].join('\n\n');
      const [scan] = scanTexts([saved], [DETAILS as { pattern: string; flags: string }]);
      const left = removeSpans(script(saved), carryScan(scan, saved, script(saved)).spans);
      expect(squeeze(left)).toBe(squeeze(script(removeSpans(saved, scan.hits))));
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  test('is recapped without the block', async () => {
    const tavern = open(turns(PRINTS.details, 0, 2), [DETAILS]);
    tavern.scripts = [{ find: /<[^>]+>/g, replacement: '', trim: [], onUser: false, onReplies: true }];
    expect((await sceneOf(tavern.app, { from: 0, to: 0 }, tavern.messages, 0)).objects[0].text).toBe('Turn 0 goes by.');
  });

  test('has no draft of the block in the reasoning that is put before it', async () => {
    const reasoning = `Plan.\n${PRINTS.details('Status', player(7))}`;
    const { app, messages } = open(turns(PRINTS.details, 0, 0), [DETAILS]);
    messages[0].extra = { reasoning };
    const text = `${reasoning}\n${messages[0].mes}`;
    const { outgoing } = await matchOutgoing(app, app.requireSession().patterns(), messages, [text]);
    expect(outgoing[0]?.scan.hits.map(({ replaced }) => replaced)).toEqual([true, undefined]);
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { detectBlocks as detectAll, type Proposal } from '../../src/core/contentStripping/detect';
import { applyStrippingPatterns as strip } from '../../src/core/contentStripping/match';
import { CASES, PROSE, proseAt, reply } from '../fixtures/detect/chats';
import { STORIES } from '../fixtures/detect/stories';
import { TURNS, type Turn } from '../fixtures/detect/values';

const detectBlocks = (...chat: Parameters<typeof detectAll>): Proposal[] =>
  detectAll(...chat).filter(({ selected }) => selected);
const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

describe.each(CASES)('$id at the $position', ({ position, blocks }) => {
  const learn = (turns: number, offset: number, gap?: string): Proposal[] =>
    detectBlocks(blocks.slice(0, turns).map((block, i) => reply(position, block, i + offset, gap)));
  const patterns = learn(6, 0);

  function expectClean(found: Proposal[], gap: string, eol = '\n'): void {
    for (const block of blocks) {
      PROSE.forEach((_, i) => {
        const text = reply(position, block, i, gap).replaceAll('\n', eol);
        expect(squeeze(strip(text, found)), text).toBe(squeeze(reply(position, '', i, gap)));
      });
    }
  }

  it('removes every block whole, later turns too, and no story', () => {
    expectClean(patterns, '\n\n');
    expectClean(patterns, '\n');
    expectClean(patterns, '\n\n', '\r\n');
    for (const text of PROSE) expect(strip(text, patterns)).toBe(text);
  });

  it('learns from a short chat, and beside story that resembles a block', () => {
    expectClean(learn(3, 13), '\n\n');
    expectClean(learn(6, 11, '\n'), '\n\n');
  });

  it('keeps story that follows a cut-off copy', () => {
    const [block = ''] = blocks;
    for (let cut = 1; cut < block.length; cut++) {
      for (const gap of ['\n', '\n\n']) {
        // The line below a label whose values stand below it is that label's value.
        if (gap === '\n' && /:\*{0,2}$/.test(block.slice(0, cut)) && /^\**\n/.test(block.slice(cut))) continue;
        const story = proseAt(cut);
        const text = [block.slice(0, cut), story, block].join(gap);
        expect(squeeze(strip(text, patterns)), text).toContain(squeeze(story));
      }
    }
  });

  it('strips twice as once', () => {
    const pieces = fc.array(fc.constantFrom(...blocks, ...PROSE), { maxLength: 4 });
    const property = fc.property(pieces, fc.constantFrom('\n', '\n\n'), (parts, gap) => {
      const once = strip([proseAt(0), ...parts].join(gap), patterns);
      expect(strip(once, patterns)).toBe(once);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  // Half a copy is known by ending the reply, so a second strip may find one that the first has left there.
  it('keeps all story among whole and cut-off copies, however often it strips', () => {
    const block = fc.constantFrom(...blocks);
    const cut = fc.tuple(block, fc.nat()).map(([text, at]) => text.slice(0, at % text.length));
    const pieces = fc.array(fc.oneof(block, cut, fc.constantFrom(...PROSE)), { maxLength: 4 });
    const property = fc.property(pieces, (parts) => {
      const twice = squeeze(strip(strip(parts.join('\n\n'), patterns), patterns));
      for (const story of parts.filter((part) => PROSE.includes(part))) expect(twice).toContain(squeeze(story));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('story', () => {
  it('proposes nothing on prose', () => {
    expect(detectBlocks([])).toEqual([]);
    expect(detectBlocks(PROSE)).toEqual([]);
    expect(detectBlocks([...PROSE, ...PROSE, ...PROSE, ...PROSE])).toEqual([]);
    expect(detectBlocks(Array.from({ length: 99 }, (_, i) => `${proseAt(i)}\n${proseAt(i * 7)}`))).toEqual([]);
  });

  it.each(Object.entries(STORIES))('proposes nothing on %s', (_, make) => {
    expect(detectBlocks(TURNS.map(make))).toEqual([]);
    for (const position of ['start', 'middle', 'end']) {
      const replies = TURNS.map((turn) => reply(position, make(turn), turn.i));
      expect(detectBlocks(replies)).toEqual([]);
      expect(detectBlocks(replies.slice(0, 3), ['Mira', 'Odo'])).toEqual([]);
    }
  });
});

describe('proposals', () => {
  const chat = (make: (turn: Turn) => string): string[] => TURNS.map(make);

  it('names each block, counts its replies and keeps no reasoning', () => {
    const found = detectBlocks(
      chat(
        (v) => `<think>${v.thought}</think>\n${proseAt(v.i)}${v.i % 3 ? '' : `\n\nManor Status\nHP: ${v.hp}\nGold: 3`}`,
      ),
    );
    expect(found).toMatchObject([
      { name: 'think', keep_latest: 0, matches: 10 },
      { name: 'Manor Status', keep_latest: 1, matches: 4 },
    ]);
  });

  it('takes the block out of a tag that also wraps story', () => {
    const replies = chat((v) => `<turn>\n${proseAt(v.i)}\n\nHP: ${v.hp}\nGold: ${v.gold}\n</turn>`);
    expect(strip(replies[2] ?? '', detectBlocks(replies))).toBe(`<turn>\n${proseAt(2)}\n\n</turn>`);
  });

  it('takes a bracket that shares its line with story', () => {
    const replies = chat((v) => `${proseAt(v.i)} [HP: ${v.hp} | Gold: ${v.gold}]`);
    expect(strip(replies[2] ?? '', detectBlocks(replies))).toBe(proseAt(2));
  });

  it.each(Object.entries(STORIES))('keeps %s that always stands beside a block', (_, make) => {
    const blocks = [
      (v: Turn) => `HP: ${v.hp}\nMood: ${v.mood}`,
      (v: Turn) => `**HP:** ${v.hp}\n**Gold:** ${v.gold}`,
      (v: Turn) => `[HP: ${v.hp} | Gold: 3]`,
    ];
    const words = (text: string): string => text.replace(/[^\p{L}\d]/gu, '');
    for (const block of blocks) {
      for (const replies of [chat((v) => `${make(v)}\n\n${block(v)}`), chat((v) => `${block(v)}\n\n${make(v)}`)]) {
        const found = detectBlocks(replies);
        expect(replies.map((text) => words(strip(text, found)))).toEqual(chat(make).map(words));
      }
    }
  });

  // A cut-off copy that holds an unlabelled sentence stays, because the sentence may be story.
  const narrated = ['chinese tag'];
  it.each(CASES.filter(({ id, position }) => position === 'end' && !narrated.includes(id)))(
    'removes $id cut off near its end',
    ({ blocks }) => {
      const found = detectBlocks(blocks.slice(0, 6).map((block, i) => reply('end', block, i)));
      const [block = ''] = blocks;
      for (const part of [0.7, 0.8, 0.9]) {
        const cut = Array.from(block).slice(0, Math.ceil(Array.from(block).length * part));
        expect(strip(reply('end', cut.join(''), 2), found), cut.join('')).toBe(proseAt(2));
      }
    },
  );
});

import { describe, expect, it } from 'vitest';
import { patternFromExample } from '../../src/core/contentStripping/detect';
import { applyStrippingPatterns as strip } from '../../src/core/contentStripping/match';
import { CASES, PROSE, proseAt, reply } from '../fixtures/detect/chats';

/** Roughly what selecting the rendered block gives. */
const onScreen = (block: string): string =>
  block
    .replace(/<\/?\p{L}[^<>]*>/gu, ' ')
    .replace(/^```.*|^#+ |^> |^- |\*|\|/gm, '')
    .trim();

const SEVERAL_BLOCKS = ['two blocks'];

describe.each(CASES.filter(({ id, position }) => position !== 'middle' && !SEVERAL_BLOCKS.includes(id)))(
  '$id at the $position',
  ({ position, blocks }) => {
    const [block = ''] = blocks;

    it('generalises a pasted block that the chat does not hold', () => {
      const proposal = patternFromExample(block, PROSE);
      expect(proposal.matches).toBe(0);
      for (const i of [0, 2, 5]) expect(strip(reply(position, blocks[i] ?? '', i), [proposal])).toBe(proseAt(i));
    });

    it('finds the source of a selection', () => {
      const replies = [proseAt(1), reply(position, block, 0)];
      const proposal = patternFromExample(onScreen(block) || block, replies);
      expect(proposal.matches).toBe(1);
      expect(strip(reply(position, block, 2), [proposal])).toBe(proseAt(2));
    });
  },
);

it.each(PROSE)('refuses the story %j', (text) => {
  expect(() => patternFromExample(text, PROSE)).toThrow(/story/);
});

it('says why it refuses', () => {
  expect(() => patternFromExample(' ', [])).toThrow('Select or paste');
  expect(() => patternFromExample('x'.repeat(20_001), [])).toThrow('the limit is 20000');
  expect(() => patternFromExample('She waits.\n\n[HP: 3 | Gold: 4]', [])).toThrow('Select one block');
  const wrapped = PROSE.map((text) => `<turn>${text}</turn>`);
  expect(() => patternFromExample(wrapped[0] ?? '', wrapped)).toThrow('whole replies');
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyStrippingPatterns as strip } from '../../src/core/contentStripping/match';
import { findPreset, PRESETS } from '../../src/core/contentStripping/presets';
import { PROSE } from '../fixtures/detect/chats';
import { STORIES } from '../fixtures/detect/stories';
import { TURNS } from '../fixtures/detect/values';

const crlf = (text: string): string => text.replaceAll('\n', '\r\n');

/** These two remove a form whatever it holds, which is what they are for, and story sometimes has that form. */
const STORY_TAKEN: Record<string, string[]> = {
  'decorative-separators': ['dividers', 'boxed notice'],
  details: ['letter in details'],
};

describe.each(PRESETS)('$id', (preset) => {
  const blocks = preset.removes.map(({ before }) => before.replace('She waits.\n\n', '').replace('\n\nHe nods.', ''));

  it.each(preset.removes)('removes $before', ({ before, after }) => {
    expect(strip(before, [preset])).toBe(after);
    expect(strip(crlf(before), [preset])).toBe(crlf(after));
  });

  const changes = (text: string): boolean => [text, crlf(text)].some((one) => strip(one, [preset]) !== one);

  it('keeps its counter-examples and plain prose', () => {
    const texts = [...preset.keeps, ...PROSE, PROSE.join('\n\n'), PROSE.join('\n'), PROSE.join(' ')];
    expect(texts.filter(changes)).toEqual([]);
  });

  it('changes no story but what its caution tells the user of', () => {
    const changed = Object.entries(STORIES).filter(([, make]) => TURNS.map(make).some(changes));
    expect(changed.map(([id]) => id)).toEqual(STORY_TAKEN[preset.id] ?? []);
    expect(preset.caution !== undefined).toBe(changed.length > 0);
  });

  it('keeps prose directly beside a block', () => {
    for (const block of blocks.slice(0, 2)) {
      for (const story of PROSE) {
        expect(strip(`${story}\n${block}\n${story}`, [preset]).replace(/\s/g, '')).toBe(
          (story + story).replace(/\s/g, ''),
        );
      }
    }
  });

  it('strips twice as once', () => {
    const block = fc.constantFrom(...blocks);
    const cut = fc.tuple(block, fc.nat()).map(([text, at]) => text.slice(0, at % text.length));
    const tail = fc.tuple(block, fc.nat()).map(([text, at]) => text.slice(at % text.length));
    const piece = fc.oneof(block, cut, tail, fc.constantFrom(...PROSE, ...preset.keeps));
    const parts = fc.array(fc.tuple(piece, fc.constantFrom(' ', '\n', '\n\n', '\r\n')), { maxLength: 6 });
    const property = fc.property(parts, (pieces) => {
      const once = strip(pieces.flat().join(''), [preset]);
      expect(strip(once, [preset])).toBe(once);
    });
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });
});

it('finds a preset by id or alias', () => {
  expect(findPreset('decorative')?.id).toBe('decorative-separators');
  expect(findPreset('ooc')?.name()).toBe('Out-of-character notes');
  expect(findPreset('none')).toBeUndefined();
});

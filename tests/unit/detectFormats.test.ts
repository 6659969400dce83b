import { describe, expect, it } from 'vitest';
import { CARDS } from '../fixtures/detect/cards';
import formats from '../fixtures/detect/formats.json';
import fresh1 from '../fixtures/detect/fresh-formats-1.json';
import fresh2 from '../fixtures/detect/fresh-formats-2.json';
import { score, type Format } from '../fixtures/detect/score';

const SETS: Record<string, Format[]> = { formats, fresh1, fresh2, cards: CARDS };

describe.each(Object.entries(SETS))('%s', (_, set) => {
  it.each(set)('$id loses its block whole, and nothing else', (format) => {
    expect(score(format)).toMatchObject({ left: [], lost: [] });
  });
});

import { describe, expect, it } from 'vitest';
import { score } from '../fixtures/detect/score';
import { SETS } from '../fixtures/detect/sets';

describe.each(Object.entries(SETS))('%s', (_, set) => {
  it.each(set)('$id loses its block whole, and nothing else', (format) => {
    expect(score(format)).toMatchObject({ left: [], lost: [] });
  });
});

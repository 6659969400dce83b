import fc from 'fast-check';
import { expect, it } from 'vitest';
import { detectBlocks } from '../../src/core/contentStripping/detect';
import { applyStrippingPatterns as strip } from '../../src/core/contentStripping/match';
import { ruleError } from '../../src/core/contentStripping/pattern';
import { compileShape } from '../../src/core/contentStripping/shape/compile';
import { mendShape, readShape } from '../../src/core/contentStripping/shape/shape';
import { PROSE, proseAt } from '../fixtures/detect/chats';
import { SETS } from '../fixtures/detect/sets';
import { TURNS } from '../fixtures/detect/values';

const LABELS = ['Time', 'Place', 'Mood', 'Gold', 'Weather'];
const valueOf = (label: string, turn: number): string => {
  const { time, place, mood, gold } = TURNS[turn];
  return { Time: time, Place: place, Mood: mood, Gold: String(gold) }[label] ?? 'rain';
};

const WRAPPERS: ((fields: string[]) => string)[] = [
  (fields) => fields.join('\n'),
  (fields) => ['```', ...fields, '```'].join('\n'),
  (fields) => ['<details><summary>Scene</summary>', ...fields, '</details>'].join('\n'),
  (fields) => ['<scene_info>', ...fields, '</scene_info>'].join('\n'),
  (fields) => `[${fields.join(' | ')}]`,
  (fields) => fields.join(' | '),
];

it('a shape learned from four plain fields takes them in any dress and order, with one more or less', () => {
  const learned = WRAPPERS.map((wrap) =>
    detectBlocks(
      TURNS.map(({ i }) => `${proseAt(i)}\n\n${wrap(LABELS.slice(0, 4).map((one) => `${one}: ${valueOf(one, i)}`))}`),
    ),
  );
  const drift = fc.record({
    wrapper: fc.nat(WRAPPERS.length - 1),
    dropped: fc.constantFrom('', ...LABELS),
    order: fc.shuffledSubarray(LABELS, { minLength: LABELS.length }),
    dress: fc.constantFrom('X: ', '**X:** ', '**X**: ', '- X: ', '* **X:** ', 'X：'),
    letters: fc.constantFrom('trim', 'toUpperCase', 'toLowerCase'),
    story: fc.constantFrom(...PROSE.slice(0, 8)),
  });
  const property = fc.property(drift, ({ wrapper, dropped, order, dress, letters, story }) => {
    const fields = order
      .filter((one) => one !== dropped)
      .map((one) => dress.replace('X', one[letters]()) + valueOf(one, 2));
    expect(strip(`${story}\n\n${WRAPPERS[wrapper](fields)}`, learned[wrapper])).toBe(story);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('every proposal is a valid regex that its stored shape compiles to, whatever the replies hold', () => {
  const marks = [
    ...'[](){}<>|\\^$.*+?-/`~#=:"【】📍',
    '\n',
    '\n\n',
    '```',
    '<a>',
    '</a>',
    '<!--',
    '-->',
    'start',
    'end',
  ];
  const noise = fc.string({ unit: fc.constantFrom(...marks, 'HP', 'x', ' '), maxLength: 5 });
  const property = fc.property(noise, noise, noise, noise, (open, lead, between, close) => {
    const replies = TURNS.slice(0, 4).map(
      (v) => `${proseAt(v.i)}\n\n${open}\n${lead}HP: ${v.hp}${between}\n${lead}Gold: ${v.gold}\n${close}`,
    );
    const proposals = detectBlocks(replies);
    for (const proposal of proposals) {
      const shape = readShape(JSON.parse(JSON.stringify(proposal.shape)));
      expect(ruleError(proposal)).toBeUndefined();
      expect(shape && compileShape(shape)).toEqual({ pattern: proposal.pattern, flags: proposal.flags });
    }
    const selected = proposals.filter((proposal) => proposal.selected);
    replies.forEach((text, i) => expect(strip(text, selected)).toContain(proseAt(i)));
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

const FOUND = Object.values(SETS)
  .flat()
  .map(({ id, replies }) => ({ id, texts: replies.map(({ text }) => text) }))
  .map((format) => ({ ...format, proposals: detectBlocks(format.texts).filter(({ selected }) => selected) }));

it('no selected proposal of any format touches the story of another chat', () => {
  const touching = FOUND.filter(({ proposals }) => PROSE.some((text) => strip(text, proposals) !== text));
  expect(touching.map(({ id }) => id)).toEqual([]);
});

it('a mended shape takes the copies of both its forms', () => {
  const single = fc.constantFrom(...FOUND.filter(({ proposals }) => proposals.length === 1));
  const property = fc.property(single, single, (former, present) => {
    const mended = compileShape(mendShape(present.proposals[0].shape, former.proposals[0].shape));
    expect(ruleError(mended)).toBeUndefined();
    for (const { texts, proposals } of [former, present]) {
      expect(strip(texts[0], [mended]).length).toBeLessThanOrEqual(strip(texts[0], proposals).length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

const WHO = [
  'The miller',
  'A tired courier',
  'The old cook',
  'Her cousin',
  'The tax clerk',
  'A shepherd',
  'The smith',
  'One of the twins',
  'The gardener',
  'A stranger in grey',
  'The priest',
];
const DID = [
  'carried',
  'counted',
  'mended',
  'argued over',
  'hid',
  'asked about',
  'traded away',
  'forgot',
  'uncovered',
  'weighed',
  'borrowed',
  'polished',
  'returned',
];
const WHAT = [
  'the seed barley',
  'a cracked lantern',
  'the spare keys',
  'three bolts of linen',
  'an unsigned letter',
  'the winter cider',
  'a map of the marsh',
  'the roof slates',
  'a borrowed saddle',
];
const WHERE = [
  'by the mill race',
  'before the rain came',
  'in the long gallery',
  'while the bells rang',
  'behind the stables',
  'at first light',
  'without a word',
  'under the walnut tree',
  'as the fire sank',
  'on the ferry steps',
];

export function hashOf(text: string): number {
  let hash = 2166136261;
  for (const character of text) hash = Math.imul(hash ^ character.charCodeAt(0), 16777619);
  return hash >>> 0;
}

/** Whole sentences, the same for the same seed, that never run out. */
export function* sentences(seed: string): Generator<string, never> {
  let state = hashOf(seed);
  const pick = (words: string[]): string | undefined => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return words[(state >>> 8) % words.length];
  };
  for (;;) yield `${pick(WHO)} ${pick(DID)} ${pick(WHAT)} ${pick(WHERE)}.`;
}

/** At least `length` characters of story in whole sentences. The first holds `mark`, which makes the text findable. */
export function prose(mark: string, length: number): string {
  const source = sentences(mark);
  let text = source.next().value.replace(/\.$/, ` near ${mark}.`);
  while (text.length < length) text += ` ${source.next().value}`;
  return text;
}

/** A word that no other mark contains: `leaf-00017a` is message 17's first swipe in the story labelled "leaf". */
export const mark = (index: number, swipe = 0, label = 'leaf'): string =>
  `${label}-${String(index).padStart(5, '0')}${String.fromCharCode(97 + swipe)}`;

export const marksIn = (text: string): string[] => text.match(/\b[a-z]+-\d{5}[a-z]\b/gi) ?? [];

import type { Corpus } from './corpus';

/** The passages that a search may quote, in story order. A place is a position in these lists. */
export interface Shelf {
  /** The passage's number in the corpus. */
  passage: Uint32Array;
  /** Its source's position among those searched. */
  source: Uint32Array;
  /** How many of its terms no earlier passage has. */
  newTerms: Uint16Array;
}

/** Where a term, or two terms side by side, stand on the shelf. Places rise, and repeat when the term does. */
export interface Occurrences {
  places: number[];
  /** Places of words that hold the term or that it holds, as "mentorship" does "mentor". */
  kin: number[];
  /** Places whose setting has the term. */
  settings: number[];
}

export const NOWHERE: Occurrences = { places: [], kin: [], settings: [] };

export function countDistinct(places: readonly number[]): number {
  let count = 0;
  for (let i = 0; i < places.length; i++) if (places[i] !== places[i - 1]) count++;
  return count;
}

export const pairOf = (first: string, second: string): string => `${first} ${second}`;

/** A shorter start or end is shared by chance. One Chinese character says as much as these letters. */
const SHORTEST_ROOT = 4;
const isRoot = (term: string): boolean => term.length >= SHORTEST_ROOT || /\p{sc=Han}/u.test(term);
const NONE = -1;

/** For each term of the corpus, the position in `wanted` of a term that it is akin to. */
function kinOf(corpus: Corpus, wanted: readonly string[]): Int16Array {
  const kin = new Int16Array(corpus.vocabulary.size).fill(NONE);
  const byEdge = new Map<number, number[]>();
  wanted.forEach((term, slot) => {
    for (const edge of [term.charCodeAt(0), -term.charCodeAt(term.length - 1)])
      byEdge.set(edge, [...(byEdge.get(edge) ?? []), slot]);
  });
  const holds = (long: string, short: string): boolean =>
    long.length > short.length && (long.startsWith(short) || long.endsWith(short)) && isRoot(short);
  corpus.vocabulary.forEach((number, term) => {
    const isKin = (slot: number): boolean => holds(term, wanted[slot] ?? '') || holds(wanted[slot] ?? '', term);
    kin[number] =
      byEdge.get(term.charCodeAt(0))?.find(isKin) ?? byEdge.get(-term.charCodeAt(term.length - 1))?.find(isKin) ?? NONE;
  });
  return kin;
}

function shelve(corpus: Corpus, searched: ArrayLike<number>): Shelf {
  const { passagesEnd } = corpus.sources;
  const passage = new Uint32Array(corpus.passages.textEnd.length);
  const source = new Uint32Array(passage.length);
  let size = 0;
  for (let position = 0; position < searched.length; position++) {
    const number = searched[position] ?? 0;
    for (let each = passagesEnd.at(number - 1); each < passagesEnd.at(number); each++) {
      passage[size] = each;
      source[size++] = position;
    }
  }
  return { passage: passage.subarray(0, size), source: source.subarray(0, size), newTerms: new Uint16Array(size) };
}

/** Returns a function that says whether any of these sources has a term. */
export function termsIn(corpus: Corpus, sources: ArrayLike<number>): (term: string) => boolean {
  const { terms, passages } = corpus;
  const has = new Uint8Array(corpus.vocabulary.size);
  for (const passage of shelve(corpus, sources).passage)
    for (let at = passages.termsEnd.at(passage - 1); at < passages.termsEnd.at(passage); at++) has[terms.at(at)] = 1;
  return (term) => has[corpus.vocabulary.get(term) ?? NONE] === 1;
}

/** Reads the searched sources once, and notes where each term of the phrases stands, and each two that are neighbours. */
export function findOccurrences(
  corpus: Corpus,
  phrases: readonly (readonly string[])[],
  searched: ArrayLike<number>,
): { shelf: Shelf; found: Map<string, Occurrences> } {
  const found = new Map<string, Occurrences>();
  const track = (key: string): Occurrences => {
    const occurrences = found.get(key) ?? { places: [], kin: [], settings: [] };
    found.set(key, occurrences);
    return occurrences;
  };
  const wanted = [...new Set(phrases.flat())];
  const slots = new Int16Array(corpus.vocabulary.size).fill(NONE);
  const singles = wanted.map((term, slot) => {
    const number = corpus.vocabulary.get(term) ?? NONE;
    if (number !== NONE) slots[number] = slot;
    return track(term);
  });
  const pairs = new Map<number, Occurrences>();
  for (const phrase of phrases) {
    phrase.slice(1).forEach((second, i) => {
      const first = phrase[i] ?? '';
      pairs.set(wanted.indexOf(first) * wanted.length + wanted.indexOf(second), track(pairOf(first, second)));
    });
  }

  const kin = kinOf(corpus, wanted);
  const shelf = shelve(corpus, searched);
  const seen = new Uint8Array(corpus.vocabulary.size);
  const { termsEnd } = corpus.passages;
  const { settingEnd } = corpus.sources;
  const terms = corpus.terms.values;
  shelf.passage.forEach((passage, place) => {
    let previous = NONE;
    let newTerms = 0;
    for (let at = termsEnd.at(passage - 1), end = termsEnd.at(passage); at < end; at++) {
      const term = terms[at] ?? 0;
      const slot = slots[term] ?? NONE;
      if (seen[term] === 0) newTerms += seen[term] = 1;
      if (slot !== NONE) {
        singles[slot]?.places.push(place);
        if (previous !== NONE) pairs.get(previous * wanted.length + slot)?.places.push(place);
      } else if (kin[term] !== NONE) singles[kin[term] ?? 0]?.kin.push(place);
      previous = slot;
    }
    shelf.newTerms[place] = newTerms;
    const source = searched[shelf.source[place] ?? 0] ?? 0;
    for (let at = settingEnd.at(source - 1), end = settingEnd.at(source); at < end; at++) {
      const slot = slots[corpus.settingTerms.at(at)] ?? NONE;
      if (slot !== NONE) singles[slot]?.settings.push(place);
    }
  });
  return { shelf, found };
}

import type { Corpus } from './corpus';

/**
 * The passages that one search reads: those of the messages in story order, then those of the notes.
 * A *place* is a position in these lists, so places 7 and 8 are neighbours in the story.
 */
export interface PassageShelf {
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
  /** Places of words that hold the term or that it holds, as "mentorship" does "mentor", or that it misspells. */
  kin: number[];
  /** Places whose setting has the term, once each. */
  settings: number[];
}

export const NOWHERE: Occurrences = { places: [], kin: [], settings: [] };

/** How many of the numbers, which rise, are below `limit`. */
export function countBelow(numbers: ArrayLike<number>, limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? 0) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const pairOf = (first: string, second: string): string => `${first} ${second}`;

/** Unrelated words often share a shorter start or end. A single Chinese character is long enough. */
const SHORTEST_ROOT = 4;
const isRoot = (term: string): boolean => term.length >= SHORTEST_ROOT || /\p{sc=Han}/u.test(term);
const NONE = -1;

/** In a shorter word, one letter's difference makes another word. */
const SHORTEST_MISSPELT = 5;

/** Whether one letter changed, added, dropped or swapped with the next makes one term of the other. */
function isOneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const sameFrom = (inA: number, inB: number): boolean => a.slice(at + inA) === b.slice(at + inB);
  return (
    sameFrom(1, 1) || sameFrom(1, 0) || sameFrom(0, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && sameFrom(2, 2))
  );
}

/** In Slavic languages a word loses its last vowel as it takes an ending: "zamek" becomes "zamku". */
const withoutLastVowel = (term: string): string => term.replace(/(?<=...)[eoео](?=.$)/, '');

/** Whether two rough stems may be of one word, as Finnish "avain" and "avaime" (key) or Turkish "kuy" and "kuyud" (well). */
function differInEnding(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const start = short.length > SHORTEST_ROOT ? short.slice(0, -1) : short;
  return (
    short.length >= 3 &&
    ((long.startsWith(start) && long.length - start.length <= 3) || withoutLastVowel(long) === short)
  );
}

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
  const mayBeMisspelt = wanted.map(
    (term) => term.length >= SHORTEST_MISSPELT && !/\d/.test(term) && !corpus.vocabulary.has(term),
  );
  const isRough = wanted.map(corpus.lexicon.isRough);
  corpus.vocabulary.forEach((number, term) => {
    const isKin = (slot: number): boolean => {
      const other = wanted[slot] ?? '';
      if (isRough[slot] && differInEnding(term, other)) return true;
      return holds(term, other) || holds(other, term) || (mayBeMisspelt[slot] === true && isOneSlipApart(term, other));
    };
    kin[number] =
      byEdge.get(term.charCodeAt(0))?.find(isKin) ?? byEdge.get(-term.charCodeAt(term.length - 1))?.find(isKin) ?? NONE;
  });
  return kin;
}

function shelve(corpus: Corpus, searched: ArrayLike<number>): PassageShelf {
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

/** Where a search notes what it meets. A slot is a position in these lists. */
interface Watch {
  /** By term number: its slot, or `NONE`. */
  slots: Int16Array;
  places: number[][];
  settings: (number[] | undefined)[];
  /** By the slots of the first term and the second. */
  pairs: (number[] | undefined)[][];
}

/** The wanted terms take the first slots, and their kin as many again. */
function watchFor(corpus: Corpus, phrases: readonly (readonly string[])[], found: Map<string, Occurrences>): Watch {
  const track = (key: string): Occurrences => {
    const occurrences = found.get(key) ?? { places: [], kin: [], settings: [] };
    found.set(key, occurrences);
    return occurrences;
  };
  const wanted = [...new Set(phrases.flat())];
  const slots = kinOf(corpus, wanted).map((slot) => (slot === NONE ? NONE : slot + wanted.length));
  wanted.forEach((term, slot) => {
    const number = corpus.vocabulary.get(term);
    if (number !== undefined) slots[number] = slot;
  });
  const pairs: Watch['pairs'] = wanted.map(() => []);
  for (const phrase of phrases) {
    phrase.slice(1).forEach((second, i) => {
      const first = phrase[i] ?? '';
      (pairs[wanted.indexOf(first)] ?? [])[wanted.indexOf(second)] = track(pairOf(first, second)).places;
    });
  }
  const singles = wanted.map(track);
  const places = [...singles.map(({ places }) => places), ...singles.map(({ kin }) => kin)];
  return { slots, places, settings: singles.map(({ settings }) => settings), pairs };
}

/** This loop runs for every term of the chat, so it does as little as it can. */
function watchTexts(corpus: Corpus, shelf: PassageShelf, { slots, places, pairs }: Watch): void {
  const seen = new Uint8Array(corpus.vocabulary.size);
  const { termsEnd } = corpus.passages;
  const terms = corpus.terms.values;
  for (let place = 0; place < shelf.passage.length; place++) {
    const passage = shelf.passage[place] ?? 0;
    let previous = NONE;
    let newTerms = 0;
    for (let at = termsEnd.at(passage - 1), end = termsEnd.at(passage); at < end; at++) {
      const term = terms[at] ?? 0;
      const slot = slots[term] ?? NONE;
      if (seen[term] === 0) {
        seen[term] = 1;
        newTerms++;
      }
      if (slot !== NONE) {
        places[slot]?.push(place);
        if (previous !== NONE) pairs[previous]?.[slot]?.push(place);
      }
      previous = slot;
    }
    shelf.newTerms[place] = newTerms;
  }
}

function watchSettings(
  corpus: Corpus,
  shelf: PassageShelf,
  searched: ArrayLike<number>,
  { slots, settings }: Watch,
): void {
  const { settingEnd, passagesEnd } = corpus.sources;
  for (let place = 0; place < shelf.source.length;) {
    const source = searched[shelf.source[place] ?? 0] ?? 0;
    const next = place + passagesEnd.at(source) - passagesEnd.at(source - 1);
    for (let at = settingEnd.at(source - 1); at < settingEnd.at(source); at++) {
      const slot = slots[corpus.settingTerms.at(at)] ?? NONE;
      const noted = slot === NONE ? undefined : settings[slot];
      if (!noted || noted.at(-1) === next - 1) continue;
      for (let each = place; each < next; each++) noted.push(each);
    }
    place = next;
  }
}

/** Reads the searched sources, and notes where each term of the phrases stands, and each two that are neighbours. */
export function findOccurrences(
  corpus: Corpus,
  phrases: readonly (readonly string[])[],
  searched: ArrayLike<number>,
): { shelf: PassageShelf; found: Map<string, Occurrences> } {
  const found = new Map<string, Occurrences>();
  const watch = watchFor(corpus, phrases, found);
  const shelf = shelve(corpus, searched);
  watchTexts(corpus, shelf, watch);
  watchSettings(corpus, shelf, searched, watch);
  return { shelf, found };
}

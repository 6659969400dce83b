import { TRAIT, type Corpus } from './corpus';
import { countDistinct, type Occurrences, type Shelf } from './occurrences';

export interface WeightedTerm {
  weight: number;
  occurrences: Occurrences;
}

/** BM25's k1, and low: a passage with several of the terms beats one that repeats a single term. */
const SATURATION = 0.4;
/** BM25's b. */
const LENGTH_EFFECT = 0.5;
/** What a repeat within a passage, and a word that is only akin, count for beside the term itself. */
const [REPEAT, KIN] = [0.3, 0.4];
/**
 * A term counts in part for the passages around it, and less with each step. An answer follows its question and says
 * "it" for what was named, so more is lent onward than back. A little carries through a whole scene.
 */
const NEAR = { onward: 0.35, back: 0.25, fade: 0.5 };
const SCENE = { lent: 0.05, fade: 0.9 };
/** Credit below this is dropped, which also keeps the arithmetic out of the slow range of the tiniest numbers. */
const NEGLIGIBLE = 1e-3;
/** Each term costs a pass over the shelf, and those past the strongest few change no order. */
const MOST_TERMS = 16;
/** A term worth less than this share of the strongest only breaks ties, and lends nothing. */
const LEAST_LENDING = 0.15;

const rarity = (having: number, of: number): number => Math.log(1 + (of - having + 0.5) / (having + 0.5));

/** What one occurrence counts for at each place: less in a long passage. */
function lengthFactors({ passages: { termsEnd } }: Corpus, shelf: Shelf): Float32Array {
  const factors = new Float32Array(shelf.passage.length);
  let total = 0;
  shelf.passage.forEach(
    (passage, place) => (total += factors[place] = termsEnd.at(passage) - termsEnd.at(passage - 1)),
  );
  const average = total / factors.length || 1;
  return factors.map((length) => 1 / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / average));
}

/** Adds to `presence` what each place is lent by those on one side of it. `step` is 1 for onward and -1 for back. */
function lend(own: Float32Array, presence: Float32Array, step: 1 | -1): void {
  const lent = step === 1 ? NEAR.onward : NEAR.back;
  let near = 0;
  let scene = 0;
  for (let place = step === 1 ? 0 : own.length - 1; place >= 0 && place < own.length; place += step) {
    const here = own[place] ?? 0;
    if (here === 0 && scene < NEGLIGIBLE) continue;
    presence[place] = (presence[place] ?? 0) + near + scene;
    near = near * NEAR.fade + here * lent;
    scene = scene * SCENE.fade + here * SCENE.lent;
  }
}

/** BM25 for each place on the shelf, with credit from the passages around it and from its setting. */
export function scorePlaces(corpus: Corpus, shelf: Shelf, terms: readonly WeightedTerm[]): Float32Array {
  const size = shelf.passage.length;
  const factors = lengthFactors(corpus, shelf);
  const scores = new Float32Array(size);
  const own = new Float32Array(size);
  const presence = new Float32Array(size);

  for (const { weight, occurrences } of terms) {
    const places = occurrences.settings.filter((place, i, all) => place !== all[i - 1]);
    const worth = weight * rarity(places.length, size);
    for (const place of places) scores[place] = (scores[place] ?? 0) + worth;
  }
  const strongest = terms
    .map(({ weight, occurrences }) => {
      const having = countDistinct(occurrences.places) || countDistinct(occurrences.kin);
      return { occurrences, worth: having === 0 ? 0 : weight * rarity(having, size) };
    })
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MOST_TERMS);
  for (const { occurrences, worth } of strongest) {
    own.fill(0);
    const count = (place: number, value: number): void => {
      const before = own[place] ?? 0;
      own[place] = before + value * (factors[place] ?? 0) * (before > 0 ? REPEAT : 1);
    };
    for (const place of occurrences.places) count(place, 1);
    for (const place of occurrences.kin) count(place, KIN);
    presence.set(own);
    if (worth >= LEAST_LENDING * (strongest[0]?.worth ?? 0)) {
      lend(own, presence, 1);
      lend(own, presence, -1);
    }
    for (let place = 0; place < size; place++) {
      const here = presence[place] ?? 0;
      if (here > 0) scores[place] = (scores[place] ?? 0) + (worth * here * (SATURATION + 1)) / (here + SATURATION);
    }
  }
  return scores;
}

/** What a question says of its answer, apart from its terms. */
export interface Expectation {
  /** The numbers of the speakers whom it is about. */
  subjects: readonly number[];
  asksWhen: boolean;
}

/** What is known of people comes mostly from their own messages, where they say "I". */
const BY_SUBJECT = 1.6;
const OF_THEMSELVES = 1.1;
const NAMES_TIME = 1.3;
/** The passage that brings a thing into the story describes it, and later ones only refer to it. */
const NOVELTY = 0.07;

/** By how much a passage is likelier than another with the same terms to hold the answer. */
export function likelihood(traits: number, speaker: number, newTerms: number, expected: Expectation): number {
  let factor = 1 + NOVELTY * Math.log1p(newTerms);
  if (expected.subjects.includes(speaker)) factor *= BY_SUBJECT * (traits & TRAIT.firstPerson ? OF_THEMSELVES : 1);
  return expected.asksWhen && traits & TRAIT.namesTime ? factor * NAMES_TIME : factor;
}

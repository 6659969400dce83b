import { TRAIT, type Corpus } from './corpus';
import { countDistinct, type Occurrences, type Shelf } from './occurrences';

export interface WeightedTerm {
  weight: number;
  occurrences: Occurrences;
}

/** `worth` is what one occurrence adds to a score: the term's weight times its rarity. */
interface ValuedTerm {
  worth: number;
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
/** Lending costs passes over the whole shelf, so only the strong terms lend. The others break ties. */
const LENDING = { mostTerms: 10, shareOfStrongest: 0.15 };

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

const saturate = (presence: number): number => (presence * (SATURATION + 1)) / (presence + SATURATION);

function addWithNeighbours(scores: Float32Array, { occurrences, worth }: ValuedTerm, factors: Float32Array): void {
  const own = new Float32Array(scores.length);
  const count = (places: readonly number[], value: number): void => {
    for (const place of places) {
      const before = own[place] ?? 0;
      own[place] = before + value * (factors[place] ?? 0) * (before > 0 ? REPEAT : 1);
    }
  };
  count(occurrences.places, 1);
  count(occurrences.kin, KIN);
  const presence = own.slice();
  lend(own, presence, 1);
  lend(own, presence, -1);
  for (let place = 0; place < scores.length; place++) {
    const here = presence[place] ?? 0;
    if (here > 0) scores[place] = (scores[place] ?? 0) + worth * saturate(here);
  }
}

function addOnce(scores: Float32Array, places: readonly number[], worth: number): void {
  let last = -1;
  for (const place of places) {
    if (place !== last) scores[place] = (scores[place] ?? 0) + worth;
    last = place;
  }
}

/** BM25 for each place on the shelf, with credit from the passages around it and from its setting. */
export function scorePlaces(corpus: Corpus, shelf: Shelf, terms: readonly WeightedTerm[]): Float32Array {
  const size = shelf.passage.length;
  const factors = lengthFactors(corpus, shelf);
  const scores = new Float32Array(size);
  const valued = terms
    .map(({ weight, occurrences }): ValuedTerm => {
      const having = countDistinct(occurrences.places) || countDistinct(occurrences.kin);
      return { occurrences, worth: having === 0 ? 0 : weight * rarity(having, size) };
    })
    .sort((a, b) => b.worth - a.worth);
  const leastLending = LENDING.shareOfStrongest * (valued[0]?.worth ?? 0);
  valued.forEach((term, rank) => {
    if (rank < LENDING.mostTerms && term.worth > leastLending) addWithNeighbours(scores, term, factors);
    else addOnce(scores, term.occurrences.places, term.worth);
  });
  for (const { weight, occurrences } of terms)
    addOnce(scores, occurrences.settings, weight * rarity(occurrences.settings.length, size));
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

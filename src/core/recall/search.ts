import type { Span } from '../spans';
import type { Corpus } from './corpus';
import { findOccurrences, NOWHERE, pairOf, termsIn, type Occurrences } from './occurrences';
import { likelihood, scorePlaces } from './rank';
import { isFollowUp, mayReach, reachOf, reachOfFollowUp, type Reach } from './reach';
import { readTurn, type Sentence, type Word } from './turn';
import { termsOf, type Lexicon } from './words';

export interface Query {
  /** The message being answered. */
  text: string;
  /** The exchange before it. */
  before: string;
  /** The user's message in that exchange. */
  lastTurn?: string;
  /** The numbers of the sources that may be quoted, in story order. */
  searched: ArrayLike<number>;
  /** The numbers of the sources that the request holds. */
  held: ArrayLike<number>;
}

/** A passage: a span of the text of the source at this position of `searched`. */
export interface Hit extends Span {
  source: number;
}

export interface Found {
  /** The best first. */
  hits: Hit[];
  /** The share of the budget that the turn may use. */
  share: number;
}

const NOTHING_FOUND: Found = { hits: [], share: 0 };

const WORD_WEIGHTS: Record<Word['kind'], number> = { name: 1, plain: 1, everyday: 0.55, speaker: 0.2 };
/** For two words that stand side by side in the turn and in the passage, on top of their own weights. */
const PAIR_WEIGHT = 0.4;
/** For the sentences around the one that reaches back. They may name what a bare question is about. */
const ASIDE_WEIGHT = { least: 0.08, most: 0.7 };
const CONTEXT_WEIGHT = { least: 0.07, most: 0.5 };
/** The end of the exchange before is what the turn replies to. */
const CONTEXT = { characters: 1000, terms: 10 };
/** A passage that scores less than this share of the best is padding. */
const LEAST_OF_BEST = 0.3;
/** More than fit in a large budget. */
const MOST_HITS = 120;

function contextOf(before: string, lexicon: Lexicon): string[] {
  const terms = termsOf(before.slice(-CONTEXT.characters), lexicon).filter((term) => !lexicon.everyday.has(term));
  return [...new Set(terms.reverse())].slice(0, CONTEXT.terms);
}

function weighTerms(turn: readonly Sentence[], context: readonly string[], reach: Reach): Map<string, number> {
  const leanedOn = ({ least, most }: typeof ASIDE_WEIGHT): number => least + (most - least) * reach.leaning;
  const weights = new Map<string, number>();
  const raise = (term: string, weight: number): unknown => weights.set(term, Math.max(weight, weights.get(term) ?? 0));
  turn.forEach(({ words }, position) => {
    const focus = reach.focus[position] || leanedOn(ASIDE_WEIGHT);
    words.forEach(({ term, kind }, i) => {
      raise(term, focus * WORD_WEIGHTS[kind]);
      const next = words[i + 1];
      if (!next) return;
      const hasSpeaker = kind === 'speaker' || next.kind === 'speaker';
      raise(pairOf(term, next.term), focus * PAIR_WEIGHT * (hasSpeaker ? WORD_WEIGHTS.speaker : 1));
    });
  });
  for (const term of context) raise(term, leanedOn(CONTEXT_WEIGHT));
  return weights;
}

/** The places that are worth quoting, the best first. Of equals, the later is the more likely to be still true. */
function bestPlaces(scores: Float32Array, most: number): number[] {
  let floor = scores.reduce((best, score) => Math.max(best, score), Number.MIN_VALUE) * LEAST_OF_BEST;
  let best: number[] = [];
  const prune = (): number[] => best.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || b - a).slice(0, most);
  scores.forEach((score, place) => {
    if (score === 0 || score < floor || best.push(place) < 2 * most) return;
    best = prune();
    floor = scores[best.at(-1) ?? 0] ?? floor;
  });
  return prune();
}

function searchFor(turn: readonly Sentence[], judge: typeof reachOf, corpus: Corpus, query: Query): Found {
  const isHeld = termsIn(corpus, query.held);
  if (!mayReach(turn, (term) => corpus.vocabulary.has(term) && !isHeld(term))) return NOTHING_FOUND;
  const context = contextOf(query.before, corpus.lexicon);
  const phrases = [...turn.map(({ words }) => words.map(({ term }) => term)), ...context.map((term) => [term])];
  const { shelf, found } = findOccurrences(corpus, phrases, query.searched);
  const of = (term: string): Occurrences => found.get(term) ?? NOWHERE;
  const reach = judge(turn, { size: shelf.passage.length, of, isHeld });
  if (!reach) return NOTHING_FOUND;

  const terms = Array.from(weighTerms(turn, context, reach), ([term, weight]) => ({ weight, occurrences: of(term) }));
  const asking = turn.filter((_, i) => reach.focus[i] === 1);
  const expected = {
    subjects: asking.flatMap(({ subjects }) => subjects),
    asksWhen: asking.some(({ asksWhen }) => asksWhen),
  };
  const { traits, textEnd } = corpus.passages;
  const scores = scorePlaces(corpus, shelf, terms).map((score, place) => {
    if (score === 0 || reach.only?.has(place) === false) return 0;
    const speaker = corpus.sources.speaker.at(query.searched[shelf.source[place] ?? 0] ?? 0);
    return score * likelihood(traits.at(shelf.passage[place] ?? 0), speaker, shelf.newTerms[place] ?? 0, expected);
  });
  const hits = bestPlaces(scores, reach.most ?? MOST_HITS).map((place): Hit => {
    const [source = 0, passage = 0] = [shelf.source[place], shelf.passage[place]];
    return { source, from: shelf.source[place - 1] === source ? textEnd.at(passage - 1) : 0, to: textEnd.at(passage) };
  });
  return { hits, share: reach.share };
}

/** The passages that a turn reaches back to. The same sources and turn always give the same result. */
export function search(corpus: Corpus, query: Query): Found {
  const turn = readTurn(query.text, corpus);
  const found = searchFor(turn, reachOf, corpus, query);
  if (found.hits.length > 0 || !query.lastTurn || !isFollowUp(turn)) return found;
  return searchFor(readTurn(query.lastTurn, corpus), reachOfFollowUp, corpus, query);
}

// The main retriever: the passages that share words with a message.
import { TRAIT } from './corpus';
import { pairOf } from './occurrences';
import type { Past, Scores, Weights } from './past';
import type { Sentence, TurnWord } from './turn';

/** A sentence that is searched for. */
export interface Cue {
  sentence: Sentence;
  weights: Weights;
  /** How well its best passage matches, where 1 is about one word that no other passage has. */
  match: number;
}

/** A statement's verbs and everyday words are often gestures. In a question, each word says what is wanted. */
const KIND_WEIGHTS: Record<'statement' | 'question', Record<TurnWord['kind'], number>> = {
  statement: { name: 1.1, thing: 1, plain: 0.8, everyday: 0.35, speaker: 0.2 },
  question: { name: 1.1, thing: 1, plain: 1, everyday: 0.55, speaker: 0.2 },
};
/** For two words that stand side by side in the sentence and in the passage, on top of their own weights. */
const PAIR_WEIGHT = 0.4;
/** A speaker's name is in too many messages to score, yet "What did Mira buy?" reaches back by it. */
const ABOUT_SPEAKER = { statement: 0.5, question: 1.3 };

/** @param shareOf How much a term counts, from 0 to 1, apart from its kind. */
export function cueOf(past: Past, sentence: Sentence, shareOf: (term: string) => number = () => 1): Cue {
  const { words, asks, subjects } = sentence;
  const form = asks ? 'question' : 'statement';
  const weightOf = ({ term, kind }: TurnWord): number => KIND_WEIGHTS[form][kind] * shareOf(term);
  const weights = new Map(words.map((word) => [word.term, weightOf(word)]));
  words.forEach((word, i) => {
    const next = words[i + 1];
    if (next) weights.set(pairOf(word.term, next.term), PAIR_WEIGHT * Math.min(weightOf(word), weightOf(next)));
  });
  const best = past.best(weights);
  return { sentence, weights, match: best + (subjects.length > 0 ? ABOUT_SPEAKER[form] * Math.min(1, 2 * best) : 0) };
}

/** A question leads its message even when another sentence matches somewhat better. */
const QUESTION_LEAD = 1.6;
const LEAST_FOCUS = 0.08;

const salienceOf = ({ match, sentence }: Cue): number => match * (sentence.asks ? QUESTION_LEAD : 1);

/** The sentence of a message that most reaches back. */
export const leadOf = (cues: readonly Cue[]): Cue | undefined =>
  cues.toSorted((a, b) => salienceOf(b) - salienceOf(a))[0];

/**
 * The weights of a whole message, times `share`, laid over `base`. Sentences that match less well than the leading one
 * count for less, so that a question is not drowned by the action before it and the small talk after it.
 */
export function weightsOf(cues: readonly Cue[], share = 1, base: Weights = new Map()): Weights {
  const weights = new Map(base);
  const best = Math.max(Number.MIN_VALUE, ...cues.map(salienceOf));
  for (const cue of cues) {
    const focus = share * Math.max(LEAST_FOCUS, (salienceOf(cue) / best) ** 2);
    for (const [term, weight] of cue.weights) weights.set(term, Math.max(weights.get(term) ?? 0, focus * weight));
  }
  return weights;
}

/** A passage that scores less than this share of the best is padding. */
const LEAST_OF_BEST = 0.25;
/** What is known of people comes mostly from their own messages, where they say "I". */
const BY_SUBJECT = 1.6;
const OF_THEMSELVES = 1.1;
const NAMES_TIME = 1.3;
/** The passage that brings a thing into the story describes it, and later ones only refer to it. */
const NOVELTY = 0.07;

/** BM25, raised for the passages that are likelier to hold what the leading sentence is after. */
export function byWords(past: Past, weights: Weights, { subjects, asksWhen }: Sentence): Scores {
  const scores = past.score(weights, LEAST_OF_BEST);
  for (const [place, score] of scores) {
    const traits = past.corpus.passages.traits.at(past.passageAt(place));
    let factor = 1 + NOVELTY * Math.log1p(past.shelf.newTerms[place] ?? 0);
    if (subjects.includes(past.speakerAt(place) ?? NaN))
      factor *= BY_SUBJECT * (traits & TRAIT.firstPerson ? OF_THEMSELVES : 1);
    if (asksWhen && traits & TRAIT.namesTime) factor *= NAMES_TIME;
    scores.set(place, score * factor);
  }
  return scores;
}

// A question that was asked before. It matches the turn better than its answer does, and the model may have answered
// it wrongly, so that exchange is ranked apart from the story.
import type { Past } from './past';
import type { Sentence } from './turn';

/** The share of their terms that two questions have in common when they are the same question. */
const SAME_QUESTION = 0.7;

export interface Asking {
  /** The place of the question. */
  question: number;
  /** The places of the message after it. */
  answer: number[];
}

/** The earlier askings of this question, in story order. */
export function askingsOf(past: Past, { words, asks }: Sentence): Asking[] {
  const terms = [...new Set(words.map(({ term }) => term))];
  const numbers = new Set(terms.map((term) => past.corpus.vocabulary.get(term)));
  const isSame = (question: Uint32Array): boolean => {
    const own = [...new Set(question)];
    return own.filter((number) => numbers.has(number)).length >= SAME_QUESTION * Math.max(own.length, terms.length);
  };
  // Most of the terms must be there, so one of the two rarest is.
  const rarest = asks ? terms.toSorted((a, b) => past.worth(b) - past.worth(a)).slice(0, 2) : [];
  return [...new Set(rarest.flatMap((term) => past.mentions(term)))]
    .filter((place) => past.corpus.questionsIn(past.passageAt(place)).some(isSame))
    .sort((a, b) => a - b)
    .map((question) => {
      const { source } = past.shelf;
      const answer: number[] = [];
      for (let at = question + 1; at < past.storyEnd && (source[at] ?? 0) <= (source[question] ?? 0) + 1; at++)
        if (source[at] !== source[question]) answer.push(at);
      return { question, answer };
    });
}

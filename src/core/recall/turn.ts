// Reads a message that is searched for: the user's turn, or the exchange before it.
import type { Corpus } from './corpus';
import { ASKS_WHEN } from './english';
import { isQuestion, sentencesOf } from './passages';
import { termsOf, wordsOf } from './words';

export interface TurnWord {
  term: string;
  /**
   * In "Mira sees Borin hide his amber locket", `speaker` is Mira, who writes in the chat, and `name` is Borin.
   * "Amber" and "locket" are each a `thing`, since they follow an article or a possessive. "Sees" is `everyday`, a word
   * of gestures or small talk, and "hide" is `plain`.
   */
  kind: 'speaker' | 'name' | 'thing' | 'everyday' | 'plain';
}

export const isTopic = ({ kind }: TurnWord): boolean => kind !== 'everyday' && kind !== 'speaker';

export interface Sentence {
  words: TurnWord[];
  asks: boolean;
  asksWhen: boolean;
  /** It has "it", "she" or the like, which stand for something said before. */
  refersBack: boolean;
  /** The numbers of the speakers whom it is about. "Mira, what did I say?" is not about Mira. */
  subjects: number[];
}

/** Of a longer message, the start and the end are read. */
const LONGEST_TURN = 4000;
/**
 * These are sentences by themselves: an action between asterisks (one or two words are emphasis), and a spoken
 * question, so that the "she asked" after it is no part of it.
 */
const SET_APART = /(\*[^*\s]+(?: [^*\s]+){2,}\*|["“«„「][^"“”«»„「」\n]*[?？]!?["”»“」])/;
/** A name that opens or closes a sentence, set off by a comma. */
const ADDRESS = /^\W*(?:\p{L}+,? )?\p{Lu}\p{L}+,|, \p{Lu}\p{L}+\W*$/gu;

const PRONOUN =
  /(?<!\p{L})(?:it|he|him|his|she|her|they|them|er|ihn|ihm|elle|él|ella|он|она|они|его|её)(?!\p{L})|[它他她]|それ|あれ|彼/iu;

function readClause(text: string, { lexicon, written, vocabulary }: Corpus, speakers: readonly string[][]): TurnWord[] {
  // Without articles to go by, as in Russian or Chinese, any word may be a thing.
  const hasArticles = lexicon.determiners.size > 0;
  let followsArticle = false;
  return wordsOf(text).flatMap((word, position): TurnWord[] => {
    const term = lexicon.termOf(word);
    const isThing = followsArticle || !hasArticles;
    if (term === '') followsArticle = lexicon.determiners.has(word.toLowerCase());
    else if (/['’]s$/.test(word)) followsArticle = true;
    if (term === '') return [];

    const isCapital = lexicon.capitalsMarkNames && /^\p{Lu}\p{Ll}/u.test(word);
    // "Mel" is Melanie.
    const isThis = (part: string): boolean => part === term || (isCapital && term.length > 2 && part.startsWith(term));
    if (speakers.some((name) => name.some(isThis))) return [{ term, kind: 'speaker' }];
    if (lexicon.everyday.has(term)) return [{ term, kind: 'everyday' }];
    // "Borin" is never in lower case. "The Gentleman" is, but it also has a capital inside sentences, as it does here.
    const number = vocabulary.get(term) ?? NaN;
    const isName = isCapital && (!written.lowerCase.has(number) || (position > 0 && written.capital.has(number)));
    return [{ term, kind: isName ? 'name' : isThing ? 'thing' : 'plain' }];
  });
}

export function readTurn(whole: string, corpus: Corpus): Sentence[] {
  const half = LONGEST_TURN / 2;
  const text = whole.length > LONGEST_TURN ? `${whole.slice(0, half)}\n${whole.slice(-half)}` : whole;
  const speakers = Array.from(corpus.speakers.keys(), (name) => termsOf(name, corpus.lexicon));
  const sentences = text
    .split(SET_APART)
    .flatMap((part) => sentencesOf(part).map(({ from, to }) => part.slice(from, to)));
  return sentences.map((sentence) => {
    const about = termsOf(sentence.replace(ADDRESS, ' '), corpus.lexicon);
    return {
      words: sentence.split(/[,;:—]/).flatMap((clause) => readClause(clause, corpus, speakers)),
      asks: isQuestion(sentence),
      asksWhen: ASKS_WHEN.test(sentence),
      refersBack: PRONOUN.test(sentence),
      subjects: speakers.flatMap((name, number) => (name.some((term) => about.includes(term)) ? [number] : [])),
    };
  });
}

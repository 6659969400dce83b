import { FIRST_PERSON, TIME_WORDS } from './english';
import { isQuestion, passagesOf, sentencesOf } from './passages';
import { wordsOf, type Lexicon } from './words';

/** A message, or a note such as a chapter, as it may be quoted. */
export interface CorpusSource {
  text: string;
  speaker: string;
  /** Words that are searched and not quoted, such as when and where it was. */
  setting: string;
}

/** What a passage is like, apart from its terms. They are bits of one number. */
export const TRAIT = { namesTime: 1, firstPerson: 2 };

const traitsOf = (text: string): number =>
  (TIME_WORDS.test(text) ? TRAIT.namesTime : 0) | (FIRST_PERSON.test(text) ? TRAIT.firstPerson : 0);

const INNER_CAPITAL = /(?<=\p{Ll},? )\p{Lu}\p{Ll}+/gu;

/** A list of whole numbers at four bytes each, with little unused room. */
class NumberColumn {
  values = new Uint32Array(64);
  length = 0;

  push(value: number): void {
    if (this.length === this.values.length) {
      const larger = new Uint32Array(Math.ceil(this.length * 1.2));
      larger.set(this.values);
      this.values = larger;
    }
    this.values[this.length++] = value;
  }

  /** 0 before the start, so that in a column of ends `at(i - 1)` is where item `i` starts. */
  at(index: number): number {
    return index < 0 ? 0 : (this.values[index] ?? 0);
  }
}

function numberIn(numbers: Map<string, number>, key: string): number {
  if (!numbers.has(key)) numbers.set(key, numbers.size);
  return numbers.get(key) ?? 0;
}

/**
 * The index: every source's terms as numbers, in the order of its text, and none of the text itself.
 * A search reads all the sources that it is given, which takes milliseconds for a million terms. So there are no lists
 * by term to keep up to date, and hiding a message only means leaving its number out of the next search.
 */
export class Corpus {
  readonly vocabulary = new Map<string, number>();
  readonly speakers = new Map<string, number>();
  /** The numbers of the terms that have been written with a capital inside a sentence, and of those without one. */
  readonly written = { capital: new Set<number>(), lowerCase: new Set<number>() };
  /** By term number, how often it occurs in all sources and their settings. */
  readonly counts: number[] = [];
  readonly terms = new NumberColumn();
  /** By passage: where its text ends in its source, where its terms and its questions end, and its traits. */
  readonly passages = {
    textEnd: new NumberColumn(),
    termsEnd: new NumberColumn(),
    questionsEnd: new NumberColumn(),
    traits: new NumberColumn(),
  };
  /** By sentence that asks something: where its terms start and end. */
  readonly questions = { from: new NumberColumn(), to: new NumberColumn() };
  /** By source: where its passages end, its speaker, and where the terms of its setting end. */
  readonly sources = { passagesEnd: new NumberColumn(), speaker: new NumberColumn(), settingEnd: new NumberColumn() };
  readonly settingTerms = new NumberColumn();
  /** The term numbers of the words in the sources being added. Stemming is the slow part of indexing. */
  private readonly stemmed = new Map<string, number>();

  constructor(readonly lexicon: Lexicon) {}

  /** Sources are numbered from 0 in the order that they are added. */
  add(sources: readonly CorpusSource[]): void {
    for (const { text, speaker, setting } of sources) {
      for (const { from, to } of passagesOf(text)) {
        this.addPassage(text.slice(from, to));
        this.passages.textEnd.push(to);
      }
      this.addTerms(this.settingTerms, setting);
      this.sources.passagesEnd.push(this.passages.textEnd.length);
      this.sources.speaker.push(numberIn(this.speakers, speaker));
      this.sources.settingEnd.push(this.settingTerms.length);
    }
    this.stemmed.clear();
  }

  termsOfPassage(passage: number): Uint32Array {
    return this.terms.values.subarray(this.passages.termsEnd.at(passage - 1), this.passages.termsEnd.at(passage));
  }

  /** The term numbers of each question in a passage. */
  questionsIn(passage: number): Uint32Array[] {
    const first = this.passages.questionsEnd.at(passage - 1);
    return Array.from({ length: this.passages.questionsEnd.at(passage) - first }, (_, i) =>
      this.terms.values.subarray(this.questions.from.at(first + i), this.questions.to.at(first + i)),
    );
  }

  private addPassage(passage: string): void {
    for (const { from, to } of sentencesOf(passage)) {
      const [sentence, start] = [passage.slice(from, to), this.terms.length];
      this.addTerms(this.terms, sentence);
      if (!isQuestion(sentence)) continue;
      this.questions.from.push(start);
      this.questions.to.push(this.terms.length);
    }
    for (const name of passage.match(INNER_CAPITAL) ?? []) this.written.capital.add(this.stemmed.get(name) ?? -1);
    this.passages.termsEnd.push(this.terms.length);
    this.passages.questionsEnd.push(this.questions.to.length);
    this.passages.traits.push(traitsOf(passage));
  }

  private addTerms(column: NumberColumn, text: string): void {
    for (const word of wordsOf(text)) {
      let number = this.stemmed.get(word);
      if (number === undefined) {
        const term = this.lexicon.termOf(word);
        number = term === '' ? -1 : numberIn(this.vocabulary, term);
        this.stemmed.set(word, number);
        if (/^\p{Ll}/u.test(word)) this.written.lowerCase.add(number);
      }
      if (number < 0) continue;
      column.push(number);
      this.counts[number] = (this.counts[number] ?? 0) + 1;
    }
  }
}

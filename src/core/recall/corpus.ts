import { FIRST_PERSON, TIME_WORDS } from './english';
import { passagesOf } from './passages';
import { wordsOf, type Lexicon } from './words';

/** A message or a chapter, as it may be quoted. */
export interface Source {
  text: string;
  speaker: string;
  /** When and where it was. It is searched, and not quoted. */
  setting: string;
}

/** What a passage is like, apart from its terms. They are bits of one number. */
export const TRAIT = { namesTime: 1, firstPerson: 2 };

const traitsOf = (text: string): number =>
  (TIME_WORDS.test(text) ? TRAIT.namesTime : 0) | (FIRST_PERSON.test(text) ? TRAIT.firstPerson : 0);

const INNER_CAPITAL = /(?<=\p{Ll},? )\p{Lu}\p{Ll}+/gu;

/** A list of whole numbers at four bytes each, with little unused room. */
class Column {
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
 * A search reads all that it is allowed to, which takes milliseconds for a million terms. So there are no lists by
 * term to keep true, and a source that is not named in a search cannot so much as change a score.
 */
export class Corpus {
  readonly vocabulary = new Map<string, number>();
  readonly speakers = new Map<string, number>();
  /** The numbers of the terms that have been written with a capital inside a sentence. */
  readonly names = new Set<number>();
  readonly terms = new Column();
  /** By passage: where its text ends in its source, where its terms end, and its traits. */
  readonly passages = { textEnd: new Column(), termsEnd: new Column(), traits: new Column() };
  /** By source: where its passages end, its speaker, and where the terms of its setting end. */
  readonly sources = { passagesEnd: new Column(), speaker: new Column(), settingEnd: new Column() };
  readonly settingTerms = new Column();

  constructor(readonly lexicon: Lexicon) {}

  /** Sources are numbered from 0 in the order that they are added. */
  add(sources: readonly Source[]): void {
    const stemmed = new Map<string, number>();
    const addTerms = (column: Column, text: string): void => {
      for (const word of wordsOf(text)) {
        let number = stemmed.get(word);
        if (number === undefined) {
          const term = this.lexicon.termOf(word);
          number = term === '' ? -1 : numberIn(this.vocabulary, term);
          stemmed.set(word, number);
        }
        if (number >= 0) column.push(number);
      }
    };
    for (const { text, speaker, setting } of sources) {
      for (const { from, to } of passagesOf(text)) {
        const passage = text.slice(from, to);
        addTerms(this.terms, passage);
        for (const name of passage.match(INNER_CAPITAL) ?? []) this.names.add(stemmed.get(name) ?? -1);
        this.passages.textEnd.push(to);
        this.passages.termsEnd.push(this.terms.length);
        this.passages.traits.push(traitsOf(passage));
      }
      addTerms(this.settingTerms, setting);
      this.sources.passagesEnd.push(this.passages.textEnd.length);
      this.sources.speaker.push(numberIn(this.speakers, speaker));
      this.sources.settingEnd.push(this.settingTerms.length);
    }
  }
}

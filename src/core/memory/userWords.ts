import type { Recap } from '../stored/recaps';
import type { Placed } from './tree';

const sentences = new Intl.Segmenter(undefined, { granularity: 'sentence' });
const sentencesOf = (text: string): string[] => Array.from(sentences.segment(text), ({ segment }) => segment);

/** The sentences of `text` that `original` lacks. */
export function addedSentences(text: string, original: string): string {
  const known = new Set(sentencesOf(original).map((sentence) => sentence.trim()));
  return sentencesOf(text)
    .filter((sentence) => !known.has(sentence.trim()))
    .join('')
    .trim();
}

const words = new Intl.Segmenter(undefined, { granularity: 'word' });
export const wordsIn = (text: string): string[] =>
  Array.from(words.segment(text.toLowerCase())).flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));

/** The sentences that are in any of `earlier` and not in `text`. */
export function removedSentences(text: string, earlier: readonly string[]): string[] {
  const kept = new Set(sentencesOf(text).map((sentence) => sentence.trim()));
  const all = earlier.flatMap(sentencesOf).map((sentence) => sentence.trim());
  return [...new Set(all)].filter((sentence) => sentence !== '' && !kept.has(sentence));
}

/** What the user's edits have done to a recap. */
interface Edits {
  /** The sentences that they wrote or changed. */
  written: string;
  /** Those of them that are not the model's sentences reworded. */
  added: string;
  struck: readonly string[];
}

const UNEDITED: Edits = { written: '', added: '', struck: [] };
const known = new WeakMap<Recap, Edits & { text: string }>();

function readEdits({ edited, text, original, struck: stored }: Recap): Edits {
  const struck = stored ?? removedSentences(text, original === undefined ? [] : [original]);
  if (!edited || original === undefined) return { written: edited ? text : '', added: '', struck };
  const written = addedSentences(text, original);
  const gone = removedSentences(text, [original]).map((sentence) => new Set(wordsIn(sentence)));
  const isReworded = (own: string[]): boolean =>
    gone.some((old) => own.filter((word) => old.has(word)).length * 2 >= Math.min(own.length, old.size));
  const added = sentencesOf(written).filter((sentence) => !isReworded(wordsIn(sentence)));
  return { written, added: added.join('').trim(), struck };
}

function editsOf(recap: Recap): Edits {
  if (!recap.edited && !recap.struck) return UNEDITED;
  if (known.get(recap)?.text !== recap.text) known.set(recap, { ...readEdits(recap), text: recap.text });
  return known.get(recap) ?? UNEDITED;
}

/**
 * The user's sentences in a recap, which are sent even when the recap itself is not. Of a withheld recap only those
 * that they added: a sentence that they reworded may tell of the barred message. Of a deleted or unseen scene, none.
 */
export function userWords({ recap, withheldFor }: Pick<Placed, 'recap' | 'withheldFor'>): string {
  if (withheldFor === undefined) return editsOf(recap).written;
  return withheldFor === 'deleted' || withheldFor === 'unseen' ? '' : editsOf(recap).added;
}

/** The sentences that the user has taken out of a recap. */
export const struckFrom = (recap: Recap): readonly string[] => editsOf(recap).struck;

import type { Recap } from '../stored/recaps';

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

const known = new WeakMap<Recap, { text: string; words: string }>();

/** The sentences of a recap that the user wrote or changed. They are sent even when the recap itself is not. */
export function userWords(recap: Recap): string {
  const { edited, text, original } = recap;
  if (!edited) return '';
  if (original === undefined) return text;
  if (known.get(recap)?.text !== text) known.set(recap, { text, words: addedSentences(text, original) });
  return known.get(recap)?.words ?? '';
}

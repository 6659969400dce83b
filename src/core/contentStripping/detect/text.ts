import { STOPS } from '../shape/source';

/** Scripts that are written without spaces. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
/** About how many of their characters say what one English word does. */
const CHARACTERS_PER_WORD = 1.7;
/** A line's ending is judged by its last few characters, so that a long one costs no more. */
const ENDING = 12;
const SENTENCE_END = new RegExp(`(?:[${STOPS}~～]|—(?=["”]))[ *_"'“”‘’«»」』)）\\]】║│|\\p{So}\\uFE0F]*$`, 'u');
const SENTENCE_BREAK = /(?<!\b(?:\p{Lu}\p{Ll}{0,2}|\d+))[.!?…]+["”*)]*(?= |$)|[。！？।؟]+/gu;

export const withoutTags = (text: string): string =>
  text.replace(/<\/?\p{L}[\p{L}\p{N}_-]{0,39}(?:\s[^<>|｜]*|\/)?>/gu, '');
export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** The length of a text in words, or in what would be words in a script without spaces. Numbers do not count. */
export function wordCount(text: string): number {
  const spaced = text.replace(UNSPACED, '');
  return (spaced.match(/\p{L}[\p{L}\p{M}'’]*/gu)?.length ?? 0) + (text.length - spaced.length) / CHARACTERS_PER_WORD;
}

/** Whether the text ends as a sentence does. The dots of `7 p.m.` end none. */
export function isSentence(text: string): boolean {
  const ending = text.trimEnd().slice(-ENDING);
  return SENTENCE_END.test(ending) && !/\d ?[ap]\.m\.\W*$/i.test(ending);
}

export const sentenceCount = (text: string): number => text.match(SENTENCE_BREAK)?.length ?? 0;

/** Whether the text opens with speech in quotation marks. */
export const isQuoted = (text: string): boolean => /^[*_ ]{0,3}["“„«»「]/.test(text);

import { LABEL_END } from '../../lines/labels';
import type { ValueList } from './shape';

/** Pieces of regex source that the forms share. They are written for the flags `gimu`. */

/** Lengths in characters. Each bounds how far a regex looks, which keeps it linear and keeps it out of long story. */
export const LONGEST = {
  /** A bullet, an icon and bold marks. */
  marks: 9,
  /** "Relationship with Mira" */
  label: 24,
  /** A few words: half a field, or all that may stand before a label. */
  phrase: 40,
  /** "The back room of the old customs shed, by the stairs", with room to spare. Also a title or a drawn line. */
  value: 80,
  /** A field that the model added, with a list for its value. */
  field: 120,
  /** A whole block on one line. */
  line: 300,
  /** A block in brackets that was cut off. */
  block: 2000,
};

/** Marks that end a sentence. */
export const STOPS = '.!?…。！？।؟';
export const NEWLINE = String.raw`\r?\n`;
/** A line break and up to two blank lines. */
export const BREAK = String.raw`(?:[ \r]*\n){1,3}`;
/** The end of the reply; `$` is only the end of a line. */
export const END = '(?![^])';
/** Placed after `$`: the line did not end as a sentence or a quotation. */
export const UNSPOKEN = `(?<![${STOPS}"”»」~—][ *_)]{0,3})`;
export { LABEL_END };

export const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The inside of a character class that holds the text's characters. */
export const members = (text: string): string => [...new Set(text)].join('').replace(/[\\\]^[-]/g, '\\$&');

/** Matches one of the sources. Those that are empty or false are left out. */
export function anyOf(...sources: (string | false | undefined)[]): string {
  const list = [...new Set(sources.filter(Boolean))];
  return list.length === 1 ? list.join('') : `(?:${list.join('|')})`;
}

/** Matches the text with any numbers in place of its own, and with its drawn lines at any length. */
export function loosely(text: string): string {
  return text.replace(/\d+|([-=_~─━═])\1{2,}|[^]/gu, (piece, drawn?: string) => {
    if (/^\d/.test(piece)) return String.raw`\d+`;
    return drawn ? `${drawn}{3,${LONGEST.value}}` : escape(piece);
  });
}

/** Whatever may dress the start of a line: indentation, bullets, numbers, emphasis, icons and, with `markup`, tags. */
export function leadSource(markup: boolean): string {
  return markup
    ? String.raw`(?:<[^<>\n]*>|[^\p{L}<"“\n]){0,${LONGEST.phrase}}`
    : String.raw`[^\p{L}"“\n]{0,${LONGEST.phrase}}`;
}

/** One of the labels. */
export function labelSource(labels: readonly string[]): string {
  const words = labels.filter((label) => /\p{L}/u.test(label));
  const icons = labels.filter((label) => !words.includes(label));
  return anyOf(words.length > 0 && anyOf(...words.map(escape)) + LABEL_END, ...icons.map(escape));
}

/** Separators that look alike, which models mix up. */
const TWINS = ['|｜¦│┃', '/／', ',，', '•·・'];

/** Looks ahead for a list of bare values. `other` matches any character that the list may hold. */
export function listSource({ separator, fewest, holds }: ValueList, other: string): string {
  const value = { clock: String.raw`\d[:：]\d\d`, number: String.raw`\d`, words: '' }[holds];
  const twins = TWINS.find((marks) => marks.includes(separator));
  const mark = twins ? `[${twins}]` : escape(separator);
  const cell = `(?:(?!${mark})${other}){1,${LONGEST.value}}${mark}`;
  return `${value && `(?=${other}{0,${LONGEST.line}}${value})`}(?=(?:${cell}){${fewest}})`;
}

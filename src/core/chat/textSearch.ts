import type { Pace } from '../pace';

// The window's search: it finds the texts that have all of some words, whatever their order, case and accents.

/** A word or phrase that is searched for. `Ann` is found `anywhere` in "planning", and as a `wholeWord` in "Ann's". */
interface SearchTerm {
  anywhere: RegExp;
  wholeWord: RegExp;
}

/** A text must have all of these. */
export type Query = readonly SearchTerm[];

/** Each term is a pass over the whole chat, and a pasted paragraph is told from others by its first few. */
const MOST_TERMS = 12;
const LONGEST_TERM = 200;
/** Texts that are searched between two looks at the clock. */
const LOT = 50;
/** The characters of a snippet, and how many of them come before the match. */
const SNIPPET = { length: 160, lead: 40 };

const ACCENTS = String.raw`[\u0300-\u036f]`;
/** Letters whose stroke Unicode does not count as an accent. */
const STROKED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ı: 'i' };

const baseOf = (letter: string): string => STROKED[letter] ?? letter.normalize('NFD').charAt(0).toLowerCase();

/** For each Latin, Greek and Cyrillic letter, all the letters that differ from it only by accents: "e" gives "eèéêë…". */
function accentedForms(): Map<string, string> {
  const byBase = new Map<string, string>();
  const letters = Array.from({ length: 0x2000 }, (_, code) => String.fromCharCode(code)).filter((letter) =>
    /(?=\p{L})[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]/u.test(letter),
  );
  for (const letter of letters) byBase.set(baseOf(letter), (byBase.get(baseOf(letter)) ?? '') + letter);
  return new Map(letters.map((letter) => [letter, byBase.get(baseOf(letter)) ?? letter]));
}

let forms: Map<string, string> | undefined;

function sourceOf(term: string): string {
  return term.replace(new RegExp(String.raw`\s+|([^])(${ACCENTS}*)`, 'gu'), (_, character?: string, accents = '') => {
    if (character === undefined) return String.raw`\s+`;
    const alike = (forms ??= accentedForms()).get(character);
    if (alike) return `[${alike}]${ACCENTS}*`;
    return (/['’]/.test(character) ? "['’]" : character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&')) + String(accents);
  });
}

/** Each word is a term, and so is a "phrase in quotes". */
export function parseQuery(input: string): Query {
  return Array.from(input.matchAll(/["“]([^"“”]+)["”]|[^\s"“”]+/g), ([word, phrase]) => (phrase ?? word).trim())
    .filter((term) => term !== '')
    .slice(0, MOST_TERMS)
    .map((term) => sourceOf(Array.from(term).slice(0, LONGEST_TERM).join('')))
    .map((source) => ({
      anywhere: new RegExp(source, 'iu'),
      wholeWord: new RegExp(String.raw`(?<![\p{L}\p{N}])${source}(?![\p{L}\p{N}])`, 'iu'),
    }));
}

/** The items that have every term. Those that have them all as whole words come first, and each part keeps its order. */
export async function search<T>(
  items: readonly T[],
  textOf: (item: T) => string,
  query: Query,
  pace: Pace,
): Promise<T[]> {
  const [asWords, inWords]: [T[], T[]] = [[], []];
  for (let from = 0; from < items.length && query.length > 0; from += LOT) {
    for (const item of items.slice(from, from + LOT)) {
      const text = textOf(item);
      if (query.every(({ anywhere }) => anywhere.test(text)))
        (query.every(({ wholeWord }) => wholeWord.test(text)) ? asWords : inWords).push(item);
    }
    await pace();
  }
  return [...asWords, ...inWords];
}

export interface SearchSnippet {
  before: string;
  match: string;
  after: string;
}

/** A cut may fall inside an emoji, whose half would be drawn as a box. */
const tidy = (text: string): string => text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '').replace(/\s+/g, ' ');

/** One line around the first term's match. With no query or no match, the text's opening words. */
export function snippetOf(text: string, [term]: Query = []): SearchSnippet {
  const found = term?.wholeWord.exec(text) ?? term?.anywhere.exec(text);
  const [from, to] = found ? [found.index, found.index + found[0].length] : [0, 0];
  const start = Math.max(0, from - SNIPPET.lead);
  const end = Math.max(to, start + SNIPPET.length);
  const [before, after] = [tidy(text.slice(start, from)), tidy(text.slice(to, end))];
  return {
    // Whole words, in the scripts that have spaces.
    before: start > 0 ? `…${before.replace(/^\S{0,20} /, '')}` : before,
    match: tidy(text.slice(from, to)),
    after: end < text.length ? `${after.replace(/ \S{0,20}$/, '')}…` : after,
  };
}

// The window's search: plain text, in any order and letter case. Recall ranks passages, and is another thing.

/** A text must match all of these. */
export type Query = readonly RegExp[];

/** Each term is a pass over the whole chat, and a pasted paragraph is told from others by its first few. */
const MOST_TERMS = 12;
const LONGEST_TERM = 200;
/** Texts that are searched between two looks at the clock. */
const LOT = 200;
/** The characters of a snippet, and how many of them come before the match. */
const SNIPPET = { length: 160, lead: 40 };

const literal = (term: string): string =>
  term
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/['’]/g, "['’]")
    .replace(/\s+/g, '\\s+');

/** Each word is a term, and so is a "phrase in quotes". */
export function parseQuery(input: string): Query {
  return Array.from(input.matchAll(/["“]([^"“”]+)["”]|[^\s"“”]+/g), ([word, phrase]) => (phrase ?? word).trim())
    .filter((term) => term !== '')
    .slice(0, MOST_TERMS)
    .map((term) => new RegExp(literal(term.slice(0, LONGEST_TERM)), 'i'));
}

export async function search<T>(
  items: readonly T[],
  textOf: (item: T) => string,
  query: Query,
  pace: () => Promise<void>,
): Promise<T[]> {
  const found: T[] = [];
  for (let from = 0; from < items.length && query.length > 0; from += LOT) {
    for (const item of items.slice(from, from + LOT)) {
      const text = textOf(item);
      if (query.every((term) => term.test(text))) found.push(item);
    }
    await pace();
  }
  return found;
}

export interface Snippet {
  before: string;
  match: string;
  after: string;
}

/** A cut may fall inside an emoji, whose half would be drawn as a box. */
const tidy = (text: string): string => text.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '').replace(/\s+/g, ' ');

/** One line around the first term's match. With no query or no match, the text's opening words. */
export function snippetOf(text: string, [term]: Query = []): Snippet {
  const found = term?.exec(text);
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

/** What a recap was made from. */
export interface Material {
  text: string;
  speakers: readonly string[];
}

/** How much of a reply's vocabulary comes from its material. A term is the stem of a word that carries meaning. */
export interface Overlap {
  /** The reply names a speaker. These names are not terms, since a refusal or a new turn has them too. */
  named: boolean;
  /** How many of the reply's terms the material has. */
  shared: number;
  /** `shared` as a part of all the reply's terms, less what any text would share with material of this length. */
  share: number;
  /** The material has too few terms to judge by: a true recap of "Hi." and "Hello." may share none. */
  slight: boolean;
}

/** English words that any two texts share. Most such words are shorter, in every language, and those are left out too. */
const COMMON =
  /^(?:about|after|also|back|been|could|from|have|here|into|just|like|more|only|other|over|said|some|th[ae]n|that|the(?:ir|m|re|se|y)|this|were|what|when|where|which|while|will|with|would|your)$/;
const SHORTEST_WORD = 4;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
/** Scripts with no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const INFLECTION = /(?<=.{3})(?:ing|ed|es|s|[aeiouy]|[аеиоуыьюяй]{1,2})$/u;
const STEM_LETTERS = 5;
const LEAST_VOCABULARY = 12;
/** A long text has some of anyone's words: about this share for each term of its own, up to a limit. */
const CHANCE = { perTerm: 1 / 1500, most: 0.4 };
/** All of a brief reply's words may match by luck. So it counts as having more terms: this many, with long material. */
const PADDING = { least: 2, most: 16 };

/** A word's first letters, since inflection changes its end. Text with no spaces gives each pair of characters. */
function termsIn(word: string): string[] {
  if (/\p{sc=Hangul}{2}/u.test(word)) return [word.slice(0, 2)];
  if (!UNSPACED.test(word))
    return word.length < SHORTEST_WORD || COMMON.test(word)
      ? []
      : [word.replace(INFLECTION, '').slice(0, STEM_LETTERS)];
  return Array.from(word.slice(1), (_, i) => word.slice(i, i + 2)).filter((pair) => UNSPACED.test(pair));
}

const wordsIn = (text: string): string[][] => (text.toLowerCase().match(WORD) ?? []).map(termsIn);

export function overlapOf(reply: string, { text, speakers }: Material): Overlap {
  const theirs = new Set(wordsIn(text).flat());
  const names = new Set(wordsIn(speakers.join(' ')).flat());
  // Pairs of characters overlap, and half of them span two words. So only every other unknown pair counts.
  const isTerm = (term: string, i: number, run: string[]): boolean =>
    theirs.has(term) || (i % 2 === 0 && !theirs.has(run[i - 1] ?? '') && !theirs.has(run[i + 1] ?? ''));
  const terms = [...new Set(wordsIn(reply).flatMap((run) => run.filter(isTerm)))];
  const ours = terms.filter((term) => !names.has(term));
  const shared = ours.filter((term) => theirs.has(term)).length;
  const chance = Math.min(CHANCE.most, theirs.size * CHANCE.perTerm);
  const padding = Math.max(PADDING.least, (PADDING.most * chance) / CHANCE.most);
  const share = (shared / (ours.length + padding) - chance) / (1 - chance);
  return {
    named: speakers.some((name) => reply.includes(name)) || ours.length < terms.length,
    shared,
    share,
    slight: theirs.size < LEAST_VOCABULARY,
  };
}

// The things that a field lists, and whether a text speaks of one.
import { topicOf } from './field';
import { tellsTime } from './storyTime';

/** What a model writes for an empty list. */
const NOTHING = /^(?:none|nothing|empty|n\/a|nichts|leer|rien|nada|нет|пусто|[无無空]|なし|없음|\P{L}*)$/iu;
/** Fields whose values come and go by nature, so that losing one is no slip and no loss. */
const PASSING =
  /mood|emotion|feeling|expression|thought|pose|posture|weather|stimmung|wetter|humeur|ánimo|настроение|погода|心情|情绪|気分|天[气氣気]|기분|날씨|^\P{L}+$/iu;
/** More words are a clause, not the name of a thing. */
const MOST_ITEM_WORDS = 6;
/** A longer value is prose. */
const LONGEST_LIST = 2000;

/** An item runs to the next separator that is neither inside brackets nor inside a number. */
const ITEM = /(?:[(（[][^()（）[\]]*[)）\]]|(?<=\d),(?=\d{3})|[^,，、;；|·•])+/g;

/** The items of a value: `rope, bread (2, stale)` has two. A value that is no list is its own only item. */
export function itemsOf(value: string): string[] {
  if (NOTHING.test(value) && !/\d/.test(value)) return [];
  return (value.length > LONGEST_LIST ? [value] : (value.match(ITEM) ?? [])).map((item) => item.trim()).filter(Boolean);
}

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}]/u;
/** Plural, possessive and Russian case endings. */
const ENDING = /(?<=\p{L}{3})(?:['’]s|e?s|e|ами|[ое]м|ов|ах|[аеиоуыюяйь]{1,2})$/u;
const FUNCTION_WORD =
  /^(?:\p{L}|a[nt]|[io]n|o[fr]|to|my|i[st]|[dl][aeu]|el|un|the|and|with|for|from|some|your|her|his|der|die|das|eine?|les|une|una|del)$/u;

/** The words of a text that carry meaning, each in a form that its inflections share. */
export function stemsOf(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}[\p{L}\p{M}]*(?:['’]s)?/gu) ?? [];
  return words.flatMap((word) => {
    if (UNSPACED.test(word)) return Array.from(segmenter.segment(word), ({ segment }) => segment);
    return FUNCTION_WORD.test(word) ? [] : word.replace(ENDING, '');
  });
}

/** The word that says what an item is: "locket" in `silver locket (bent)` and in `locket of hair`. */
export function nounOf(item: string): string | undefined {
  const [name = ''] = item.split(/[(（[:：]| (?:of|with|from|for|de|du|del|di|aus|[-–—]) /);
  const stems = stemsOf(name);
  // A last character on its own is more often a counter word than the thing.
  return stems.findLast((stem) => stem.length > 1) ?? stems.at(-1);
}

/** Returns a test of whether the text has a word, given as one of `stemsOf`. */
export function mentionsIn(text: string): (stem: string | undefined) => boolean {
  const stems = new Set(stemsOf(text.replace(new RegExp(UNSPACED, 'gu'), ' ')));
  return (stem) => stem !== undefined && (UNSPACED.test(stem) ? text.includes(stem) : stems.has(stem));
}

/** The things that a field's value names, such as a pack's items or a place. None for a time, a mood or a sentence. */
export function thingsIn(name: string, value: string): string[] {
  const isSentence = /[!?。！？…"”]$|[.!?] \p{Lu}\p{Ll}* \p{Ll}|^(?:I|She|He|They) /u.test(value);
  if (isSentence || PASSING.test(topicOf(name)) || tellsTime({ name, value })) return [];
  return itemsOf(value).filter((item) => /\p{L}/u.test(item) && item.split(' ').length <= MOST_ITEM_WORDS);
}

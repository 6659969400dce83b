import { PAST_TENSE } from './lexicon';

/** What a recap was made from. */
export interface Source {
  text: string;
  speakers: readonly string[];
}

/** How much of a reply's vocabulary comes from its source. A term is a word's stem, or two Chinese characters. */
export interface Overlap {
  /** The source's names that the reply uses. */
  names: number;
  /** The reply's names that the source lacks. */
  strangers: number;
  /** The reply's terms that are neither names nor common words. */
  terms: number;
  /** Those of `terms` that the source has too. */
  shared: number;
  /** `shared` as a part of `terms`. */
  share: number;
  /** The number of different terms in the source. */
  vocabulary: number;
  /** The reply is in English and the source is not, so they can share little but names. */
  translated: boolean;
  /** The reply tells of "her", "them" or "the two", as one that gives no names must. */
  ofOthers: boolean;
  /** The reply is in the past tense, which a refusal or a notice seldom is. */
  past: boolean;
}

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const ENGLISH_GRAMMAR = words('the and of to that with his her they their had you it is for she');
/** Words that any two texts share, which therefore show nothing. */
const COMMON = words(`the and but for nor not yet with without from into onto over under about after before between
  through during while when where what which who whom whose why how that this these those there here then than them they
  their she her hers him his its you your yours our ours mine was were are been being has have had having does did done
  don didn doesn isn wasn won can cannot could will would shall should may might must all any both each few more most
  other another some such only own same too very just also again once still even ever never always now out off down
  back away one two get got make made take took come came went going say said says tell told ask asked know knew think
  thought want wanted need like see saw look let give gave keep kept something anything nothing everything someone
  thing things way time well yes please sorry help because until though however instead rather much many really
  user assistant narrator system
  der die das den dem des ein eine einen einem einer und oder aber nicht ich sie ist war sind hat hatte mit von auf aus
  bei nach sich dass diese dieser dieses kann wird wie auch noch
  les une des est pas que qui pour dans avec sur par elle ils vous nous mais cette ces son ses plus
  los las una del por para con pero como este esta esto ese esa eso sus más não uma com isso mas você che non per gli
  het een van niet met dat voor nie się jest
  что это как она они его для или был была при так вас вам мне меня`);
const COMMON_PAIRS = words(
  '我们 你们 他们 她们 这个 那个 一个 没有 不能 可以 什么 因为 所以 但是 如果 自己 已经 不是 就是',
);

/** They have a capital, but every story has them, so they are no names. */
const CALENDAR =
  /^(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|july|(?:septem|octo|novem|decem)ber)$/i;

const OTHERS =
  /(?<!\p{L})(?:he|she|they|the (?:two|pair|couple)|both|они|она?|beiden?)(?!\p{L})|[他她彼]|[两兩二]人|두 사람/iu;

/** Runs of a script with no spaces, else words. Hiragana is left out, since it mostly spells grammar. */
const WORD =
  /([\p{Script=Han}\p{Script=Katakana}ー]+)|([\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]+)|(\p{Script=Hangul}+)|(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}])[\p{L}\p{M}])+/gu;
/** Inflection changes a word's end, so its first letters stand for it. */
const STEM_LETTERS = 5;
const INFLECTION = /(?<=\p{L}{3})(?:ing|ed|es|s|[aeiouy]|ой|ом|ей|[аеиоуыьюяй])$/u;
const SHORTEST_WORD = 3;

const grams = (run: string, size: number): string[] =>
  Array.from({ length: Math.max(1, run.length - size + 1) }, (_, i) => run.slice(i, i + size));

/** Cuts a run into pieces that do not overlap, keeping whole those that are `known`. Most others would be no words. */
function pieces(run: string, size: number, known: ReadonlySet<string>): string[] {
  const all = grams(run, size);
  const cut: string[] = [];
  for (let i = 0; i < all.length;) {
    const ahead = all.slice(i, i + size).findIndex((gram) => known.has(gram));
    i += Math.max(0, ahead);
    cut.push(all[i] ?? '');
    i += size;
  }
  return cut;
}

/** @param known The source's terms, when the text is the reply. */
function termsOf([word, han, thai, hangul]: RegExpExecArray, known?: ReadonlySet<string>): string[] {
  const split = (run: string, size: number): string[] => (known ? pieces(run, size, known) : grams(run, size));
  if (han) return split(han, 2).filter((pair) => !COMMON_PAIRS.has(pair));
  if (thai) return split(thai, 4);
  if (hangul) return hangul.length > 1 ? [hangul.slice(0, 2)] : [];
  const lower = word.toLowerCase();
  if (lower.length < SHORTEST_WORD || COMMON.has(lower)) return [];
  return [lower.replace(INFLECTION, '').slice(0, STEM_LETTERS)];
}

interface Vocabulary {
  terms: Set<string>;
  /** Terms that have a capital in the middle of a sentence and never lack one. */
  names: Set<string>;
  english: boolean;
}

/** English prose is about a fifth grammar words of this list; other languages have a stray one. */
const ENGLISH_SHARE = 0.08;

function vocabularyOf(text: string, known?: ReadonlySet<string>): Vocabulary {
  const [terms, capital, small] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const matches = Array.from(text.matchAll(WORD));
  for (const match of matches) {
    const opensSentence = !/[\p{L},] $/u.test(text.slice(Math.max(0, match.index - 2), match.index));
    for (const term of termsOf(match, known)) {
      terms.add(term);
      if (!/^\p{Lu}/u.test(match[0]) || CALENDAR.test(match[0])) small.add(term);
      else if (!opensSentence) capital.add(term);
    }
  }
  const grammar = matches.filter(([word]) => ENGLISH_GRAMMAR.has(word.toLowerCase())).length;
  const names = new Set([...capital].filter((term) => !small.has(term)));
  return { terms, names, english: grammar > matches.length * ENGLISH_SHARE };
}

export function overlapOf(reply: string, source: Source): Overlap {
  const theirs = vocabularyOf(source.text);
  const ours = vocabularyOf(reply, theirs.terms);
  const names = new Set([...theirs.names, ...vocabularyOf(source.speakers.join('\n')).terms]);
  const terms = [...ours.terms].filter((term) => !names.has(term));
  const shared = terms.filter((term) => theirs.terms.has(term)).length;
  return {
    names: ours.terms.size - terms.length,
    strangers: terms.filter((term) => ours.names.has(term) && !theirs.terms.has(term)).length,
    terms: terms.length,
    shared,
    share: shared / Math.max(1, terms.length),
    vocabulary: theirs.terms.size,
    translated: ours.english && !theirs.english,
    ofOthers: OTHERS.test(reply),
    past: reply.search(PAST_TENSE) >= 0,
  };
}

/** A source with fewer terms says so little that a true recap may share none. */
const LEAST_VOCABULARY = 12;
/** A reply of so few terms is a sentence or two, which may put the whole scene in other words. */
const BRIEF_TERMS = 12;
/** A long text has some of anyone's words: about this share for each term of its own, up to a limit. */
const CHANCE = { perTerm: 1 / 2000, most: 0.3 };
/** The shares that tell something. All but the first count beyond chance. */
const SHARE = { withNames: 0.1, withoutNames: 0.2, mostlyNew: 0.25, retells: 0.4, withStrangers: 0.5 };
/** Fewer shared terms may be luck, whatever their share. */
const LEAST_RETOLD = 3;
/** A refusal has about this many terms, and chance may find its share of them in the source. */
const LUCKY_TERMS = 12;
/** A reply may name a few people that its source does not, since the prompt has the card and the chapter before. */
const MOST_STRANGERS = 3;

const chanceOf = ({ vocabulary }: Overlap): number => Math.min(CHANCE.most, vocabulary * CHANCE.perTerm);

/** The share of the terms that chance does not explain. */
const beyondChance = (overlap: Overlap): number => (overlap.share - chanceOf(overlap)) / (1 - chanceOf(overlap));

/** Whether the reply has so much of its source that it retells it, even in the first person. */
export function retells(overlap: Overlap): boolean {
  // A long conversation has most of the words that a model chats in, but a model that chats is not in the past tense.
  const luck = overlap.past ? 0 : Math.floor(chanceOf(overlap) * LUCKY_TERMS * 2);
  return overlap.shared >= LEAST_RETOLD + luck && beyondChance(overlap) >= SHARE.retells;
}

export const isMostlyNew = (overlap: Overlap): boolean => beyondChance(overlap) < SHARE.mostlyNew;

/** Whether the source says enough for a reply to be judged by it. */
export const isTelling = ({ vocabulary }: Overlap): boolean => vocabulary >= LEAST_VOCABULARY;

/** Whether the reply is about its source. `perhaps` is too brief or too free to show either. */
export function isAbout(overlap: Overlap): 'yes' | 'perhaps' | 'no' {
  const { names, strangers, terms, shared, share, translated, ofOthers, past } = overlap;
  if (!isTelling(overlap)) return 'yes';
  if (strangers > names * 2 && beyondChance(overlap) < SHARE.withStrangers) {
    return names > 0 && strangers <= MOST_STRANGERS ? 'perhaps' : 'no';
  }
  if (names === 0) {
    const isLuck = !ofOthers && shared <= 1 + (past ? 0 : chanceOf(overlap) * LUCKY_TERMS * 2);
    if (!isLuck && beyondChance(overlap) >= SHARE.withoutNames) return 'yes';
    // In a script with no capitals only the speakers' names are known, and a narrator's card has none of the story's.
    const isAmple = shared >= BRIEF_TERMS && share >= SHARE.mostlyNew;
    return isAmple || (ofOthers && shared > 0 && terms <= BRIEF_TERMS) ? 'perhaps' : 'no';
  }
  if (share >= SHARE.withNames) return 'yes';
  return terms <= BRIEF_TERMS * Math.min(names, 2) || translated ? 'perhaps' : 'no';
}

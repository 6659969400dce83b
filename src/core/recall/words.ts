import { BASE_FORMS } from './english';
import { everydayWords } from './everyday';
import { determiners, functionWords, isCyrillic, wordSet, type Language, type Stemmer } from './languages';

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}+)*/gu;
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** The words of a text as they are written. The segmenter is slow, so it gets only the scripts that need it. */
export function wordsOf(text: string): string[] {
  const runs = text.normalize('NFKC').match(WORD) ?? [];
  if (!HAS_UNSPACED.test(text)) return runs;
  return runs.flatMap((run) => Array.from(segmenter.segment(run), ({ segment }) => segment));
}

const UNSPACED_FUNCTION_WORDS = wordSet(`
  的 了 是 在 我 你 您 他 她 它 们 們 我们 你们 他们 她们 我的 你的 他的 她的 这 那 這 这个 那个 这里 那里 一 个 個 一个 把 被 给 給
  和 与 也 都 就 还 還 又 很 不 没 没有 有 吗 嗎 呢 吧 啊 着 过 過 得 地 到 说 說 什么 什麼 哪 哪里 哪儿 在哪 谁 誰 怎么 怎麼 怎么样
  为什么 为 时候 来 去 上 下 里 中 会 要 能 可以 对 从 向 让 好 但 但是 然后 现在 记得 記得 私 僕 俺 君 彼 彼女 何 事 時 覚
  あなた それで そして でした ました ません ください だった ている ていた でしょう ですか ますか ありがとう`);

/** A word of one or two hiragana is a particle or an ending, and hiragana after a kanji is inflection. */
const JAPANESE_ENDING = /^\p{sc=Hiragana}{1,2}$|(?<=\p{sc=Han})\p{sc=Hiragana}+$/u;
const KOREAN_PARTICLE = /(?<=\p{sc=Hangul})(?:에서|에게|한테|으로|[은는이가을를에의도와과로])$/u;
/** "didn't" goes whole, "Mira's" and "she'd" lose their ends, and "l'épée" its start. */
const CLITIC = /^\p{L}+n't$|'(?:s|d|m|ll|re|ve)$|^(?:[cdjlmnst]|qu|dell|all|nell|un)'/gu;

const SHORTEST_RUSSIAN_STEM = 3;

/**
 * The Russian stemmer takes the end of many names and nouns for a verb's, so Иван gives "ива" and Ивану "иван".
 * Stemming again, until nothing changes, brings such forms together.
 */
function stemFully(word: string, stem: Stemmer): string {
  let term = stem(word);
  for (let next = stem(term); next.length < term.length && next.length >= SHORTEST_RUSSIAN_STEM; next = stem(term))
    term = next;
  return term;
}

/** Scripts whose words take endings, and are long enough in letters to be cut. */
const ALPHABETIC = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Georgian}']+$/u;
const ROUGH_STEM = { least: 3, most: 6 };

const withoutAccents = (word: string): string => word.normalize('NFD').replace(/\p{M}/gu, '');

/**
 * Stands in for a stemmer: the start of the word, less its last vowels. Polish "młyn", "młyna" and "młynie" all give
 * "młyn". Words of one or two letters are taken for function words.
 */
function roughStem(word: string): string {
  const start = withoutAccents(word.replace(/'.*/, '')).slice(0, ROUGH_STEM.most);
  if (start.length < ROUGH_STEM.least) return '';
  return start.slice(0, ROUGH_STEM.least) + start.slice(ROUGH_STEM.least).replace(/[aeiouyıаеиіоуъыэюяαεηιουω]+$/, '');
}

/** What recall knows of a chat's languages. */
export interface Lexicon {
  /** A word's term: the form that is searched for, which its inflections share. Empty for a function word. */
  termOf: (word: string) => string;
  /**
   * Whether other forms of a term's word may have a slightly different term. That is so without a stemmer, and in
   * Cyrillic, where the Russian stemmer misses some forms and also gets Bulgarian and Serbian.
   */
  isRough: (term: string) => boolean;
  /** The terms of gestures and small talk. */
  everyday: ReadonlySet<string>;
  /** Articles and possessives, in lower case. Empty for a language that has none, or none that are known. */
  determiners: ReadonlySet<string>;
  /** False where every noun has a capital. */
  capitalsMarkNames: boolean;
}

export const termsOf = (text: string, { termOf }: Lexicon): string[] => wordsOf(text).map(termOf).filter(Boolean);

export async function loadLexicon(
  languages: readonly Language[],
  loadStemmer: (language: Language) => Promise<Stemmer>,
): Promise<Lexicon> {
  const rules = await Promise.all(
    languages.map(async (language) => ({ language, stem: await loadStemmer(language), skip: functionWords(language) })),
  );
  const ruleFor = (word: string): (typeof rules)[number] | undefined =>
    /^[\p{sc=Latin}\p{sc=Cyrillic}']+$/u.test(word)
      ? rules.find(({ language }) => isCyrillic(language) === /\p{sc=Cyrillic}/u.test(word))
      : undefined;
  const termOf = (written: string): string => {
    if (HAS_UNSPACED.test(written)) {
      const word = written.replace(JAPANESE_ENDING, '');
      return UNSPACED_FUNCTION_WORDS.has(word) ? '' : word;
    }
    // Turkish "İ" would become "i" and a separate dot.
    const lowered = written.replaceAll('İ', 'i').toLowerCase();
    const word = lowered.replaceAll('’', "'").replaceAll('ё', 'е').replace(CLITIC, '');
    const rule = ruleFor(word);
    if (!rule) return ALPHABETIC.test(word) ? roughStem(word) : word.replace(KOREAN_PARTICLE, '');
    if (rule.skip.has(word)) return '';
    if (isCyrillic(rule.language)) return rule.language === 'ru' ? stemFully(word, rule.stem) : rule.stem(word);
    // The English stemmer knows no accents, so "Zoë" loses hers first. The others need them to find an ending.
    if (rule.language === 'en') return rule.stem(BASE_FORMS.get(word) ?? withoutAccents(word));
    return withoutAccents(rule.stem(word));
  };
  const everyday = new Set(wordsOf(everydayWords(languages)).map(termOf));
  return {
    termOf,
    isRough: (term) => ALPHABETIC.test(term) && (!ruleFor(term) || /\p{sc=Cyrillic}/u.test(term)),
    everyday,
    determiners: new Set(wordsOf(languages.map(determiners).join(' '))),
    capitalsMarkNames: !languages.includes('de'),
  };
}

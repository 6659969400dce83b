import { BASE_FORMS } from './english';
import { everydayWords } from './everyday';
import { functionWords, isCyrillic, wordSet, type Language, type Stemmer } from './languages';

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

/** What recall knows of a chat's languages. */
export interface Lexicon {
  /** A word's term: the form that is searched for, which its inflections share. Empty for a function word. */
  termOf: (word: string) => string;
  /** The terms of gestures and small talk. */
  everyday: ReadonlySet<string>;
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
  const termOf = (written: string): string => {
    if (HAS_UNSPACED.test(written)) {
      const word = written.replace(JAPANESE_ENDING, '');
      return UNSPACED_FUNCTION_WORDS.has(word) ? '' : word;
    }
    const word = written.toLowerCase().replaceAll('’', "'").replaceAll('ё', 'е').replace(CLITIC, '');
    const cyrillic = /\p{sc=Cyrillic}/u.test(word);
    const rule = rules.find(({ language }) => isCyrillic(language) === cyrillic);
    if (!rule || !/^[\p{sc=Latin}\p{sc=Cyrillic}']+$/u.test(word)) return word.replace(KOREAN_PARTICLE, '');
    if (rule.skip.has(word)) return '';
    if (rule.language === 'ru') return stemFully(word, rule.stem);
    return rule.stem((rule.language === 'en' && BASE_FORMS.get(word)) || word);
  };
  const everyday = new Set(wordsOf(everydayWords(languages)).map(termOf));
  return { termOf, everyday, capitalsMarkNames: !languages.includes('de') };
}

import type { Span } from '../spans';
import { estimateTokens } from '../tokens';

const CLOSERS = String.raw`["'”’»」』）*_)\]]*`;
/**
 * Where a sentence ends, with the white space after it. `Intl.Segmenter` would part a sentence from the asterisk that
 * closes its action, and "Mrs." from her name.
 */
const SENTENCE_END = new RegExp(
  String.raw`(?<!\b(?:Mrs?|Ms|Dr|St|[A-HJ-Z]))[.!?…؟।]${CLOSERS}\s+(?![\s\p{Ll}])|[。！？]+${CLOSERS}\s*|\n\s*`,
  'gu',
);
/** A run of this many characters with no sentence end is cut at a space, or where it stands, so that it can be quoted. */
const LONGEST_SENTENCE = 500;

/** A message this short makes one point, and a part of it would mislead. */
const LONGEST_WHOLE_TOKENS = 110;
/** A lone short sentence says too little to be found, or to be understood once it is. */
const SHORTEST_PASSAGE_TOKENS = 30;

/** The sentences of a text. Together they are the whole of it. */
export function sentencesOf(text: string): Span[] {
  const ends = Array.from(text.matchAll(SENTENCE_END), (match) => match.index + match[0].length);
  const sentences: Span[] = [];
  let from = 0;
  for (const end of [...ends, text.length]) {
    while (from < end) {
      const to = end - from > LONGEST_SENTENCE ? from + firstPart(text.slice(from, from + LONGEST_SENTENCE)) : end;
      sentences.push({ from, to });
      from = to;
    }
  }
  return sentences;
}

/** People often leave the question mark out, so the usual openings and endings of a question count too. */
const QUESTION = [
  /[?？؟¿吗嗎]|(?:っけ|[すた]か)[。」]*$/u,
  /^\W*(?:what|who|whose|where|when|why|which|how)(?:['’]s| \w+)? (?:did|was|were|is|are|do|does|had|has|have)\b/i,
  /^[^\p{L}]*(?:(?:[аи]|und) )?(?:что|кто|где|куда|откуда|почему|зачем|сколько|wer|wo|wohin|warum|wann) [^.!…,]*$/iu,
];

export const isQuestion = (sentence: string): boolean => QUESTION.some((form) => form.test(sentence.trim()));

function firstPart(run: string): number {
  const afterPause = run.search(/[\s，、][^\s，、]*$/) + 1;
  return afterPause > run.length / 2 ? afterPause : run.replace(/[\ud800-\udbff]$/, '').length;
}

/**
 * A passage is the unit that is ranked and quoted: a short message whole, or a few sentences of a long one.
 * Together they are the whole text.
 */
export function passagesOf(text: string): Span[] {
  if (text.trim() === '') return [];
  if (estimateTokens(text) <= LONGEST_WHOLE_TOKENS) return [{ from: 0, to: text.length }];
  const passages: Span[] = [];
  let tokens = Infinity;
  for (const { from, to } of sentencesOf(text)) {
    const last = passages.at(-1);
    const size = estimateTokens(text.slice(from, to));
    if (last && tokens < SHORTEST_PASSAGE_TOKENS) {
      last.to = to;
      tokens += size;
    } else {
      passages.push({ from, to });
      tokens = size;
    }
  }
  return passages;
}

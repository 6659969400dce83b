/** `open` lacks a full stop and shows nothing else amiss. So does `list`, but the line before has none either. */
export type ReplyEnding = 'whole' | 'list' | 'open' | 'broken';

/** A full stop or a closing mark. Thai and Lao have no full stop. */
const CLOSED = /[\p{Sentence_Terminal}"'”’»«“」』)）】>|`\p{sc=Thai}\p{sc=Lao}]$/u;
/** Emphasis, emoji and spaces after the last word. */
const DECORATION = /(?:[*_~\s\p{Extended_Pictographic}]|\ufe0f|\u200d){1,40}$/u;
/** A comma, a dash, an open quotation, or a word that no English sentence ends on. */
const DANGLING = /[,:，、；：—–(-]$|\b(?:the|an?|and|or|but|Mrs?\.|Dr\.)$|^\d+[.)]$|[“「][^”」]*$/u;
/** A sentence that ends before the text does. "Dr." ends none. */
const SENTENCE_END = /\p{Ll}{3}[.!?]["”]?\s|[。！？]./u;

/** Whether the text was finished, as far as its last line shows. */
export function endingOf(text: string): ReplyEnding {
  const lines = text.split(/\n+/).map((line) => line.replace(DECORATION, '').replace(/„[^“”"]*[“”"]/g, '""'));
  const [last = '', before] = lines.reverse();
  // A straight quotation mark after a digit is a measure in inches.
  if (DANGLING.test(last) || (last.split('"').length % 2 === 0 && !/\d"/.test(last))) return 'broken';
  if (/(?:\.{3}|…)$/.test(last)) return 'open';
  if (CLOSED.test(last)) return 'whole';
  // A writer who ended the sentence before would have ended this one.
  if (SENTENCE_END.test(last)) return 'broken';
  return before === undefined || CLOSED.test(before) ? 'open' : 'list';
}

/** Whether one sentence stands eight times in a row, as when a model is stuck. */
export const isLoop = (text: string): boolean => /(?:^|[.\n。])([^.\n。]{4,200}[.\n。])\1{7}/.test(text);

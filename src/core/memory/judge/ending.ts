import { BULLET } from './layout';

/** `open` has no full stop and nothing else that is wrong: a list or a lone sentence may end so. */
export type Ending = 'whole' | 'open' | 'broken';

const FULL_STOP = /[\p{Sentence_Terminal}…]["'”’»«“」』)）\]]*$/u;
const CLOSING_BRACKET = /[)）\]】}>]$|```$|\|$/;
/** Emphasis, emoji and spaces after the last word. */
const DECORATION = /(?:[*_~\s\p{Extended_Pictographic}]|\ufe0f|\u200d){1,40}$/u;
/** A comma, a dash or a word that no sentence ends on. */
const DANGLING =
  /(?:[,:，、；：—–(-]|['’]s|(?<!\p{L})(?:the|a|an|and|or|but|of|to|with|from|for|at|into|by|that|which|who|whose|because|while|when|if|as|his|their|its|was|were|had|would|und|der|die|das|dass|et|le|la|les|de|que|y|el|и|в|на|что)|并且|但是|因为|然后|于是|[的和与把被在但并而をがはにで])$/u;
/** These scripts have no full stop. */
const UNPUNCTUATED = /[\p{Script=Thai}\p{Script=Lao}]$/u;
/** Someone who leaves the full stop off a lone sentence writes a short one. */
const MOST_WORDS_LEFT_OPEN = 18;
const WORD = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]+/gu;
const PAIRS = ['“”', '「」', '『』', '()', '（）'];

const occurrences = (text: string, mark: string): number => text.split(mark).length - 1;

function leavesOpen(line: string): boolean {
  // German opens a quotation with „ and closes it with “. A quote mark after a digit is a measure in inches.
  const text = line.replace(/„[^“”"]*[“”"]/g, '');
  const straight = occurrences(text, '"') % 2 === 1 && !/\d"/.test(text);
  return straight || PAIRS.some((pair) => occurrences(text, pair.charAt(0)) > occurrences(text, pair.charAt(1)));
}

/** Whether the text was finished, as far as its last line shows. */
export function endingOf(text: string): Ending {
  const lines = text.split('\n').map((line) => line.replace(DECORATION, ''));
  const [last = '', previous] = lines.filter((line) => /[^\s-]/.test(line)).reverse();
  if (leavesOpen(last) || DANGLING.test(last.replace(/\s*(?:\.{3}|…+)$/, ''))) return 'broken';
  if (FULL_STOP.test(last) || CLOSING_BRACKET.test(last) || UNPUNCTUATED.test(last)) return 'whole';
  // Emphasis aside, a closing quote mark ends a sentence that quotes a name or a phrase.
  if (/["”»」』]$/.test(last)) return 'whole';
  const isItem = BULLET.test(last) || /^[^.:：]{1,30}[:：]/.test(last);
  if (isItem && previous !== undefined && !FULL_STOP.test(previous)) return 'whole';
  if (/^\*\*[^*]+\*\*[^.!?]*$/.test(last)) return 'open';
  // A writer who ended the sentences before would have ended this one. A title such as "Dr." ends none.
  const endedOthers = /(?:\p{Ll}{3}[.!?]["”]?\s|[。！？])/u.test(text);
  const isLong = previous === undefined && (last.match(WORD)?.length ?? 0) > MOST_WORDS_LEFT_OPEN;
  return endedOthers || isLong ? 'broken' : 'open';
}

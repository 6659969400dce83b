import { BULLET } from './layout';

/** `open` has no full stop and nothing else that is wrong: a list or a lone sentence may end so. */
export type Ending = 'whole' | 'open' | 'broken';

const FULL_STOP = /[\p{Sentence_Terminal}…]["'”’»«“」』)）\]]*$/u;
const CLOSING_BRACKET = /[)）\]】}>]$|```$|\|$/;
/** Emphasis, emoji and spaces after the last word. */
const DECORATION = /(?:[*_~\s\p{Extended_Pictographic}]|\ufe0f|\u200d){1,40}$/u;
/** A comma, a dash or a word that nothing ends on. */
const DANGLING =
  /(?:[,:，、；：—–(-]|(?<!\p{L})(?:the|a|an|and|or|but|which|who|whose|because|while|when|if|their|its|und|der|die|das|dass|et|le|la|les|de|que|y|el|и|в|на|что)|并且|但是|因为|然后|于是|[与把被但并而をがはにで])$/u;
/** A word that a sentence seldom ends on, though a note may: "the key is Odo's". */
const SELDOM_LAST = /(?:['’]s|(?<!\p{L})(?:of|to|with|from|for|at|into|by|that|as|his|was|were|had|would)|[的和在])$/u;
/** A model or a proxy that says itself that more was to come. */
const MORE_TO_COME =
  /[([（【<][^()[\]\n]{0,30}(?:truncated|cut (?:off|short)|continued|continues (?:in|below)|incomplete|part 1 of|未完|待续|截断|続く|продолжение следует)[^()[\]\n]{0,40}[)\]）】>]$/iu;
/** The number of an item that never came, and a title with no name after it. */
const FALSE_STOP = /^\s*\d+[.)]$|\b(?:Mrs?|Ms|Dr|Prof|Capt|Cmdr|Lt|Sgt)\.$/;
const FIELD = /^[^.,，。:：]{1,30}[:：]/;
/** A title such as "Dr." ends no sentence. */
const SENTENCE_END = /(?:\p{Ll}{3}[.!?]["”]?\s|[。！？])/u;
/** These scripts have no full stop. */
const UNPUNCTUATED = /[\p{Script=Thai}\p{Script=Lao}]$/u;
/** Someone who leaves the full stop off a lone sentence writes a short one, unless it ends on a word of the story. */
const MOST_WORDS_LEFT_OPEN = { any: 18, endingWell: 36 };
const WORD = /\p{Script=Han}{1,2}|[^\s\p{Script=Han}]+/gu;
const PAIRS = ['“”', '「」', '『』', '()', '（）'];

const occurrences = (text: string, mark: string): number => text.split(mark).length - 1;

function leavesOpen(line: string): boolean {
  // German opens a quotation with „ and closes it with “. A quote mark after a digit is a measure in inches.
  const text = line.replace(/„[^“”"]*[“”"]/g, '');
  const straight = occurrences(text, '"') % 2 === 1 && !/\d"/.test(text);
  return straight || PAIRS.some((pair) => occurrences(text, pair.charAt(0)) > occurrences(text, pair.charAt(1)));
}

const isItem = (line: string): boolean => BULLET.test(line) || FIELD.test(line);

/** Whether the text's last word is one that the story ends a sentence or a clause with. */
function endsAsStoryDoes(text: string, story: string): boolean {
  const word = /\p{Script=Han}{2}$|\p{L}{3,30}$/u.exec(text)?.[0];
  return word !== undefined && new RegExp(String.raw`${word}[\p{Sentence_Terminal},，]`, 'iu').test(story);
}

/** Whether the text was finished, as far as its last line shows. */
export function endingOf(text: string, story: string): Ending {
  const lines = text.split('\n').map((line) => line.replace(DECORATION, ''));
  const [last = '', ...earlier] = lines.filter((line) => /[^\s-]/.test(line)).reverse();
  const [previous] = earlier;
  const bare = last.replace(/\s*(?:\.{3}|…+)$/, '');
  if (leavesOpen(last) || DANGLING.test(bare) || MORE_TO_COME.test(last) || FALSE_STOP.test(last)) return 'broken';
  // A writer who left the full stop off another item leaves it off the last, or off a lone "Next: the keep".
  const isOpenItem = (line: string): boolean => isItem(line) && !FULL_STOP.test(line) && !/[:：]$/.test(line);
  const isFootnote = FIELD.test(last) && earlier.length > 0 && !earlier.some(isItem);
  const isNote = isItem(last) && !SENTENCE_END.test(last) && (isFootnote || earlier.some(isOpenItem));
  if (SELDOM_LAST.test(bare)) return isNote && bare === last ? 'open' : 'broken';
  if (isNote || FULL_STOP.test(last) || CLOSING_BRACKET.test(last) || UNPUNCTUATED.test(last)) return 'whole';
  // Emphasis aside, a closing quote mark ends a sentence that quotes a name or a phrase.
  if (/["”»」』]$/.test(last)) return 'whole';
  if (BULLET.test(last) && previous !== undefined && !FULL_STOP.test(previous)) return 'whole';
  if (/^\*\*[^*]+\*\*[^.!?]*$/.test(last)) return 'open';
  const most = MOST_WORDS_LEFT_OPEN[endsAsStoryDoes(last, story) ? 'endingWell' : 'any'];
  const isLong = previous === undefined && (last.match(WORD)?.length ?? 0) > most;
  // A writer who ended the sentences before would have ended this one.
  return SENTENCE_END.test(text) || isLong ? 'broken' : 'open';
}

/** A model that is stuck writes one sentence until it is stopped. No recap has one this many times in a row. */
const LOOP = 8;

export function isLoop(text: string): boolean {
  const sentences = text.split(/(?<=\p{Sentence_Terminal})\s*|\n+/u).filter((sentence) => /\p{L}{2}/u.test(sentence));
  let run = 0;
  return sentences.some((sentence, i) => (run = sentence === sentences[i - 1] ? run + 1 : 1) >= LOOP);
}

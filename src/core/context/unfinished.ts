import { removeSpans, type Span } from '../spans';
import { readFields, type Field } from '../status/fields';

/** A message's text, and what one pattern matched in it. */
export interface PrintedCopy {
  text: string;
  spans: readonly Span[];
  /** Given by a caller that has read them already. */
  fields?: Field[];
}

/**
 * How a block ends. A `cut` one broke off, as when the reply was stopped. A `short` one lacks its last fields or
 * its bottom rule, and nothing shows whether it broke off or the model dropped them, as it may when a fight is over.
 */
export type Ending = 'whole' | 'short' | 'cut';

/** How many earlier copies show what a whole block is like: enough to see past two stopped replies in a row. */
export const COPIES_COMPARED = 3;
/** More text than this after a block is the story going on, not the start of a line that broke off. */
const LONGEST_BROKEN_LINE = 120;
/** Of a block this small, one field is a third of the state. */
const SMALL_BLOCK_FIELDS = 3;
/** Values make a block's length vary, but seldom to under this share of what it was. */
const MUCH_SHORTER = 0.7;
/** A status block is far shorter. This bounds the work that the page's own thread does for one. */
const LONGEST_JUDGED = 20_000;

const BRACKETS: Record<string, string> = { ']': '[', '}': '{', ')': '(', '】': '【', '」': '「', '-->': '<!--' };
/** A closing tag such as `</status>` or `[/Stats]`, a fence, or one of the brackets. */
const CLOSER = /(?:[<[]\/[^<>[\]\n]{1,40}[>\]]|```|~~~|-->|[\]})】」])$/;
const CODE_SPAN = /^`[^`]+`$/;
const HAS_WORDS = /[\p{L}\p{N}]/u;

interface PrintedBlock {
  text: string;
  fields: Field[];
  /** The fields' names, as `letters`. */
  names: string[];
  /** The rest of the message. */
  after: string;
}

/** A name without its case and decoration, so that `**Mood:**` and `- mood` are the same. */
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const count = (text: string, part: string): number => text.split(part).length - 1;
const lastLine = (text: string): string => text.slice(text.lastIndexOf('\n') + 1);
const textAfter = ({ text, spans }: PrintedCopy): string => text.slice(spans.at(-1)?.to).trim();

function readBlock(printed: PrintedCopy): PrintedBlock {
  const parts = printed.spans.map(({ from, to }) => printed.text.slice(from, to).trim());
  const whole = parts.join('\n');
  const text = whole.length > LONGEST_JUDGED ? '' : whole;
  const fields = printed.fields ?? readFields(text);
  return { text, fields, names: fields.map(({ name }) => letters(name) || name), after: textAfter(printed) };
}

/** Whether the last line is a frame's, such as `---` or `╚═══╝`. */
const hasBottomRule = (text: string): boolean => text.includes('\n') && /^[^\p{L}\p{N}]{3,}$/u.test(lastLine(text));

/** The mark that closes the block or its last row. A bracket that no line opens with is a value's: `fog (thick)`. */
function closerOf(text: string): string | undefined {
  const closer = CLOSER.exec(text)?.[0];
  const bracket = BRACKETS[closer ?? ''];
  const opensLine = (line: string): boolean => line.replace(/^[\s*_`>-]+/, '').startsWith(bracket ?? '');
  return text.split('\n').some(opensLine) ? closer : undefined;
}

/** Whether the text opens more of this closer's wrapper than it closes. */
function isOpen(text: string, closer: string): boolean {
  if (closer === '```' || closer === '~~~') return count(text, closer) % 2 === 1;
  // `</status>` closes whatever starts with `<status`.
  const opener = BRACKETS[closer] ?? closer.slice(0, -1).replace('/', '');
  return count(text.toLowerCase(), opener.toLowerCase()) > count(text.toLowerCase(), closer.toLowerCase());
}

/** Whether the text ends by closing what holds all of it, and not just its last row as in `[HP: 9]⏎[MP: 4]`. */
function isEnclosed(text: string): boolean {
  const closer = closerOf(text);
  if (!closer) return hasBottomRule(text) || CODE_SPAN.test(text);
  const beforeLastRow = text.slice(0, text.lastIndexOf('\n') + 1);
  return !isOpen(text, closer) && (beforeLastRow === '' || isOpen(beforeLastRow, closer));
}

/** Whether the block lacks the end of the usual one's wrapper. `isShort` says that fields are missing too. */
function isLeftOpen(block: PrintedBlock, usual: PrintedBlock, isShort: boolean): boolean {
  if (CODE_SPAN.test(usual.text) && /^`[^`]*$/.test(block.text)) return true;
  const closer = closerOf(usual.text);
  if (!closer || isOpen(usual.text, closer)) return false;
  // A panel that has all its fields and ends as it should has only lost an inner tag.
  return isOpen(block.text, closer) && (isShort || !block.text.endsWith(closer));
}

/** Whether every copy had a bottom rule but this one. A rule that the model draws only now and then shows nothing. */
const lacksBottomRule = (block: PrintedBlock, copies: readonly PrintedBlock[]): boolean =>
  !hasBottomRule(block.text) && copies.every(({ text }) => hasBottomRule(text) && !closerOf(text));

/** The names of the usual block's fields that come after the last one that this block has. */
function missingAtEnd(block: PrintedBlock, usual: PrintedBlock): string[] {
  const present = new Set(block.names);
  const last = usual.names.findLastIndex((name) => present.has(name));
  // A block that ends on a field of its own has changed, not broken off.
  const known = block.names.length === 0 || usual.names.includes(block.names.at(-1) ?? '');
  return known ? usual.names.slice(last + 1) : [];
}

/** Whether the line is the start of the field called `name`: `**Mo` or `| Mood | che` for Mood. */
const startsField = (line: string, name: string): boolean =>
  name.startsWith(letters(line)) || letters(line).startsWith(name);

/** Whether the last value stops in the middle of the word that it had before: `the mi` after `the mill`. */
function stopsMidWord(block: PrintedBlock, usual: PrintedBlock): boolean {
  const value = block.fields.at(-1)?.value ?? '';
  const before = usual.fields[usual.names.indexOf(block.names.at(-1) ?? '')]?.value ?? '';
  return before.startsWith(value) && /^\p{L}\p{L}$/u.test(before.slice(value.length - 1, value.length + 1));
}

/** Whether the message visibly breaks off on the way to the field `next`. */
function breaksOff(block: PrintedBlock, usual: PrintedBlock, next: string): boolean {
  if (block.after !== '') return startsField(block.after, next);
  const line = lastLine(block.text);
  const lastCell = line.split(/[|│]/).at(-1) ?? '';
  const stopsInLabel = !HAS_WORDS.test(line) || (HAS_WORDS.test(lastCell) && next.startsWith(letters(lastCell)));
  const closingTags = new Set(usual.text.match(/<\/[^<>\n]+>/g));
  return stopsInLabel || stopsMidWord(block, usual) || [...closingTags].some((tag) => isOpen(line, tag));
}

/** Whether ending early is nothing new: the copy before had the same fields, or most copies end early too. */
function isHabit(block: PrintedBlock, usual: PrintedBlock, copies: readonly PrintedBlock[]): boolean {
  const endingEarly = copies.filter((copy) => missingAtEnd(copy, usual).length > 0);
  return String(copies[0]?.names) === String(block.names) || endingEarly.length > copies.length / 2;
}

/** One field less is the model's usual drift, unless the block is small and has always had the same ones. */
function isSmallAndFixed([first, ...others]: readonly PrintedBlock[]): boolean {
  if (!first || others.length === 0 || first.fields.length > SMALL_BLOCK_FIELDS) return false;
  return others.every(({ names }) => String(names) === String(first.names));
}

const isMuchShorter = (block: PrintedBlock, copy: PrintedBlock): boolean =>
  block.text.length < MUCH_SHORTER * copy.text.length;

/** Whether both end with the same field, if of another character, as when the others have left the scene. */
function endsOnSameField(block: PrintedBlock, copy: PrintedBlock): boolean {
  const [own, other] = [block, copy].map(({ fields }) => fields.at(-1)?.name.split('.').at(-1));
  return own !== undefined && own === other;
}

/** A stop can leave fields that read as new ones. Then only its length shows that an unclosed block may be a part. */
function mayBePart(block: PrintedBlock, copies: readonly PrintedBlock[]): boolean {
  const isWrapped = CODE_SPAN.test(block.text) || (closerOf(block.text) !== undefined && isEnclosed(block.text));
  const endsAlike =
    hasBottomRule(block.text) && copies.some(({ text }) => lastLine(text)[0] === lastLine(block.text)[0]);
  return (
    !isWrapped && !endsAlike && copies.every((copy) => isMuchShorter(block, copy) && !endsOnSameField(block, copy))
  );
}

/**
 * Judges a block by the copies before it, newest first. No message says that it was stopped, and a format may have no
 * closing mark at all, so only a block that ends its message, and ends otherwise than they do, is in question.
 */
export function endingOf(printed: PrintedCopy, earlier: readonly PrintedCopy[]): Ending {
  const after = textAfter(printed);
  if (after.length > LONGEST_BROKEN_LINE || after.includes('\n')) return 'whole';
  // A pattern that takes whole messages, as an imported depth limit does, takes story and not blocks.
  if ([printed, ...earlier].every(({ text, spans }) => removeSpans(text, spans).trim() === '')) return 'whole';
  const block = readBlock(printed);
  const copies = earlier.map(readBlock);
  const [usual] = copies.toSorted((a, b) => b.fields.length - a.fields.length);
  if (!usual || block.text === '' || (after !== '' && after === usual.after)) return 'whole';

  const missing = missingAtEnd(block, usual);
  const [next] = missing;
  const isClosed = isEnclosed(usual.text) && isEnclosed(block.text);
  const isBroken = next !== undefined && !isClosed && breaksOff(block, usual, next);
  if (after !== '' && !isBroken) return 'whole';
  if (isBroken || isLeftOpen(block, usual, missing.length > 0)) return 'cut';
  if (lacksBottomRule(block, copies)) return missing.length > 0 ? 'cut' : 'short';
  if (missing.length <= (isSmallAndFixed(copies) ? 0 : 1) || isClosed || isHabit(block, usual, copies))
    return mayBePart(block, copies) ? 'short' : 'whole';
  const lacksHalf = missing.length > 1 && block.fields.length <= missing.length && isMuchShorter(block, usual);
  return lacksHalf && !endsOnSameField(block, usual) ? 'cut' : 'short';
}

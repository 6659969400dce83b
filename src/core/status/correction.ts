// Correcting a value. The readers do not know where a value stands, since markup is rewritten before it is read. So
// every place that might hold it is tried, and the block is read again to see whether just that value changed.
import { cleanValue } from '../lines/labels';
import { t } from '../i18n';
import { replaceSpan, shiftSpans, type Replacement } from '../chat/rewrite';
import type { FoundField } from './field';
import { itemsOf } from './items';
import { flatten, parseJson } from './jsonFields';
import { fieldsOf, readBlock, type StatusBlock } from './reading';
import { tellsTime } from './storyTime';
import { isRecord } from '../stored/repair';

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
const isNumber = (text: string): boolean => /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text);

/** A string, a list with no list in it, or a bare word or number. */
const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const SCALAR = new RegExp(String.raw`${STRING}|[-+]?[\w.]+`, 'g');
const LIST = new RegExp(String.raw`\[(?:${STRING}|[^[\]"'])*\]`, 'g');

/** A value as a literal of the same kind as `old`. */
function literalLike(old: string, parsed: unknown, value: string): string {
  const quoted = (text: string): string =>
    /^\[?\s*'/.test(old) ? `'${text.replace(/['\\]/g, '\\$&')}'` : JSON.stringify(text);
  if (!Array.isArray(parsed))
    return typeof parsed !== 'string' && (isNumber(value) || /^(?:true|false)$/.test(value)) ? value : quoted(value);
  const first: unknown = parsed[0];
  const [key] = isRecord(first) ? Object.keys(first) : [];
  return `[${itemsOf(value)
    .map((item) => (key ? `{${quoted(key)}: ${quoted(item)}}` : quoted(item)))
    .join(', ')}]`;
}

/** The literals of JSON or of a command that read as the old value. */
function inCode(text: string, old: string, value: string): Replacement[] {
  return [...text.matchAll(LIST), ...text.matchAll(SCALAR)].flatMap(({ 0: literal, index }) => {
    const parsed = parseJson(literal.replace(/^\+/, ''));
    const isOld = parsed !== undefined && flatten(parsed, 'value', 0)[0]?.value === old;
    return isOld ? { from: index, to: index + literal.length, text: literalLike(literal, parsed, value) } : [];
  });
}

/** Regex source for a value as a block may have written it: with emphasis, entities and line breaks of its own. */
function writtenAs(value: string): string {
  const pieces = value.match(/[\p{L}\p{M}\d]+|\S/gu) ?? [];
  const sources = pieces.map((piece) => (/[\p{L}\d]/u.test(piece) ? piece : `(?:${escaped(piece)}|&#?\\w+;)`));
  return sources.join(String.raw`(?:[\s*\x60]|&nbsp;){0,20}`);
}

function occurrences(text: string, source: string, write: (match: RegExpExecArray) => string): Replacement[] {
  const whole = new RegExp(String.raw`(?<![\d\p{sc=Latin}])${source}(?![\d\p{sc=Latin}])`, 'gu');
  return Array.from(text.matchAll(whole), (match) => {
    const [from, to] = [match.index, match.index + match[0].length];
    // Emphasis that the old value opened or closed stays in pairs: `**very** calm` becomes `**sad**`.
    const unpaired = match[0].split('**').length % 2 === 0 ? '**' : '';
    return { from, to, text: text.endsWith('**', from) ? write(match) + unpaired : unpaired + write(match) };
  });
}

/** A list whose items stand on lines or in tags of their own. The new items are joined as the first two were. */
function inList(text: string, old: string, value: string): Replacement[] {
  const items = itemsOf(old);
  if (items.length < 2 || !items.every((item) => /[\p{L}\d]/u.test(item))) return [];
  // It holds no word or figure but a list's numbering, so there is one way to match and no backtracking.
  const joint = String.raw`((?:<[^<>]*>|[^\p{L}\d<]|(?<=\n *)\d\d?(?=[.)] )){1,40}?)`;
  return occurrences(text, items.map(writtenAs).join(joint), ({ 1: first }) => itemsOf(value).join(first));
}

/** Only the words that differ, for a value that is spread over several tags: `3/9` in `<meter value="3" max="9">`. */
function inPart(text: string, old: string, value: string): Replacement[] {
  const [before = [], after = []] = [old, value].map((whole) => whole.match(/[\p{L}\p{M}\d]+|[^]/gu) ?? []);
  // One word of the old value stays, to be looked for.
  while (before.length > 1 && before[0] === after[0]) for (const words of [before, after]) words.shift();
  while (before.length > 1 && before.at(-1) === after.at(-1)) for (const words of [before, after]) words.pop();
  const part = before.join('').trim();
  return part === '' ? [] : occurrences(text, writtenAs(part), () => after.join('').trim());
}

/** A longer value is not looked for, since its regex would be too large. */
const LONGEST_CORRECTED = 2000;

/** The changes to a message's text that might give the field this value, the least intrusive first. */
export function candidatesFor(block: StatusBlock, position: number, value: string): Replacement[] {
  const { text, spans } = block;
  const { value: old = '', isCode } = fieldsOf(block)[position] ?? {};
  if (old.length > LONGEST_CORRECTED) return [];
  const ways =
    isCode || old === ''
      ? [inCode]
      : [(part: string) => occurrences(part, writtenAs(old), () => value), inList, inPart];
  return ways.flatMap((way) =>
    spans.flatMap(({ from, to }) =>
      way(text.slice(from, to), old, value).map((found) => ({
        ...found,
        from: from + found.from,
        to: from + found.to,
      })),
    ),
  );
}

/** Whether the change gives the field at `position` this value, and leaves every other field as it is. */
export function setsOnly(block: StatusBlock, position: number, value: string, change: Replacement): boolean {
  const before = fieldsOf(block);
  const after = fieldsOf(readBlock(block.pattern, replaceSpan(block.text, change), shiftSpans(block.spans, change)));
  // The reader would take a new cell with no label for the rest of this value, but the model would not.
  const cells = (text: string): number => text.split('|').length;
  const hasCells = block.spans.some(({ from, to }) => cells(block.text.slice(from, to)) > 1);
  if (hasCells && cells(value) > cells(before[position]?.value ?? '')) return false;
  // In `[Day 5 | noon | The mill]`, the fields Day and Time share their text.
  const isDatelineTime = block.dateline !== undefined && before.slice(position, position + 1).some(tellsTime);
  const isWanted = (read: string): boolean =>
    read === value || read === cleanValue(value) || read === itemsOf(value).join(', ');
  return (
    after.length === before.length &&
    after.every((field, i) => {
      const old = before[i];
      const isSame = (field.label ?? field.name) === (old?.label ?? old?.name) && field.step === old?.step;
      if (i === position) return isSame && isWanted(field.value);
      return isSame && (field.value === old?.value || (isDatelineTime && tellsTime(field)));
    })
  );
}

/**
 * What the block must say for its field to come to `wanted`. That is `wanted` itself, unless the block gives a step:
 * if `_.add('gold', 5)` made 15, then 30 takes a step of 20. Throws if no value would do.
 */
export function valueToWrite(field: FoundField | undefined, name: string, now: string, wanted: string): string {
  const { step, value } = field ?? {};
  if (step === undefined || step === 'set') return wanted;
  if (step === 'add' && isNumber(now) && isNumber(wanted)) {
    return String(Number((Number(value) + Number(wanted) - Number(now)).toPrecision(12)));
  }
  throw new Error(
    t`The current block only changes "${name}" by a command, which cannot give it that value. Edit the message instead.`,
  );
}

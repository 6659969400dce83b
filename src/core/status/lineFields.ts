import { cleanLabel, cleanValue, DEEPEST, NAMING_KEY, pathOf, splitLabelled, splitUnlabelled } from './labels';
import { isDecoratedTitle, opensWithEmoji, trimBy, unbracket, type FoundField } from './labels';
import { isTableLine, readTable } from './tableFields';

/** Box-drawing characters and white space, which frame a line. */
const FRAME = /[\s\u2500-\u257f]/;
const BULLET = /^(?:[-+*!] |[•·▪▸►◆◇○●✦✧※・]|\d\d?[.)] )\s*/;
const FENCE = /^(?:```|~~~)\w*$/;

/** What always parts two fields on a line: a bar, or the gap between two bracketed groups or pieces of code. */
const STRONG_SEPARATOR =
  /([|｜│┃║]|(?<=[\]】』])\s?(?=[[【『][^\]】』]{0,40}[:：=])|(?<=\))(?=\()|(?<=[^\s:：]`) (?=`[^`]{1,40}[:：]))/;
/** What parts two fields only when a label follows, since values hold these too. */
const WEAK_SEPARATORS = [
  /[;；,，] ?| (?:[·•∙/—–✦✧◆◇❖⟡♦-]|\/\/) | {2,}|[\t\u3000]/u,
  // A single space, before a label that cannot be mistaken: bold, `key=`, or an emoji.
  / (?=\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])|\w{1,40}=|\p{Extended_Pictographic})/u,
  // A single space after a number, as in `HP: 3 MP: 4`, or in a script whose labels hold no spaces.
  / (?<=: ?\S{0,12}[\d%] )(?=\p{Lu}\p{L}{0,20}:)/u,
  / (?=[\p{Script=Han}\p{Script=Katakana}]{1,6}[:：])(?<=[:：].{1,60})/u,
];
const WEAK_SEPARATOR = new RegExp(`(${WEAK_SEPARATORS.map(({ source }) => source).join('|')})`, 'u');

/** Cuts a text at its weak separators, but for those inside quotation marks or parentheses. */
function piecesOf(text: string): { gap: string; piece: string }[] {
  const split = text.split(WEAK_SEPARATOR);
  const pieces: { gap: string; piece: string }[] = [];
  let depth = 0;
  let isQuoted = false;
  for (let i = 0; i < split.length; i += 2) {
    const [gap, piece] = [split[i - 1] ?? '', split[i] ?? ''];
    const open = depth > 0 || isQuoted ? pieces.at(-1) : undefined;
    if (open) open.piece += gap + piece;
    else pieces.push({ gap, piece });
    // After a digit, a quotation mark that closes nothing means inches.
    for (const [mark] of piece.matchAll(/[(（“)）”]|\d?"/g)) {
      if (mark.endsWith('"')) isQuoted = !isQuoted && mark === '"';
      else depth = Math.max(0, depth + ('(（“'.includes(mark) ? 1 : -1));
    }
  }
  return pieces;
}

/** In "I know, he said: run" the words before the colon carry a sentence on. A label there has a capital, or one word. */
const carriesOn = (gap: string, label: string): boolean => gap.startsWith(',') && /^\p{Ll}.* /u.test(label);

/** A short name in capitals and its number, as in `HP 27/40`. */
const GAUGE = /(?<![\p{L}\d])(\p{Lu}{2,4}) (\d{1,9}(?:\/\d{1,9}|%)?)(?![\p{L}\d:])/gu;

/** The fields of a row with no colons, such as `Odo (Lv 3) HP 27/40 MP 9/20`. The words that open it are their section. */
function readGauges(part: string): FoundField[] {
  const gauges = [...part.matchAll(GAUGE)];
  const section = cleanLabel(part.slice(0, gauges[0]?.index).split('(')[0] ?? '') || undefined;
  return gauges.length < 2
    ? []
    : gauges.map(([, name = '', value = '']) => ({ name, value, ...(section && { section }) }));
}

/** The fields of a part of a line, which has no strong separator in it. */
function readPart(part: string): FoundField[] {
  const fields: FoundField[] = [];
  const pieces = piecesOf(part);
  const isEmojiRow = !splitLabelled(part) && pieces.slice(1).some(({ piece }) => opensWithEmoji(piece));
  let last: FoundField | undefined;
  /** In "Bag: 🔑 Key: bent", the first label has no value yet, so no second field can start. */
  let awaitsValue = false;
  let opening = '';
  for (const { gap, piece } of pieces) {
    const isEmojiLed = isEmojiRow && opensWithEmoji(piece);
    const field = splitLabelled(piece) ?? (isEmojiLed ? splitUnlabelled(piece.trim()) : undefined);
    const opens: boolean = field !== undefined && !awaitsValue && !carriesOn(gap, field.name);
    // A label may itself hold a weak separator, as in "**Mood** 🙂: glad".
    if (field && !last && !/\p{L}/u.test(field.name)) field.name = cleanLabel(opening) || field.name;
    if (field && opens) fields.push((last = field));
    else if (last) last.value += gap + piece;
    else opening += gap + piece;
    awaitsValue = opens && cleanValue(field?.value ?? '') === '';
  }
  if (last) return fields;
  const whole = splitLabelled(part) ?? splitUnlabelled(part);
  return whole ? [whole] : readGauges(part);
}

/** Cards that keep variables set them with `_.set('path', old, new)`, or with a macro. */
const SETTERS = [
  /^_\.set\(['"]([^'"]{1,80})['"], ?(?:(?:'[^']*'|"[^"]*"|[^,'")]*), ?)?('[^']*'|"[^"]*"|[^,'")]*)\)/,
  /^\{\{setvar::([^:]{1,80})::([^{}]*)\}\}$/,
];

/** The fields of one line. In `Mira: HP: 88, Mood: calm`, "Mira" is the section of the two. */
function readLine(line: string): FoundField[] {
  const [, name, value] = SETTERS.map((setter) => setter.exec(line)).find(Boolean) ?? [];
  if (name && value) return [{ name, value }];
  const fields: FoundField[] = [];
  const parts = unbracket(line).split(STRONG_SEPARATOR);
  /** In `Mood: tired | soaked`, the part with no label belongs to the labelled one before it. */
  let open: FoundField | undefined;
  for (let i = 0; i < parts.length; i += 2) {
    const part = unbracket(parts[i]?.trim() ?? '');
    const found = readPart(part);
    for (const field of found) fields.push(field);
    if (found.length > 0) open = splitLabelled(part) && found.at(-1);
    else if (open && part !== '') open.value += ` ${parts[i - 1] ?? ''} ${part}`;
  }
  const [first, ...rest] = fields;
  const inner = first && rest.length > 0 && splitLabelled(first.value);
  return inner ? [inner, ...rest].map((field) => ({ ...field, section: first.name })) : fields;
}

/** A line without its frame, quotation mark, bullet, or emphasis around the whole of it. */
function undress(raw: string): { text: string; indent: number; isItem: boolean } {
  const unquoted = raw.replace(/^(?:> ?)+/, '');
  const framed = trimBy(unquoted, FRAME);
  const text = framed.replace(BULLET, '');
  const inner = /^(\*{1,3}|_|`{1,3})([^*`]+)\1$/.exec(text)?.[2];
  return { text: inner ?? text, indent: unquoted.length - unquoted.trimStart().length, isItem: text !== framed };
}

/** Reads labelled lines, tables and YAML. */
export function readLines(source: string): FoundField[] {
  const fields: FoundField[] = [];
  /** The labels that the current line is indented under, outermost first. */
  const parents: { name: string; indent: number }[] = [];
  let section: string | undefined;
  /** A label with nothing after it, whose value is the unlabelled lines that follow. */
  let awaiting: FoundField | undefined;
  let table: string[] = [];
  const endTable = (): void => {
    for (const field of readTable(table)) fields.push({ ...field, section });
    table = [];
  };

  const lines = source.split('\n').map(undress);
  for (const [i, { text, indent, isItem }] of lines.entries()) {
    if (isTableLine(text)) table.push(text);
    if (isTableLine(text) || FENCE.test(text) || !/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(text)) continue;
    endTable();
    const isHeading = /^#+ /.test(text) || isDecoratedTitle(text);
    const title = text.replace(/^#+ /, '');
    const found = isHeading && !/[:：\d]/.test(title) ? [] : readLine(title);
    const [first] = found;
    if (awaiting && !isHeading && !(first && splitLabelled(unbracket(text)))) {
      awaiting.value += awaiting.value === '' ? text : `${isItem ? ',' : ''} ${text}`;
      continue;
    }
    awaiting = undefined;
    // In a YAML list, "- name: Mira" heads the lines under it. Such a list need not be indented under its own key.
    const subject = first && NAMING_KEY.test(first.name) && cleanLabel(first.value);
    const next = lines[i + 1];
    const isYaml = /^[a-z]+:/.test(text) || (next !== undefined && next.indent > indent && !next.isItem);
    const isYamlItem = isItem && found.length === 1 && Boolean(subject) && isYaml;
    const depth = isYamlItem ? indent + 1 : indent;
    while ((parents.at(-1)?.indent ?? -1) >= depth) parents.pop();
    if (!first) {
      section = cleanLabel(text) || section;
      continue;
    }
    const path = pathOf(...parents.map(({ name }) => name));
    const isEmpty = found.length === 1 && /^[|>]?-?$/.test(cleanValue(first.value));
    if (subject) section = subject;
    for (const field of isYamlItem && path !== '' ? [] : found)
      fields.push({ section, ...field, name: pathOf(path, field.name) });
    if (isEmpty) {
      section = first.name;
      awaiting = Object.assign(fields.at(-1) ?? first, { value: '' });
    }
    if ((isEmpty || isItem) && parents.length < DEEPEST) parents.push({ name: subject || first.name, indent: depth });
  }
  endTable();
  return fields;
}

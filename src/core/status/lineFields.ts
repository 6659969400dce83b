import { cleanLabel, cleanValue, leadingEmoji, NAMING_KEY, splitAtColon, trimBy, unbracket } from '../lines/labels';
import { DEEPEST, pathOf, type FoundField } from './field';
import { readRow } from './rowFields';
import { isTableLine, readTable } from './tableFields';

/** Box-drawing characters and white space, which frame a line. */
const FRAME = /[\s\u2500-\u257f]/;
const BULLET = /^(?:[-+*!] |[•·▪▸►◆◇○●✦✧※・]|\d\d?[.)] )\s*/;
const FENCE = /^(?:```|~~~)\w*$/;

/** `Key: brass` may head a YAML item, but it is not sure to say whom the fields after it describe. */
const IDENTIFIER = /^(?:label|id|key|npc)$/i;

/** YAML's empty list, which is a value, where a label with nothing after it is a heading. */
export const isEmptyList = (value: string): boolean => value.trim() === '[]';

/** The same emoji at both ends decorates a title: `⚔️ STATUS ⚔️`. */
function isDecoratedTitle(text: string): boolean {
  const emoji = leadingEmoji(text);
  return emoji !== '' && text.endsWith(emoji) && !/[:：\d]/.test(text);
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
  let person: string | undefined;
  /** The section before the last label that had nothing after it. */
  let outerSection: string | undefined;
  /** A label with nothing after it, whose value is the unlabelled lines that follow. */
  let awaiting: FoundField | undefined;
  let table: string[] = [];
  const endTable = (): void => {
    for (const field of readTable(table)) fields.push({ ...field, section, subject: person });
    table = [];
  };

  const lines = source.split('\n').map(undress);
  for (const [i, { text, indent, isItem }] of lines.entries()) {
    if (isTableLine(text)) table.push(text);
    if (isTableLine(text) || FENCE.test(text) || !/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(text)) continue;
    endTable();
    const isHeading = /^#+ /.test(text) || isDecoratedTitle(text);
    const title = text.replace(/^#+ /, '');
    const found = isHeading && !/[:：\d]/.test(title) ? [] : readRow(title);
    const [first] = found;
    if (awaiting && !isHeading && !(first && splitAtColon(unbracket(text)))) {
      awaiting.value += awaiting.value === '' ? text : `${isItem ? ',' : ''} ${text}`;
      section = outerSection;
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
    const isEmpty = found.length === 1 && /^[|>]?-?$/.test(cleanValue(first.value)) && !isEmptyList(first.value);
    if (subject) section = subject;
    for (const field of isYamlItem && path !== '' ? [] : found) {
      if (NAMING_KEY.test(field.name) && !IDENTIFIER.test(field.name)) person = cleanLabel(cleanValue(field.value));
      fields.push({ section, subject: person, ...field, name: pathOf(path, field.name) });
    }
    if (isEmpty) {
      outerSection = section;
      section = first.name;
      awaiting = Object.assign(fields.at(-1) ?? first, { value: '' });
    }
    if ((isEmpty || isItem) && parents.length < DEEPEST) parents.push({ name: subject || first.name, indent: depth });
  }
  endTable();
  return fields;
}

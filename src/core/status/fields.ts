import { cleanValue, unbracket } from '../lines/labels';
import { markupToLines } from '../lines/markup';
import { fieldKey, pathOf, type Field, type FoundField } from './field';
import { splitCommands } from './commands';
import { splitJson } from './jsonFields';
import { isEmptyList, readLines } from './lineFields';

export { fieldKey, type Field };

/** A Markdown link with no text, or a link definition, which some cards use to hide their state. */
const HIDDEN_LINK = /^\[\]\(# ?(['"])(.*)\1\)$|^\[\/\/\]: # \((.*)\)$/s;

function readText(text: string): FoundField[] {
  const [, , linked, defined] = HIDDEN_LINK.exec(text.trim()) ?? [];
  const bare = linked ?? defined ?? unbracket(text.trim());
  return readLines(/<|&#?\w+;/.test(bare) ? markupToLines(bare) : bare)
    .filter(({ value }) => cleanValue(value) !== '' || isEmptyList(value))
    .map((field) => ({ ...field, value: cleanValue(field.value) }));
}

/** Where fields share a name, each gets its section or row in front, and failing that a number behind. Commands keep theirs. */
export function nameApart(fields: readonly FoundField[]): FoundField[] {
  const count = (counts: Map<string, number>, name: string): number => {
    const times = (counts.get(fieldKey(name)) ?? 0) + 1;
    counts.set(fieldKey(name), times);
    return times;
  };
  const uses = new Map<string, number>();
  const usesInSection = new Map<string, number>();
  for (const { name, section } of fields.filter(({ step }) => !step)) {
    count(uses, name);
    count(usesInSection, pathOf(section, name));
  }
  const given = new Map<string, number>();
  return fields.map((field) => {
    const { name, section, row, step } = field;
    if (step) return field;
    const isAloneInSection = section !== undefined && usesInSection.get(fieldKey(pathOf(section, name))) === 1;
    const owner = isAloneInSection || name.startsWith(`${row ?? ''}.`) ? section : (row ?? section);
    const path = uses.get(fieldKey(name)) === 1 ? name : pathOf(owner, name);
    const times = count(given, path);
    const apart = times === 1 ? path : `${path} (${times})`;
    return apart === name ? field : { ...field, name: apart, label: name };
  });
}

/**
 * The named values of a block, in order and in linear time. It reads bracket lines, labelled lines, tables, tags and
 * their attributes, HTML panels, YAML, JSON and variable commands. `[Time: 8:16 | **Place:** Mill]` has the fields Time and Place.
 */
export function readFields(block: string): FoundField[] {
  const pieces = splitCommands(block).flatMap((piece) => (typeof piece === 'string' ? splitJson(piece) : [piece]));
  const found = pieces.flatMap((piece) => (typeof piece === 'string' ? readText(piece) : piece));
  return nameApart(found.filter(({ name }) => name !== ''));
}

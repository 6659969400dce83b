import { cleanValue, unbracket } from '../lines/labels';
import { markupToLines } from '../lines/markup';
import { fieldKey, pathOf, type Field, type FoundField } from './field';
import { splitJson } from './jsonFields';
import { readLines } from './lineFields';

export { fieldKey, type Field };

/** A Markdown link with no text, or a link definition, which some cards use to hide their state. */
const HIDDEN_LINK = /^\[\]\(# ?(['"])(.*)\1\)$|^\[\/\/\]: # \((.*)\)$/s;

function readText(text: string): FoundField[] {
  const [, , linked, defined] = HIDDEN_LINK.exec(text.trim()) ?? [];
  const bare = linked ?? defined ?? unbracket(text.trim());
  return readLines(/<|&#?\w+;/.test(bare) ? markupToLines(bare) : bare)
    .map((field) => ({ ...field, value: cleanValue(field.value) }))
    .filter(({ value }) => value !== '');
}

/** Where fields share a name, each gets its section's in front, and failing that a number behind. */
export function nameApart(fields: readonly FoundField[]): FoundField[] {
  const count = (counts: Map<string, number>, name: string): number => {
    const times = (counts.get(fieldKey(name)) ?? 0) + 1;
    counts.set(fieldKey(name), times);
    return times;
  };
  const uses = new Map<string, number>();
  for (const { name } of fields) count(uses, name);
  const given = new Map<string, number>();
  return fields.map(({ name, value, section }) => {
    const path = uses.get(fieldKey(name)) === 1 ? name : pathOf(section, name);
    const times = count(given, path);
    return { name: times === 1 ? path : `${path} (${times})`, value, section };
  });
}

/**
 * The named values of a block, in order and in linear time. It reads bracket lines, labelled lines, tables, tags and
 * their attributes, HTML panels, YAML and JSON. `[Time: 8:16 | **Place:** Mill]` has the fields Time and Place.
 */
export function readFields(block: string): FoundField[] {
  const found = splitJson(block).flatMap((piece) => (typeof piece === 'string' ? readText(piece) : piece));
  return nameApart(found.filter(({ name }) => name !== ''));
}

import { splitJson } from './jsonFields';
import { cleanValue, fieldKey, pathOf, unbracket, type Field, type FoundField } from './labels';
import { readLines } from './lineFields';
import { markupToLines } from './markup';

export { fieldKey, type Field };

/** A Markdown link with no text, which some cards use to hide their state. */
const HIDDEN_LINK = /^\[\]\(# ?(['"])(.*)\1\)$/s;

function readText(text: string): FoundField[] {
  const bare = HIDDEN_LINK.exec(text.trim())?.[2] ?? unbracket(text.trim());
  return readLines(bare.includes('<') ? markupToLines(bare) : bare)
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

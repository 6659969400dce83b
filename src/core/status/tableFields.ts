import { isTableDivider, tableCells } from '../lines/cells';
import { cleanLabel, cleanValue, NAMING_KEY, splitAtColon, trimBy } from '../lines/labels';
import { pathOf, type Field, type FoundField } from './field';

/** The headings that a table of names and values gives its second column. */
const VALUE_HEADING =
  /^(?:values?|current|status|state|details?|info|数?[值値]|内容|状[态態]|값|значение|wert|valeur|valor)$/i;

export const isTableLine = (line: string): boolean => line.startsWith('|');

/** A row with no headings: cells that carry their own labels, or else labels and values by turns. */
function readBareRow(cells: readonly string[]): Field[] {
  const labelled = cells.flatMap((cell) => splitAtColon(cell) ?? []).filter(({ value }) => cleanValue(value) !== '');
  if (labelled.length > cells.length / 2) return labelled;
  return cells.flatMap((cell, i) =>
    i % 2 === 0 ? { name: cleanLabel(trimBy(cell, /[\s:：]/)), value: cells[i + 1] ?? '' } : [],
  );
}

/** Reads the lines of one Markdown table. Where each row describes someone, a field is named `Row.Column`. */
export function readTable(lines: readonly string[]): FoundField[] {
  const rows = lines.filter((line) => !isTableDivider(line)).map(tableCells);
  if (!isTableDivider(lines[1])) return rows.flatMap(readBareRow);
  const [head = [], ...body] = rows;
  const headings = head.map(cleanLabel);
  const namesRows = NAMING_KEY.test(headings[0] ?? '');
  const isList =
    headings.length === 2 && ((body.length > 1 && !namesRows) || !headings[1] || VALUE_HEADING.test(headings[1]));
  const hasOnlyTitle = headings.length === 1 && body.some((cells) => cells.length > 1);
  if (isList || hasOnlyTitle || headings.every((heading) => heading === '')) return body.flatMap(readBareRow);
  const rowsHaveNames = body.length > 1 || headings[0] === '' || namesRows;
  return body.flatMap((cells) => {
    const row = cleanLabel(cells[0] ?? '');
    const subject = rowsHaveNames ? row : undefined;
    const fields = cells.map((value, i) => {
      const heading = headings[i] ?? '';
      return { name: pathOf(subject, subject && VALUE_HEADING.test(heading) && i === 1 ? '' : heading), value, row };
    });
    return fields.slice(rowsHaveNames ? 1 : 0, headings.length);
  });
}

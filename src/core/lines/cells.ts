import { COLON } from './labels';

/** A stretch of a line between two separators. `HP: 88 | Gold: 3` has two. */
export interface LineCell {
  text: string;
  /** The separator before it. Empty for the first cell, and between two bracketed groups. */
  gap: string;
}

/** A bar always parts two cells. Every other separator also occurs inside values. */
export const BAR = /[|｜¦│┃║‖]/;

const EMOJI = String.raw`\p{Extended_Pictographic}\uFE0F?`;
const NEXT_LABEL = String.raw`(?:${EMOJI} ?)?[*_{]{0,2}\p{L}[\p{L}\p{M}\d_ '’./&}-]{0,30}[*_]{0,2}${COLON}`;

const SEPARATOR = new RegExp(
  [
    BAR.source,
    '[•·◆◇✦⟡❖／]| (?://?|[∙✧♦]) ',
    // Punctuation that prose uses too, before a label or an icon.
    String.raw`(?:[,，、;；] ?| [-–—] |(?<=\S) {2,40}|[\t\u3000])(?=${NEXT_LABEL}|${EMOJI} ?[\p{L}\d])`,
    // After a number: `HP: 3 MP: 4`, `HP 3, MP 4`.
    String.raw`(?<=[\d%])[,，;；]? {1,9}(?=\p{L}{1,20}(?:[:=]| \d))`,
    // Between bracketed groups or pieces of code: `[HP: 3] [MP: 4]`.
    String.raw`(?<=[\]】』])(?= ?[[【『])|(?<=\))(?=\()|(?<=[^\s:：]\x60) (?=\x60[^\x60]{1,40}[:：])`,
    // A single space, before an icon or a label that cannot be mistaken: bold, or `key=`.
    String.raw`(?<=[\p{L}\d%)]) (?=${EMOJI} ?[\p{L}\d*])`,
    String.raw`(?<=[\p{L}\d].{0,3}) (?=\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：])|\w{1,40}=)`,
    // A single space, in a script whose labels hold none.
    String.raw` (?=[\p{sc=Han}\p{sc=Katakana}]{1,6}[:：])(?<=[:：].{1,60})`,
  ].join('|'),
  'gu',
);

/**
 * Cuts a line into cells. Only a bar cuts inside a value's quotation marks or parentheses, so
 * `Mira: calm (HP: 3, MP: 4)` is one cell. Joining every cell's gap and text gives the line again.
 */
export function splitCells(line: string): LineCell[] {
  const cells: LineCell[] = [];
  let depth = 0;
  let isQuoted = false;
  let [from, gap] = [0, ''];
  const add = (text: string): void => {
    const open = (depth > 0 || isQuoted) && !BAR.test(gap) ? cells.at(-1) : undefined;
    if (open) open.text += gap + text;
    else {
      cells.push({ text, gap });
      [depth, isQuoted] = [0, false];
    }
    // A bracket before a cell's first word encloses the cells, and not a value.
    const counted = open ? text : text.replace(/^[^\p{L}\d"“]+/u, '');
    // After a digit, a quotation mark that closes nothing means inches.
    for (const [mark] of counted.matchAll(/[(（“)）”]|\d?"/g)) {
      if (mark.endsWith('"')) isQuoted = !isQuoted && mark === '"';
      else depth = Math.max(0, depth + ('(（“'.includes(mark) ? 1 : -1));
    }
  };
  for (const { 0: separator, index } of line.matchAll(SEPARATOR)) {
    add(line.slice(from, index));
    [from, gap] = [index + separator.length, separator];
  }
  add(line.slice(from));
  return cells;
}

/** Whether the line is the one under a Markdown table's headings, such as `|---|:-:|`. */
export const isTableDivider = (line = ''): boolean =>
  /^[\s|:-]{3,}$/.test(line) && line.includes('|') && line.includes('-');

/** The cells of a row of a Markdown table, empty ones included. */
export const tableCells = (row: string): string[] =>
  row
    .trim()
    .replace(/^\||\|$/g, '')
    .split('|');

import { isTableDivider, splitCells, tableCells } from '../../lines/cells';
import { BAR_CHARACTERS, splitLabel, type LabelSplit } from '../../lines/labels';
import { markupToLines } from '../../lines/markup';
import type { Bullet } from '../shape/shape';
import { hasWords, isSentence, withoutTags, wordCount } from './text';
import { namesPanel, namesState } from './vocabulary';

/**
 * One line, or one cell of a line, as it is laid out. `readFields` gives a block's values; this accounts for all of its
 * text, story included, and keeps each label as it is spelled.
 */
export interface Part {
  /** A `rule` has no words, a `row` is an unlabelled list item, and a `title` is any other short non-sentence. */
  kind: 'field' | 'row' | 'title' | 'rule' | 'prose';
  text: string;
  /** The marks before its first word. */
  lead: string;
  bullet?: Bullet;
  /** The words or the icon that it opens with. Empty when they run on into a sentence. */
  label: string;
  /** The label in lower case: equal for parts that play the same role in two copies. */
  key: string;
  value: string;
  /** A colon or its like follows the label. In `Day 3` and `Day 3: rain`, none does. */
  marked: boolean;
  sentence: boolean;
  /** The heading or empty label that an unlabelled part stands under. */
  under?: string;
}

/** More words before a colon are a clause, as in "She had just one rule: …". */
const MOST_LABEL_WORDS = 4;
/** A longer line is prose even without a full stop. */
const LONGEST_TITLE = 120;
/** Bounds the work on one copy. No real block has more parts. */
const MOST_PARTS = 600;
/** Blank lines and lines of bare markup hold no part, so more lines than parts are read. */
const MOST_LINES = 4 * MOST_PARTS;
/** A gauge may have a remark beside it, as in `40% (will not meet your eye)`. A bare number has only its unit. */
const WORDS_BESIDE_GAUGE = 5;
const WORDS_BESIDE_NUMBER = 1.5;

const ICON = /(?![\u2500-\u25FF°])\p{So}/u;
const BULLETS: [Bullet, RegExp][] = [
  ['dash', /^(?:[-*+] |[•·・])/],
  ['number', /^(?:\d{1,2}(?:[.)、]|\uFE0F)(?!\d)|\p{No})/u],
  ['letter', /^[A-Fa-f][.)] /],
  ['quote', /^>/],
  ['table', /^\|/],
  ['symbol', /^\p{So}/u],
];

/** The label that says what the part is: its own, or the one that it stands under. */
export const labelOver = (part: Part): string => (part.kind === 'field' ? part.label : (part.under ?? ''));

export const isIcon = (label: string): boolean => ICON.test(label);

/** Whether the value is a number or a gauge, with few words beside it. */
export function isMeasure({ value, sentence }: Pick<Part, 'value' | 'sentence'>): boolean {
  if (sentence) return false;
  const gauged = new RegExp(`\\d ?[/%]|\\d:\\d\\d|[${BAR_CHARACTERS}]`, 'u').test(value);
  return gauged
    ? wordCount(value) <= WORDS_BESIDE_GAUGE
    : /^\W{0,4}\d/.test(value) && wordCount(value) <= WORDS_BESIDE_NUMBER;
}

/** The field that a line's layout makes, if any. Its label is the part that every copy spells alike. */
function fieldOf(text: string, split: LabelSplit): Pick<Part, 'label' | 'value' | 'marked'> | undefined {
  const { lead, words: label, suffix, mark, separator, value } = split;
  const after = text.slice(lead.length + label.length);
  const icon = ICON.exec(lead)?.[0];
  const isTick = label === 'x' && lead.endsWith('[');
  // A sentence may open with a name in bold: `**Mira** looks up.`
  const isSubject = /^\*+ \p{Ll}/u.test(after) && isSentence(after) && !namesState(label);
  if (/["“「]/.test(lead) || (isSubject && !icon)) return undefined;
  const named = label !== '' && label.split(' ').length <= MOST_LABEL_WORDS && !isTick;
  const isMarked = mark !== undefined && mark !== 'number' && mark !== 'gap' && /^(?: ?[(（].*[)）])?$/.test(suffix);
  // After an icon, words that no colon follows are the value: `📍 North Gate - east side`.
  if (named && isMarked && (!icon || /[:：=*→»›]/.test(separator))) return { label, value, marked: true };
  if (icon) {
    return {
      label: icon,
      value: text.slice(lead.indexOf(icon) + icon.length).replace(/^[\uFE0F:： ]+/, ''),
      marked: true,
    };
  }
  const cell = lead.startsWith('|') ? /^\** *\| *(.+)/.exec(after)?.[1] : undefined;
  if (named && cell !== undefined) return { label, value: cell, marked: true };
  const isCounter =
    mark === 'number' || /^ *\d/.test(after) || (mark === 'gap' && isMeasure({ value, sentence: false }));
  return named && isCounter ? { label, value: after.trim(), marked: false } : undefined;
}

export function readPart(raw: string): Part {
  const text = raw.trim();
  const split = splitLabel(text);
  const { lead } = split;
  const bullet = BULLETS.find(([, regex]) => regex.test(text))?.[0];
  const plain = withoutTags(text);
  const sentence = isSentence(plain);
  const part: Part = { kind: 'prose', text, lead, bullet, label: '', key: '', value: plain, marked: false, sentence };
  if (!hasWords(plain))
    return /^[.…"“”!? \0]+$|^(?:```|~~~)/.test(text) ? part : { ...part, kind: 'rule', sentence: false };
  const field = fieldOf(text, split);
  if (field && (field.marked || !sentence)) {
    const value = withoutTags(field.value);
    const acted = /^\*[^*\d]+ [^*\d]+\*$/.test(value);
    return { ...part, ...field, kind: 'field', key: field.label.toLowerCase(), value, sentence: sentence || acted };
  }
  if (sentence || plain.length > LONGEST_TITLE || /[,，;、"”」]\**$/.test(plain.slice(-4))) {
    return bullet ? { ...part, kind: 'row' } : part;
  }
  const label = bullet === 'letter' ? '' : split.words;
  const isRow = bullet !== undefined && bullet !== 'symbol' && !text.endsWith('**');
  return { ...part, kind: isRow ? 'row' : 'title', label, key: label.toLowerCase() };
}

/** The cells of one line. */
export function readCells(line: string): Part[] {
  const whole = readPart(line);
  const cells = splitCells(line)
    .slice(0, MOST_PARTS)
    .map(({ text }) => text)
    .filter(hasWords);
  if (
    cells.length < 2 ||
    (whole.bullet === 'table' && cells.length === 2 && whole.kind === 'field' && !/[:：]/.test(cells[0] ?? ''))
  ) {
    return [whole];
  }
  // What follows a field and has no label of its own continues that field.
  let under: string | undefined;
  return cells.map(readPart).map((cell) => {
    if (cell.kind === 'field') under = cell.label;
    return { ...cell, under, bullet: whole.bullet };
  });
}

/** Rewrites a table that has its labels across the top as labelled cells. One of names and values stays as it is. */
function labelColumns(lines: readonly string[]): string[] {
  let heads: string[] | undefined;
  return lines.map((line, i) => {
    if (isTableDivider(lines[i + 1])) {
      const cells = tableCells(line);
      const [, secondRow] = lines.slice(i + 2, i + 4);
      const isSingleRow = !secondRow?.includes('|');
      const namesValue = namesState(cells[1] ?? '') && !namesPanel(cells[1] ?? '');
      heads = cells.length > 2 || isSingleRow || namesValue ? cells : undefined;
      return heads ? '' : line;
    }
    if (!line.includes('|')) heads = undefined;
    if (!heads || isTableDivider(line)) return line;
    return tableCells(line)
      .map((cell, column) => `${heads?.[column]?.trim() ?? ''}: ${cell.trim()}`)
      .join(' | ');
  });
}

const JSON_KEY = /"([^"\n]{1,40})" ?:/g;

/** JSON as labelled lines. */
function unquote(text: string): string {
  if (!/[{[]\s*"[^"\n]{1,40}" ?:/.test(text)) return text;
  return text.replace(JSON_KEY, '\n$1:').replace(/["{}[\]]|, *$/gm, '');
}

/** Every part of a block's text, whether that is lines, a table, HTML, a card's own tags or JSON. */
export function readParts(text: string): Part[] {
  const lines = unquote(text.includes('<') ? markupToLines(text) : text).split(/\r?\n/, MOST_LINES);
  const worded = labelColumns(lines.filter((line) => line.trim() !== '')).filter(hasWords);
  const cells = worded.filter((line) => !/^ *(?:```|~~~)[\w-]* *$/.test(line)).flatMap(readCells);
  const parts: Part[] = [];
  let under: string | undefined;
  for (const part of cells.slice(0, MOST_PARTS)) {
    const above = parts.at(-1);
    if (above?.kind === 'field' && above.value === '' && !part.marked && !part.bullet && !namesPanel(above.label)) {
      Object.assign(above, { text: `${above.text} ${part.text}`, value: part.text, sentence: part.sentence });
      continue;
    }
    parts.push({ ...part, under: part.under ?? under });
    if (part.kind === 'field' ? !hasWords(part.value) : part.kind === 'title' && part.lead !== '') under = part.label;
    else if (part.kind === 'field') under = undefined;
  }
  return parts;
}

import { BAR, splitCells, type LineCell } from '../lines/cells';
import { cleanLabel, cleanValue, leadingEmoji, splitAtColon, splitLabel, unbracket } from '../lines/labels';
import type { Field, FoundField } from './field';

/** A number and nothing else, which may be drawn as a bar too: `[███░░] 60/100 (+5)`, `135 → 95`, `1.2k`. */
const COUNT = /^(?:[^\p{L}\d]{3,40} )?[-+−]?\p{Sc}?\d(?:[^\p{L}:：]|(?<=\d)[kKM万])*$/u;
/** After these emoji, "Room 4" and "June 3" are values, not counters. */
const TIME_OR_PLACE_EMOJI = /^[📍🗺📌🧭📅📆🗓]/u;

/** The field of a cell that has no colon, such as `**HP** 88`, `Place — Mill`, `HP 88/100` or `📍 North Gate`. */
function fieldWithoutColon(cell: string): Field | undefined {
  const text = /^\*\*([^*]+)\*\*$/.exec(cell)?.[1] ?? cell;
  const emoji = leadingEmoji(text);
  const { lead, words, suffix, mark, separator, value } = splitLabel(text);
  const isShort = words.split(' ').length <= 2 && !TIME_OR_PLACE_EMOJI.test(emoji) && !/["“]/.test(lead);
  const isLabel =
    mark === 'emphasis'
      ? /(?:\*\*|[[【])[^*[【]*$/.test(lead) && /^(?:\*\*|[\]】])/.test(separator)
      : isShort && (mark === 'number' ? separator !== '' && COUNT.test(value) : mark === 'dash' || mark === 'gap');
  const name = isLabel ? cleanLabel(words + suffix) : '';
  if (name !== '') return { name, value };
  const rest = text.slice(text.indexOf(emoji) + emoji.length).replace(/^[\s,，]+/, '');
  return emoji && rest ? { name: emoji, value: rest } : undefined;
}

/** A short name in capitals and its number, as in `HP 27/40`. */
const GAUGE = /(?<![\p{L}\d])(\p{Lu}{2,4}) (\d{1,9}(?:\/\d{1,9}|%)?)(?![\p{L}\d:]|[.,]\d| ?(?:→|->))/gu;

/** The fields of a row such as `Odo (Lv 3) HP 27/40 MP 9/20`. The words that open it are their section. */
function readGauges(text: string): FoundField[] {
  const gauges = [...text.matchAll(GAUGE)];
  const section = cleanLabel(text.slice(0, gauges[0]?.index).split('(')[0] ?? '');
  if (gauges.length < 2) return [];
  return gauges.map(([, name = '', value = '']) => ({ name, value, ...(section && { section }) }));
}

/** In "I know, he said: run" the words before the colon carry a sentence on. A label there has a capital, or one word. */
const carriesOn = (gap: string, label: string): boolean => gap.startsWith(',') && /^\p{Ll}.* /u.test(label);

const textOf = (cells: readonly LineCell[]): string =>
  cells.map(({ gap, text }, i) => (i === 0 ? text : gap + text)).join('');

/** Joins each cell that `opens` no field to the one before it: in `Bag: rope · key`, "key" is part of the value. */
function regroup(cells: readonly LineCell[], opens: (cell: LineCell, last: LineCell[]) => boolean): LineCell[][] {
  const groups: LineCell[][] = [];
  for (const cell of cells) {
    const last = groups.at(-1);
    if (last && !opens(cell, last)) last.push(cell);
    else groups.push([cell]);
  }
  return groups;
}

const bare = (text: string): string => unbracket(text.trim());

/** The fields with a colon among the cells between two bars. */
function fieldsWithColons(cells: readonly LineCell[]): Field[] {
  const groups = regroup(cells, ({ gap, text }, [first, second]) => {
    const field = splitAtColon(text);
    // In "Bag: 🔑 Key: bent", the first label has no value yet, so no second field can start.
    const awaitsValue = !second && cleanValue(splitAtColon(first?.text ?? '')?.value ?? 'none') === '';
    // "Player 1 Mood: calm" has one label.
    const endsLabel = gap === ' ' && /^\p{L}+ \d+$/u.test(first?.text ?? '');
    return field !== undefined && !awaitsValue && !endsLabel && !carriesOn(gap, field.name);
  });
  return groups.flatMap((group) => splitAtColon(bare(textOf(group))) ?? []);
}

/** The fields among the cells between two bars, where none has a colon: `📍 Mill · 🕒 8:16`, `HP 85 · SP 28 · Inn`. */
function fieldsWithoutColons(cells: readonly LineCell[]): FoundField[] {
  const groups = regroup(cells, ({ gap, text }, [first]) => {
    const follows = fieldWithoutColon(bare(first?.text ?? ''));
    const isAfterCount = follows !== undefined && /\p{L}/u.test(follows.name) && COUNT.test(follows.value);
    // A space or a comma may stand inside a value, as in `📅 3 May 2024`.
    const isParted = /[^\s,，]/.test(gap) || gap === '';
    if (leadingEmoji(text) !== '') return true;
    return isParted
      ? isAfterCount || fieldWithoutColon(bare(text)) !== undefined
      : isAfterCount && !/^\p{Ll}/u.test(text);
  });
  const found = groups.map((group) => fieldWithoutColon(bare(textOf(group))));
  const [first, second] = found;
  // In `Mira ♥ 97` the icon stands for a colon.
  if (!first && second && groups[1]?.[0]?.gap === ' ') second.name = cleanLabel(textOf(groups[0] ?? [])) || second.name;
  const fields = found.filter((field) => field !== undefined);
  const gauges = readGauges(textOf(cells));
  return gauges[0]?.section !== undefined || gauges.length > fields.length ? gauges : fields;
}

/** The fields of one line. In `Mira: HP: 88, Mood: calm`, "Mira" is the section of the two. */
export function readRow(line: string): FoundField[] {
  const fields: FoundField[] = [];
  /** In `Mood: tired | soaked`, the part with no label belongs to the labelled one before it. */
  let open: Field | undefined;
  const all = splitCells(unbracket(line));
  for (const cells of regroup(all, ({ gap }) => BAR.test(gap))) {
    const text = textOf(cells).trim();
    const inner = unbracket(text) === text ? cells : splitCells(unbracket(text));
    const labelled = fieldsWithColons(inner);
    const found = labelled.length > 0 ? labelled : fieldsWithoutColons(inner);
    for (const field of found) fields.push(field);
    if (found.length > 0) open = labelled.at(-1);
    else if (open && text !== '') open.value = `${open.value.trimEnd()} ${cells[0]?.gap ?? ''} ${text}`;
  }
  const [first, ...rest] = fields;
  const inner = first && rest.length > 0 && splitAtColon(first.value);
  if (inner) return [inner, ...rest].map((field) => ({ ...field, section: first.name }));
  // `Mira | Trust: 3` and `Mira: calm | Trust: 3` may be one of several rows, each about someone.
  const row = all.length > 1 ? cleanLabel(all[0]?.text.split(/[:：»(（]/)[0] ?? '') : '';
  return fields.map((field) => (row === '' || field.name.startsWith(row) ? field : { ...field, row }));
}

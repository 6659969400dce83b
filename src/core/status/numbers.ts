import type { Change, FieldHistory } from './history';
import { tellsTime } from './storyTime';

export interface Point extends Change {
  number: number;
}

/** A number that opens a value, after any bar, sign of currency or short unit such as "HP" or "Lv.". */
const LEADING_NUMBER =
  /^(?:\p{Lu}{2,3} |Lv\.? ?)?[^\p{L}\d]{0,40}?([-−]?)\p{Sc}?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:[.,](\d+))?/u;
/** What follows a number that is part of a clock time or a date. */
const NO_QUANTITY = /^(?::\d|[-/.]\d+[-/.]\d|\.\d|[年月])/;
/** A field is a quantity even if the model wrote "unknown" or "full" now and then. */
const LEAST_NUMERIC_SHARE = 0.75;

/** The quantity that a value gives: 88 for `88/100`, `88%` or `[███░] 88`. None for `8:16` or `Room 4`. */
export function numberIn(value: string): number | undefined {
  const match = LEADING_NUMBER.exec(value);
  if (!match || NO_QUANTITY.test(value.slice(match[0].length))) return undefined;
  const [, minus, whole = '', fraction = '0'] = match;
  const number = Number(`${minus ? '-' : ''}${whole.replaceAll(',', '')}.${fraction}`);
  return Number.isFinite(number) ? number : undefined;
}

/** Keeps the lowest, the highest and the last point of each stretch, so that no peak is lost from a thinned chart. */
function thinned(points: readonly Point[], stretches: number): Point[] {
  const size = Math.ceil(points.length / stretches);
  const kept = new Set(points.slice(0, 1));
  for (let start = 0; start < points.length; start += size) {
    const stretch = points.slice(start, start + size);
    const sorted = stretch.toSorted((a, b) => a.number - b.number);
    const marks = [sorted[0], sorted.at(-1), stretch.at(-1)];
    for (const point of stretch) if (marks.includes(point)) kept.add(point);
  }
  return [...kept];
}

/** The points that draw a field's course, up to three for each of `stretches`. None if it is no quantity. */
export function pointsOf({ name, values }: FieldHistory, stretches: number): Point[] {
  const points = values.flatMap(({ index, value }) => {
    const number = numberIn(value);
    return number === undefined ? [] : { index, value, number };
  });
  const isTime = points.slice(0, 1).some(({ value }) => tellsTime({ name, value }));
  return isTime || points.length < values.length * LEAST_NUMERIC_SHARE ? [] : thinned(points, stretches);
}

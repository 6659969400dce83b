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

/**
 * At most `most` points that draw a field's course, or none if it is no quantity. They are spread evenly over its
 * changes, and include the first and the last.
 */
export function pointsOf({ name, values }: FieldHistory, most: number): Point[] {
  const count = Math.min(most, values.length);
  const step = count > 1 ? (values.length - 1) / (count - 1) : 0;
  const points = Array.from({ length: count }, (_, i) => values[Math.round(i * step)]).flatMap((change) => {
    const number = change && numberIn(change.value);
    return change && number !== undefined ? { ...change, number } : [];
  });
  const isTime = points.slice(0, 1).some(({ value }) => tellsTime({ name, value }));
  return isTime || points.length < count * LEAST_NUMERIC_SHARE ? [] : points;
}

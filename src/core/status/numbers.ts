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
 * Drops the points that a chart cannot show. The messages are divided evenly into `columns`, and each keeps its first,
 * lowest, highest and last point. With a column for each pixel, the chart looks as it would with every point.
 */
function thinned(points: readonly Point[], columns: number): Point[] {
  const start = points[0]?.index ?? 0;
  const width = ((points.at(-1)?.index ?? 0) + 1 - start) / columns;
  const byColumn: Point[][] = [];
  for (const point of points) (byColumn[Math.floor((point.index - start) / width)] ??= []).push(point);
  return byColumn.flatMap((column) => {
    const sorted = column.toSorted((a, b) => a.number - b.number);
    const kept = [column[0], sorted[0], sorted.at(-1), column.at(-1)];
    return column.filter((point) => kept.includes(point));
  });
}

/** The points that draw a field's course in a chart that is `columns` pixels wide. None if it is no quantity. */
export function pointsOf({ name, values }: FieldHistory, columns: number): Point[] {
  const points = values.flatMap(({ index, value }) => {
    const number = numberIn(value);
    return number === undefined ? [] : { index, value, number };
  });
  const isTime = points.slice(0, 1).some(({ value }) => tellsTime({ name, value }));
  return isTime || points.length < values.length * LEAST_NUMERIC_SHARE ? [] : thinned(points, columns);
}

import { topicOf } from './field';
import { numbersOf } from './quantity';
import { tellsTime } from './storyTime';
import type { FieldHistory } from './timeline';

/** A value that is a number, and the message that gave it. */
export interface Point {
  index: number;
  value: string;
  number: number;
}

/** A field is a quantity even if the model wrote "unknown" or "full" now and then. */
const LEAST_NUMERIC_SHARE = 0.75;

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
  const numbers = numbersOf(
    topicOf(name),
    values.map(({ value }) => value),
  );
  const points = values.flatMap(({ index, value }, i) => {
    const number = numbers[i];
    return number === undefined ? [] : { index, value, number };
  });
  const isTime = points.slice(0, 1).some(({ value }) => tellsTime({ name, value }));
  return isTime || points.length < values.length * LEAST_NUMERIC_SHARE ? [] : thinned(points, columns);
}

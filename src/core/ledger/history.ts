import type { Change, FieldHistory } from '../status/timeline';
import { hasEnded, type PlacedLine } from './fold';

/** A line's values in the shape of a status field's, so that one view shows both. A model's value leads to its scene. */
export function historyOf(line: PlacedLine): FieldHistory {
  const values: Change[] = [];
  for (let each: PlacedLine | undefined = line; each; each = each.before) {
    const value = hasEnded(each) ? '' : each.value;
    const isOwn = each.author === 'user';
    const until = values.at(-1)?.value === value ? (values.pop()?.until ?? each.index) : each.index;
    values.push({ index: isOwn ? each.index : (each.chapter?.from ?? each.index), until, value, isOwn });
  }
  return { name: `${line.subject}.${line.topic}`, values: values.reverse(), lastSeen: line.index };
}

import { parseRange, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';

/** The messages that a marking command is to change. With `off` and no range, that is all of them. */
export function rangeFor(value: string, off: boolean, length: number): Range {
  if (value === '' && off) return { from: 0, to: length - 1 };
  if (value === '') throw new Error(t`Give a message, such as 5, or a range, such as 5-20.`);
  return parseRange(value, length);
}

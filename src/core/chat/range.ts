import { t } from '../i18n';

/** Message indexes, both ends included. */
export interface Range {
  from: number;
  to: number;
}

/** Reads `5` or `5-20` against a chat of `length` messages. Throws the reason when it is not a range of that chat. */
export function parseRange(input: string, length: number): Range {
  const match = /^(\d+)(?:\s*[-–]\s*(\d+))?$/.exec(input.trim());
  if (!match) throw new Error(t`"${input.slice(0, 40)}" is not a range. Write 5 or 5-20.`);
  const from = Number(match[1]);
  const to = Number(match[2] ?? from);
  if (from > to) throw new Error(t`The range ${from}-${to} runs backwards.`);
  if (length === 0) throw new Error(t`This chat has no messages.`);
  if (to >= length) throw new Error(t`There is no message ${to}: the last is ${length - 1}.`);
  return { from, to };
}

export const formatRange = ({ from, to }: Range): string => (from === to ? String(from) : `${from}-${to}`);

export const overlaps = (a: Range, b: Range): boolean => a.from <= b.to && b.from <= a.to;

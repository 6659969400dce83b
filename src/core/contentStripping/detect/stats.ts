/** The shares of a block's copies by which detection decides. Models slip, so no rule asks for every copy. */
export const SOME = 0.25;
export const HALF = 0.5;
export const MOST = 0.7;
export const NEARLY_ALL = 0.8;

/** The share of the items that pass the test. Zero when there are none. */
export function share<T>(items: readonly T[], test: (item: T) => unknown): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length;
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export function largestFirst<T>(groups: Map<string, T[]>): T[][] {
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

export const countReplies = (copies: readonly { reply: number }[]): number =>
  new Set(copies.map(({ reply }) => reply)).size;

export const largest = (numbers: readonly number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

/** The greatest number that nearly all of the numbers reach. */
export function usualLeast(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * (1 - NEARLY_ALL) * HALF)] ?? 0;
}

/** The fraction of the items that pass; 0 for none. */
export function share<T>(items: readonly T[], test: (item: T) => boolean): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length;
}

/** Groups items by key, in order of first appearance. Items with an empty key are left out. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else if (key) groups.set(key, [item]);
  }
  return groups;
}

export function largestFirst<T>(groups: Map<string, T[]>): T[][] {
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

/** At most `limit` items, evenly spaced, the last among them. */
export function sample<T>(items: readonly T[], limit: number): T[] {
  const step = Math.ceil(items.length / limit);
  return items.filter((_, i) => (items.length - 1 - i) % step === 0);
}

export function countReplies(items: readonly { reply: number }[]): number {
  return new Set(items.map((item) => item.reply)).size;
}

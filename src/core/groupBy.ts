/** The items by key, in order of first appearance. Those whose key is empty or undefined are left out. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else if (key !== '' && key !== undefined) groups.set(key, [item]);
  }
  return groups;
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

/** Each item under its key, or under each of its keys. */
export function indexBy<T>(items: readonly T[], keysOf: (item: T) => string | readonly string[]): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    const keys = keysOf(item);
    if (typeof keys === 'object') for (const key of keys) append(index, key, item);
    else append(index, keys, item);
  }
  return index;
}

/** The items that share a key, in order of first appearance. Node 20 has no `Map.groupBy`. */
export const groupBy = <T>(items: readonly T[], keyOf: (item: T) => string): T[][] => [
  ...indexBy(items, keyOf).values(),
];

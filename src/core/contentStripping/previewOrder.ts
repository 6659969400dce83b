import { sum } from '../tokens';
import { lowerWords } from './copies/outline';

/**
 * The items in the order for a preview: first those whose text differs most from the usual one, since a mistaken
 * removal would be among them, and otherwise the last first. A text differs by the words that it has and most others
 * lack, and by those that it lacks and most have.
 */
export function oddestFirst<T>(items: readonly T[], textOf: (item: T) => string): T[] {
  const words = items.map((item) => [...new Set(lowerWords(textOf(item)))]);
  const uses = new Map<string, number>();
  for (const own of words) for (const word of own) uses.set(word, (uses.get(word) ?? 0) + 1);
  const oddness = (own: string[] = []): number => sum(own.map((word) => items.length - 2 * (uses.get(word) ?? 0)));
  return items
    .map((item, i) => ({ item, score: oddness(words[i]) }))
    .reverse()
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

// What a retriever returns, and how the results of several become one list.
import type { Scores } from './past';

/** One retriever's result. */
export interface Ranking {
  /** How far its best match stands above chance. At 0 or below it adds nothing, and at 1 it earns the whole budget. */
  strength: number;
  /** In any unit: only their ratios count. */
  scores: Scores;
  /** The places that must be quoted with a place, such as the latest mention of the thing that it is about. */
  needs?: (place: number) => number[];
}

export interface Ranked {
  place: number;
  score: number;
  needs: number[];
}

/** The best first. Of equals, the later is the more likely to be still true. */
export const bestOf = (scores: Scores, most: number): [place: number, score: number][] =>
  [...scores].sort(([a, first], [b, second]) => second - first || b - a).slice(0, most);

/** More than fit in a large budget. */
const MOST_HITS = 100;
/** The best passage of a ranking that has only just beaten chance scores this, and more by its strength up to a limit. */
const [AT_THE_GATE, MOST_STRENGTH] = [0.3, 1.3];
const FADE = 0.97;

/**
 * Drops the rankings that chance explains, and merges the rest. A passage scores its ranking's strength, times its share
 * of that ranking's best score. It loses a little for each passage above it, so that a weaker ranking gets its turn.
 */
export function merge(rankings: readonly Ranking[]): Ranked[] {
  const merged = new Map<number, Ranked>();
  for (const { strength, scores, needs } of rankings.filter(({ strength }) => strength > 0)) {
    const best = bestOf(scores, MOST_HITS);
    best.forEach(([place, own], rank) => {
      const score =
        (Math.min(MOST_STRENGTH, strength) + AT_THE_GATE) * (own / (best[0]?.[1] ?? own) || 1) * FADE ** rank;
      const other = merged.get(place);
      const needed = new Set([...(other?.needs ?? []), ...(needs?.(place) ?? [])]);
      merged.set(place, {
        place,
        score: Math.max(score, other?.score ?? 0),
        needs: [...needed].filter((at) => at !== place),
      });
    });
  }
  return [...merged.values()].sort((a, b) => b.score - a.score || b.place - a.place).slice(0, MOST_HITS);
}

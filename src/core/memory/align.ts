/** In an old sequence, a message whose print is not known. It equals nothing. */
export const UNKNOWN = -1;
/** In an alignment, an old message that has no counterpart. */
export const GONE = -1;

/** So many equal prints in a row are no coincidence, even where every other message is "Continue.". */
export const SURE_RUN = 3;
/** How far to look for such a run. The bound keeps the work linear; longer jumps are found by unique prints. */
const LOOKAHEAD = 40;

/** A position in the old sequence, and the one in the new that it is known to be. */
export type Anchor = readonly [before: number, now: number];

/** By print, its position; -1 where it occurs twice. */
function uniquePositions(prints: readonly number[]): Map<number, number> {
  const positions = new Map<number, number>();
  prints.forEach((print, i) => positions.set(print, positions.has(print) ? -1 : i));
  return positions;
}

/** The most anchors that keep their order: a longest increasing subsequence, by patience sorting. */
function inOrder(anchors: readonly Anchor[]): Anchor[] {
  interface Link {
    anchor: Anchor;
    previous: Link | undefined;
  }
  const piles: Link[] = [];
  for (const anchor of anchors) {
    let low = 0;
    for (let high = piles.length; low < high;) {
      const middle = (low + high) >> 1;
      if ((piles[middle]?.anchor[1] ?? 0) < anchor[1]) low = middle + 1;
      else high = middle;
    }
    piles[low] = { anchor, previous: piles[low - 1] };
  }
  const chain: Anchor[] = [];
  for (let link = piles.at(-1); link; link = link.previous) chain.push(link.anchor);
  return chain.reverse();
}

/**
 * For each old message, its position now, or `GONE`. An edited message gets the position of what replaced it.
 * `[a, b, c, d]` against `[a, x, d, e]` gives `[0, 1, GONE, 2]`.
 *
 * @param settled By old position, where a message is already known to stand.
 */
export function align(
  before: readonly number[],
  now: readonly number[],
  settled: readonly (number | undefined)[],
): number[] {
  const result = before.map(() => GONE);

  /** Aligns the stretch between two anchors, ends excluded. `closed` is false for the one that runs to the chat's end. */
  function fill([i, j]: Anchor, [endBefore, endNow]: Anchor, closed: boolean): void {
    const runsFrom = (x: number, y: number): boolean => {
      if (x + SURE_RUN > endBefore || y + SURE_RUN > endNow) return false;
      for (let k = 0; k < SURE_RUN; k++) if (before[x + k] !== now[y + k]) return false;
      return true;
    };
    const resume = (): Anchor => {
      if (before[i] === now[j] || runsFrom(i + 1, j + 1)) return [i, j];
      for (let skip = 1; skip <= LOOKAHEAD; skip++) {
        if (runsFrom(i + skip, j)) return [i + skip, j];
        if (runsFrom(i, j + skip)) return [i, j + skip];
      }
      return [i, j];
    };
    while (closed && i < endBefore && j < endNow && before[endBefore - 1] === now[endNow - 1])
      result[--endBefore] = --endNow;
    while (i < endBefore && j < endNow) {
      [i, j] = resume();
      result[i++] = j++;
    }
    if (closed || i === endBefore) return;
    // The chat ends too soon, so its end was deleted. What stands there now is new, and no edit of what stood there.
    for (i--; i >= 0 && before[i] !== UNKNOWN && before[i] !== now[result[i] ?? GONE]; i--) result[i] = GONE;
  }

  const [old, current] = [uniquePositions(before), uniquePositions(now)];
  const anchors: Anchor[] = [];
  before.forEach((print, i) => {
    const j = settled[i] ?? (old.get(print) === i ? current.get(print) : undefined) ?? -1;
    if (j >= 0) anchors.push([i, j]);
  });
  let start: Anchor = [0, 0];
  for (const anchor of inOrder(anchors)) {
    const [i, j] = anchor;
    if (i > start[0]) fill(start, anchor, true);
    result[i] = j;
    start = [i + 1, j + 1];
  }
  fill(start, [before.length, now.length], false);
  return result;
}

// Finds the matches of a saved text again in what the host made of it: after Regex scripts, files and captions.
import { putBack, type Cut } from '../chat/cuts';
import type { Hit, Scan } from '../scan';
import { subtractSpans, totalLength, withTidying, type Span } from '../spans';
import { share, SOME } from './detect/stats';
import { withoutTags } from './detect/text';

/** A word, a number or one mark. */
interface Word extends Span {
  text: string;
  /** For a word of the changed text, where it stood in the saved one. */
  origin?: number;
}

const wordsOf = (text: string): Word[] =>
  Array.from(text.matchAll(/\p{L}+|\p{N}+|\S/gu), ({ 0: word, index }) => ({
    text: word,
    from: index,
    to: index + word.length,
  }));

/** Each word's position in the list, or -1 for one that stands there more than once. */
function solePositions(words: readonly Word[]): Map<string, number> {
  const positions = new Map<string, number>();
  words.forEach(({ text }, i) => positions.set(text, positions.has(text) ? -1 : i));
  return positions;
}

/** The longest selection of the pairs in which the first numbers rise. The second ones rise already. */
function longestRising(pairs: readonly [number, number][]): [number, number][] {
  interface Link {
    pair: [number, number];
    before: Link | undefined;
  }
  const tails: Link[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.pair[0] ?? 0) < pair[0]) low = middle + 1;
      else high = middle;
    }
    tails[low] = { pair, before: tails[low - 1] };
  }
  const rising: [number, number][] = [];
  for (let link = tails.at(-1); link; link = link.before) rising.push(link.pair);
  return rising.reverse();
}

/** Each level of `align` reads all that is left once, so a limit keeps it linear. */
const DEEPEST_LEVEL = 8;

/** Sets the origins of the changed words, by patience diff: words that each side has once are paired first. */
function align(saved: readonly Word[], changed: readonly Word[], level = 0): void {
  const pair = (from: Word | undefined, to: Word | undefined): boolean => {
    if (!from || from.text !== to?.text) return false;
    to.origin = from.from;
    return true;
  };
  const [inSaved, inChanged] = [solePositions(saved), solePositions(changed)];
  const sole = [...inChanged].map(([text, at]): [number, number] => [inSaved.get(text) ?? -1, at]);
  const anchors = level < DEEPEST_LEVEL ? longestRising(sole.filter(([i, j]) => i >= 0 && j >= 0)) : [];
  if (anchors.length === 0) {
    // What is left is marks and common words. Each goes with the next one like it.
    let next = 0;
    for (const word of changed) {
      if (!inSaved.has(word.text)) continue;
      while (next < saved.length && !pair(saved[next++], word));
    }
    return;
  }
  let [i, j] = [0, 0];
  for (const [toI, toJ] of [...anchors, [saved.length, changed.length] as const]) {
    let [endI, endJ] = [toI, toJ];
    pair(saved[toI], changed[toJ]);
    while (i < endI && j < endJ && pair(saved[i], changed[j])) [i, j] = [i + 1, j + 1];
    while (i < endI && j < endJ && pair(saved[endI - 1], changed[endJ - 1])) [endI, endJ] = [endI - 1, endJ - 1];
    if (i < endI && j < endJ) align(saved.slice(i, endI), changed.slice(j, endJ), level + 1);
    [i, j] = [toI + 1, toJ + 1];
  }
}

const squeezed = (text: string): string => withoutTags(text).replace(/\s/g, '');

/** What became of a hit, given the words that stand between the text before it and the text after it. */
function imageOf(hit: Hit, saved: string, changed: string, between: readonly Word[]): Hit[] {
  const source = squeezed(saved.slice(hit.from, hit.to));
  // Where story shares a line with the hit, a new word between the two may be the story's.
  const isFromHit = ({ origin, text }: Word): boolean =>
    origin !== undefined || (text.length > 1 && source.includes(text));
  const isAlone = (neighbours: string): boolean => neighbours.trim() === '';
  const start = isAlone(saved.slice(saved.lastIndexOf('\n', hit.from) + 1, hit.from))
    ? 0
    : between.findIndex(isFromHit);
  const end = isAlone(/.*/.exec(saved.slice(hit.to))?.[0] ?? '')
    ? between.length
    : between.findLastIndex(isFromHit) + 1;
  const words = start < 0 ? [] : between.slice(start, end);
  const lines: Word[][] = [];
  words.forEach((word, i) => {
    if (i === 0 || changed.slice(words[i - 1]?.to, word.from).includes('\n')) lines.push([]);
    lines.at(-1)?.push(word);
  });
  // A line that is not made from the hit was added beside it, as a caption is.
  const isOwn = (line: Word[]): boolean =>
    share(line, ({ origin }) => origin !== undefined) >= SOME || source.includes(line.map(({ text }) => text).join(''));
  const [first, last] = [lines.find(isOwn)?.[0], lines.findLast(isOwn)?.at(-1)];
  return first && last ? [{ ...hit, from: first.from, to: last.to }] : [];
}

function carryHits(hits: readonly Hit[], saved: string, changed: string): Hit[] {
  const shift = changed.lastIndexOf(saved);
  if (shift >= 0) return hits.map((hit) => ({ ...hit, from: hit.from + shift, to: hit.to + shift }));
  const words = wordsOf(changed);
  align(wordsOf(saved), words);
  let next = 0;
  return hits.flatMap((hit) => {
    let start = next;
    for (let word = words[next]; word && (word.origin ?? 0) < hit.to; word = words[++next]) {
      if (word.origin !== undefined && word.origin < hit.from) start = next + 1;
    }
    return imageOf(hit, saved, changed, words.slice(start, next));
  });
}

/** The scan of `saved`, moved onto `changed`. A hit that left no trace there is dropped. */
export function carryScan(scan: Scan, saved: string, changed: string): Scan {
  if (scan.hits.length === 0 || saved === changed) return scan;
  const hits = carryHits(scan.hits, saved, changed);
  return { hits, drops: scan.drops, spans: withTidying(changed, hits) };
}

/** The scan of a text as it was written, moved onto `saved`, which lacks the cuts. */
export function withoutCuts({ hits, drops }: Scan, saved: string, cuts: readonly Cut[]): Scan {
  const holes = putBack(saved, cuts).spans;
  const left = hits.flatMap((hit) =>
    subtractSpans([hit], holes).map(({ from, to }) => {
      const shift = totalLength(holes.filter((hole) => hole.to <= from));
      return { ...hit, from: from - shift, to: to - shift };
    }),
  );
  return { hits: left, drops, spans: withTidying(saved, left) };
}

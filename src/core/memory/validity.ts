import { fingerprint } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import { hashText } from '../hash';
import type { Chapter, Recap, Recaps } from '../stored/recaps';

/** A recap, with where it stands in the chat as it is now. An invalid one's range is a best guess. */
export interface Placed<R extends Recap = Recap> extends Range {
  recap: R;
  valid: boolean;
  /** Its place among the recaps of its level, from 1. */
  number: number;
  sources: Placed[];
  /** The valid recap that is built on it. */
  parent?: Placed;
}

export interface Memory {
  /** In the order of the story. */
  chapters: Placed<Chapter>[];
  merged: Placed[];
}

/** What ties a chapter to the text of these messages. */
export function anchor(messages: readonly ChatMessage[]): Pick<Chapter, 'first' | 'hash'> {
  const prints = messages.map(fingerprint);
  return { first: prints[0] ?? '', hash: hashText(prints.join()) };
}

export const sourcesHash = (sources: readonly Placed[]): string =>
  hashText(JSON.stringify(sources.map(({ recap }) => [recap.hash, recap.text])));

function matchesAt(chapter: Chapter, chat: readonly ChatMessage[], from: number): boolean {
  const first = chat[from];
  if (!first || fingerprint(first) !== chapter.first) return false;
  return anchor(chat.slice(from, from + chapter.to - chapter.from + 1)).hash === chapter.hash;
}

/** The start nearest to `expected`, within the bounds, at which the chapter's text stands. */
function search(chapter: Chapter, chat: readonly ChatMessage[], expected: number, bounds: Range): number | undefined {
  const size = chapter.to - chapter.from + 1;
  const latest = Math.min(bounds.to - size + 1, expected + size);
  for (let from = Math.min(expected, latest); from >= bounds.from; from--)
    if (matchesAt(chapter, chat, from)) return from;
  for (let from = Math.max(expected, bounds.from); from <= latest; from++)
    if (matchesAt(chapter, chat, from)) return from;
  return undefined;
}

/** Finds each chapter's text. Deleting or inserting a message spoils its own chapter and only moves the later ones. */
function placeChapters(stored: readonly Chapter[], chat: readonly ChatMessage[]): Placed<Chapter>[] {
  const placed = stored.map((recap, i): Placed<Chapter> => {
    const valid = matchesAt(recap, chat, recap.from);
    return { recap, from: recap.from, to: recap.to, valid, number: i + 1, sources: [] };
  });
  let free = 0;
  let shift = 0;
  for (const [i, chapter] of placed.entries()) {
    if (!chapter.valid || chapter.from < free) {
      const next = placed.find((other, j) => j > i && other.valid && other.from >= free);
      const bounds = { from: free, to: (next?.from ?? chat.length) - 1 };
      const found = search(chapter.recap, chat, chapter.from + shift, bounds);
      chapter.valid = found !== undefined;
      const moved = (found ?? chapter.from + shift) - chapter.from;
      chapter.from += moved;
      chapter.to += moved;
    }
    if (chapter.valid) {
      shift = chapter.from - chapter.recap.from;
      free = chapter.to + 1;
    }
  }
  clampInvalid(placed, chat.length);
  for (const chapter of placed) chapter.valid &&= !chapter.recap.stale;
  return placed;
}

/** Keeps guessed ranges clear of their neighbours. One whose messages are all gone ends before it starts. */
function clampInvalid(placed: readonly Placed[], length: number): void {
  let end = length - 1;
  for (const chapter of placed.toReversed()) {
    if (chapter.valid) end = chapter.from - 1;
    else chapter.to = Math.min(chapter.to, end);
  }
  let free = 0;
  for (const chapter of placed) {
    if (!chapter.valid) chapter.from = Math.max(chapter.from, free);
    free = Math.max(free, chapter.to + 1);
  }
}

export const hasMessages = (range: Range): boolean => range.from <= range.to;

/** Checks every recap against the chat. A merged recap is valid while all its sources are valid and unchanged. */
export function checkMemory(recaps: Recaps, chat: readonly ChatMessage[]): Memory {
  const chapters = placeChapters(recaps.chapters, chat);
  const byId = new Map<string, Placed>(chapters.map((chapter) => [chapter.recap.id, chapter]));
  const merged = recaps.merged.map((recap) => {
    const sources = recap.sources.flatMap((id) => byId.get(id) ?? []);
    const valid =
      sources.every((source, i) => source.valid && !source.parent && (i === 0 || follows(sources[i - 1], source))) &&
      sourcesHash(sources) === recap.hash;
    const from = sources[0]?.from ?? 0;
    const placed: Placed = { recap, from, to: sources.at(-1)?.to ?? -1, valid, number: 0, sources };
    if (valid) for (const source of sources) source.parent = placed;
    byId.set(recap.id, placed);
    return placed;
  });
  merged
    .filter(({ recap }) => recap.level === 'section')
    .sort((a, b) => a.from - b.from)
    .forEach((section, i) => (section.number = i + 1));
  return { chapters, merged };
}

export const follows = (before: Range | undefined, after: Range): boolean => before?.to === after.from - 1;

export const allRecaps = (memory: Memory): Placed[] => [...memory.chapters, ...memory.merged];

/** The chapters under a recap. */
export function chaptersUnder(placed: Placed): Placed<Chapter>[] {
  return placed.recap.level === 'chapter' ? [placed as Placed<Chapter>] : placed.sources.flatMap(chaptersUnder);
}

/** The valid recaps that stand for messages before `end` and are not part of a larger one that does, oldest first. */
export function topRecaps(memory: Memory, end = Infinity): Placed[] {
  const usable = (placed: Placed): Placed[] =>
    placed.to < end && chaptersUnder(placed).every(({ recap }) => recap.live)
      ? [placed]
      : placed.sources.flatMap(usable);
  return allRecaps(memory)
    .filter((placed) => placed.valid && !placed.parent)
    .flatMap(usable)
    .sort((a, b) => a.from - b.from);
}

/** The first index that the recaps do not cover. */
export function cutoffOf(recaps: readonly Range[]): number {
  return recaps.reduce((cutoff, range) => (range.from === cutoff ? range.to + 1 : cutoff), 0);
}

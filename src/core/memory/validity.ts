import { fingerprint, printsOf } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import { hashText } from '../hash';
import type { Chapter, Merged, Recap, Recaps } from '../stored/recaps';
import { GONE } from './align';
import { hashRange, placeChapters, type Placement } from './placement';

/**
 * A recap, with where it stands in the chat as it is now. The chapters of a prologue stand before message 0, one place
 * each: three of them are at -3, -2 and -1. So they are ordered and merged by the same rules as all others.
 */
export interface Placed<R extends Recap = Recap> extends Range {
  recap: R;
  /** False when it is out of date: what it was made from has changed, at any depth. */
  valid: boolean;
  /** It is out of date in itself, not just through a source, so writing it again would help. */
  behind: boolean;
  /** Its place among the recaps of its level, from 1. */
  number: number;
  sources: Placed[];
  /** The recap that is built on it. */
  parent?: Placed;
  /** A merged recap whose sources have gone or now belong to another. It stands for no message. */
  detached?: boolean;
}

export interface PlacedChapter extends Placed<Chapter>, Placement {}

export interface Memory {
  /** In the order of the story. */
  chapters: PlacedChapter[];
  /** Sources come before what is built on them. */
  merged: Placed<Merged>[];
}

/** Whether it tells only of the story before this chat. */
export const isPrologue = ({ from, to }: Range): boolean => from < 0 && to < 0;
/** False once all its messages have been deleted. That cannot happen to a prologue. */
export const hasMessages = (range: Range): boolean => range.from <= range.to;
export const follows = (before: Range | undefined, after: Range): boolean => before?.to === after.from - 1;
export const isChapter = (placed: Placed): placed is PlacedChapter => placed.recap.level === 'chapter';
export const allRecaps = (memory: Memory): Placed[] => [...memory.chapters, ...memory.merged];
export const byStoryOrder = (a: Range, b: Range): number => a.from - b.from;

export const sourcesHash = (sources: readonly Pick<Placed, 'recap'>[]): string =>
  hashText(JSON.stringify(sources.map(({ recap }) => [recap.hash, recap.text])));

/** Hashing the text of every source at every send would take longer than all the rest of the check. */
const hashed = new WeakMap<Merged, { parts: string[]; hash: string }>();

function matchesSources(recap: Merged, sources: readonly Placed[]): boolean {
  const parts = sources.flatMap((source) => [source.recap.hash, source.recap.text]);
  const known = hashed.get(recap);
  if (known?.parts.length !== parts.length || parts.some((part, i) => part !== known.parts[i]))
    hashed.set(recap, { parts, hash: sourcesHash(sources) });
  return hashed.get(recap)?.hash === recap.hash;
}

function placeMerged(recap: Merged, sources: Placed[], chat: readonly ChatMessage[]): Placed<Merged> {
  const present = sources.filter(hasMessages);
  const from = (present[0] ?? sources[0])?.from ?? 0;
  const range = { from, to: present.at(-1)?.to ?? from - 1 };
  const matches = matchesSources(recap, sources);
  const sound = matches && sources.every((source, i) => source.valid && (i === 0 || follows(sources[i - 1], source)));
  const valid = sound || (recap.vouched !== undefined && recap.vouched === hashRange(chat, range));
  return { recap, from, to: range.to, valid, behind: !valid && !matches, number: 0, sources, parent: undefined };
}

/** Gives each source one parent. Format 1 kept an edited recap beside the one that replaced it: the valid one wins. */
function linkParents(merged: readonly Placed[]): void {
  for (const valid of [true, false]) {
    for (const placed of merged.filter((candidate) => candidate.valid === valid)) {
      const { sources } = placed;
      if (sources.length > 0 && sources.every(({ parent, detached }) => !parent && !detached)) {
        for (const source of sources) source.parent = placed;
      } else Object.assign(placed, { detached: true, valid: false, behind: false, sources: [] });
    }
  }
}

const placePrologue = (prologue: readonly Chapter[]): Placement[] =>
  prologue.map((_, i) => {
    const place = i - prologue.length;
    return { from: place, to: place, intact: true, changed: [], lost: false, indexes: [] };
  });

/** Checks every recap against the chat, in time that is linear in its length. */
export function checkMemory(recaps: Recaps, chat: readonly ChatMessage[]): Memory {
  const prologue = recaps.chapters.filter((recap) => recap.prologue);
  const own = recaps.chapters.filter((recap) => !recap.prologue);
  const placements = [...placePrologue(prologue), ...placeChapters(own, chat)];
  let number = 0;
  const chapters = [...prologue, ...own].flatMap((recap, i): PlacedChapter[] => {
    const placement = placements[i];
    if (!placement) return [];
    const { from, to, intact, changed, lost, indexes } = placement;
    const valid = intact && !recap.stale && !recap.truncated;
    if (hasMessages(placement) || recap.edited) number++;
    return [
      {
        recap,
        from,
        to,
        valid,
        behind: !valid,
        number,
        sources: [],
        parent: undefined,
        intact,
        changed,
        lost,
        indexes,
      },
    ];
  });
  const byId = new Map<string, Placed>(chapters.map((chapter) => [chapter.recap.id, chapter]));
  const merged = recaps.merged.map((recap) => {
    const sources = recap.sources.flatMap((id) => byId.get(id) ?? []);
    const placed = placeMerged(recap, sources, chat);
    byId.set(recap.id, placed);
    return placed;
  });
  linkParents(merged);
  merged
    .filter(({ recap }) => recap.level === 'section')
    .sort(byStoryOrder)
    .forEach((section, i) => (section.number = i + 1));
  return { chapters, merged };
}

/** Few enough that a slice of long messages stays far below a frame. */
const MESSAGES_PER_SLICE = 50;

/** Reads the chat in slices, so that `checkMemory` finds every print ready and does not hold the page. */
export async function prepareCheck(
  { chapters }: Recaps,
  chat: readonly ChatMessage[],
  pace: () => Promise<void>,
): Promise<void> {
  if (chapters.length === 0) return;
  const needsExact = chapters.some(({ prints, prologue }) => prints === undefined && !prologue);
  for (let from = 0; from < chat.length; from += MESSAGES_PER_SLICE) {
    printsOf(chat, from, from + MESSAGES_PER_SLICE);
    if (needsExact) chat.slice(from, from + MESSAGES_PER_SLICE).forEach(fingerprint);
    await pace();
  }
}

/** The chapters under a recap. */
export function chaptersUnder(placed: Placed, found: PlacedChapter[] = []): PlacedChapter[] {
  if (isChapter(placed)) found.push(placed);
  for (const source of placed.sources) chaptersUnder(source, found);
  return found;
}

/** The recaps that are built on this one, nearest first. */
export const ancestorsOf = ({ parent }: Placed): Placed[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** By chat index, the messages of a chapter that its writer was not shown, with the reason. */
export function unreadOf({ recap, indexes }: PlacedChapter): Map<number, string> {
  const unread = new Map<number, string>();
  for (const [offset, reason] of Object.entries(recap.unread)) {
    const index = indexes[Number(offset)] ?? GONE;
    if (index !== GONE) unread.set(index, reason);
  }
  return unread;
}

/** The messages of a chapter that an out-of-date recap of them tells wrongly, or not at all. */
export function changesOf({ recap, indexes, changed }: PlacedChapter): number[] {
  const amended = (recap.amended ?? []).map((offset) => indexes[offset] ?? GONE).filter((index) => index !== GONE);
  return [...new Set([...changed, ...amended])].sort((a, b) => a - b);
}

/** The largest recaps that pass the test and tell only of messages that the cut-off has passed, oldest first. */
export function largestRecaps(memory: Memory, test: (placed: Placed) => boolean = () => true): Placed[] {
  const usable = (placed: Placed): Placed[] =>
    hasMessages(placed) && test(placed) && chaptersUnder(placed).every(({ recap }) => recap.live)
      ? [placed]
      : placed.sources.flatMap(usable);
  return allRecaps(memory)
    .filter(({ parent, detached }) => !parent && !detached)
    .flatMap(usable)
    .sort(byStoryOrder);
}

/** The largest valid recaps that stand for messages before `end`. */
export const topRecaps = (memory: Memory, end = Infinity): Placed[] =>
  largestRecaps(memory, ({ valid, to }) => valid && to < end);

/** The first index that the recaps do not cover. */
export function cutoffOf(recaps: readonly Range[]): number {
  return recaps.reduce((cutoff, range) => (range.from <= cutoff && cutoff <= range.to ? range.to + 1 : cutoff), 0);
}

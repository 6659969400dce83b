import { joinPrints, splitPrints } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import { overlaps } from '../chat/range';
import type { Chapter, Merged, Recap, Recaps } from '../stored/recaps';
import { isAmong } from '../story/audience';
import { GONE } from './align';
import { placeChapters, tieTo } from './placement';
import {
  ancestorsOf,
  standsForStory,
  isWithheld,
  isCurrent,
  hasMessages,
  type Placed,
  type PlacedChapter,
  type Memory,
} from './tree';
import { isBehind, isMadeFromOwnSources, hasLostEnd, isMadeFromSources } from './validity';

/** Whether a recap and all that is built on it have been written since it changed, so that its notes of pending changes can go. */
const isTakenIn = (placed: Placed): boolean => !isBehind(placed) && ancestorsOf(placed).every(isMadeFromOwnSources);

function storedChapter(placed: PlacedChapter, chat: readonly ChatMessage[]): Chapter {
  const { recap, from, indexes } = placed;
  const changes: Partial<Chapter> = {};
  if (!recap.prologue) {
    if (from !== recap.from) Object.assign(changes, { from, to: from + recap.to - recap.from });
    if (placed.intact && recap.prints === undefined) Object.assign(changes, tieTo(chat, placed));
  }
  if ((recap.revised ?? recap.amended) && isTakenIn(placed))
    Object.assign(changes, { revised: undefined, amended: undefined });
  if (hasLostEnd(placed, chat)) {
    // A chapter that is wholly gone keeps one print, since it cannot be stored with none.
    const size = Math.max(1, indexes.findLastIndex((index) => index !== GONE) + 1);
    const prints = recap.prints && joinPrints(splitPrints(recap.prints).slice(0, size));
    if (size < indexes.length)
      Object.assign(changes, { to: from + size - 1, prints, after: undefined, truncated: true });
  }
  return Object.keys(changes).length > 0 ? { ...recap, ...changes } : recap;
}

/**
 * The memory in its stored form, brought in line with the chat: chapters at their present places, and nothing that
 * stands for no message unless the user wrote it. A recap that needs no change is the same object as before.
 */
export function settled(memory: Memory, chat: readonly ChatMessage[]): Recaps {
  const stays = (placed: Placed): boolean => placed.recap.edited === true || standsForStory(placed);
  return {
    chapters: memory.chapters.filter(stays).map((placed) => storedChapter(placed, chat)),
    merged: memory.merged
      .filter(stays)
      .map((placed) =>
        placed.recap.revised && isTakenIn(placed) ? { ...placed.recap, revised: undefined } : placed.recap,
      ),
  };
}

/**
 * A merged recap is withheld, from everyone or from some members, because of what a source read. When that source is
 * replaced, the merged recap still tells the same, so the reason is stored on it until it is written again.
 * @param before The memory before the change, and `after` the same after it.
 */
export function keepingWithheld(before: Memory, after: Memory): Merged[] {
  const earlier = new Map(before.merged.map((placed) => [placed.recap.id, placed]));
  return after.merged.map((placed) => {
    const { recap } = placed;
    const old = earlier.get(recap.id);
    if (old?.recap.text !== recap.text || old.recap.hash !== recap.hash || isMadeFromSources(placed)) return recap;
    const withheld = isWithheld(old) && !isCurrent(placed) ? (recap.withheld ?? old.withheldFor) : recap.withheld;
    const isWider = !isAmong(old.absent, recap.audience?.without ?? []);
    const audience = isWider ? { without: [...old.absent] } : recap.audience;
    return withheld === recap.withheld && !isWider ? recap : { ...recap, withheld, audience };
  });
}

export function withChanges(recaps: Recaps, ids: readonly string[], changes: Partial<Recap>): Recaps {
  const changed = new Set(ids);
  const change = <R extends Recap>(recap: R): R => (changed.has(recap.id) ? { ...recap, ...changes } : recap);
  return { chapters: recaps.chapters.map(change), merged: recaps.merged.map(change) };
}

export const idsOf = (recaps: readonly Placed[]): string[] => recaps.map(({ recap }) => recap.id);

/** The user's word that a merged recap is right does not reach to what they change under it afterwards. */
export const withoutVouchesAbove = (recaps: Recaps, changed: readonly Placed[]): Recaps =>
  withChanges(recaps, idsOf(changed.flatMap(ancestorsOf)), { vouched: undefined });

/** The merged recap that a new chapter at `index` belongs to: that of the chapter there, or the smallest that spans it. */
function mergedAround(memory: Memory, index: number): Placed | undefined {
  const holds = ({ from, to, status }: Placed): boolean => status !== 'orphaned' && from <= index && index <= to;
  // The span of a scattered recap also holds the scenes of other audiences.
  return (
    memory.chapters.find(holds)?.parent ?? memory.merged.find((placed) => holds(placed) && !placed.recap.scattered)
  );
}

/** Stores chapters in the place of `replaced`. Each becomes a source of the merged recap in whose span it starts. */
export function withChapters(
  memory: Memory,
  chat: readonly ChatMessage[],
  added: readonly Chapter[],
  replaced: readonly string[],
): Recaps {
  const starts = new Map([...memory.chapters, ...memory.merged].map(({ recap, from }) => [recap.id, from]));
  const adopted = new Map<string, string[]>();
  const fresh = added.map((chapter) => {
    starts.set(chapter.id, chapter.from);
    const parent = mergedAround(memory, chapter.from)?.recap.id;
    if (parent === undefined) return chapter;
    adopted.set(parent, [...(adopted.get(parent) ?? []), chapter.id]);
    return { ...chapter, live: true, revised: true };
  });
  const { chapters, merged } = settled(memory, chat);
  const adopt = (recap: Merged): Merged => {
    const children = adopted.get(recap.id);
    if (!children) return recap;
    const kept = recap.sources.filter((id) => starts.has(id) && !replaced.includes(id));
    return { ...recap, sources: [...kept, ...children].sort((a, b) => (starts.get(a) ?? 0) - (starts.get(b) ?? 0)) };
  };
  return {
    chapters: [...chapters.filter(({ id }) => !replaced.includes(id)), ...fresh].sort((a, b) => a.from - b.from),
    merged: merged.map(adopt),
  };
}

/** The chapters that stand for any of these messages. */
export const chaptersIn = (memory: Memory, range: { from: number; to: number }): PlacedChapter[] =>
  memory.chapters.filter((chapter) => hasMessages(chapter) && overlaps(chapter, range));

/** Deletes recaps. What is built on one stays, out of date, and takes over its sources. */
export function without(recaps: Recaps, ids: readonly string[]): Recaps {
  const stays = ({ id }: Recap): boolean => !ids.includes(id);
  const inherit = (id: string): string[] =>
    ids.includes(id) ? (recaps.merged.find((recap) => recap.id === id)?.sources.flatMap(inherit) ?? [id]) : [id];
  return {
    chapters: recaps.chapters.filter(stays),
    merged: recaps.merged
      .filter(stays)
      .map((recap) =>
        recap.sources.some((id) => ids.includes(id)) ? { ...recap, sources: recap.sources.flatMap(inherit) } : recap,
      ),
  };
}

/** A chapter that deletions have moved to before a branch's end is looked for among this many last messages. */
const BRANCH_TAIL = 200;

/**
 * The memory of a branch: nothing that tells of messages past the branch's end, whoever wrote it. It must be known
 * before the first send, so it reads only the end of the chat.
 */
export function withoutFuture(recaps: Recaps, chat: readonly ChatMessage[]): Recaps {
  const reaching = recaps.chapters.filter(({ to, prologue }) => to >= chat.length && !prologue);
  const found = placeChapters(reaching, chat.slice(-BRANCH_TAIL));
  const future = new Set(reaching.filter((_, i) => !found[i]?.intact).map(({ id }) => id));
  const chapters = recaps.chapters.filter(({ id }) => !future.has(id));
  const past = new Set(chapters.map(({ id }) => id));
  const merged = recaps.merged.filter(({ id, sources }) => {
    const isPast = sources.some((source) => past.has(source)) && !sources.some((source) => future.has(source));
    (isPast ? past : future).add(id);
    return isPast;
  });
  return { chapters, merged };
}

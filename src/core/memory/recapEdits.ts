import { overlaps } from '../chat/range';
import type { Chapter, Merged, Recap, Recaps } from '../stored/recaps';
import { hasMessages, type Memory, type Placed } from './validity';

/** The memory in its stored form, with each chapter that was found elsewhere given its new place. */
function restamp({ recap, valid, from, to }: Placed<Chapter>): Chapter {
  return valid || hasMessages({ from, to }) ? { ...recap, from, to: from + recap.to - recap.from } : recap;
}

/** Drops merged recaps that have lost a source and can never be valid again, unless the user wrote them. */
function withoutOrphans({ chapters, merged }: Recaps): Recaps {
  const ids = new Set(chapters.map((chapter) => chapter.id));
  const kept = merged.filter((recap) => {
    const keep = recap.edited === true || recap.sources.every((id) => ids.has(id));
    if (keep) ids.add(recap.id);
    return keep;
  });
  return { chapters, merged: kept };
}

const storedMerged = (memory: Memory): Merged[] => memory.merged.map(({ recap }) => recap as Merged);

/** Adds a chapter in its place, in exchange for the invalid ones that it supersedes. */
export function withChapter(memory: Memory, chapter: Chapter): Recaps {
  const kept = memory.chapters.filter((other) => {
    if (other.recap.id === chapter.id) return false;
    return other.valid || other.recap.edited === true || (hasMessages(other) && !overlaps(other, chapter));
  });
  const at = kept.findIndex((other) => other.from > chapter.from);
  const chapters = kept.map(restamp).toSpliced(at < 0 ? kept.length : at, 0, chapter);
  return withoutOrphans({ chapters, merged: storedMerged(memory) });
}

/** Adds a merged recap, in exchange for the invalid ones that were made from any of the same sources. */
export function withMerged(memory: Memory, recap: Merged): Recaps {
  const rivals = ({ valid, recap: other, sources }: Placed): boolean =>
    !valid && !other.edited && sources.some((source) => recap.sources.includes(source.recap.id));
  const merged = storedMerged({ ...memory, merged: memory.merged.filter((placed) => !rivals(placed)) });
  return withoutOrphans({ chapters: memory.chapters.map(restamp), merged: [...merged, recap] });
}

export function withChanges(recaps: Recaps, ids: readonly string[], changes: Partial<Recap>): Recaps {
  const change = <R extends Recap>(recap: R): R => (ids.includes(recap.id) ? { ...recap, ...changes } : recap);
  return { chapters: recaps.chapters.map(change), merged: recaps.merged.map(change) };
}

export function without(recaps: Recaps, ids: readonly string[]): Recaps {
  const stays = ({ id }: Recap): boolean => !ids.includes(id);
  return withoutOrphans({ chapters: recaps.chapters.filter(stays), merged: recaps.merged.filter(stays) });
}

/** The memory of a branch: nothing that tells of messages past the branch's end, whoever wrote it. */
export function withoutFuture(memory: Memory, length: number): Recaps {
  const chapters = memory.chapters.filter(({ valid, recap }) => valid || recap.to < length).map(restamp);
  const ids = new Set(chapters.map((chapter) => chapter.id));
  const merged = storedMerged(memory).filter((recap) => recap.sources.every((id) => ids.has(id)) && ids.add(recap.id));
  return { chapters, merged };
}

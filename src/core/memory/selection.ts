import type { Range } from '../chat/range';
import { sum, estimateTokens } from '../tokens';
import { GONE } from './align';
import { formatMemory, FRAME_TOKENS, memoryTokens, noteTokens, recapTokens } from './injection';
import {
  isPrologue,
  chaptersUnder,
  allRecaps,
  isChapter,
  isCurrent,
  hasMessages,
  unreadOf,
  changesOf,
  isWithheld,
  largestRecaps,
  type Placed,
  type PlacedChapter,
  type Memory,
} from './tree';
import { userWords, struckFrom } from './userWords';
import { isMadeFromSources } from './validity';

export interface MemoryAsk {
  /** The tokens that the memory may take. */
  budget: number;
  /** What it may take instead when the only other way is to forget messages. The budget, unless given. */
  limit?: number;
  /** No recap may tell of this index or a later one. */
  end: number;
  /** Whether all these messages together could return to the request word for word. */
  fits(returning: readonly Range[]): boolean;
  /** Whether the message is hidden, so that it would not return. */
  isHidden?: (index: number) => boolean;
}

/** Messages that a sent recap stands for. */
export interface Cover extends Range {
  /** By chat index, the messages that its writer was not shown, with the reason. */
  unread: ReadonlyMap<number, string>;
}

export interface SelectedMemory {
  /** In the order of the story. */
  recaps: Placed[];
  text: string;
  /** The user's own words are always sent, so this can exceed any budget. */
  tokens: number;
  covers: Cover[];
  /** The changed messages under an out-of-date recap that stays. The plan sends their text. */
  corrections: number[];
  overBudget: boolean;
}

/** The recaps chosen so far, and the messages that return in the place of others. */
interface Choice {
  recaps: Placed[];
  returning: Placed[];
}

/**
 * Whether a chapter is all that the request can hold of its part of the story: it has no messages, or most of those that
 * it read are hidden history.
 */
function isIrreplaceable(chapter: PlacedChapter, { isHidden }: MemoryAsk): boolean {
  if (isPrologue(chapter)) return true;
  if (!isHidden) return false;
  const read = chapter.indexes.filter((index, offset) => index !== GONE && !(offset in chapter.recap.unread));
  return read.filter(isHidden).length * 2 > read.length;
}

const canReturn = (recaps: readonly Placed[], ask: MemoryAsk): boolean =>
  !recaps.some((placed) => chaptersUnder(placed).some((chapter) => isIrreplaceable(chapter, ask)));

/** The edited recaps whose words must go as notes, since the recaps themselves are not among those sent. */
export function notesBeside(memory: Memory, sent: readonly Placed[], end = Infinity): Placed[] {
  const whole = new Set(sent);
  return allRecaps(memory).filter((placed) => userWords(placed) !== '' && placed.to < end && !whole.has(placed));
}

/** What sending a recap adds. The user's words in it would be sent anyway. */
const weightOf = (recaps: readonly Placed[]): number =>
  sum(recaps.map((placed) => recapTokens(placed) - noteTokens(placed)));

/** Whether a recap's sources may be sent in its place. They would bring back what the user struck out of it. */
const canOpen = (placed: Placed): boolean => isChapter(placed) || struckFrom(placed.recap).length === 0;

/** An out-of-date recap taken apart: the current recaps under it, and the messages of the chapters that are not. */
function takeApart(placed: Placed, parts: Choice = { recaps: [], returning: [] }): Choice {
  if (isCurrent(placed)) parts.recaps.push(placed);
  else if (!canOpen(placed)) parts.recaps.push(placed);
  else if (isChapter(placed) && hasMessages(placed)) parts.returning.push(placed);
  else for (const source of placed.sources) takeApart(source, parts);
  return parts;
}

/** Replaces out-of-date recaps, newest first, by their sources and messages for as long as those fit. */
function preferTruth(recaps: readonly Placed[], room: number, ask: MemoryAsk): Choice {
  let unused = room - weightOf(recaps);
  let returning: Placed[] = [];
  let full = false;
  const replace = (placed: Placed): Placed[] => {
    if (isCurrent(placed) || !canOpen(placed)) return [placed];
    const parts = takeApart(placed);
    const growth = weightOf(parts.recaps) - weightOf([placed]);
    if (growth > Math.max(0, unused) || !canReturn(parts.returning, ask)) return [placed];
    if (parts.returning.length > 0) {
      const all = [...parts.returning, ...returning];
      full ||= !ask.fits(all);
      if (full) return [placed];
      returning = all;
    }
    unused -= growth;
    return parts.recaps;
  };
  return { recaps: recaps.toReversed().map(replace).reverse().flat(), returning };
}

/** Brings sources back in the place of merged recaps, newest first, while the budget has room. It needs no call. */
function addDetail(recaps: readonly Placed[], room: number): Placed[] {
  let unused = room - weightOf(recaps);
  const open = (placed: Placed): Placed[] => {
    const sources = placed.sources.filter(hasMessages);
    // The sources may hold what the user took out of a recap, or be less true than one that the user vouched for.
    const better = !isCurrent(placed) || (!placed.recap.edited && sources.every(isCurrent));
    if (sources.length === 0 || !better || !canOpen(placed)) return [placed];
    const growth = weightOf(sources) - weightOf([placed]);
    if (growth > unused) return [placed];
    unused -= growth;
    return sources;
  };
  let detailed = [...recaps];
  for (let before: Placed[] = []; detailed.some((placed, i) => placed !== before[i]);) {
    before = detailed;
    detailed = before.toReversed().map(open).reverse().flat();
  }
  return detailed;
}

/**
 * The recaps to leave out so that the model's part of the rest fits `budget`: chapters before sections, and within a
 * level in the order given. One recap always stays, as do those that the user edited.
 */
function surplus(recaps: readonly Placed[], budget: number): Placed[] {
  const unedited = recaps.filter(({ recap }) => !recap.edited && recap.text !== '');
  let excess = FRAME_TOKENS + weightOf(unedited) - budget;
  const left: Placed[] = [];
  for (const level of ['chapter', 'section', 'long_term']) {
    for (const placed of unedited.filter(({ recap }) => recap.level === level)) {
      if (excess <= 0 || left.length === recaps.length - 1) return left;
      left.push(placed);
      excess -= recapTokens(placed);
    }
  }
  return left;
}

/**
 * Between compactions the memory can outgrow its budget. The oldest chapters give way if their messages can return.
 * Otherwise it runs up to its limit, and past that loses the newest, which leaves what the last compaction covered.
 */
function giveWay({ recaps, returning }: Choice, ask: MemoryAsk): Placed[] {
  const oldest = surplus(recaps, ask.budget);
  if (oldest.length === 0) return recaps;
  const left = new Set(
    canReturn(oldest, ask) && ask.fits([...returning, ...oldest])
      ? oldest
      : surplus(recaps.toReversed(), Math.max(ask.budget, ask.limit ?? 0)),
  );
  return recaps.filter((placed) => !left.has(placed));
}

/** Reasons for not reading a message that an edit of its text may have ended. */
const LAPSING = new Set(['short', 'pattern']);

function coverage(recaps: readonly Placed[]): Pick<SelectedMemory, 'covers' | 'corrections'> {
  const corrections: number[] = [];
  const covers = recaps.flatMap((placed) =>
    chaptersUnder(placed)
      .filter((chapter) => hasMessages(chapter) && !isPrologue(chapter))
      .map((chapter): Cover => {
        const unread = unreadOf(chapter);
        for (const index of isCurrent(placed) ? [] : changesOf(chapter)) {
          const reason = unread.get(index);
          const nowCounts =
            chapter.regained.includes(index) || (chapter.recap.stale === true && !chapter.changed.includes(index));
          if (reason !== undefined && !LAPSING.has(reason) && !nowCounts) continue;
          unread.delete(index);
          corrections.push(index);
        }
        return { from: chapter.from, to: chapter.to, unread };
      }),
  );
  return { covers, corrections };
}

/** The largest recaps that may be sent. The sources of a withheld one stand in for it. */
function sendable(placed: Placed): Placed[] {
  if (!isWithheld(placed)) return hasMessages(placed) ? [placed] : [];
  return canOpen(placed) ? placed.sources.flatMap(sendable) : [];
}

/** The sentences that the user struck out of the recaps under this one, since it was written. */
export const struckBelow = ({ sources }: Placed): string[] =>
  sources.flatMap((source) => [
    ...(source.recap.revised && !isWithheld(source) ? struckFrom(source.recap) : []),
    ...struckBelow(source),
  ]);

/** Chooses the recaps of one request: first to cover the story, then to be true, then to be detailed. */
export function selectMemory(memory: Memory, ask: MemoryAsk): SelectedMemory {
  const largest = largestRecaps(memory, ({ to }) => to < ask.end).flatMap(sendable);
  const tokensOf = (sent: readonly Placed[]): number => memoryTokens(sent, notesBeside(memory, sent, ask.end));
  const room = ask.budget - FRAME_TOKENS - sum(notesBeside(memory, [], ask.end).map(noteTokens));
  const choice = preferTruth(largest, room, ask);
  const overBudget = tokensOf(choice.recaps) > ask.budget;
  const recaps = overBudget ? giveWay(choice, ask) : addDetail(choice.recaps, room);
  const denied = recaps.filter((placed) => !isMadeFromSources(placed)).flatMap(struckBelow);
  const text = formatMemory(recaps, notesBeside(memory, recaps, ask.end), denied);
  return {
    recaps,
    text,
    tokens: tokensOf(recaps) + estimateTokens(denied.join('\n')),
    ...coverage(recaps),
    overBudget,
  };
}

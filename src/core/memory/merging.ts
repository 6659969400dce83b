import type { Range } from '../chat/range';
import type { Merged } from '../stored/recaps';
import { isSameAbsence } from '../story/audience';
import { mainAbsence } from '../story/stretches';
import { sum } from '../tokens';
import { memoryTokens, recapTokens } from './injection';
import { notesBeside, struckBelow } from './selection';
import { crowdedThreads, type Thread } from './threads';
import {
  follows,
  isChapter,
  largestRecaps,
  isWithheld,
  isCurrent,
  hasMessages,
  chaptersUnder,
  type Placed,
  type Memory,
} from './tree';
import { isBehind } from './validity';

const CHAPTERS_PER_SECTION = 4;
/** qvink's tool leaves chapters as short as a line. Such a one counts as its share of this many tokens, or at least this. */
const LINES = { tokensPerChapter: 640, leastShare: 1 / 16 };
const SECTIONS_BEFORE_FOLDING = 3;
/** A merged recap takes what the budget leaves, but at least and at most these shares of it. */
const SHARES = { section: { least: 0.2, most: 0.33 }, long_term: { least: 0.33, most: 0.6 } };
/** Below this a model cannot tell a story. */
const SHORTEST_TOKENS = 64;

export interface Sizes {
  /** The tokens that the memory may take. */
  budget: number;
  /** The tokens of recaps that one request surely holds. */
  room: number;
  /** The avatars of a group's members, each of whom has the whole budget. */
  members?: readonly string[];
}

export interface Merge extends Range {
  level: Merged['level'];
  sources: Placed[];
  /** The longest that it may be. */
  tokens: number;
  /** The recap that is written again, if this is no new one. */
  target?: Placed;
}

type MergeDraft = Pick<Merge, 'level' | 'sources'>;

const tokensOf = (recaps: readonly Placed[]): number => sum(recaps.map(recapTokens));
const isLongTerm = ({ recap }: Placed): boolean => recap.level === 'long_term';

/** The stretches of neighbouring recaps that pass the test. A scene with no recap ends one, unless they are `scattered`. */
function runsOf(recaps: readonly Placed[], test: (placed: Placed) => boolean, scattered: boolean): Placed[][] {
  const runs: Placed[][] = [];
  for (const [i, placed] of recaps.entries()) {
    if (!test(placed)) continue;
    const run = runs.at(-1);
    if (run && run.at(-1) === recaps[i - 1] && (scattered || follows(run.at(-1), placed))) run.push(placed);
    else runs.push([placed]);
  }
  return runs;
}

function shareOfChapter({ recap }: Placed): number {
  if (recap.level !== 'chapter' || recap.adopted !== 'qvink') return 1;
  return Math.min(1, Math.max(LINES.leastShare, recap.tokens / LINES.tokensPerChapter));
}

const inChapters = (run: readonly Placed[]): number => sum(run.map(shareOfChapter));

/** Each full section's worth of a run of chapters. */
function* sectionsOf(run: readonly Placed[]): Generator<Placed[]> {
  let sources: Placed[] = [];
  for (const placed of run) {
    sources.push(placed);
    if (inChapters(sources) < CHAPTERS_PER_SECTION) continue;
    yield sources;
    sources = [];
  }
}

/** The leading recaps that stay within `tokens`, and at least two. */
function leading(recaps: readonly Placed[], tokens: number): Placed[] {
  let total = 0;
  return recaps.filter((placed, i) => (total += recapTokens(placed)) <= tokens || i < 2);
}

/**
 * A long-term summary of the oldest recaps of a run, just enough of them to free `needed` tokens. When a catch-up leaves
 * more than one request holds, sections are first folded in groups, which keeps the tree of merges shallow.
 */
function fold(run: readonly Placed[], needed: number, room: number): MergeDraft {
  let freed = 0;
  const oldest = run.filter((placed, i) => (freed += recapTokens(placed)) - recapTokens(placed) < needed || i < 2);
  if (tokensOf(oldest) <= room) return { level: 'long_term', sources: oldest };
  const sections = runsOf(oldest, (placed) => !isLongTerm(placed), true).find(({ length }) => length > 1);
  return { level: 'long_term', sources: sections ? leading(sections, room / 2) : leading(oldest, room) };
}

/** Ways to shrink the memory by `excess` tokens, the one that loses least first. */
function* drafts(
  top: readonly Placed[],
  excess: number,
  { budget, room }: Sizes,
  scattered: boolean,
): Generator<MergeDraft> {
  const needed = excess + budget / 2;
  const newest = top.at(-1);
  const chapterRuns = runsOf(top, isChapter, scattered);
  const mergedRuns = runsOf(top, (placed) => !isChapter(placed), scattered);
  // The newest chapter and the newest section keep their detail for as long as anything else can give way.
  const olderRuns = chapterRuns.map((run) => run.filter((placed) => placed !== newest));
  for (const run of olderRuns) for (const sources of sectionsOf(run)) yield { level: 'section', sources };
  for (const run of mergedRuns)
    if (run.length >= SECTIONS_BEFORE_FOLDING + Number(run.some(isLongTerm)))
      yield fold(run.slice(0, -1), needed, room);
  for (const run of [...olderRuns, ...chapterRuns])
    if (run.length > 1 && inChapters(run) <= CHAPTERS_PER_SECTION) yield { level: 'section', sources: run };
  for (const run of [...mergedRuns, ...runsOf(top, () => true, scattered)])
    if (run.length > 1 && !run.every(isChapter)) yield fold(run, needed, room);
  // One recap that is too long by itself is shortened, once for each level. The user's own would still be sent.
  if (newest && top.length === 1 && !newest.recap.edited && !(isLongTerm(newest) && newest.sources.length === 1))
    yield { level: isChapter(newest) ? 'section' : 'long_term', sources: [newest] };
}

function sized({ level, sources }: MergeDraft, free: number, budget: number): Merge {
  const { least, most } = SHARES[level];
  const tokens = Math.floor(Math.max(SHORTEST_TOKENS, budget * least, Math.min(free, budget * most)));
  return { level, sources, tokens, from: sources[0]?.from ?? 0, to: Math.max(...sources.map(({ to }) => to)) };
}

function excessOf(memory: Memory, top: readonly Placed[], budget: number): number {
  return memoryTokens(top, notesBeside(memory, top)) - budget;
}

/** The merges that would shrink the recaps of one audience by `excess`, the one that loses least first. */
function* mergesOf(top: readonly Placed[], excess: number, sizes: Sizes, scattered: boolean): Generator<Merge> {
  // The groups of a catch-up end as one summary, even if they fit side by side.
  const parts = runsOf(top, isLongTerm, scattered).filter(({ length }) => length > 1);
  const ways = excess > 0 ? drafts(top, excess, sizes, scattered) : parts.map((run) => fold(run, Infinity, sizes.room));
  for (const draft of ways) yield sized(draft, tokensOf(draft.sources) - excess, sizes.budget);
}

/** A thread's merged recap leaves this much of its share free, so that the next compaction need not merge it again. */
const HEADROOM = 0.15;
/** A recap is shortened again only if its last shortening took off this much. A model may ignore the length. */
const WORTHWHILE = 0.2;

/** A thread with a small share has no room for levels, so it becomes one recap in as few calls as can be. */
function condensed({ recaps, share }: Thread, newest: Placed | undefined, room: number): Merge | undefined {
  const older = recaps.filter((placed) => placed !== newest);
  const sources = leading(older.length > 1 ? older : recaps, room);
  const [first, second] = sources;
  if (!first) return undefined;
  const kept = sources.length === older.length ? tokensOf(recaps) - tokensOf(older) : 0;
  const tokens = Math.floor(Math.max(SHORTEST_TOKENS, share / 2, share * (1 - HEADROOM) - kept));
  const wasShortened = !isChapter(first) && first.sources.length === 1;
  const canShrink = !wasShortened || recapTokens(first) < tokensOf(first.sources) * (1 - WORTHWHILE);
  if (!second && (first.recap.edited === true || !canShrink || tokens > recapTokens(first) * (1 - WORTHWHILE)))
    return undefined;
  const level = sources.every(isChapter) ? 'section' : 'long_term';
  return { level, sources, tokens, from: first.from, to: Math.max(...sources.map(({ to }) => to)) };
}

function* groupMerges(memory: Memory, top: readonly Placed[], sizes: Sizes): Generator<Merge> {
  for (const thread of crowdedThreads(memory, top, sizes)) {
    if (thread.share >= sizes.budget / 2)
      yield* mergesOf(thread.recaps, thread.excess, { ...sizes, budget: thread.share }, true);
    const merge = thread.excess > 0 && condensed(thread, top.at(-1), sizes.room);
    if (merge) yield merge;
  }
}

/**
 * The next merge towards the budget, or none when the memory fits or cannot shrink. Every merge leaves fewer recaps or
 * fewer tokens, so repeating this ends. In a group it joins only recaps that the same members get.
 */
export function nextMerge(memory: Memory, sizes: Sizes, allowed: (merge: Merge) => boolean): Merge | undefined {
  const top = largestRecaps(memory);
  const free = top.filter((placed) => !isWithheld(placed));
  const merges = top.some(({ absent }) => absent.length > 0)
    ? groupMerges(memory, free, sizes)
    : mergesOf(free, excessOf(memory, top, sizes.budget), sizes, top.some(isScattered));
  for (const merge of merges) if (allowed(merge)) return merge;
  return undefined;
}

const isScattered = ({ recap }: Placed): boolean => recap.level !== 'chapter' && recap.scattered === true;

/** Whether a recap of these sources passes over scenes between them. */
export const areScattered = (sources: readonly Placed[]): boolean =>
  sources.some((source, i) => isScattered(source) || (i > 0 && !follows(sources[i - 1], source)));

/** A section of chapters is written again by itself. Everything above sections is written again in one step. */
const isPlainSection = (placed: Placed): boolean => placed.recap.level === 'section' && placed.sources.every(isChapter);
const isSkippable = (placed: Placed): boolean =>
  !isCurrent(placed) && !placed.recap.edited && !isChapter(placed) && !isPlainSection(placed);

/** Out-of-date summaries between a recap and its sections are skipped, and so is a chapter of a deleted ending. */
const flatSources = ({ sources }: Placed): Placed[] =>
  sources.flatMap((source) =>
    isSkippable(source) ? flatSources(source) : isWithheld(source) && !hasMessages(source) ? [] : source,
  );

/** The summaries under a recap that go when it is written again. */
export const skippedUnder = ({ sources }: Placed): Placed[] =>
  sources.filter(isSkippable).flatMap((source) => [source, ...skippedUnder(source)]);

/** What a merged recap is written again from. Sources that have another audience than most are let go. */
function sourcesForRewrite(target: Placed): Placed[] {
  const sources = flatSources(target);
  const main = mainAbsence(sources.flatMap((source) => chaptersUnder(source).map(() => source.absent)));
  return sources.filter(({ absent }) => isSameAbsence(absent, main));
}

/** Writes a merged recap again. */
export function remerge(memory: Memory, target: Placed, { budget }: Sizes): Merge {
  const level = isLongTerm(target) ? 'long_term' : 'section';
  const unused = target.parent ? 0 : Math.max(0, -excessOf(memory, largestRecaps(memory), budget));
  const sources = sourcesForRewrite(target);
  const merge = sized({ level, sources }, target.recap.tokens + unused, budget);
  return { ...merge, from: target.from, to: target.to, target };
}

/** The merged recaps to write again, sections first. One changed chapter gives at most a section and one summary. */
export function repairs(memory: Memory): Placed[] {
  const highest = (placed: Placed): Placed =>
    !isPlainSection(placed) && placed.parent && isSkippable(placed.parent) ? highest(placed.parent) : placed;
  const behind = memory.merged.filter((placed) => isBehind(placed) && !placed.recap.edited && hasMessages(placed));
  // The call would be shown a source that is withheld or is still to be divided, so such a recap waits until that has been repaired.
  return [...new Set([...behind.filter(isPlainSection), ...behind.map(highest)])].filter(
    (placed) => !flatSources(placed).some((source) => isWithheld(source) || source.mixed),
  );
}

/** What the writer of a merged recap is shown. */
export interface Reading {
  recaps: Placed[];
  /** Recaps of parts that have changed. They follow the old text of the summary, as corrections to it. */
  corrections: Placed[];
}

/**
 * A summary of summaries loses something each time, so earlier long-term summaries are read as their sources while one
 * request holds those. When a repair's sources are too many for one, the old summary is corrected instead,
 * unless it holds something that must go: a model cannot be trusted to drop that.
 */
export function readingFor({ sources, target }: Merge, room: number, mayCorrect: boolean): Reading {
  const changed = sources.filter(({ recap }) => recap.revised);
  const callsToRewrite = Math.ceil(tokensOf(sources) / room);
  if (
    target &&
    mayCorrect &&
    !isWithheld(target) &&
    !target.mixed &&
    target.recap.audience === undefined &&
    struckBelow(target).length === 0 &&
    changed.length > 0 &&
    callsToRewrite > changed.length &&
    tokensOf([target, ...changed]) <= room
  )
    return { recaps: [target], corrections: changed };
  let unused = room - tokensOf(sources);
  const open = (placed: Placed): Placed[] => {
    const growth = tokensOf(placed.sources) - recapTokens(placed);
    const faithful =
      isLongTerm(placed) && !placed.recap.edited && isCurrent(placed) && placed.recap.vouched === undefined;
    if (!faithful || growth > unused) return [placed];
    unused -= growth;
    return placed.sources.flatMap(open);
  };
  return { recaps: sources.flatMap(open), corrections: [] };
}

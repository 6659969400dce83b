import { exchangeStart, textOf, type ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import type { Merged } from '../stored/recaps';
import { estimateTokens, sum } from '../tokens';
import { memoryTokens } from './injection';
import { quickExclusion, type MemoryRules } from './messageFilter';
import { follows, hasMessages, type Memory, type Placed } from './validity';

const CHAPTER_MESSAGES = 40;
const CHAPTER_TOKENS = 6000;
const CHAPTERS_PER_SECTION = 4;
const SECTIONS_BEFORE_FOLDING = 3;

/** The first index that compaction leaves alone. */
export function compactionEnd(chat: readonly ChatMessage[], keepRecent: number): number {
  const end = Math.max(0, chat.length - keepRecent);
  const before = chat[end - 1];
  return before && hasMark(before, 'scene_break') ? end : exchangeStart(chat, end, -1);
}

/** An out-of-date chapter that the user wrote. It keeps its messages from compaction until the user decides. */
export const isHeld = (chapter: Placed): boolean =>
  !chapter.valid && chapter.recap.edited === true && hasMessages(chapter);

/** The finished chapters that the cut-off would pass in moving to `end`. */
export const waitingChapters = (memory: Memory, end: number): Placed[] =>
  memory.chapters.filter(({ valid, to, recap }) => valid && to < end && !recap.live);

/** The stretches before `end` that need a chapter, cut at scene breaks. A recap that the user edited holds its own. */
export function openScenes(memory: Memory, chat: readonly ChatMessage[], end: number): Range[] {
  const taken = memory.chapters.filter((chapter) => chapter.valid || isHeld(chapter));
  const scenes: Range[] = [];
  let from = 0;
  for (const next of [...taken, { from: end, to: end }]) {
    const last = Math.min(next.from, end) - 1;
    for (let index = from; index <= last; index++) {
      const message = chat[index];
      if (index < last && !(message && hasMark(message, 'scene_break'))) continue;
      scenes.push({ from, to: index });
      from = index + 1;
    }
    from = Math.max(from, next.to + 1);
  }
  return scenes;
}

export interface ChapterPlan extends Range {
  /** More than one when a single message is too long for one request. */
  calls: number;
}

/** Cuts a scene into chapters of even size that each fit a request of `room` tokens, between exchanges. */
export function splitScene(
  scene: Range,
  chat: readonly ChatMessage[],
  rules: MemoryRules,
  room: number,
): ChapterPlan[] {
  const messages = chat.slice(scene.from, scene.to + 1);
  const sizes = messages.map((message) => (quickExclusion(message, rules) ? 0 : estimateTokens(textOf(message)) + 4));
  // The sizes are guesses, so a quarter of the room is left spare.
  const limit = Math.min(CHAPTER_TOKENS, room * 0.75);
  const loads = sizes.map((size) => (size === 0 ? 0 : Math.min(1, Math.max(size / limit, 1 / CHAPTER_MESSAGES))));
  const plans: ChapterPlan[] = [];
  let left = sum(loads);
  for (let from = 0; from < messages.length;) {
    const share = left / Math.ceil(left - 1e-6) + 1e-6;
    let end = from + 1;
    for (let load = loads[from] ?? 0; end < messages.length && load + (loads[end] ?? 0) <= share; end++) {
      load += loads[end] ?? 0;
    }
    if (left <= 1 + 1e-6) end = messages.length;
    else if (exchangeStart(messages, end, -1) > from) end = exchangeStart(messages, end, -1);
    plans.push({
      from: scene.from + from,
      to: scene.from + end - 1,
      calls: Math.ceil(sum(sizes.slice(from, end)) / room),
    });
    left -= sum(loads.slice(from, end));
    from = end;
  }
  return plans;
}

export interface Merge {
  level: Merged['level'];
  sources: Placed[];
}

/** The leading recaps that follow one another without a gap and pass the test. */
function run(recaps: readonly Placed[], test: (placed: Placed) => boolean): Placed[] {
  const end = recaps.findIndex((placed, i) => !test(placed) || (i > 0 && !follows(recaps[i - 1], placed)));
  return recaps.slice(0, end < 0 ? undefined : end);
}

/**
 * The next merge towards the budget, or none when memory fits or cannot shrink. Every merge leaves fewer recaps or
 * raises one a level, so repeating this ends.
 */
export function nextMerge(top: readonly Placed[], budget: number): Merge | undefined {
  if (memoryTokens(top) <= budget) return undefined;
  const isChapter = ({ recap }: Placed): boolean => recap.level === 'chapter';
  const upper = run(top, (placed) => !isChapter(placed));
  const sections = upper.filter(({ recap }) => recap.level === 'section').length;
  if (sections >= SECTIONS_BEFORE_FOLDING) return { level: 'long_term', sources: upper.slice(0, -1).slice(0, 5) };
  const runFrom = (test: (placed: Placed) => boolean): Placed[] | undefined =>
    top.map((_, i) => run(top.slice(i, i + CHAPTERS_PER_SECTION), test)).find((found) => found.length > 1);
  const chapters = runFrom(isChapter);
  // The newest chapter keeps its detail for as long as anything else can give way.
  if (chapters) {
    const spare = chapters.length > 2 && chapters.at(-1) === top.at(-1);
    return { level: 'section', sources: spare ? chapters.slice(0, -1) : chapters };
  }
  if (sections > 0) return { level: 'long_term', sources: upper };
  const rest = runFrom(() => true);
  if (rest) return { level: rest[0] === top[0] ? 'long_term' : 'section', sources: rest };
  const [only] = top;
  return top.length === 1 && only && isChapter(only) ? { level: 'section', sources: [only] } : undefined;
}

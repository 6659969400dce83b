import { textOf, type ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import type { Moment } from '../status/storyTime';
import { visibility, type StoryRules } from '../story/visibility';
import { estimateTokens, sum } from '../tokens';
import {
  hasMessages,
  byStoryOrder,
  isPrologue,
  follows,
  isCurrent,
  type Memory,
  type Placed,
  type PlacedChapter,
} from './tree';

const CHAPTER_MESSAGES = 40;
const CHAPTER_TOKENS = 6000;
/** The speaker's name and the separators around a message. */
const MESSAGE_OVERHEAD = 4;
/** Sizes are guesses, so a request is planned to fill only this much of its room. */
export const SURE_ROOM = 0.75;
/** Past this many messages with no new exchange, as in a group that talks among itself, any gap is a fair place to cut. */
const LONGEST_EXCHANGE = 8;
/** Loads are sums of fractions, which must not round one full chapter up to two. */
const ROUNDING = 1e-6;

export const endsScene = (message: ChatMessage | undefined): boolean =>
  message !== undefined && hasMark(message, 'scene_break');

/** Whether a chapter can start here without parting a user's message from its answer. */
const opensExchange = (chat: readonly ChatMessage[], index: number): boolean =>
  !chat[index - 1]?.is_user && (index === chat.length || chat[index]?.is_user === true);

/** The nearest index in the given direction that opens an exchange, if one is near. */
function nearestOpening(chat: readonly ChatMessage[], index: number, direction: 1 | -1): number | undefined {
  return Array.from({ length: LONGEST_EXCHANGE }, (_, step) => index + step * direction).find(
    (at) => at >= 0 && opensExchange(chat, at),
  );
}

/** The first index that compaction leaves alone. */
export function compactionEnd(chat: readonly ChatMessage[], keepRecent: number): number {
  const end = Math.max(0, chat.length - keepRecent);
  return endsScene(chat[end - 1]) ? end : (nearestOpening(chat, end, -1) ?? end);
}

/** The finished chapters that the cut-off would pass in moving to `end`. */
export const waitingChapters = (memory: Memory, end: number): Placed[] =>
  memory.chapters.filter(({ status, to, recap }) => (status === 'current' || recap.edited) && to < end && !recap.live);

export function cutAtBreaks({ from, to }: Range, chat: readonly ChatMessage[]): Range[] {
  const scenes: Range[] = [];
  for (let index = from; index <= to; index++) {
    if (index < to && !endsScene(chat[index])) continue;
    scenes.push({ from, to: index });
    from = index + 1;
  }
  return scenes;
}

/** The scene that holds these messages: from break to break, or where none is marked, the chapters over them. */
export function sceneAround({ from, to }: Range, chat: readonly ChatMessage[], { chapters }: Memory): Range {
  const byBreaks = chat.some(endsScene);
  const ends = new Set(chapters.map((chapter) => chapter.to));
  const isEnd = (message: ChatMessage, index: number): boolean => (byBreaks ? endsScene(message) : ends.has(index));
  const end = chat.findIndex((message, index) => index >= to && isEnd(message, index));
  return { from: chat.slice(0, from).findLastIndex(isEnd) + 1, to: end < 0 ? chat.length - 1 : end };
}

/** The stretches before `end` that have no chapter and are not to be passed over, cut at scene breaks. */
export function openScenes(
  memory: Memory,
  chat: readonly ChatMessage[],
  end: number,
  passedOver: readonly Range[] = [],
): Range[] {
  const taken = [...memory.chapters.filter(hasMessages), ...passedOver].sort(byStoryOrder);
  let from = 0;
  return [...taken, { from: end, to: end }].flatMap((next) => {
    const gap = { from, to: Math.min(next.from, end) - 1 };
    from = Math.max(from, next.to + 1);
    return cutAtBreaks(gap, chat);
  });
}

/** Messages that need chapters, in the place of those that they have. With no messages, those are only to be dropped. */
export interface Stretch extends Range {
  replaces: PlacedChapter[];
  /** Its chapters are to be cut anew. Otherwise it becomes one chapter. */
  recut?: boolean;
}

const holdsBreak = ({ from, to }: Range, chat: readonly ChatMessage[]): boolean => chat.slice(from, to).some(endsScene);
const lostBreak = ({ recap, to }: PlacedChapter, chat: readonly ChatMessage[]): boolean =>
  recap.ended === true && !endsScene(chat[to]);

/**
 * The chapters to write again: those that are out of date, and those that no longer end where the scene breaks are or the audience changes.
 * One that the user edited is never among them.
 */
export function rewrites(memory: Memory, chat: readonly ChatMessage[], end: number): Stretch[] {
  const chapters = memory.chapters.filter((chapter) => hasMessages(chapter) && !isPrologue(chapter));
  const stretches: Stretch[] = [];
  for (let i = 0, first = chapters[0]; first; first = chapters[++i]) {
    if (first.recap.edited) continue;
    const replaces = [first];
    let last = first;
    // A chapter whose break has been taken away runs on into the next, or into the open scene after it.
    for (let next = chapters[i + 1]; next && lostBreak(last, chat); next = chapters[i + 1]) {
      if (!follows(last, next) || next.recap.edited || next.to >= end) break;
      replaces.push((last = next));
      i++;
    }
    const open = { from: last.to + 1, to: Math.min(end, chapters[i + 1]?.from ?? end) - 1 };
    const to = (lostBreak(last, chat) ? cutAtBreaks(open, chat)[0]?.to : undefined) ?? last.to;
    const recut = to < end && (to > first.to || holdsBreak(first, chat) || first.mixed);
    if (recut || !isCurrent(first)) stretches.push({ from: first.from, to: Math.min(to, end - 1), replaces, recut });
  }
  return stretches;
}

export interface ChapterPlan extends Range {
  /** More than one when a single exchange is too long for one request. */
  calls: number;
  /** A guess at what its messages take. */
  tokens: number;
}

export interface Splitting {
  chat: readonly ChatMessage[];
  rules: StoryRules;
  /** The tokens of messages that one request holds. */
  room: number;
  momentAt: (index: number) => Moment | undefined;
}

/** How good a place for a new chapter this is: 2 if the exchange that opens here moves the story, 1 if time passes. */
function turnAt(index: number, { momentAt }: Splitting): number {
  const [before, after] = [momentAt(index - 1), momentAt(index + 1) ?? momentAt(index)];
  const differs = (key: keyof Moment): boolean => Boolean(before?.[key] && after?.[key] && before[key] !== after[key]);
  return differs('place') ? 2 : differs('time') ? 1 : 0;
}

/**
 * Where the chapter after the one that starts at `from` begins. A message's load is its share of a full chapter,
 * and `even` is the load that would make all remaining chapters the same size.
 */
function nextStart(
  from: number,
  loadAt: (index: number) => number,
  even: number,
  scene: Range,
  how: Splitting,
): number {
  let evenEnd = from + 1;
  let turn = { index: 0, strength: 0 };
  for (let index = from + 1, load = loadAt(from); index <= scene.to && load <= 1 + ROUNDING; load += loadAt(index++)) {
    const withinEven = load <= even + ROUNDING;
    if (withinEven) evenEnd = index;
    const strength = load >= even / 2 && opensExchange(how.chat, index) ? turnAt(index, how) : 0;
    if (strength > turn.strength || (strength === turn.strength && withinEven)) turn = { index, strength };
  }
  if (turn.strength > 0) return turn.index;
  const earlier = nearestOpening(how.chat, evenEnd, -1) ?? from;
  return earlier > from ? earlier : Math.min(nearestOpening(how.chat, evenEnd, 1) ?? evenEnd, scene.to + 1);
}

/** Cuts a scene into chapters of about even size that each fit a request: between exchanges, by preference at a turn. */
export function splitScene(scene: Range, how: Splitting): ChapterPlan[] {
  const sizes = how.chat
    .slice(scene.from, scene.to + 1)
    .map((message) => (visibility(message, how.rules).recaps ? 0 : estimateTokens(textOf(message)) + MESSAGE_OVERHEAD));
  const limit = Math.min(CHAPTER_TOKENS, how.room * SURE_ROOM);
  const loads = sizes.map((size) => (size === 0 ? 0 : Math.min(1, Math.max(size / limit, 1 / CHAPTER_MESSAGES))));
  const loadAt = (index: number): number => loads[index - scene.from] ?? 0;
  const plans: ChapterPlan[] = [];
  let left = sum(loads);
  for (let from = scene.from; from <= scene.to;) {
    const chaptersLeft = Math.ceil(left - ROUNDING);
    const end = chaptersLeft <= 1 ? scene.to + 1 : nextStart(from, loadAt, left / chaptersLeft, scene, how);
    const total = (values: readonly number[]): number => sum(values.slice(from - scene.from, end - scene.from));
    plans.push({ from, to: end - 1, calls: Math.ceil(total(sizes) / how.room), tokens: total(sizes) });
    left -= total(loads);
    from = end;
  }
  return plans;
}

// The recaps as the user and scripts are shown them.
import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import type { Level } from '../stored/recaps';
import type { Absent } from '../story/audience';
import { sum } from '../tokens';
import { spanOf } from './injection';
import { struckFrom } from './userWords';
import {
  standsForStory,
  allRecaps,
  byStoryOrder,
  chaptersUnder,
  unreadOf,
  isChapter,
  isCurrent,
  isWithheld,
  isPrologue,
  cutoffOf,
  topRecaps,
  hasMessages,
  type Placed,
  type Memory,
} from './tree';

/** Names a recap outside its own chat. */
export type RecapKey = Range & { level: Level };

/** The chapters and sections right under a recap. Long-term summaries that it has taken in are passed over. */
export const partsOf = ({ sources }: Placed): RecapKey[] =>
  sources.flatMap((source) => {
    const { recap, from, to } = source;
    return recap.level === 'long_term' ? partsOf(source) : { level: recap.level, from, to };
  });

export interface ListedRecap extends Range {
  text: string;
  valid: boolean;
  /** It is not sent, because it tells of a message that is kept from the model, or of a deleted ending. */
  withheld?: true;
  /** In a group, the avatars of the members who do not get it. */
  unseen?: Absent;
  /** For a merged recap that passes over the scenes of other audiences, the recaps that it was made from. */
  parts?: RecapKey[];
  /** The sentences that the user took out of it. */
  struck?: readonly string[];
  title?: string;
  /** Its span of story time. */
  when?: string;
  place?: string;
  /** How many messages of its range no recap has read. */
  unread?: number;
  doubt?: string;
  /** It tells only of the story before this chat. Its `from` and `to` then count back from -1. */
  prologue?: true;
}

export interface MemoryStatus {
  cutoff: number;
  chapters: ListedRecap[];
  sections: ListedRecap[];
  longTerm: ListedRecap | null;
  /** A scene with no recap divides the story, and each later part can then have a long-term summary too. */
  laterLongTerms?: ListedRecap[];
}

/** Whether the user sees a recap. One whose messages are all gone is about to be dropped, unless they wrote it. */
export const isShown = (placed: Placed): boolean => placed.recap.edited === true || standsForStory(placed);

export const atLevel = (memory: Memory, level: Level): Placed[] =>
  allRecaps(memory)
    .filter((placed) => placed.recap.level === level && isShown(placed))
    .sort(byStoryOrder);

/** The long-term summaries that no later one has taken in. */
export const longTerms = (memory: Memory): Placed[] =>
  atLevel(memory, 'long_term')
    .filter(({ parent }) => !parent || !memory.merged.some((placed) => placed === parent))
    .sort((a, b) => Number(a.status === 'orphaned') - Number(b.status === 'orphaned'));

const countUnread = (placed: Placed): number => sum(chaptersUnder(placed).map((chapter) => unreadOf(chapter).size));

function statusOf(placed: Placed): ListedRecap {
  const { from, to, recap } = placed;
  const { title, place } = isChapter(placed) ? placed.recap : {};
  const details = { title, when: spanOf(placed), place, unread: countUnread(placed), doubt: recap.doubt };
  const known = Object.fromEntries(Object.entries(details).filter(([, value]) => value));
  return {
    from,
    to: Math.max(from, to),
    text: recap.text,
    valid: isCurrent(placed),
    ...(isWithheld(placed) && { withheld: true }),
    ...(!isChapter(placed) && struckFrom(recap).length > 0 && { struck: struckFrom(recap) }),
    ...(placed.absent.length > 0 && { unseen: placed.absent }),
    ...(recap.level !== 'chapter' && recap.scattered && { parts: partsOf(placed) }),
    ...known,
    ...(isPrologue(placed) && { prologue: true }),
  };
}

export function memoryStatus(memory: Memory): MemoryStatus {
  const [longTerm = null, ...laterLongTerms] = longTerms(memory).map(statusOf);
  return {
    cutoff: cutoffOf(topRecaps(memory)),
    chapters: atLevel(memory, 'chapter').map(statusOf),
    sections: atLevel(memory, 'section').map(statusOf),
    longTerm,
    ...(laterLongTerms.length > 0 && { laterLongTerms }),
  };
}

/** "Chapter 3: The flood", or "Section 2". */
export function recapTitle(placed: Placed): string {
  const { recap, number } = placed;
  const name = { chapter: t`Chapter ${number}`, section: t`Section ${number}`, long_term: t`Long-term summary` };
  return recap.level === 'chapter' && recap.title ? `${name.chapter}: ${recap.title}` : name[recap.level];
}

/** The messages that a recap stands for, and how many of them were read if not all were. */
export function describeRange(placed: Placed): string {
  if (!hasMessages(placed)) return t`Its messages are gone`;
  if (isPrologue(placed)) return t`Before this chat`;
  if (placed.from < 0) return t`Before this chat, and messages ${formatRange({ from: 0, to: placed.to })}`;
  const unread = countUnread(placed);
  if (unread === 0 && placed.from === placed.to) return t`Message ${placed.from}`;
  const read = placed.to - placed.from + 1 - unread;
  return unread > 0
    ? t`Messages ${formatRange(placed)} (${read} read, ${unread} left out)`
    : t`Messages ${formatRange(placed)}`;
}

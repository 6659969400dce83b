import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import type { Level } from '../stored/recaps';
import { sum } from '../tokens';
import { spanOf } from './injection';
import {
  allRecaps,
  byStoryOrder,
  chaptersUnder,
  cutoffOf,
  hasMessages,
  isChapter,
  isPrologue,
  topRecaps,
  unreadOf,
  type Memory,
  type Placed,
} from './validity';

export const EXPORT_FORMAT = 'winnow-memory';
export const EXPORT_VERSION = 2;

export interface RecapStatus extends Range {
  text: string;
  valid: boolean;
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
  chapters: RecapStatus[];
  sections: RecapStatus[];
  longTerm: RecapStatus | null;
  /** A scene with no recap divides the story, and each later part can then have a long-term summary too. */
  laterLongTerms?: RecapStatus[];
}

/** Whether the user sees a recap. One whose messages are all gone is about to be dropped, unless they wrote it. */
export const isShown = (placed: Placed): boolean =>
  placed.recap.edited === true || (hasMessages(placed) && !placed.detached);

const atLevel = (memory: Memory, level: Level): Placed[] =>
  allRecaps(memory)
    .filter((placed) => placed.recap.level === level && isShown(placed))
    .sort(byStoryOrder);

/** The long-term summaries that no later one has taken in. */
const longTerms = (memory: Memory): Placed[] =>
  atLevel(memory, 'long_term')
    .filter(({ parent }) => !parent)
    .sort((a, b) => Number(a.detached ?? false) - Number(b.detached ?? false));

const countUnread = (placed: Placed): number => sum(chaptersUnder(placed).map((chapter) => unreadOf(chapter).size));

function statusOf(placed: Placed): RecapStatus {
  const { from, to, recap, valid } = placed;
  const { title, place } = isChapter(placed) ? placed.recap : {};
  const details = { title, when: spanOf(placed), place, unread: countUnread(placed), doubt: recap.doubt };
  const known = Object.fromEntries(Object.entries(details).filter(([, value]) => value));
  return {
    from,
    to: Math.max(from, to),
    text: recap.text,
    valid,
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

/** Keeps text from acting as HTML, a link, an image, a heading, a rule or a code fence. Emphasis may stay. */
function asMarkdownText(text: string): string {
  return text
    .replace(/[\\`[\]]/g, '\\$&')
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replace(/^([ \t>*+\-\d.)]*)#/gm, '$1\\#')
    .replaceAll('<', '&lt;')
    .replace(/^([ \t>]*)(=|-(?=[-\s]*$)|~(?=~~))/gm, '$1\\$2');
}

export type ExportFormat = 'json' | 'markdown';

export function exportMemory(memory: Memory, format: ExportFormat): string {
  if (format === 'json')
    return JSON.stringify({ format: EXPORT_FORMAT, version: EXPORT_VERSION, ...memoryStatus(memory) }, null, 2);
  const oneLine = (text: string): string => asMarkdownText(text.replace(/\s+/g, ' '));
  const part = (placed: Placed): string => {
    const messages = placed.valid ? describeRange(placed) : t`${describeRange(placed)}, out of date`;
    const about = [messages, oneLine(spanOf(placed))].filter(Boolean).join(' · ');
    return `## ${oneLine(recapTitle(placed))}\n\n*${about}*\n\n${asMarkdownText(placed.recap.text)}\n`;
  };
  const recaps = [...longTerms(memory), ...atLevel(memory, 'section'), ...atLevel(memory, 'chapter')];
  return [`# ${t`Memory`}\n`, ...recaps.map(part)].join('\n');
}

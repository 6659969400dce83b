import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import { spanOf } from './injection';
import { isShown, memoryStatus, describeRange, recapTitle, longTerms, atLevel } from './listing';
import type { LedgerEdits } from '../stored/ledger';
import type { LedgerLine, Level } from '../stored/recaps';
import type { Fact } from '../stored/chatState';
import {
  allRecaps,
  isCurrent,
  byStoryOrder,
  cutoffOf,
  topRecaps,
  chaptersUnder,
  type Memory,
  type RecapStatus,
  type Placed,
} from './tree';

export const EXPORT_FORMAT = 'winnow-memory';
export const EXPORT_VERSION = 3;

export type ExportFormat = 'json' | 'markdown';

/** What an export is made from. */
export interface Exportable {
  memory: Memory;
  facts: readonly Pick<Fact, 'text' | 'audience'>[];
  /** The chapters' lines by the chapter's id, and the user's edits, as another chat is to get them. */
  ledger: { lines: ReadonlyMap<string, LedgerLine[] | undefined>; edits: LedgerEdits };
  /** How many messages the chat has. */
  length: number;
}

/** What an export lacks. */
export interface Omissions {
  /** The messages that none of its recaps tells of. The newest always are among them. */
  uncovered: Range[];
  /** The recaps that are out of date or withheld. */
  leftOut: (Range & { level: Level; status: RecapStatus })[];
}

export function omissionsOf({ memory, length }: Exportable): Omissions {
  const uncovered: Range[] = [];
  let next = 0;
  for (const { from, to } of [
    ...allRecaps(memory)
      .filter(isCurrent)
      .flatMap((placed) => chaptersUnder(placed))
      .sort(byStoryOrder),
    { from: length, to: length },
  ]) {
    if (from > next) uncovered.push({ from: next, to: from - 1 });
    next = Math.max(next, to + 1);
  }
  const leftOut = allRecaps(memory)
    .filter((placed) => isShown(placed) && !isCurrent(placed))
    .map(({ recap, from, to, status }) => ({ level: recap.level, from, to: Math.max(from, to), status }));
  return { uncovered, leftOut };
}

/** The omissions in words. Empty when there are none. */
export function describeOmissions({ uncovered, leftOut }: Omissions): string {
  const list = (ranges: readonly Range[]): string =>
    [...new Set(ranges.map(({ from, to }) => formatRange({ from: Math.max(0, from), to: Math.max(0, to) })))].join(
      ', ',
    );
  return [
    uncovered.length > 0 && t`This export does not cover messages ${list(uncovered)}.`,
    leftOut.length > 0 &&
      t`The recaps of messages ${list(leftOut)} are out of date, and are left out. Repair the memory to export them.`,
  ]
    .filter(Boolean)
    .join(' ');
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

/** Only current recaps are exported: another chat could not tell that one is out of date, or tells of a barred message. */
export function exportMemory(source: Exportable, format: ExportFormat): string {
  const memory = { chapters: source.memory.chapters.filter(isCurrent), merged: source.memory.merged.filter(isCurrent) };
  const facts = source.facts.map(({ text, audience }) => ({ text, audience }));
  const omissions = omissionsOf(source);
  const linesIn = ({ recap }: Placed): LedgerLine[] | undefined => source.ledger.lines.get(recap.id);
  if (format === 'json') {
    const status = { ...memoryStatus(memory), cutoff: cutoffOf(topRecaps(source.memory)) };
    const chapters = atLevel(memory, 'chapter').map((placed, i) => ({ ...status.chapters[i], lines: linesIn(placed) }));
    const file = { format: EXPORT_FORMAT, version: EXPORT_VERSION, ...status, chapters };
    return JSON.stringify({ ...file, facts, ledger: source.ledger.edits, ...omissions }, null, 2);
  }
  const oneLine = (text: string): string => asMarkdownText(text.replace(/\s+/g, ' '));
  const listed = (lines: readonly Omit<LedgerLine, 'cues'>[]): string =>
    lines.map(({ subject, topic, value }) => `- ${oneLine(`${subject} (${topic}): ${value}`)}\n`).join('');
  const own = listed(source.ledger.edits.own_lines);
  const part = (placed: Placed): string => {
    const about = [describeRange(placed), oneLine(spanOf(placed))].filter(Boolean).join(' · ');
    const lines = listed(linesIn(placed) ?? []);
    return `## ${oneLine(recapTitle(placed))}\n\n*${about}*\n\n${asMarkdownText(placed.recap.text)}\n${lines && `\n${lines}`}`;
  };
  const recaps = [...longTerms(memory), ...atLevel(memory, 'section'), ...atLevel(memory, 'chapter')];
  const note = describeOmissions(omissions);
  return [
    `# ${t`Memory`}\n`,
    ...(note === '' ? [] : [`*${note}*\n`]),
    ...(facts.length > 0 ? [`## ${t`Facts`}\n\n${facts.map(({ text }) => `- ${oneLine(text)}\n`).join('')}`] : []),
    ...(own === '' ? [] : [`## ${t`Your ledger lines`}\n\n${own}`]),
    ...recaps.map(part),
  ].join('\n');
}

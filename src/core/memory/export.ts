import { formatRange, type Range } from '../chat/range';
import { t } from '../i18n';
import type { Level } from '../stored/recaps';
import { allRecaps, cutoffOf, hasMessages, topRecaps, type Memory, type Placed } from './validity';

export interface RecapStatus extends Range {
  text: string;
  valid: boolean;
}

export interface MemoryStatus {
  cutoff: number;
  chapters: RecapStatus[];
  sections: RecapStatus[];
  longTerm: RecapStatus | null;
}

const atLevel = (memory: Memory, level: Level): Placed[] =>
  allRecaps(memory)
    .filter((placed) => placed.recap.level === level && (hasMessages(placed) || placed.recap.edited))
    .sort((a, b) => a.from - b.from);

const statusOf = ({ from, to, recap, valid }: Placed): RecapStatus => ({
  from,
  to: Math.max(from, to),
  text: recap.text,
  valid,
});

export function memoryStatus(memory: Memory): MemoryStatus {
  const longTerms = atLevel(memory, 'long_term');
  const longTerm = longTerms.findLast(({ valid }) => valid) ?? longTerms.at(-1);
  return {
    cutoff: cutoffOf(topRecaps(memory)),
    chapters: atLevel(memory, 'chapter').map(statusOf),
    sections: atLevel(memory, 'section').map(statusOf),
    longTerm: longTerm ? statusOf(longTerm) : null,
  };
}

export function recapTitle(level: Level, number: number): string {
  return { chapter: t`Chapter ${number}`, section: t`Section ${number}`, long_term: t`Long-term summary` }[level];
}

export type ExportFormat = 'json' | 'markdown';

export function exportMemory(memory: Memory, format: ExportFormat): string {
  const status = memoryStatus(memory);
  if (format === 'json') return JSON.stringify({ format: 'winnow-memory', version: 1, ...status }, null, 2);
  const part = (level: Level, recaps: RecapStatus[]): string[] =>
    recaps.map((recap, i) => {
      const about = recap.valid ? t`Messages ${formatRange(recap)}` : t`Messages ${formatRange(recap)}, out of date`;
      return `## ${recapTitle(level, i + 1)}\n\n*${about}*\n\n${recap.text}\n`;
    });
  return [
    `# ${t`Memory`}\n`,
    ...part('long_term', status.longTerm ? [status.longTerm] : []),
    ...part('section', status.sections),
    ...part('chapter', status.chapters),
  ].join('\n');
}

// How the user's lines pass into a new chat or an export, where the messages that gave them their place are gone.
import type { Exportable } from '../memory/export';
import { isCurrent, type Memory } from '../memory/tree';
import type { LedgerEdits } from '../stored/ledger';
import type { Chapter, LedgerLine } from '../stored/recaps';
import { linesOf } from './chapterLines';
import { placeOf } from './fold';
import { SubjectNames, withJoin } from './names';

interface WithLines {
  to: number;
  lines?: LedgerLine[];
}

/**
 * A line that still holds goes on as the user's, and then stands after the whole prologue. One that a chapter has
 * replaced is only history, so it goes into that chapter, just before the line that replaced it.
 */
export function carryLedger<C extends WithLines>(
  recaps: readonly C[],
  edits: LedgerEdits,
): { recaps: C[]; edits: LedgerEdits } {
  const names = new SubjectNames(edits.joined_names);
  const inOrder = recaps.toSorted((a, b) => a.to - b.to);
  const replaced = new Map<C, LedgerLine[]>();
  const standing = edits.own_lines
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .filter((own) => {
      const isSame = (line: LedgerLine): boolean => names.keyOf(line) === names.keyOf(own);
      const later = inOrder.find(({ to, lines }) => to > placeOf(own) && lines?.some(isSame));
      const { subject, topic, value } = own;
      if (later) replaced.set(later, [...(replaced.get(later) ?? []), { subject, topic, value, cues: '', own: true }]);
      return !later;
    });
  return {
    recaps: recaps.map((recap) =>
      replaced.has(recap) ? { ...recap, lines: [...(replaced.get(recap) ?? []), ...(recap.lines ?? [])] } : recap,
    ),
    edits: {
      own_lines: standing.map((own) => ({ ...own, source: undefined })),
      pinned_lines: edits.pinned_lines,
      joined_names: edits.joined_names,
    },
  };
}

/**
 * A chat's edits with those of an earlier story before them, each once. The chat's own joins have the last word.
 * @param between The chapters that stand between that story and this chat. Their lines have replaced the user's.
 */
export function withEarlierEdits(edits: LedgerEdits, earlier: LedgerEdits, between: readonly Chapter[]): LedgerEdits {
  const names = new SubjectNames(edits.joined_names);
  const replaced = new Set(between.flatMap(({ lines = [] }) => lines.map((line) => names.keyOf(line))));
  const standing = earlier.own_lines.filter((own) => !replaced.has(names.keyOf(own)));
  const fresh = <T extends { id: string }>(items: T[], known: T[]): T[] =>
    items.filter(({ id }) => !known.some((item) => item.id === id));
  return {
    own_lines: [...fresh(standing, edits.own_lines), ...edits.own_lines],
    pinned_lines: [...fresh(earlier.pinned_lines, edits.pinned_lines), ...edits.pinned_lines],
    joined_names: [...fresh(earlier.joined_names, edits.joined_names), ...edits.joined_names].reduce(withJoin, []),
  };
}

/** The ledger's part of an export: the current chapters' lines by the chapter's id, and the user's edits. */
export function exportedLedger({ chapters }: Memory, stored: LedgerEdits): Exportable['ledger'] {
  const current = chapters
    .filter(isCurrent)
    .map((placed) => ({ id: placed.recap.id, to: placed.to, lines: placed.recap.lines && [...linesOf(placed)] }));
  const { recaps, edits } = carryLedger(current, stored);
  return { lines: new Map(recaps.map(({ id, lines }) => [id, lines])), edits };
}

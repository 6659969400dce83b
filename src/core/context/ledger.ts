// The ledger's part in a plan.
import { foldLedger, holds, isLive, type PlacedLine } from '../ledger/fold';
import { fitLedger } from '../ledger/injection';
import type { SelectedMemory } from '../memory/selection';
import { chaptersUnder, isCurrent, type PlacedChapter } from '../memory/tree';
import type { Absent } from '../story/audience';
import type { PlanInput } from './input';

/** The ledger of one request. */
export interface PlannedLedger {
  /** Every line that holds, as far as the speaker may know. Recall searches them. */
  lines: readonly PlacedLine[];
  sent: ReadonlySet<PlacedLine>;
  text: string;
}

/** The lines that a request may hold, from the chapters that pass the test. */
export function sendableLines(
  { memory, state, rules }: Pick<PlanInput, 'memory' | 'state' | 'rules'>,
  counts: (chapter: PlacedChapter) => boolean,
): PlacedLine[] {
  const { options, company, speaker } = rules;
  if (!options.ledger.enabled || !state.injection.enabled) return [];
  const mayKnow = (absent: Absent): boolean => speaker === undefined || !absent.includes(speaker);
  return foldLedger({ memory, edits: state, company, mayKnow }, counts).filter(holds);
}

/** Tests whether the cut-off has passed a chapter, and it tells of no message from `end` on. */
export const liveBefore =
  (end: number) =>
  (chapter: PlacedChapter): boolean =>
    isLive(chapter) && chapter.to < end;

/**
 * The ledger beside the chosen recaps, in `room` tokens. An out-of-date chapter gives its lines only while a recap of it
 * is sent, since the corrections are then sent too. Otherwise its messages have returned, and say what is true.
 * @param all The lines of all live chapters before `end`.
 */
export async function planLedger(
  input: PlanInput,
  { recaps }: SelectedMemory,
  { all, end, room }: { all: readonly PlacedLine[]; end: number; room: number },
): Promise<PlannedLedger> {
  let lines = all;
  if (input.memory.chapters.some(({ status, recap }) => status === 'outdated' && recap.lines)) {
    const told = new Set(recaps.flatMap((placed) => chaptersUnder(placed)));
    lines = sendableLines(input, (chapter) => liveBefore(end)(chapter) && (isCurrent(chapter) || told.has(chapter)));
  }
  const whole = new Set<unknown>(recaps);
  return { lines, ...(await fitLedger(lines, room, input.count, ({ chapter }) => whole.has(chapter))) };
}

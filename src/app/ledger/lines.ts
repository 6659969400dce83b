// Reading the open chat's ledger.
import type { Range } from '../../core/chat/range';
import { foldLedger, placeOf, type LedgerSource, type PlacedLine } from '../../core/ledger/fold';
import { linesForScene } from '../../core/ledger/forScene';
import { SubjectNames } from '../../core/ledger/names';
import { isCurrent } from '../../core/memory/tree';
import { isAmong, type Absent } from '../../core/story/audience';
import type { Session } from '../kernel/session';

export const subjectNames = (session: Session): SubjectNames => new SubjectNames(session.state().joined_names);

const sourceIn = (session: Session, memory = session.memory()): LedgerSource => ({
  memory,
  edits: session.state(),
  company: session.rules().company,
});

/** The ledger as the user sees it: with ended lines, suggestions and every member's secrets. */
export const ledgerOf = (session: Session, memory = session.memory()): PlacedLine[] =>
  foldLedger(sourceIn(session, memory));

/** What a call is about to write lines for. */
interface LinesWanted extends Pick<Range, 'from'> {
  text: string;
  /** The members who will not get those lines. The call is shown only what all others may know. */
  absent: Absent;
}

/**
 * The lines that held when a scene began, for the call that writes its own.
 * @param room The tokens that the call can read.
 */
export function ledgerBefore(session: Session, { from, text, absent }: LinesWanted, room: number): PlacedLine[] {
  const source = sourceIn(session);
  const edits = { ...source.edits, own_lines: source.edits.own_lines.filter((line) => placeOf(line) < from) };
  const mayKnow = (others: Absent): boolean => isAmong(others, absent);
  const lines = foldLedger({ ...source, edits, mayKnow }, (chapter) => isCurrent(chapter) && chapter.to < from);
  return linesForScene(lines, subjectNames(session), text, room);
}

import type { Range } from '../../core/chat/range';
import { foldLedger, placeOf, type PlacedLine } from '../../core/ledger/fold';
import { linesForScene } from '../../core/ledger/forScene';
import { SubjectNames } from '../../core/ledger/names';
import { isCurrent } from '../../core/memory/tree';
import { isAmong, type Absent } from '../../core/story/audience';
import type { Session } from '../kernel/session';

/** What a call is about to write lines for. */
interface LinesWanted extends Range {
  text: string;
  /** The members who will not get those lines. The call is shown only what all others may know. */
  absent: Absent;
}

/**
 * The lines that held when a scene began, and those that the user wrote during it, for the call that writes its own.
 * @param room The tokens that the call can read.
 */
export function ledgerBefore(session: Session, { from, to, text, absent }: LinesWanted, room: number): PlacedLine[] {
  const state = session.state();
  const edits = { ...state, own_lines: state.own_lines.filter((line) => placeOf(line) < to) };
  const mayKnow = (others: Absent): boolean => isAmong(others, absent);
  const source = { memory: session.memory(), company: session.rules().company, edits, mayKnow };
  const lines = foldLedger(source, (chapter) => isCurrent(chapter) && chapter.to < from);
  return linesForScene(lines, new SubjectNames(state.joined_names), text, room);
}

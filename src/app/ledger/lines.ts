// Reading the open chat's ledger.
import { foldLedger, type LedgerSource, type PlacedLine } from '../../core/ledger/fold';
import { SubjectNames } from '../../core/ledger/names';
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

import { t } from '../../core/i18n';
import { holds } from '../../core/ledger/fold';
import { subjectEntries, withSubjects } from '../../core/ledger/lorebook';
import type { Session } from '../kernel/session';
import { checkedMemory } from '../memory/records';
import { ledgerOf, subjectNames } from './lines';

export interface WrittenBook {
  name: string;
  /** How many subjects have an entry. */
  entries: number;
  /** The outcome, in words for the user. */
  told: string;
}

/** Writes the ledger into a lorebook. The lines of out-of-date chapters are left out, as in any export. */
export async function writeLorebook(session: Session, wanted = ''): Promise<WrittenBook> {
  const { chat, host } = session;
  const all = ledgerOf(session, await checkedMemory(session)).filter(holds);
  const lines = all.filter(({ author, chapter }) => author === 'user' || chapter?.status === 'current');
  const subjects = subjectEntries(lines, subjectNames(session), session.rules().company);
  let kept: string[] = [];
  const name = await host.changeLorebook(wanted.trim() || `${chat.id} - Ledger`, (book, blank) => {
    if (subjects.length === 0 && Object.keys(book).length === 0)
      throw new Error(t`The ledger has no lines to write yet.`);
    const changed = withSubjects(book, subjects, chat.owner, blank);
    kept = changed.kept;
    return changed.entries;
  });
  const told = [
    t`The lorebook "${name}" has the ledger. Subjects: ${subjects.length}.`,
    kept.length > 0 && t`You edited these entries, so they stay as they are: ${kept.join(', ')}.`,
    lines.length < all.length && t`Lines of out-of-date chapters are left out: ${all.length - lines.length}.`,
  ];
  return { name, entries: subjects.length, told: told.filter(Boolean).join(' ') };
}

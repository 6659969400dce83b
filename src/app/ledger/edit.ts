// The user's changes to the ledger.
import { v4 as uuid } from 'uuid';
import { t } from '../../core/i18n';
import { hasEnded, placeOf, type PlacedLine } from '../../core/ledger/fold';
import { withJoin } from '../../core/ledger/names';
import { checkedLine, ledgerName } from '../../core/ledger/typed';
import { anchoredFacts, factsOfBranch, sourceAt } from '../../core/memory/facts';
import { withChanges } from '../../core/memory/recapEdits';
import { fieldKey } from '../../core/status/field';
import type { LedgerEdits, LedgerTopic, OwnLine } from '../../core/stored/ledger';
import type { Session } from '../kernel/session';
import { saveRecaps } from '../memory/records';
import { ledgerOf, subjectNames } from './lines';
import { LONGEST } from '../../core/memory/ledgerLines';
import { shortened } from '../../core/shortened';

const save = (session: Session, changes: Partial<LedgerEdits>): Promise<void> =>
  session.store.saveState(session.chat, changes);

/**
 * Gives a line the user's value, or ends it with "-".
 * @param index The message after which it holds. A chapter that reaches past that can replace it.
 */
export async function setLine(
  session: Session,
  typed: LedgerTopic,
  input: string,
  index = session.chat.messages.length - 1,
): Promise<void> {
  const line = checkedLine(typed, input);
  const names = subjectNames(session);
  const isSame = (other: LedgerTopic): boolean => names.keyOf(other) === names.keyOf(line);
  const now = ledgerOf(session).find(isSame);
  if (!now && hasEnded(line))
    throw new Error(t`The ledger has no line "${line.topic}" about "${line.subject}" to end.`);
  const absent = now?.absent ?? [];
  const own: OwnLine = {
    id: uuid(),
    ...line,
    source: sourceAt(index, session.chat.messages, undefined),
    audience: absent.length > 0 ? { without: [...absent] } : undefined,
  };
  const others = session.state().own_lines.filter((other) => !isSame(other) || placeOf(other) !== placeOf(own));
  await save(session, { own_lines: [...others, own] });
}

/** A kept suggestion is the user's line, at the place of its chapter. */
export const keepSuggestion = (session: Session, line: PlacedLine): Promise<void> =>
  setLine(session, line, shortened(line.value, LONGEST.value), line.index);

export async function dismissSuggestion(session: Session, { chapter, value }: PlacedLine): Promise<void> {
  const state = session.state();
  const stored = state.chapters.find(({ id }) => id === chapter?.recap.id);
  const suggestions = stored?.suggestions?.filter((other) => other !== value);
  if (stored) await saveRecaps(session, withChanges(state, [stored.id], { suggestions }));
}

/** A pinned line is the last to be left out when the ledger does not fit. */
export function pinLine(session: Session, { key, subject, topic }: PlacedLine, pinned: boolean): Promise<void> {
  const names = subjectNames(session);
  const others = session.state().pinned_lines.filter((pin) => names.keyOf(pin) !== key);
  return save(session, { pinned_lines: pinned ? [...others, { id: uuid(), subject, topic }] : others });
}

/** Makes the lines about `name` count as lines about `into`. */
export async function joinNames(session: Session, name: string, input: string): Promise<void> {
  const into = ledgerName(input);
  if (fieldKey(into) === fieldKey(name)) throw new Error(t`Give another name than "${name}".`);
  await save(session, { joined_names: withJoin(session.state().joined_names, { id: uuid(), name, into }) });
}

export const separateName = (session: Session, name: string): Promise<void> =>
  save(session, { joined_names: session.state().joined_names.filter((join) => join.name !== name) });

/** Follows each of the user's lines' messages through edits, moves and deletions. It changes the state in memory only. */
export function anchorLines({ store, chat }: Session): void {
  const { own_lines: stored } = store.state(chat);
  const lines = anchoredFacts(stored, chat.messages, undefined);
  if (lines.some((line, i) => line !== stored[i]) && store.isWritable(chat))
    store.changeState(chat, { own_lines: lines });
}

/** A new branch starts with a copy of its parent's lines. This drops those that the user wrote after its last message. */
export function dropFutureLines({ store, chat, host }: Session, writtenAs: string): void {
  if (chat.parent !== writtenAs || writtenAs === chat.id || !store.isWritable(chat)) return;
  const { own_lines: stored } = store.state(chat);
  const lines = factsOfBranch(stored, chat.messages);
  if (lines.length === stored.length) return;
  store.changeState(chat, { own_lines: lines });
  host.notify(
    'info',
    t`Ledger lines that you wrote later stay with the chat that this one branched from: ${stored.length - lines.length}.`,
  );
}

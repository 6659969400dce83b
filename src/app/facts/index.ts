import { v4 as uuid } from 'uuid';
import { t } from '../../core/i18n';
import { factsOfBranch, factText, MOST_FACTS, anchoredFacts, sourceAt } from '../../core/memory/facts';
import type { Fact } from '../../core/stored/chatState';
import type { Session } from '../kernel/session';

/** Short enough to type, and long enough that a removed fact's id does not come back. */
const ID_LENGTH = 8;

export const listFacts = (session: Session): Fact[] => session.state().facts;

async function saveFacts(session: Session, facts: Fact[]): Promise<Fact[]> {
  await session.store.saveState(session.chat, { facts });
  return facts;
}

type FactDraft = Pick<Fact, 'text' | 'audience'>;

const newFact = (draft: FactDraft): Fact => ({ id: uuid().slice(0, ID_LENGTH), ...draft });

/** The facts with those of an import before them, each text once. Throws when that would be too many. */
export function withFacts(facts: readonly Fact[], drafts: readonly FactDraft[]): Fact[] {
  const fresh = drafts.filter(({ text }, i) => ![...facts, ...drafts.slice(0, i)].some((fact) => fact.text === text));
  if (fresh.length > 0 && facts.length + fresh.length > MOST_FACTS)
    throw new Error(
      t`A chat can have ${MOST_FACTS} facts, and this export would add ${fresh.length}. Remove some first.`,
    );
  return [...fresh.map(newFact), ...facts];
}

function requireFact(session: Session, id: string): Fact {
  const fact = listFacts(session).find((each) => each.id === id);
  if (!fact) throw new Error(t`There is no fact with the id "${id.slice(0, 40)}".`);
  return fact;
}

/**
 * Adds a fact unless the chat has it already, and returns all facts. `index` is the message that it was learnt from,
 * if that is known: a branch from before that message does not keep it. `members` are the avatars of those who alone
 * may know it.
 */
export async function addFact(session: Session, input: string, index?: number, members?: string[]): Promise<Fact[]> {
  const text = factText(input);
  const facts = listFacts(session);
  // It is saved even so: this may be the second try after a save that failed.
  const twin = facts.find((fact) => fact.text === text);
  if (twin) return members ? limitFact(session, twin.id, members) : saveFacts(session, facts);
  if (facts.length >= MOST_FACTS) throw new Error(t`A chat can have ${MOST_FACTS} facts. Remove one first.`);
  const source = index === undefined ? undefined : sourceAt(index, session.chat.messages, session.rules().company);
  return saveFacts(session, [
    ...facts,
    { ...newFact({ text }), ...(source && { source }), ...(members && { audience: { only: members } }) },
  ]);
}

/** Limits a fact to the members with these avatars. Without them, all who saw its message may know it. */
export async function limitFact(session: Session, id: string, members: string[] | undefined): Promise<Fact[]> {
  const limited = { ...requireFact(session, id), audience: members && { only: members } };
  return saveFacts(
    session,
    listFacts(session).map((fact) => (fact.id === id ? limited : fact)),
  );
}

export async function editFact(session: Session, id: string, input: string): Promise<Fact[]> {
  const edited = { ...requireFact(session, id), text: factText(input) };
  if (listFacts(session).some((other) => other.id !== id && other.text === edited.text))
    throw new Error(t`Another fact says this already.`);
  return saveFacts(
    session,
    listFacts(session).map((fact) => (fact.id === id ? edited : fact)),
  );
}

export async function removeFact(session: Session, id: string): Promise<Fact[]> {
  const removed = requireFact(session, id);
  return saveFacts(
    session,
    listFacts(session).filter((fact) => fact !== removed),
  );
}

/** Follows each fact's message through edits, moves and deletions. It changes the state in memory only. */
export function anchorFacts(session: Session): void {
  const { store, chat } = session;
  const { facts } = store.state(chat);
  const anchored = anchoredFacts(facts, chat.messages, session.rules().company);
  if (anchored.some((fact, i) => fact !== facts[i]) && store.isWritable(chat))
    store.changeState(chat, { facts: anchored });
}

/** A new branch starts with a copy of all its parent's facts. This drops those learnt from messages that it lacks. */
export function dropFutureFacts(session: Session): void {
  const { chat } = session;
  const { facts, chat_id: writtenAs } = session.state();
  if (chat.parent !== writtenAs || writtenAs === chat.id || !session.store.isWritable(chat)) return;
  const kept = factsOfBranch(facts, chat.messages);
  if (kept.length === facts.length) return;
  session.store.changeState(chat, { facts: kept });
  session.host.notify(
    'info',
    t`Facts from later messages stay with the chat that this one branched from: ${facts.length - kept.length}.`,
  );
}

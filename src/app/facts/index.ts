import { v4 as uuid } from 'uuid';
import { fingerprint } from '../../core/chat/fingerprint';
import { t } from '../../core/i18n';
import { factsOfBranch, factText, MOST_FACTS } from '../../core/memory/facts';
import type { Fact } from '../../core/stored/chatState';
import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

type App = Pick<Winnow, 'store' | 'requireChat'>;

/** Short enough to type, and long enough that a removed fact's id does not come back. */
const ID_LENGTH = 8;

export const listFacts = (app: App): Fact[] => app.store.state(app.requireChat()).facts;

async function saveFacts(app: App, facts: Fact[]): Promise<Fact[]> {
  await app.store.saveState(app.requireChat(), { facts });
  return facts;
}

function requireFact(app: App, id: string): Fact {
  const fact = listFacts(app).find((each) => each.id === id);
  if (!fact) throw new Error(t`There is no fact with the id "${id.slice(0, 40)}".`);
  return fact;
}

/**
 * Adds a fact unless the chat has it already, and returns all facts. `index` is the message that it was learnt from,
 * if that is known: a branch from before that message does not keep it.
 */
export async function addFact(app: App, input: string, index?: number): Promise<Fact[]> {
  const text = factText(input);
  const facts = listFacts(app);
  // It is saved even so: this may be the second try after a save that failed.
  if (facts.some((fact) => fact.text === text)) return saveFacts(app, facts);
  if (facts.length >= MOST_FACTS) throw new Error(t`A chat can have ${MOST_FACTS} facts. Remove one first.`);
  const message = index === undefined ? undefined : app.requireChat().messages[index];
  const source = index !== undefined && message && { source: { index, hash: fingerprint(message) } };
  return saveFacts(app, [...facts, { id: uuid().slice(0, ID_LENGTH), text, ...source }]);
}

export async function editFact(app: App, id: string, input: string): Promise<Fact[]> {
  const edited = { ...requireFact(app, id), text: factText(input) };
  return saveFacts(
    app,
    listFacts(app).map((fact) => (fact.id === id ? edited : fact)),
  );
}

export async function removeFact(app: App, id: string): Promise<Fact[]> {
  const removed = requireFact(app, id);
  return saveFacts(
    app,
    listFacts(app).filter((fact) => fact !== removed),
  );
}

/** A new branch starts with a copy of all its parent's facts. This drops those learnt from messages that it lacks. */
export function dropFutureFacts(app: Pick<Winnow, 'store' | 'host'>, chat: OpenChat): void {
  const { facts, chat_id: writtenAs } = app.store.state(chat);
  if (!chat.parent || writtenAs === chat.id || !app.store.isWritable(chat)) return;
  const kept = factsOfBranch(facts, chat.messages);
  if (kept.length === facts.length) return;
  app.store.changeState(chat, { facts: kept });
  app.host.notify(
    'info',
    t`Facts from later messages stay with the chat that this one branched from: ${facts.length - kept.length}.`,
  );
}

import { standingFailures } from '../../core/memory/failures';
import { settled } from '../../core/memory/recapEdits';
import { allRecaps, checkMemory, prepareCheck, type Memory, type Placed } from '../../core/memory/validity';
import type { Failure, Recaps } from '../../core/stored/recaps';
import type { OpenChat } from '../kernel/ports';
import type { Session } from '../kernel/session';

/** The memory, for a caller that may be the first to look at a long chat: `session.memory` would then hold the page. */
export async function checkedMemory(session: Session): Promise<Memory> {
  await prepareCheck(session.state(), session.chat.messages, session.host.pacer());
  return session.memory();
}

export const findRecap = (memory: Memory, id: string): Placed | undefined =>
  allRecaps(memory).find(({ recap }) => recap.id === id);

/** Recaps as they are to be stored. */
export const tidied = (recaps: Recaps, { messages }: OpenChat): Recaps =>
  settled(checkMemory(recaps, messages), messages);

/** Stores the result of a model call, with no upload. */
export const keepRecaps = (session: Session, recaps: Recaps): Promise<void> =>
  session.store.keepState(session.chat, tidied(recaps, session.chat));

/** Stores the user's own change. */
export const saveRecaps = (session: Session, recaps: Recaps): Promise<void> =>
  session.store.saveState(session.chat, tidied(recaps, session.chat));

export function failuresOf(session: Session): Failure[] {
  const { failures } = session.state();
  return failures.length > 0 ? standingFailures(failures, session.memory(), session.chat.messages) : [];
}

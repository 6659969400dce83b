import { standingFailures } from '../../core/memory/failures';
import { settled, keepingWithheld } from '../../core/memory/recapEdits';
import { allRecaps, isWithheld, type Memory, type Placed } from '../../core/memory/tree';
import { checkMemory, prepareCheck } from '../../core/memory/validity';
import type { Failure, Recaps } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';

/** The memory, for a caller that may be the first to look at a long chat: `session.memory` would then hold the page. */
export async function checkedMemory(session: Session): Promise<Memory> {
  await prepareCheck(session.state(), session.chat.messages, session.host.pacer(), session.rules());
  return session.memory();
}

export const findRecap = (memory: Memory, id: string): Placed | undefined =>
  allRecaps(memory).find(({ recap }) => recap.id === id);

/** Changed recaps as they are to be stored. */
export function tidied(session: Session, recaps: Recaps): Recaps {
  const check = (some: Recaps): Memory => checkMemory(some, session.chat.messages, session.rules());
  const tidy = settled(check(recaps), session.chat.messages);
  const before = tidy.merged.length > 0 ? session.memory() : undefined;
  return before?.merged.some((placed) => isWithheld(placed) || placed.absent.length > 0)
    ? { ...tidy, merged: keepingWithheld(before, check(tidy)) }
    : tidy;
}

/** Stores the result of a model call, with no upload. */
export const keepRecaps = (session: Session, recaps: Recaps): Promise<void> =>
  session.store.keepState(session.chat, tidied(session, recaps));

/** Stores the user's own change. */
export const saveRecaps = (session: Session, recaps: Recaps): Promise<void> =>
  session.store.saveState(session.chat, tidied(session, recaps));

export function failuresOf(session: Session): Failure[] {
  const { failures } = session.state();
  return failures.length > 0 ? standingFailures(failures, session.memory(), session.chat.messages) : [];
}

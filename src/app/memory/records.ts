import { standingFailures } from '../../core/memory/failures';
import { settled } from '../../core/memory/recapEdits';
import { allRecaps, checkMemory, prepareCheck, type Memory, type Placed } from '../../core/memory/validity';
import type { Failure, Recaps } from '../../core/stored/recaps';
import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

type App = Pick<Winnow, 'host' | 'store' | 'memory'>;

/** The memory, for a caller that may be the first to look at a long chat: `app.memory` would then hold the page. */
export async function checkedMemory(app: App, chat: OpenChat): Promise<Memory> {
  await prepareCheck(app.store.state(chat), chat.messages, app.host.pacer());
  return app.memory(chat);
}

export const findRecap = (memory: Memory, id: string): Placed | undefined =>
  allRecaps(memory).find(({ recap }) => recap.id === id);

/** Recaps as they are to be stored. */
export const tidied = (recaps: Recaps, { messages }: OpenChat): Recaps =>
  settled(checkMemory(recaps, messages), messages);

/** Stores the result of a model call, with no upload. */
export const keepRecaps = (app: App, chat: OpenChat, recaps: Recaps): Promise<void> =>
  app.store.keepState(chat, tidied(recaps, chat));

/** Stores the user's own change. */
export const saveRecaps = (app: App, chat: OpenChat, recaps: Recaps): Promise<void> =>
  app.store.saveState(chat, tidied(recaps, chat));

export function failuresOf(app: App, chat: OpenChat): Failure[] {
  const { failures } = app.store.state(chat);
  return failures.length > 0 ? standingFailures(failures, app.memory(chat), chat.messages) : [];
}

import type { OpenChat } from '../kernel/ports';
import type { Session } from '../kernel/session';

// That a compaction is unfinished is kept in the browser. In the file, it would make every device resume and pay.

export interface Claim {
  /** Ends the claim. If the chat has closed meanwhile, the compaction stays unfinished. */
  release(): void;
}

const keyOf = (chat: OpenChat): string => `compacting/${chat.identity}`;

/** Notes that this tab is compacting the chat. Undefined when another tab of this browser is at it already. */
export async function claimCompaction(session: Session): Promise<Claim | undefined> {
  const { chat, host, store } = session;
  const key = keyOf(chat);
  const unlock = host.browser.lock(key);
  if (!unlock) return undefined;
  try {
    await store.journal.attempt(() => host.browser.set(key, ''));
    // Another tab may have done part of the work since this one opened the chat.
    await store.catchUp(chat);
  } catch (error) {
    unlock();
    throw error;
  }
  return {
    release() {
      if (chat.isOpen()) void store.journal.attempt(() => host.browser.remove(key));
      unlock();
    },
  };
}

/** Whether this browser began a compaction of the chat that was cut short, and that no other tab is running. */
export async function isCompactionUnfinished(session: Session): Promise<boolean> {
  const { chat, store, host } = session;
  const key = keyOf(chat);
  await store.restored(chat);
  if ((await store.journal.attempt(() => host.browser.get(key))) === undefined) return false;
  const unlock = host.browser.lock(key);
  unlock?.();
  return unlock !== undefined;
}

// One tab of a browser at a time writes a chat's recaps, so that no two pay for the same.
import { t } from '../../core/i18n';
import { Cancelled } from '../kernel/ports';
import type { Session } from '../kernel/session';

/** Another tab is doing the work. That is no failure, and no reason to pause. */
export class Elsewhere extends Cancelled {}

/** Names the lock, and the note that a compaction is unfinished. In the file, that note would make every device pay. */
const keyOf = ({ chat }: Session): string => `compacting/${chat.identity}`;

/**
 * Runs `work` once this tab has taken in what the others wrote. Rejects with `Elsewhere` while another is at work.
 * @param resumes The work is a compaction, which goes on at the next opening if the chat closes in the middle of it.
 */
export async function inOneTab<T>(session: Session, resumes: boolean, work: () => Promise<T>): Promise<T> {
  const { chat, store } = session;
  const key = keyOf(session);
  const unlock = store.browser.lock(key);
  if (!unlock) throw new Elsewhere(t`Another tab is compacting this chat.`);
  try {
    if (resumes) await store.browser.set([[key, '']]);
    await store.catchUp(chat);
    return await work();
  } finally {
    if (resumes && chat.isOpen()) void store.browser.remove([key]);
    unlock();
  }
}

/** Whether this browser began a compaction of the chat that was cut short, and that no other tab is running. */
export async function isCompactionUnfinished(session: Session): Promise<boolean> {
  const { chat, store } = session;
  await store.restored(chat);
  const [note] = await store.browser.get([keyOf(session)]);
  const unlock = note === undefined ? undefined : store.browser.lock(keyOf(session));
  unlock?.();
  return unlock !== undefined;
}

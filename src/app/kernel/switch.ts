// The switch for one chat. While it is off, requests are SillyTavern's own and no model is called.
import { t } from '../../core/i18n';
import type { Session } from './session';

/** For work that the user asks for, which must not fail without a word while Winnow is off. */
export function assertOn(session: Session): void {
  if (!session.state().enabled)
    throw new Error(t`Winnow is off in this chat. Switch it on in its drawer, or with /winnow on.`);
}

export async function switchWinnow(session: Session, enabled: boolean): Promise<void> {
  const { store, chat, queue, host } = session;
  if (session.state().enabled === enabled) return;
  // The state changes at once, so the work that is cancelled here already finds Winnow off.
  const saved = store.saveState(chat, { enabled });
  if (!enabled) {
    queue.cancelAll();
    host.inject([]);
  }
  await saved;
}

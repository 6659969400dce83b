import { t } from '../../core/i18n';
import type { Session } from '../kernel/session';
import { NewerFile } from './guardedFile';

/** The save at the end of a run. A newer file does not fail the run, since the browser's backup has its recaps. */
export async function saveResults({ store, chat, host }: Session, signal: AbortSignal): Promise<void> {
  try {
    await store.saveState(chat, {}, signal);
  } catch (error) {
    if (!(error instanceof NewerFile) || store.browser.hasFailed) throw error;
    const text = t`This chat was changed in another tab or on another device, so it was not saved. The new recaps are kept in this browser: reload the chat, and they are put back.`;
    host.notify('warning', text);
  }
}

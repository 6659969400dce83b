import { compactNow, heldRecaps } from '../app/handlers/compact';
import type { Winnow } from '../app/winnow';
import { t } from '../core/i18n';
import { cutoffOf, topRecaps } from '../core/memory/validity';
import { notify } from '../host/dialogs';

export function describeMemory(app: Winnow): string {
  const { chat } = app;
  if (!chat) return t`Open a chat first.`;
  const memory = app.memory(chat);
  if (memory.chapters.length === 0)
    return t`There are no recaps yet. "Compact Now" recaps all but the newest messages.`;
  const outdated = memory.chapters.filter(({ valid }) => !valid).length;
  const summary = t`Chapters: ${memory.chapters.length} · Cut-off: message ${cutoffOf(topRecaps(memory))}`;
  return outdated > 0 ? `${summary} · ${t`Out of date: ${outdated}`}` : summary;
}

/** A compaction that the user asked for, with word of how it went. */
export async function compactByHand(app: Winnow): Promise<void> {
  const chat = app.requireChat();
  if (await compactNow(app)) notify('success', describeMemory(app));
  else
    notify(
      'info',
      t`There is nothing to compact: the newest ${app.store.options(chat).keep_recent_messages} messages always stay.`,
    );
  if (heldRecaps(app, chat) > 0)
    notify('warning', t`A recap that you edited is out of date. Open the memory to keep or redo it.`);
}

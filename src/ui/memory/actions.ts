import { compactNow, repairMemory } from '../../app/memory/compact';
import { refreshMemory } from '../../app/memory/refresh';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { isShown } from '../../core/memory/export';
import { allRecaps, cutoffOf, topRecaps } from '../../core/memory/validity';
import { notify } from '../../host/dialogs';

export function describeMemory(app: Winnow): string {
  const { chat } = app;
  if (!chat) return t`Open a chat first.`;
  const memory = app.memory(chat);
  const chapters = memory.chapters.filter(isShown);
  if (chapters.length === 0) return t`There are no recaps yet. "Compact Now" recaps all but the newest messages.`;
  const outdated = chapters.filter(({ valid }) => !valid).length;
  const summary = t`Chapters: ${chapters.length} · Cut-off: message ${cutoffOf(topRecaps(memory))}`;
  return outdated > 0 ? `${summary} · ${t`Out of date: ${outdated}`}` : summary;
}

/** No run replaces a recap that the user edited, so after one they are told if such a recap still waits for them. */
function tellOfEdited(app: Winnow): void {
  const recaps = app.chat ? allRecaps(app.memory(app.chat)) : [];
  if (recaps.some(({ valid, recap }) => !valid && recap.edited))
    notify('warning', t`A recap that you edited is out of date. Open the memory to keep or redo it.`);
}

/** A compaction that the user asked for, with word of how it went. */
export async function compactByHand(app: Winnow): Promise<void> {
  const recent = app.store.options(app.requireChat()).keep_recent_messages;
  if (await compactNow(app)) notify('success', describeMemory(app));
  else notify('info', t`There is nothing to compact: the newest ${recent} messages always stay.`);
  tellOfEdited(app);
}

export async function repairByHand(app: Winnow): Promise<void> {
  if (await repairMemory(app)) notify('success', describeMemory(app));
  tellOfEdited(app);
}

export async function refreshByHand(app: Winnow): Promise<void> {
  const outdated = await refreshMemory(app);
  notify(
    'success',
    outdated > 0
      ? t`Chapters made under other rules: ${outdated}. "Compact Now" redoes them.`
      : t`The memory agrees with the rules.`,
  );
}

import { compactNow, repairMemory } from '../../app/memory/compact';
import { refreshMemory } from '../../app/memory/refresh';
import type { Winnow } from '../../app/winnow';
import { countPassedOver } from '../../core/arrival/adoption';
import { t } from '../../core/i18n';
import { topRecaps, isCurrent, allRecaps, chaptersUnder } from '../../core/memory/tree';
import { isShown } from '../../core/memory/listing';
import { sum } from '../../core/tokens';
import { notify } from '../../host/dialogs';

export function describeMemory(app: Winnow): string {
  const { chat } = app;
  if (!chat) return t`Open a chat first.`;
  const memory = app.requireSession().memory();
  const chapters = memory.chapters.filter(isShown);
  if (chapters.length === 0) return t`There are no recaps yet.`;
  const spanned = sum(
    topRecaps(memory)
      .flatMap((placed) => chaptersUnder(placed))
      .map(({ from, to }) => Math.max(0, to + 1 - Math.max(0, from))),
  );
  const recapped = spanned - sum(memory.chapters.map(({ recap }) => countPassedOver(recap)));
  const outdated = chapters.filter((placed) => !isCurrent(placed)).length;
  return [
    chapters.length === 1 ? t`The memory has one chapter.` : t`The memory has ${chapters.length} chapters.`,
    recapped > 0 && t`${recapped} messages are recapped.`,
    outdated > 0 && t`Out of date: ${outdated}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** No run replaces a recap that the user edited, so after one they are told if such a recap still waits for them. */
function tellOfEdited(app: Winnow): void {
  const recaps = app.chat ? allRecaps(app.requireSession().memory()) : [];
  if (recaps.some((placed) => !isCurrent(placed) && placed.recap.edited))
    notify('warning', t`A recap that you edited is out of date. Keep or redo it in the Story tab.`);
}

/** A compaction that the user asked for, with word of how it went. */
export async function compactByHand(app: Winnow): Promise<void> {
  const recent = app.store.options(app.requireChat()).keep_recent_messages;
  if (await compactNow(app.recapper)) notify('success', describeMemory(app));
  else notify('info', t`There is nothing to compact: the newest ${recent} messages always stay.`);
  tellOfEdited(app);
}

export async function repairByHand(app: Winnow): Promise<void> {
  if (await repairMemory(app.recapper)) notify('success', describeMemory(app));
  tellOfEdited(app);
}

export async function refreshByHand(app: Winnow): Promise<void> {
  const outdated = await refreshMemory(app.recapper);
  notify(
    'success',
    outdated > 0
      ? t`Chapters made under other rules: ${outdated}. "Compact Now" redoes them.`
      : t`The memory agrees with the rules.`,
  );
}

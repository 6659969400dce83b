import { fingerprint } from '../../core/chat/fingerprint';
import type { ChatMessage } from '../../core/chat/message';
import { hasReadableNotes, markEdits } from '../../core/chat/notes';
import { applyEdits, slotExtra, slotsOf } from '../../core/chat/slots';
import { t } from '../../core/i18n';
import { userWords } from '../../core/memory/userWords';
import { putBack, type BackedUp } from '../../core/saving/putBack';
import { changedItems } from '../../core/saving/receipts';
import type { ChatState } from '../../core/stored/chatState';
import type { StoryRules } from '../../core/story/visibility';
import { progressOf } from './backup';
import type { Host } from './ports';

/** What the backup changes in the state, if anything. It also marks the scene breaks that the messages have lost. */
export function changesFromBackup(
  host: Pick<Host, 'notify'>,
  state: ChatState,
  kept: BackedUp,
  messages: readonly ChatMessage[],
  rules: StoryRules,
): Partial<ChatState> | undefined {
  const { lists, unplaced } = putBack(state, kept, messages, rules);
  for (const { index, hash } of lists.found_breaks.slice(state.found_breaks.length)) {
    const message = messages[index];
    if (message && fingerprint(message) === hash && slotsOf(message).every((slot) => hasReadableNotes(slotExtra(slot))))
      applyEdits(markEdits(message, 'scene_break', true));
  }
  for (const words of unplaced.map((recap) => userWords({ recap })).filter(Boolean))
    host.notify('warning', t`A recap that you edited was changed elsewhere meanwhile. You had written: ${words}`);
  if (kept.state.progress_at > state.progress_at) return { ...lists, ...progressOf(kept.state) };
  return changedItems(state, lists).length > 0 ? lists : undefined;
}

import { fingerprint } from '../../core/chat/fingerprint';
import { hasReadableNotes, markEdits } from '../../core/chat/notes';
import { applyEdits, slotExtra, slotsOf } from '../../core/chat/slots';
import { t } from '../../core/i18n';
import { repeatChange } from '../../core/saving/stateChanges';
import type { ChatState } from '../../core/stored/chatState';
import type { Host, OpenChat } from './ports';
import { withProgress, type Journal, type Step } from './journal';

export interface Replay {
  host: Pick<Host, 'pacer' | 'notify'>;
  journal: Journal;
  chat: OpenChat;
  state(): ChatState;
  /** Changes the state in memory, without a new step in the journal. */
  assign(changes: Partial<ChatState>): void;
}

/** Repeats a step, and returns what it changes in the state. Undefined when the step no longer fits. */
function repeat(step: Step, { messages }: OpenChat, state: ChatState): Partial<ChatState> | undefined {
  if ('change' in step) return repeatChange(state, step.change);
  const message = messages[step.index];
  if (!message || fingerprint(message) !== step.fingerprint) return undefined;
  if (!slotsOf(message).every((slot) => hasReadableNotes(slotExtra(slot)))) return undefined;
  applyEdits(markEdits(message, step.mark, true));
  return {};
}

/**
 * Brings a chat in memory up to date with its journal, and returns whether that changed it.
 * @param justLoaded The state is still as the file holds it.
 */
export async function replayJournal(replay: Replay, justLoaded: boolean): Promise<boolean> {
  const { host, journal, chat } = replay;
  const entries = await journal.missingFrom(chat, replay.state().journal, justLoaded);
  const pace = host.pacer();
  let dropped = 0;
  for (const { step, ...entry } of entries) {
    if (!chat.isOpen()) return false;
    const state = replay.state();
    const changes = repeat(step, chat, state);
    if (changes) {
      replay.assign({ ...changes, journal: withProgress(state.journal, entry) });
      journal.expectSaved(chat, entry);
    } else if (justLoaded) {
      // Only the file can outdate a step. What this tab has in memory may be older than the step.
      journal.drop(entry);
      dropped++;
    }
    await pace();
  }
  if (dropped > 0) {
    const text = t`This chat's memory was changed elsewhere. Some unsaved results from this browser no longer fit it, and were dropped.`;
    host.notify('info', text);
  }
  return entries.length > dropped;
}

import type { ChatMessage } from '../../core/chat/message';
import { markEdits, type Mark } from '../../core/chat/notes';
import type { Range } from '../../core/chat/range';
import { applyEdits } from '../../core/chat/slots';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { commitEdits, messagesOf } from './edits';

/** Sets or clears a mark on a range, and returns how many messages changed. */
export async function setMark(session: Session, mark: Mark, range: Range, on: boolean): Promise<number> {
  const { chat } = session;
  const edits = chat.messages.flatMap((message, index) => {
    if (index >= range.from && index <= range.to) return markEdits(message, mark, on);
    // There is one only-range, so a new one replaces the last.
    return mark === 'only' && on ? markEdits(message, mark, false) : [];
  });
  return messagesOf(await commitEdits(session, chat, edits)).size;
}

/** Sets a mark that background work has found, without a save. False when the message has it already, or is gone. */
export async function keepMark({ store, chat }: Session, message: ChatMessage, mark: Mark): Promise<boolean> {
  assertOpen(chat);
  const index = chat.messages.indexOf(message);
  if (index < 0 || applyEdits(markEdits(message, mark, true)).length === 0) return false;
  await store.keepMark(chat, index, mark);
  return true;
}

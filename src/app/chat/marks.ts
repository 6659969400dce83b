import type { ChatMessage } from '../../core/chat/message';
import { hasMark, markEdits, type Mark } from '../../core/chat/notes';
import type { Range } from '../../core/chat/range';
import { applyEdits } from '../../core/chat/slots';
import type { OpenChat } from '../ports';
import { assertOpen } from '../store';
import { orderChanged } from '../memory/refresh';
import type { Winnow } from '../winnow';
import { commitEdits, messagesOf } from './edits';

/** Sets or clears a mark on a range, and returns how many messages changed. */
export async function setMark(app: Winnow, mark: Mark, range: Range, on: boolean): Promise<number> {
  const chat = app.requireChat();
  const edits = chat.messages.flatMap((message, index) => {
    if (index >= range.from && index <= range.to) return markEdits(message, mark, on);
    // There is one only-range, so a new one replaces the last.
    return mark === 'only' && on ? markEdits(message, mark, false) : [];
  });
  // A pin takes the place of a skip.
  const unskips =
    mark === 'pin' &&
    edits.length > 0 &&
    chat.messages.slice(range.from, range.to + 1).some((message) => hasMark(message, 'skip'));
  const changed = messagesOf(await commitEdits(app, chat, edits)).size;
  if (changed > 0 && (mark === 'exclude' || mark === 'skip' || unskips)) await orderChanged(app, range);
  return changed;
}

/** Sets a mark that background work has found, without a save. False when the message has it already, or is gone. */
export async function keepMark(
  app: Pick<Winnow, 'store'>,
  chat: OpenChat,
  message: ChatMessage,
  mark: Mark,
): Promise<boolean> {
  assertOpen(chat);
  const index = chat.messages.indexOf(message);
  if (index < 0 || applyEdits(markEdits(message, mark, true)).length === 0) return false;
  await app.store.keepMark(chat, index, mark);
  return true;
}

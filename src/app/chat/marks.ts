import { v4 as uuid } from 'uuid';
import { fingerprint } from '../../core/chat/fingerprint';
import type { ChatMessage } from '../../core/chat/message';
import { markEdits, type Mark } from '../../core/chat/notes';
import type { Range } from '../../core/chat/range';
import { applyEdits } from '../../core/chat/slots';
import type { Session } from '../kernel/session';
import { commitEdits, messagesOf } from './edits';

/** Sets or clears a mark on a range, and returns how many messages changed. */
export async function setMark(session: Session, mark: Mark, range: Range, on: boolean): Promise<number> {
  const { chat } = session;
  const edits = chat.messages.flatMap((message, index) => {
    if (index >= range.from && index <= range.to) return markEdits(message, mark, on);
    // There is one only-range, so a new one replaces the last.
    return mark === 'only' && on ? markEdits(message, mark, false) : [];
  });
  const { size } = messagesOf(await commitEdits(session, chat, edits));
  // A found break that the user has removed must not be put back from the browser's backup.
  if (mark === 'scene_break' && !on && chat.isOpen() && session.state().found_breaks.length > 0) {
    const removed = new Set(chat.messages.slice(range.from, range.to + 1).map(fingerprint));
    session.store.changeState(chat, {
      found_breaks: session.state().found_breaks.filter(({ hash }) => !removed.has(hash)),
    });
  }
  return size;
}

/** Marks a scene break that the model has found, without a save. False when the message has one already, or is gone. */
export async function keepFoundBreak(session: Session, message: ChatMessage): Promise<boolean> {
  const { store, chat } = session;
  const { found_breaks: found } = session.state();
  const index = chat.messages.indexOf(message);
  if (index < 0 || applyEdits(markEdits(message, 'scene_break', true)).length === 0) return false;
  await store.keepState(chat, {
    found_breaks: [...found, { id: uuid().slice(0, 8), index, hash: fingerprint(message) }],
  });
  return true;
}

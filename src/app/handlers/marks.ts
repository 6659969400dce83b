import { markEdits, type Mark } from '../../core/chat/notes';
import type { Range } from '../../core/chat/range';
import type { Winnow } from '../winnow';
import { commitEdits, messagesOf } from './edits';
import { refreshMemory } from './recaps';

/** Sets or clears a mark on a range, and returns how many messages changed. */
export async function setMark(app: Winnow, mark: Mark, range: Range, on: boolean): Promise<number> {
  const chat = app.requireChat();
  const edits = chat.messages.flatMap((message, index) => {
    if (index >= range.from && index <= range.to) return markEdits(message, mark, on);
    // There is one only-range, so a new one replaces the last.
    return mark === 'only' && on ? markEdits(message, mark, false) : [];
  });
  const changed = messagesOf(await commitEdits(app, chat, edits)).size;
  if (mark === 'exclude' && changed > 0) await refreshMemory(app, range);
  return changed;
}

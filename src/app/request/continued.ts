// A model that continues a finished reply often prints its block again. Nothing in the chat shows where it took up,
// and the reply's block is current only until the next reply, so this is kept for as long as the chat is open.
import { originalText } from '../../core/chat/cuts';
import type { ChatMessage } from '../../core/chat/message';

const earlierTexts = new WeakMap<ChatMessage, string[]>();

/** What the text that the message now shows was before each continue, oldest first. */
export function textsBeforeContinues(message: ChatMessage): string[] {
  return earlierTexts.get(message)?.filter((text) => originalText(message).startsWith(text)) ?? [];
}

export function noteContinue(message: ChatMessage): void {
  earlierTexts.set(message, [...(earlierTexts.get(message) ?? []), originalText(message).trimEnd()]);
}

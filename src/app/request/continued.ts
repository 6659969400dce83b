import { markContinueEdits } from '../../core/chat/continues';
import type { ChatMessage } from '../../core/chat/message';
import { applyEdits } from '../../core/chat/slots';

/** Stores where the reply ends, before the model adds to it. The host saves that with the continued reply. */
export function noteContinue(message: ChatMessage): void {
  applyEdits(markContinueEdits(message));
}

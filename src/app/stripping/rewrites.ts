import type { ChatMessage } from '../../core/chat/message';
import { newSwipeEdits } from '../../core/chat/notes';
import { applyEdits, awaitsSwipe } from '../../core/chat/slots';
import { continueEdits, disinheritEdits } from '../../core/contentStripping/savedStrip';
import type { Kernel } from '../kernel/kernel';

// None of these saves: the host does, once the reply is written.

/** To be called when a message is swiped, before the host asks for a reply. */
export function messageSwiped(message: ChatMessage): void {
  if (awaitsSwipe(message)) applyEdits(newSwipeEdits(message));
}

/** To be called before the host reads the message that it will continue. The text changes at once. */
export async function beforeContinue({ chat, host }: Pick<Kernel, 'chat' | 'host'>): Promise<void> {
  const last = chat?.messages.at(-1);
  if (last && applyEdits(continueEdits(last)).length > 0) await host.redraw(new Set([last]));
}

/** To be called as the reply arrives, before the host saves it. */
export function replyReceived(message: ChatMessage, type?: string): void {
  applyEdits(disinheritEdits(message, type === 'swipe'));
}

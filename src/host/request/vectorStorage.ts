// Vector Storage knows a message by a hash of its whole text, so it runs before Winnow does. It moves the messages
// that it retrieves into an injected text, and their stale blocks are taken out of that.
import { textOf, type ChatMessage } from '../../core/chat/message';
import { probeOf } from '../../core/context/arrival';
import { isSent, type Entry } from '../../core/context/entry';
import type { Reason } from '../../core/context/reasons';
import { context } from '../context';

const PROMPT_KEY = '3_vectors';
/** The user has said that the model is not to see these. */
const FORBIDDEN: readonly Reason[] = ['skipped', 'outside_only', 'before_date', 'message_pattern', 'empty'];

/** A message as Vector Storage writes it. It has run the macros in every message already, to hash them. */
const quoted = (name: string, text: string): string =>
  context().substituteParams(`${name}: ${text}`.replace(/\n+/g, '\n').trim());

export function isRetrieved(message: ChatMessage): boolean {
  const retrieved = context().extensionPrompts[PROMPT_KEY]?.value;
  const probe = retrieved && probeOf(textOf(message));
  return Boolean(probe && retrieved.includes(probe));
}

export function cleanRetrieved(entries: readonly Entry[]): void {
  const prompt = context().extensionPrompts[PROMPT_KEY];
  for (const entry of entries) {
    const { message, text, offered, reason } = entry;
    const clean = !isSent(entry) && FORBIDDEN.includes(reason) ? '' : quoted(message.name, text);
    if (prompt?.value) prompt.value = prompt.value.replace(quoted(message.name, offered), () => clean);
  }
}

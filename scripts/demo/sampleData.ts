import type { SeedOptions } from '../../tests/support/seed';
import { sampleChat } from './sampleChat';
import { sampleMemory } from './sampleMemory';

const CHAT = 'Thornfield';
export const UNTOUCHED_CHAT = 'Thornfield before Winnow';
/** The recaps do not hold the answer, so only recall can give it. */
export const QUESTION = 'What did my aunt name her hens after?';

/** One story twice: with a pattern, a memory and a fact, and as a newcomer would bring it. */
export function sampleData(): SeedOptions {
  const messages = sampleChat();
  const pattern = { id: 'sample', name: 'Status line', pattern: String.raw`\[Season: [^\]\n]*\]` };
  return {
    name: CHAT,
    messages,
    metadata: sampleMemory(messages),
    chats: [{ name: UNTOUCHED_CHAT, messages }],
    context: 4096,
    // The stand-in has no prompt cache, though Winnow would assume one of an unknown endpoint.
    winnow: { content_stripping: { chat_patterns: { [CHAT]: [pattern] } }, cache: { rule: 'none' } },
    settings: { power_user: { reduced_motion: false } },
  };
}

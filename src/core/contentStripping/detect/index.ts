import { readChat } from './chat';
import { propose, type Proposal } from './propose';

export { patternFromExample } from './example';
export type { Proposal };

/**
 * Proposes a pattern for each block that recurs in a chat's character replies (oldest first), best first. Proposals
 * do not overlap. `speakers` are names known in the chat, a hint for telling dialogue from fields.
 */
export function detectBlocks(replies: readonly string[], speakers: readonly string[] = []): Proposal[] {
  return propose(readChat(replies, speakers, false));
}

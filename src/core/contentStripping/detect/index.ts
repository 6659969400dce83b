// Detection has four steps. `find*.ts` look for wrappers, then runs of lines, then single lines, each in what the last
// left. `judge.ts` decides a block's kind, `shape/compile.ts` makes its regex, and `propose.ts` tries that on the replies.
import { readChat } from './chat';
import { propose, type Proposal } from './propose';
import { repliesToLearnFrom } from './sample';

export { blocksInReply, patternFromExample } from './example';
export type { Doubt, Kind } from './judge';
export type { Proposal };

/**
 * Proposes a pattern for each block that recurs in a chat's character replies (oldest first), best first. Proposals
 * do not overlap. `speakers` are names known in the chat, a hint for telling dialogue from fields.
 */
export function detectBlocks(replies: readonly string[], speakers: readonly string[] = []): Proposal[] {
  return propose(readChat(repliesToLearnFrom(replies), speakers, false)).map((proposal) => {
    const regex = new RegExp(proposal.pattern, proposal.flags);
    return { ...proposal, matches: replies.filter((reply) => reply.search(regex) >= 0).length };
  });
}

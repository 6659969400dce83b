// The request that SillyTavern would have sent for the same turn on its own, as far as its price goes.
import { billedText } from '../context/entry';
import type { Plan } from '../context/plan';
import { estimateTokens } from '../tokens';
import type { Block } from './cache';

/** A message's role and delimiters. */
const FRAME_TOKENS = 4;

export const weigh = (text: string): number => estimateTokens(text) + FRAME_TOKENS;

export interface HostPart {
  /** Stands for all that the host puts above the history: equal texts mean an unchanged top. */
  top: string;
  tokens: number;
  /** The depth of its deepest text in the chat, if it has one. */
  depth: number | undefined;
}

/** `scale` is the real tokens for each estimated one. */
export function requestWithoutWinnow({ entries, contextSize }: Plan, host: HostPart, scale: number): Block[] {
  const newestFirst: Block[] = [];
  let space = contextSize - host.tokens;
  for (const entry of entries.toReversed()) {
    if (entry.offered === '' || entry.reason === 'pinned_hidden') continue;
    const text = billedText({ ...entry, text: entry.offered, tools: undefined });
    const tokens = weigh(text) * scale;
    if ((space -= tokens) < 0) break;
    newestFirst.push({ role: entry.message.is_user ? 'user' : 'assistant', text, tokens });
  }
  if (host.depth !== undefined) newestFirst.splice(host.depth, 0, { role: 'system', text: '', tokens: 0 });
  return [{ role: 'system', text: host.top, tokens: host.tokens }, ...newestFirst.reverse()];
}

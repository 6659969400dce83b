import { sum } from '../tokens';

/** What the host adds to a request after Winnow has planned it, in tokens. */
export interface Rest {
  /** Card, prompts, lore, notes and other extensions' text. */
  tokens: number;
  /** The part of `tokens` that is lore: the entries of World Info. */
  lore: number;
  /** Not expected in the request, yet not free: the host's own padding, and lore that may come back. */
  withheld: number;
  /** The blocks of example dialogue, of which the host sends as many as the history leaves space for. */
  examples: readonly number[];
  /** False while it is only an estimate from its parts. */
  measured: boolean;
}

/** For macros that grow and tokenizers that disagree: a few tokens, and a share of the context. */
const MARGIN = { tokens: 16, measured: 0.005, estimated: 0.02 };
/** Examples that come and go as the history grows would change the prefix, so this share is kept for them. */
const MOST_SHARE_FOR_EXAMPLES = 0.1;

/** The tokens past which the host itself drops messages. */
export const ceilingOf = (contextSize: number, rest: Rest): number => contextSize - rest.tokens;

/** The tokens that Winnow's part of the request may take: the history and all that it injects. */
export function roomOf(contextSize: number, rest: Rest): number {
  const margin = MARGIN.tokens + contextSize * (rest.measured ? MARGIN.measured : MARGIN.estimated);
  const examples = Math.min(sum(rest.examples), contextSize * MOST_SHARE_FOR_EXAMPLES);
  return Math.floor(ceilingOf(contextSize, rest) - rest.withheld - examples - margin);
}

/** The tokens of the examples that the host fits into `space`. */
export function examplesIn(space: number, { examples }: Rest): number {
  let tokens = 0;
  for (const block of examples) {
    if (tokens + block > space) break;
    tokens += block;
  }
  return tokens;
}

import { formatFacts } from '../memory/facts';
import { sum, type CountTokens } from '../tokens';
import type { Fact, Injection } from '../stored/chatState';
import { inject, tokensOf, type Injected } from './injections';
/** The facts of one request. */
export interface SentFacts {
  injections: Injected[];
  /** The texts of those that gave way. */
  leftOut: string[];
}

/** A try that is too long aims this far under the room, since each count is a request to the server. */
const AIM = 0.97;

/** Sends the newest facts that fit `room`. Nearly always that is all of them. */
export async function fitFacts(
  facts: readonly Pick<Fact, 'text'>[],
  room: number,
  place: Injection,
  count: CountTokens,
): Promise<SentFacts> {
  for (let kept = facts; ;) {
    const injections = await inject('facts', formatFacts(kept), { ...place, scan: false }, count);
    const tokens = tokensOf(injections);
    if (tokens <= Math.max(0, room))
      return { injections, leftOut: facts.slice(0, facts.length - kept.length).map(({ text }) => text) };
    let letters = (sum(kept.map(({ text }) => text.length)) * room * AIM) / tokens;
    kept = kept.slice(Math.max(1, kept.findLastIndex(({ text }) => (letters -= text.length) < 0) + 1));
  }
}

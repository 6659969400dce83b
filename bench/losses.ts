// What a series of requests tells the model, and what it leaves out.
import type { ModelRequest } from '../tests/support/modelWire';
import { mark, marksIn } from '../tests/support/prose';
import { blocksIn } from '../tests/support/story';
import { isChatTurn } from './setups';
import { blockAt, LORE, loreCalledFor } from './workload';

export interface Losses {
  staleBlocks: number;
  withoutCurrentBlock: number;
  /** Messages neither sent nor summarised, in the request that had the most. */
  forgotten: number;
  /** Lore entries that the last two messages called for and the request lacked. */
  missingLore: number;
  /** The turns that were sent recalled passages. */
  recalled: number;
}

const RECALL = /\[Recalled from earlier[^]*?\[End of recall\]/;

/** The marks in a text, and those of everything that its summaries were made from, through any number of merges. */
function marksKnownTo(text: string, summaryInputs: Map<string, string>): Set<string> {
  const known = new Set(marksIn(text.replace(RECALL, '')));
  for (const each of known) for (const source of marksIn(summaryInputs.get(each) ?? '')) known.add(source);
  return known;
}

/** What a summary was made from. The chapter before, which Winnow shows for context, is not part of that. */
const inputOf = ({ text }: ModelRequest): string => /<(scene|records)>[^]*<\/\1>/.exec(text)?.[0] ?? text;

/** `requests` are all of them, the catch-up's summaries included. The first turn's message has the index `first`. */
export function tallyLosses(requests: ModelRequest[], first: number, withLore: boolean): Losses {
  const summaries = requests.filter((request) => !isChatTurn(request));
  const summaryInputs = new Map(summaries.map((request) => [marksIn(request.reply ?? '')[0] ?? '', inputOf(request)]));
  const losses = { staleBlocks: 0, withoutCurrentBlock: 0, forgotten: 0, missingLore: 0, recalled: 0 };
  for (const [turn, { text }] of requests.filter(isChatTurn).entries()) {
    const index = first + 2 * turn;
    const blocks = blocksIn(text);
    const current = blockAt(index - 1);
    losses.staleBlocks += blocks.filter((block) => block !== current).length;
    if (!blocks.includes(current)) losses.withoutCurrentBlock++;
    if (RECALL.test(text)) losses.recalled++;
    const known = marksKnownTo(text, summaryInputs);
    const forgotten = Array.from({ length: index + 1 }, (_, each) => mark(each)).filter((each) => !known.has(each));
    losses.forgotten = Math.max(losses.forgotten, forgotten.length);
    const called = withLore ? [...loreCalledFor(index - 1), ...loreCalledFor(index)] : [];
    losses.missingLore += LORE.filter(
      ({ key, content }) => called.includes(key[0] ?? '') && !text.includes(content),
    ).length;
  }
  return losses;
}

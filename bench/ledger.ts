import type { ModelRequest, RequestMessage } from '../tests/support/modelWire';
import { mark, marksIn } from '../tests/support/prose';
import { blocksIn } from '../tests/support/story';
import { wordsAskedFor } from './setups';
import type { Tokenizer } from './tokenizer';
import { blockAt } from './workload';

export interface Totals {
  billed: number;
  raw: number;
  /** Summary and detection calls. */
  otherCalls: number;
  staleBlocks: number;
  withoutCurrentBlock: number;
  /** In the request that had the most. */
  forgotten: number;
  /** Chat requests that differ from the one before earlier than that one's last reply. */
  earlyChanges: number;
}

const CACHED_PRICE = 0.1;
const [MESSAGE_START, MESSAGE_END] = [-1, -2];

export const isChatTurn = (request: ModelRequest): boolean =>
  request.kind === 'chat' && wordsAskedFor(request) === undefined;

/** The one token sequence that a provider makes of the messages, and caches by prefix. */
export const serialise = (messages: RequestMessage[], encode: Tokenizer): number[] =>
  messages.flatMap(({ role, content }) => [MESSAGE_START, ...encode(`${role}\n${content}`), MESSAGE_END]);

function sharedPrefix(a: number[], b: number[]): number {
  const difference = a.findIndex((token, index) => token !== b[index]);
  return difference === -1 ? a.length : difference;
}

/** The marks in a text, and those of everything that its summaries were made from, through any number of merges. */
function marksKnownTo(text: string, summaryInputs: Map<string, string>): Set<string> {
  const known = new Set(marksIn(text));
  for (const each of known) for (const source of marksIn(summaryInputs.get(each) ?? '')) known.add(source);
  return known;
}

/** Adds up `requests` from index `first` on. Earlier ones are the catch-up: they cost nothing, but their summaries count. */
export function tally(requests: ModelRequest[], first: number, historyLength: number, encode: Tokenizer): Totals {
  const summaries = requests.filter((request) => !isChatTurn(request));
  const summaryInputs = new Map(summaries.map(({ reply, text }) => [marksIn(reply ?? '')[0] ?? '', text]));
  const totals = {
    billed: 0,
    raw: 0,
    otherCalls: 0,
    staleBlocks: 0,
    withoutCurrentBlock: 0,
    forgotten: 0,
    earlyChanges: 0,
  };
  let previous = { tokens: [] as number[], lastReplyAt: 0 };
  let userIndex = historyLength;

  for (const request of requests.slice(first)) {
    const tokens = serialise(request.messages, encode);
    const shared = sharedPrefix(tokens, previous.tokens);
    totals.raw += tokens.length;
    totals.billed += shared * CACHED_PRICE + tokens.length - shared;
    if (!isChatTurn(request)) {
      totals.otherCalls++;
      continue;
    }

    const blocks = blocksIn(request.text);
    const current = blockAt(userIndex - 1);
    totals.staleBlocks += blocks.filter((block) => block !== current).length;
    if (!blocks.includes(current)) totals.withoutCurrentBlock++;

    const known = marksKnownTo(request.text, summaryInputs);
    const forgotten = Array.from({ length: userIndex + 1 }, (_, index) => mark(index)).filter(
      (each) => !known.has(each),
    );
    totals.forgotten = Math.max(totals.forgotten, forgotten.length);

    if (shared < previous.lastReplyAt) totals.earlyChanges++;
    const lastReply = request.messages.findLastIndex((message) => message.role === 'assistant');
    previous = { tokens, lastReplyAt: serialise(request.messages.slice(0, lastReply), encode).length };
    userIndex += 2;
  }
  return totals;
}

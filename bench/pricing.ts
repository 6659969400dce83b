// Prices recorded requests token by token, by the providers' documented rules. It shares no code with Winnow's own
// estimate, which it is the check of.
import { createHash } from 'node:crypto';
import type { ModelRequest, RequestMessage } from '../tests/support/modelWire';
import type { Tokenizer } from './tokenizer';

export const RULES = ['none', 'prefix', 'claude', 'breakpoint'] as const;
export type PricingRule = (typeof RULES)[number];

export const byRule = <T>(value: (rule: PricingRule) => T): Record<PricingRule, T> =>
  Object.fromEntries(RULES.map((rule) => [rule, value(rule)])) as Record<PricingRule, T>;

/** The prices of a token that is read from the cache, written to it, or written by the model. A plain one costs 1. */
export const [READ, WRITE, OUTPUT] = [0.1, 1.25, 5];
const LEAST_CACHED = 1024;
const LOOK_BACK = 20;
const [MESSAGE_START, MESSAGE_END] = [-1, -2];

/** The one token sequence that a provider makes of the messages. */
export const serialise = (messages: RequestMessage[], encode: Tokenizer): number[] =>
  messages.flatMap(({ role, content }) => [MESSAGE_START, ...encode(`${role}\n${content}`), MESSAGE_END]);

export function sharedPrefix(a: number[], b: number[]): number {
  const difference = a.findIndex((token, index) => token !== b[index]);
  return difference === -1 ? a.length : difference;
}

/** A request up to the end of one of its messages. */
interface Ending {
  hash: string;
  tokens: number;
  role: string;
  /** The message as it was sent, with any mark. */
  wire: string;
}

type Arrived = RequestMessage & Pick<Ending, 'wire'>;

/** The messages in the order in which the model reads them. */
function arrived({ messages, body }: ModelRequest, movesSystem: boolean): Arrived[] {
  const all = messages.map((message, i) => ({ ...message, wire: JSON.stringify((body.messages as unknown[])[i]) }));
  const isOnTop = ({ role }: Arrived): boolean => movesSystem && role === 'system';
  return [...all.filter(isOnTop), ...all.filter((message) => !isOnTop(message))];
}

function endingsOf(messages: Arrived[], encode: Tokenizer): Ending[] {
  const digest = createHash('sha1');
  let tokens = 0;
  return messages.map((message) => ({
    hash: digest.update(`${message.role}\0${message.content}\0`).copy().digest('hex'),
    tokens: (tokens += serialise([message], encode).length),
    role: message.role,
    wire: message.wire,
  }));
}

/** Winnow's mark, and SillyTavern's with `cachingAtDepth: 0`: the ends of the last two user turns, system messages included. */
function claudeMarks(endings: Ending[]): Ending[] {
  const firstTurn = endings.findIndex(({ role }) => role !== 'system');
  const endsUserTurn = ({ role }: Ending, i: number): boolean =>
    i >= firstTurn && role !== 'assistant' && (endings[i + 1]?.role ?? 'assistant') === 'assistant';
  const servers = endings.filter(endsUserTurn).slice(-2);
  return endings.filter((ending) => servers.includes(ending) || ending.wire.includes('cache_control'));
}

/** The explicit breakpoints, and the one that ends the newest user message. The newest three are written. */
function breakpoints(endings: Ending[]): Ending[] {
  const newestUser = endings.findLast(({ role }) => role === 'user');
  return endings.filter((ending) => ending.wire.includes('prompt_cache_breakpoint') || ending === newestUser).slice(-3);
}

function markedPrices(
  requests: Ending[][],
  marksOf: typeof breakpoints,
  searches: (ending: Ending) => boolean,
): number[] {
  const written = new Set<string>();
  return requests.map((endings) => {
    const marks = marksOf(endings).filter(({ tokens }) => tokens >= LEAST_CACHED);
    const seen = marks.flatMap((mark) =>
      endings
        .slice(0, endings.indexOf(mark) + 1)
        .filter(searches)
        .slice(-LOOK_BACK),
    );
    const read = Math.max(0, ...seen.filter(({ hash }) => written.has(hash)).map(({ tokens }) => tokens));
    const marked = marks.at(-1)?.tokens ?? 0;
    for (const { hash } of marks) written.add(hash);
    return read * READ + (marked - read) * WRITE + (endings.at(-1)?.tokens ?? 0) - marked;
  });
}

/** The input that each request is billed, under each rule. No cache entry expires. */
export function priceRequests(
  requests: ModelRequest[],
  encode: Tokenizer,
  movesSystem = false,
): Record<PricingRule, number[]> {
  const read = requests.map((request) => arrived(request, movesSystem));
  const sequences = read.map((messages) => serialise(messages, encode));
  const endings = read.map((messages) => endingsOf(messages, encode));
  return {
    none: sequences.map(({ length }) => length),
    prefix: sequences.map((tokens, i) => {
      const shared = Math.max(0, ...sequences.slice(0, i).map((earlier) => sharedPrefix(tokens, earlier)));
      return tokens.length - (shared >= LEAST_CACHED ? shared * (1 - READ) : 0);
    }),
    claude: markedPrices(endings, claudeMarks, () => true),
    breakpoint: markedPrices(endings, breakpoints, ({ role }) => role === 'user'),
  };
}

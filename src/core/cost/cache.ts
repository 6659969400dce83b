// A model of a provider's prompt cache, for estimating what requests cost. Prices are multiples of plain input.
import { hashText } from '../hash';
import { sum } from '../tokens';
import type { CacheRule, Tariff } from './tariff';

/** One message of a request. A text prompt is a single one. */
export interface Block {
  role: string;
  text: string;
  tokens: number;
  /** Winnow has marked its end. */
  marked?: boolean;
}

export interface Terms extends Pick<Tariff, 'read' | 'minimum'> {
  /** SillyTavern's `claude.cachingAtDepth`; -1 is off. */
  claudeDepth: number;
}

const WRITE = 1.25;
/** How many blocks (Claude) or user messages (OpenAI) before a mark are searched for an earlier write. */
const LOOK_BACK = 20;
const MINUTE = 60_000;
export const LIFETIME = { claude: 5 * MINUTE, breakpoint: 30 * MINUTE };
/** Swipes, and in a group the other speakers' turns, may lie between a request and the one whose cache it reads. */
export const REQUESTS_COMPARED = 8;

const tokensIn = (blocks: readonly Block[]): number => sum(blocks.map(({ tokens }) => tokens));

export function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

function sharedTokens(request: readonly Block[], earlier: readonly Block[]): number {
  const at = request.findIndex(({ role, text }, i) => role !== earlier[i]?.role || text !== earlier[i].text);
  const [block, other] = [request[at], earlier[at]];
  if (!block) return tokensIn(request);
  const part = other?.role === block.role ? sharedLength(block.text, other.text) / Math.max(1, block.text.length) : 0;
  return tokensIn(request.slice(0, at)) + part * block.tokens;
}

/** The blocks that SillyTavern's server marks: the ends of two turns. A system message in the chat is the user's. */
function serverMarks(request: readonly Block[], depth: number): number[] {
  const firstTurn = request.findIndex(({ role }) => role !== 'system');
  const isReply = (i: number): boolean => request[i]?.role === 'assistant';
  const last = request.findLastIndex((_, i) => !isReply(i));
  const turnEnds = request.flatMap((_, i) =>
    i >= firstTurn && i <= last && (i === last || isReply(i) !== isReply(i + 1)) ? i : [],
  );
  return depth < 0 ? [] : [depth, depth + 2].flatMap((back) => turnEnds.at(-1 - back) ?? []);
}

/** The request as it reaches a model whose provider gathers all system messages at the top. */
export const withSystemOnTop = (request: readonly Block[]): Block[] =>
  request.toSorted((a, b) => Number(b.role === 'system') - Number(a.role === 'system'));

/** Prices a series of requests under one rule, remembering what each has left in the cache. */
export class Cache {
  private earlier: (readonly Block[])[] = [];
  /** By the hash of a marked prefix, when it was last written or read. */
  private readonly written = new Map<string, number>();

  constructor(private readonly rule: CacheRule) {}

  price(request: readonly Block[], terms: Terms, now: number): number {
    const total = tokensIn(request);
    if (this.rule === 'none') return total;
    if (this.rule !== 'prefix') return this.priceMarked(request, terms, this.rule, now);
    const shared = Math.max(0, ...this.earlier.map((earlier) => sharedTokens(request, earlier)));
    this.earlier = [...this.earlier, request].slice(-REQUESTS_COMPARED);
    return shared < terms.minimum ? total : total - shared * (1 - terms.read);
  }

  private priceMarked(request: readonly Block[], terms: Terms, rule: keyof typeof LIFETIME, now: number): number {
    for (const [hash, time] of this.written) if (now - time > LIFETIME[rule]) this.written.delete(hash);
    let hash = '';
    let tokens = 0;
    const prefixes = request.map((block, end) => {
      hash = hashText(hash + block.role + block.text);
      tokens += block.tokens;
      return { end, hash, tokens, isUser: block.role === 'user' || block.role === 'tool', marked: block.marked };
    });
    const implicit =
      rule === 'claude' ? serverMarks(request, terms.claudeDepth) : [prefixes.findLastIndex((p) => p.isUser)];
    const marks = prefixes.filter(
      (each) => (each.marked === true || implicit.includes(each.end)) && each.tokens >= terms.minimum,
    );
    const endings = rule === 'claude' ? prefixes : prefixes.filter(({ isUser }) => isUser);
    const searched = marks.flatMap((mark) => endings.filter(({ end }) => end <= mark.end).slice(-LOOK_BACK));
    const read = Math.max(0, ...searched.filter((each) => this.written.has(each.hash)).map((each) => each.tokens));
    const upToMark = marks.at(-1)?.tokens ?? 0;
    for (const mark of marks) this.written.set(mark.hash, now);
    return read * terms.read + (upToMark - read) * WRITE + tokens - upToMark;
  }
}

/** A request that shares nothing with any other, such as a recap call. */
export function priceAlone(rule: CacheRule, tokens: number, terms: Terms): number {
  return new Cache(rule).price([{ role: 'user', text: '', tokens }], terms, 0);
}

// The turn that a request plays: what it answers, and the room for the user's message.
import { isReply } from '../chat/message';
import { estimateTokens } from '../tokens';
import { costOfAll, isSent, type Cost, type Entry } from './entry';

/** `preview` is the request that the user's next send will start. */
export type RequestKind = 'preview' | 'reply' | 'swipe' | 'regenerate' | 'continue';

/** A user message further back than this has had its answer. */
const LONGEST_TURN = 12;
/** The coming message is expected to be no longer than this many times the longest of the user's last few. */
const HEADROOM = 1.5;
const MESSAGES_SAMPLED = 5;
const LEAST_ALLOWANCE = 100;
const MOST_SHARE_ALLOWED = 0.05;

export interface Turn {
  /** The user's messages that have no reply yet. */
  unanswered: Entry[];
  /** The last user message, if the request answers it. */
  answered: Entry | undefined;
  /** The tokens that the user's messages of one turn usually stay under. */
  usual: number;
}

/**
 * Fixes what is being answered: the last user message, the tool calls that await a reply, and a continued reply.
 */
export function openTurn(entries: readonly Entry[]): Turn {
  const offered = entries.filter(isSent);
  const afterReply = offered.findLastIndex(({ message }) => isReply(message)) + 1;
  const isUser = ({ message }: Entry): boolean => Boolean(message.is_user);
  const open = offered.slice(Math.min(afterReply, offered.length - 1));
  const lastSaid = offered.slice(-LONGEST_TURN).findLast(isUser);
  // If the user's newest message is barred, the one before it has had its answer.
  const isPast = entries
    .slice((lastSaid?.index ?? Infinity) + 1)
    .some((entry) => isUser(entry) && entry.visibility.history);
  const answered = isPast ? undefined : lastSaid;
  if (answered) answered.fixed = true;
  for (const entry of open) entry.fixed ||= entry.index > (answered?.index ?? -1);
  const earlier = offered.slice(Math.max(0, afterReply - MESSAGES_SAMPLED * LONGEST_TURN), afterReply).filter(isUser);
  const longest = Math.max(0, ...earlier.slice(-MESSAGES_SAMPLED).map(({ text }) => estimateTokens(text)));
  return { unanswered: open.filter(isUser), answered, usual: Math.max(LEAST_ALLOWANCE, longest * HEADROOM) };
}

/**
 * The tokens of `limit` to keep free besides the messages.
 * The user's turn is charged the same allowance before it is written and after, so the two plans cut alike.
 */
export async function comingTokens(turn: Turn, limit: number, cost: Cost): Promise<number> {
  const allowance = Math.min(turn.usual, limit * MOST_SHARE_ALLOWED);
  return Math.max(0, Math.ceil(allowance - (await costOfAll(turn.unanswered, cost))));
}

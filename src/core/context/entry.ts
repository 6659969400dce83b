import type { ChatMessage, ToolInvocation } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Scan } from '../contentStripping/match';
import type { Visibility } from '../story/visibility';
import type { Reason } from './reasons';

export type State = 'full' | 'stripped' | 'summarised' | 'omitted';

/** A message as the host means to send it, with what the patterns find in it. */
export interface Outgoing {
  /** After the host's own Regex scripts and attachments. */
  text: string;
  scan: Scan;
  /** For a message that is stripped in the saved chat: the same with the removed text put back. */
  whole?: { text: () => string; scan: Scan };
}

/** One message's part in the request. The planning steps narrow it in turn. */
export interface Entry {
  index: number;
  message: ChatMessage;
  /** What the message may be used for, whatever this request does with it. */
  visibility: Visibility;
  state: State;
  reason: Reason;
  /** What is sent while the state is `full` or `stripped`. */
  text: string;
  /** What the host would send of it without Winnow. */
  offered: string;
  /** Pinned, or being answered: no rule leaves it out. */
  fixed: boolean;
  /** The current blocks that it holds, which are sent even if the rest of it is not. */
  current?: string;
  /** The positions, among the plan's patterns, of those that found them. */
  currentRules?: readonly number[];
  /** Shortened tool results. */
  tools?: ToolInvocation[];
  withoutMedia?: boolean;
}

export const isSent = ({ state }: Pick<Entry, 'state'>): boolean => state === 'full' || state === 'stripped';

/** Sent in its own place among the messages. A correction is sent too, but in the request's tail. */
export const isInHistory = (entry: Entry): boolean => isSent(entry) && entry.reason !== 'correction';

/** Left out by the user's order or by the plan, and not merely by the host or another extension. */
export const isKeptOut = (entry: Entry): boolean =>
  !isSent(entry) &&
  (entry.visibility.history !== undefined || entry.state === 'summarised' || /\S/.test(entry.offered));

/** Whether its `text` may be used outside the history, as by another extension that retrieves old messages. */
export const isQuotable = ({ text, visibility, reason }: Entry): boolean =>
  text !== '' && !visibility.recall && !reason.startsWith('unread:');

/** The parts of an entry that cost tokens. */
export type Billed = Pick<Entry, 'message' | 'text' | 'tools' | 'withoutMedia'>;

/** The tokens that an entry takes in the request, with its name, its framing and its media. */
export type Cost = (entry: Billed) => Promise<number>;

export async function costOfAll<T extends Billed>(
  entries: readonly T[],
  cost: (entry: T) => Promise<number>,
  enough = Infinity,
): Promise<number> {
  let tokens = 0;
  for (const entry of entries) if (tokens <= enough) tokens += await cost(entry);
  return tokens;
}

export const isPinned = ({ message }: Entry): boolean => hasMark(message, 'pin');

export function leaveOut(entry: Entry, reason: Reason): void {
  if (entry.fixed || !isSent(entry)) return;
  entry.state = 'omitted';
  entry.reason = reason;
}

/** Leaves a message out for what it is, rather than for lack of room. No text of it remains that could be quoted. */
export function discard(entry: Entry, reason: Reason): void {
  leaveOut(entry, reason);
  if (!isSent(entry)) entry.text = '';
}

export function shorten(entry: Entry, reason: Reason): void {
  entry.state = 'stripped';
  entry.reason = reason;
}

/** The text that costs tokens. A tool call is sent as its invocations, not as its `mes`. */
export function billedText(entry: Billed): string {
  const tools = entry.tools ?? entry.message.extra?.tool_invocations;
  if (!Array.isArray(tools)) return entry.text;
  return tools.map(({ name = '', parameters = '', result = '' }) => `${name}${parameters}${result}`).join('\n');
}

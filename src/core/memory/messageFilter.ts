import { attachedTo } from '../chat/attachments';
import { isToolCall, textOf, type ChatMessage } from '../chat/message';
import { hasMark } from '../chat/notes';
import type { Range } from '../chat/range';
import type { Options } from '../stored/settings';
import { estimateTokens, type CountTokens } from '../tokens';
import { scriptedText, type Outgoing } from './outgoingText';

/** Why a message is not part of memory. The last two come from what a recap reads, not from the chain of rules. */
export type Exclusion =
  | 'own'
  | 'excluded'
  | 'skipped'
  | 'user'
  | 'thought'
  | 'system'
  | 'narrator'
  | 'character'
  | 'short'
  | 'type'
  | 'pattern';

export interface MemoryRules {
  options: Options;
  disabledCharacters: readonly string[];
  /** The chat's `include_hidden`. */
  includeHidden?: boolean;
}

/** A message of the story that someone hid. Comments, notices and tool calls have the same flag, and are no story. */
export function isHiddenStory(message: ChatMessage): boolean {
  if (!message.is_system || isToolCall(message)) return false;
  const { type, isSmallSys } = message.extra ?? {};
  return !isSmallSys && (!type || type === 'narrator');
}

/** Whether the message is hidden and still counts as history. */
export const isHiddenHistory = (message: ChatMessage, rules: Pick<MemoryRules, 'includeHidden'>): boolean =>
  rules.includeHidden === true && isHiddenStory(message);

/** The first rule that excludes the message, of those that need no tokenizer. */
export function quickExclusion(message: ChatMessage, rules: MemoryRules): Exclusion | undefined {
  const { options, disabledCharacters } = rules;
  if (message.extra?.type === 'winnow') return 'own';
  if (hasMark(message, 'exclude')) return 'excluded';
  if (hasMark(message, 'skip')) return 'skipped';
  if (message.is_user && !options.include_user_messages) return 'user';
  if (message.is_thoughts || message.extra?.is_thoughts) return 'thought';
  if (message.is_system && !options.include_system_messages && !isHiddenHistory(message, rules)) return 'system';
  if (message.extra?.type === 'narrator' && !options.include_narrator_messages) return 'narrator';
  if (!message.is_user && disabledCharacters.includes(message.name)) return 'character';
  return undefined;
}

/**
 * By offset in the range, the messages that the user has excluded or skipped. Of all the rules, only these orders
 * reach a summary that another tool wrote.
 */
export function unreadByOrder(chat: readonly ChatMessage[], { from, to }: Range): Record<string, Exclusion> {
  const unread: Record<string, Exclusion> = {};
  chat.slice(from, to + 1).forEach((message, offset) => {
    if (hasMark(message, 'exclude')) unread[offset] = 'excluded';
    else if (hasMark(message, 'skip')) unread[offset] = 'skipped';
  });
  return unread;
}

/** No tokenizer averages this many characters a token, so a longer text passes the threshold uncounted. */
const MOST_CHARACTERS_PER_TOKEN = 16;

/** The first rule that excludes the message from memory, if any does. */
export async function exclusion(
  message: ChatMessage,
  rules: MemoryRules,
  count: CountTokens,
): Promise<Exclusion | undefined> {
  const quick = quickExclusion(message, rules);
  const threshold = rules.options.message_length_threshold;
  const text = textOf(message);
  if (quick || attachedTo(message) !== '' || text.trim().length >= threshold * MOST_CHARACTERS_PER_TOKEN) return quick;
  return (await count(text)) < threshold ? 'short' : undefined;
}

export function fitsRecapTypes(message: ChatMessage, { scene_recap_message_types: types }: Options): boolean {
  return types === 'both' || (types === 'user') === Boolean(message.is_user);
}

/** Why a recap would not read the message, as far as that shows with no tokenizer. `script` is a Regex script's doing. */
export function likelyExclusion(
  message: ChatMessage,
  rules: MemoryRules,
  outgoing: Pick<Outgoing, 'names' | 'scripts'>,
): Exclusion | 'script' | undefined {
  const reason = quickExclusion(message, rules) ?? (fitsRecapTypes(message, rules.options) ? undefined : 'type');
  const text = textOf(message);
  if (reason || attachedTo(message) !== '' || text.trim() === '') return reason;
  if (estimateTokens(text) < rules.options.message_length_threshold) return 'short';
  return scriptedText(message, outgoing).trim() === '' ? 'script' : undefined;
}

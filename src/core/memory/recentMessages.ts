// How many of the newest messages a compaction leaves word for word.
import { textOf, type ChatMessage } from '../chat/message';
import { visibility, type StoryRules } from '../story/visibility';
import { estimateTokens } from '../tokens';

/** Past this, more word-for-word history costs more than it helps the model. */
const MOST_TOKENS = 20_000;

/**
 * At least `keep_recent_messages`, and as many more as fit `keep_recent_percent` of the room. It is never more than half
 * of the messages from `cutoff` on, so that a compaction always gains something.
 * @param room The tokens that the context leaves for the chat.
 */
export function recentCount(chat: readonly ChatMessage[], cutoff: number, room: number, rules: StoryRules): number {
  const { keep_recent_messages, keep_recent_percent, context_budget: budget } = rules.options;
  // What a budget would trim must be recapped instead.
  const most = Math.min(Math.floor((chat.length - cutoff) / 2), budget.keep_last_messages || Infinity);
  let left = Math.min(MOST_TOKENS, (Math.min(room, budget.max_chat_tokens || room) * keep_recent_percent) / 100);
  let count = 0;
  for (const message of left > 0 && most > 0 ? chat.slice(-most).reverse() : []) {
    left -= visibility(message, rules).history ? 0 : estimateTokens(textOf(message));
    if (left < 0) break;
    count++;
  }
  return Math.max(keep_recent_messages, count);
}

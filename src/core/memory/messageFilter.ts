import { attachedTo } from '../chat/attachments';
import { textOf, type ChatMessage } from '../chat/message';
import type { Options } from '../stored/settings';
import { visibility, type Restriction, type StoryRules } from '../story/visibility';
import { estimateTokens, type CountTokens } from '../tokens';
import { scriptedText, type OutgoingRules } from './outgoingText';

/** Why a recap does not read a message: it may not, or the message is too short, of the wrong side or all
 * block, or it is an aside, which others saw than saw the rest of its scene. */
export type Exclusion = Restriction | 'short' | 'type' | 'pattern' | 'aside';

/** No tokenizer averages this many characters a token, so a longer text passes the threshold uncounted. */
const MOST_CHARACTERS_PER_TOKEN = 16;

/** The first rule that excludes the message from memory, if any does. */
export async function exclusion(
  message: ChatMessage,
  rules: StoryRules,
  count: CountTokens,
): Promise<Exclusion | undefined> {
  const quick = visibility(message, rules).recaps;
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
  rules: StoryRules,
  outgoing: Pick<OutgoingRules, 'names' | 'scripts'>,
): Exclusion | 'script' | undefined {
  const reason = visibility(message, rules).recaps ?? (fitsRecapTypes(message, rules.options) ? undefined : 'type');
  const text = textOf(message);
  if (reason || attachedTo(message) !== '' || text.trim() === '') return reason;
  if (estimateTokens(text) < rules.options.message_length_threshold) return 'short';
  return scriptedText(message, outgoing).trim() === '' ? 'script' : undefined;
}

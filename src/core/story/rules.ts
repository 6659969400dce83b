import { viewsLeftBehind, type Absent, type Company } from './audience';
import type { StoryRules } from './visibility';
import type { ChatMessage } from '../chat/message';
import type { ChatState } from '../stored/chatState';
import type { Options } from '../stored/settings';
/** `drop_before` in milliseconds, or 0. A date without a time means the user's own midnight. */
function timeOf(date: string | number): number {
  if (typeof date === 'number') return date;
  // eslint-disable-next-line no-restricted-globals -- this reads a date, not the clock
  return Date.parse(/^[\d-]+$/.test(date) ? `${date}T00:00` : date) || 0;
}

/**
 * The rules of a chat with these messages.
 * @param sentAt When a message was sent, in milliseconds, or NaN.
 */
export function storyRules(
  options: Options,
  state: Pick<ChatState, 'disabled_characters' | 'include_hidden' | 'hidden_answered' | 'muted_are_away'> | undefined,
  messages: readonly ChatMessage[],
  sentAt: (message: ChatMessage) => number,
  company?: Company,
): StoryRules {
  const date = timeOf(options.context_budget.drop_before);
  // The message being answered is always sent, so the date never passes it.
  const answered = date > 0 ? messages.findLast(({ is_user }) => is_user) : undefined;
  const notBefore = Math.min(date, (answered && sentAt(answered)) || date);
  let views: Absent | undefined;
  return {
    options,
    disabledCharacters: state?.disabled_characters ?? [],
    includeHidden: state?.include_hidden || (state?.hidden_answered ? false : undefined),
    company: company && {
      ...company,
      mutedAreAway: state?.muted_are_away,
      leftBehind: () => (views ??= viewsLeftBehind(messages, company)),
    },
    isTooOld: date > 0 ? (message) => sentAt(message) < notBefore : undefined,
  };
}

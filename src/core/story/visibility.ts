// The one rule for what the model may see. The history, recaps, recall, exports and the next chat all ask `visibility`,
// so a new reason to keep a message from the model is one more row of `RESTRICTIONS`.
import { hasMark } from '../chat/notes';
import { isToolCall, isHiddenStory, type ChatMessage } from '../chat/message';
import { t } from '../i18n';
import { own } from '../stored/repair';
import type { Options } from '../stored/settings';
import { isHiddenByUser, absentAt, type Company } from './audience';

/**
 * What a message can be used for:
 * - `history`: sent word for word.
 * - `recaps`: read by a call that writes a recap.
 * - `recall`: quoted as a passage from the past.
 * - `derived`: told of by something that was made from it earlier, such as a recap written before it was hidden.
 */
export type Use = 'history' | 'recaps' | 'recall' | 'derived';

/** The settings that decide what may be seen in one chat. */
export interface StoryRules {
  options: Options;
  /** The names whose messages the user keeps out of this chat's memory. */
  disabledCharacters: readonly string[];
  /** Whether hidden messages are history that was put away. Undefined until the user has said. */
  includeHidden?: boolean;
  /** Whether the message was sent before `drop_before`. */
  isTooOld?: (message: ChatMessage) => boolean;
  /** Undefined in a solo chat. */
  company?: Company;
  /** The avatar of the group member whose request this is. Without one, the story is seen as the user sees it. */
  speaker?: string;
}

const EVERY_USE: readonly Use[] = ['history', 'recaps', 'recall', 'derived'];
const ALL_BUT_HISTORY: readonly Use[] = ['recaps', 'recall', 'derived'];
/** Settings reach the recaps that exist already only when the user presses "Refresh Memory". */
const NEW_MEMORY: readonly Use[] = ['recaps', 'recall'];

function hiddenFromMemory(
  message: ChatMessage,
  { options, includeHidden, company }: StoryRules,
): readonly Use[] | false {
  if (!isHiddenByUser(message, company) || (includeHidden && isHiddenStory(message))) return false;
  if (options.include_system_messages) return ['recall'];
  return isHiddenStory(message) && !hasMark(message, 'pin') ? ALL_BUT_HISTORY : NEW_MEMORY;
}

interface RestrictionRule {
  /** The uses that it keeps the message from, or false when it does not apply. */
  keepsFrom(message: ChatMessage, rules: StoryRules): readonly Use[] | false;
  /** It is the user's order about this message, and no setting. Lifting it reaches the recaps at once. */
  isOrder?: true;
  /** Completes "Excluded from memory: …". */
  because(): string;
  /** Why the message is not in the history. */
  leftOut?(): string;
}

/** For each use, the first that applies is the reason. Chapters store these keys, so they must not change. */
const RESTRICTIONS = {
  own: {
    keepsFrom: ({ extra }) => extra?.type === 'winnow' && NEW_MEMORY,
    because: () => t`it is Winnow's own message`,
  },
  excluded: {
    keepsFrom: (message) => hasMark(message, 'exclude') && ALL_BUT_HISTORY,
    isOrder: true,
    because: () => t`you marked it as excluded`,
  },
  unseen: {
    keepsFrom: (message, { speaker, company }) =>
      speaker !== undefined && absentAt(message, company).includes(speaker) && EVERY_USE,
    because: () => t`this member did not see it`,
    leftOut: () => t`The member who answers did not see it.`,
  },
  hidden: {
    keepsFrom: (message) =>
      Boolean(message.is_system) && !isToolCall(message) && !hasMark(message, 'pin') && ['history'],
    because: () => t`it is a hidden or system message`,
    leftOut: () => t`Hidden in SillyTavern.`,
  },
  skipped: {
    keepsFrom: (message) => hasMark(message, 'skip') && EVERY_USE,
    isOrder: true,
    because: () => t`it is in a skipped range`,
    leftOut: () => t`In a skipped range.`,
  },
  before_date: {
    keepsFrom: (message, { isTooOld }) => isTooOld?.(message) === true && !hasMark(message, 'pin') && EVERY_USE,
    isOrder: true,
    because: () => t`it was sent before the chosen date`,
    leftOut: () => t`Sent before the chosen date.`,
  },
  user: {
    keepsFrom: ({ is_user }, { options }) => Boolean(is_user) && !options.include_user_messages && NEW_MEMORY,
    because: () => t`user messages are not included`,
  },
  thought: {
    keepsFrom: ({ is_thoughts, extra }) => Boolean(is_thoughts || extra?.is_thoughts) && NEW_MEMORY,
    because: () => t`it is a thought`,
  },
  system: {
    keepsFrom: hiddenFromMemory,
    isOrder: true,
    because: () => t`it is a hidden or system message`,
  },
  narrator: {
    keepsFrom: ({ extra }, { options }) =>
      extra?.type === 'narrator' && !options.include_narrator_messages && NEW_MEMORY,
    because: () => t`narrator messages are not included`,
  },
  character: {
    keepsFrom: ({ is_user, name }, { disabledCharacters }) =>
      !is_user && disabledCharacters.includes(name) && NEW_MEMORY,
    because: () => t`its character is switched off for this chat`,
  },
} satisfies Record<string, RestrictionRule>;

export type Restriction = keyof typeof RESTRICTIONS;

/** For each use that a message is kept from, the reason. A message that may be used in every way has no key. */
export type Visibility = Readonly<Partial<Record<Use, Restriction>>>;

const RULES = Object.entries(RESTRICTIONS) as [Restriction, RestrictionRule][];
const UNRESTRICTED: Visibility = {};

/** What the message may be used for. It is worked out from the message each time, since hiding one raises no event. */
export function visibility(message: ChatMessage, rules: StoryRules): Visibility {
  let found: Partial<Record<Use, Restriction>> | undefined;
  for (const [restriction, rule] of RULES) {
    const uses = rule.keepsFrom(message, rules);
    if (uses) for (const use of uses) (found ??= {})[use] ??= restriction;
  }
  return found ?? UNRESTRICTED;
}

/** The rule of a stored reason. A recap also leaves messages unread for reasons of its own, which have none. */
export const restrictionRule = (reason: string): RestrictionRule | undefined =>
  own<RestrictionRule>(RESTRICTIONS, reason);

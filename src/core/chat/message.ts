export interface ToolInvocation {
  name?: string;
  parameters?: string;
  result?: string;
}

export interface Extra {
  type?: string;
  media?: unknown[];
  tool_invocations?: ToolInvocation[];
  content_strip_checked?: boolean;
  content_strip_hash?: string;
  /** See `Notes`. It comes from a file, so it is checked on reading. */
  winnow?: unknown;
  [key: string | symbol]: unknown;
}

/** A message as SillyTavern holds it. */
export interface ChatMessage {
  name: string;
  mes: string;
  is_user?: boolean;
  is_system?: boolean;
  is_thoughts?: boolean;
  send_date?: string | number;
  force_avatar?: string;
  /** In a group, the avatar file of the member who wrote it. */
  original_avatar?: string;
  /** Both are the Presence extension's: the avatars of those who were there, and that the user hid the message. */
  present?: unknown;
  presence_manually_hidden?: unknown;
  extra?: Extra;
  swipes?: string[];
  swipe_id?: number;
  swipe_info?: ({ send_date?: string | number; extra?: Extra } | null)[];
}

/** The message's text. Imported and hand-edited chats hold messages without one. */
export const textOf = (message: ChatMessage): string => (typeof message.mes === 'string' ? message.mes : '');

export const isToolCall = (message: ChatMessage): boolean => Array.isArray(message.extra?.tool_invocations);

/** Whether the host puts the message in a request at all. `tools` says that the connection takes tool calls. */
export const isOffered = (message: ChatMessage, tools: boolean): boolean =>
  !message.is_system || (tools && isToolCall(message));

/** A message of the story that someone hid. Comments, notices and tool calls have the same flag, and are no story. */
export function isHiddenStory(message: ChatMessage): boolean {
  if (!message.is_system || isToolCall(message)) return false;
  const { type, isSmallSys } = message.extra ?? {};
  return !isSmallSys && (!type || type === 'narrator');
}

export const hasMedia = (message: ChatMessage): boolean => (message.extra?.media?.length ?? 0) > 0;

export const isReply = (message: ChatMessage): boolean => !message.is_user && !message.is_system;

/** Past this many replies in a row, as in a group that talks among itself, any gap is a fair place to cut. */
const LONGEST_EXCHANGE = 8;

/** The nearest position, from `index` in the given direction, at which a user message opens an exchange. */
export function exchangeStart(messages: readonly ChatMessage[], index: number, direction: 1 | -1): number {
  for (let step = 0; step < LONGEST_EXCHANGE; step++) {
    const message = messages[index + step * direction];
    if (!message) break;
    if (message.is_user) return index + step * direction;
  }
  return index;
}

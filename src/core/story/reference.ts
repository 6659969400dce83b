import type { Range } from '../chat/range';
/** One message of a story, which may run over several chats. */
export interface MessageRef {
  /** The chat's name. */
  chat: string;
  index: number;
}

/** Neighbouring messages of one chat, both ends included. */
export interface RangeRef extends Range {
  chat: MessageRef['chat'];
}

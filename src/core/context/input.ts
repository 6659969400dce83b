import type { ChatMessage } from '../chat/message';
import type { Pattern } from '../contentStripping/pattern';
import type { Memory } from '../memory/validity';
import type { ChatState } from '../stored/chatState';
import type { Options } from '../stored/settings';
import type { CountTokens } from '../tokens';
import type { Clock } from './attachments';
import type { Cost, Outgoing } from './entry';
import type { Rest } from './room';
import type { RequestKind } from './turn';

/** All that a plan is made from. */
export interface PlanInput {
  kind: RequestKind;
  chat: readonly ChatMessage[];
  /** By chat index; undefined where the host itself leaves the message out. */
  outgoing: readonly (Outgoing | undefined)[];
  /** In a preview, the user message that the next send will add: empty until it is typed. */
  coming: { text: string; tokens: number } | undefined;
  patterns: readonly Pattern[];
  strip: boolean;
  /** Empty when injection is off, and then no recap hides anything. */
  memory: Memory;
  /** The text that carries the facts. */
  facts: string;
  state: Pick<ChatState, 'injection' | 'trim' | 'cut'> & { include_hidden?: boolean };
  options: Options;
  /** The context, less the reply length. */
  contextSize: number;
  rest: Rest;
  /** `drop_before` in milliseconds, or 0. */
  notBefore: number;
  clock: Clock;
  count: CountTokens;
  cost: Cost;
  /** Awaited between the passes over the chat, so that a long one need not hold the page for all of them. */
  pace?: () => Promise<void>;
}

import type { ChatMessage } from '../chat/message';
import type { Pattern } from '../contentStripping/pattern';
import type { Memory } from '../memory/tree';
import type { ChatState, Fact } from '../stored/chatState';
import type { LedgerEdits } from '../stored/ledger';
import type { Options } from '../stored/settings';
import type { StoryRules } from '../story/visibility';
import type { CountTokens } from '../tokens';
import type { Clock } from './attachments';
import type { Cost, Outgoing } from './entry';
import type { InjectionPlace } from './injections';
import type { Rest } from './room';
import type { RequestKind } from './turn';
import type { Pace } from '../pace';

/** All that a plan is made from. */
export interface PlanInput {
  kind: RequestKind;
  chat: readonly ChatMessage[];
  /** By chat index; undefined where the host itself leaves the message out. */
  outgoing: readonly (Outgoing | undefined)[];
  /** The last message is the user's next one, as far as it is typed. It is planned as if it had been sent. */
  endsWithTyped?: boolean;
  rules: StoryRules;
  /** The speaker, if they have not seen everything. Their cuts are then stored apart from the other members'. */
  headOwner?: string;
  /** The chat indexes of the messages that another extension has retrieved, and will quote. */
  retrieved: readonly number[];
  patterns: readonly Pattern[];
  strip: boolean;
  /** Empty when injection is off, and then no recap hides anything. */
  memory: Memory;
  /** Oldest first. */
  facts: readonly Pick<Fact, 'text'>[];
  state: Pick<ChatState, 'injection' | 'trim' | 'cut'> & LedgerEdits;
  options: Options;
  /** The context, less the reply length. */
  contextSize: number;
  rest: Rest;
  /** Where the texts go that change between turns: corrections and recall. */
  tail: InjectionPlace;
  clock: Clock;
  count: CountTokens;
  cost: Cost;
  /** Awaited between the passes over the chat, so that a long one need not hold the page for all of them. */
  pace?: Pace;
}

import type { CallTokens } from '../../core/cost/spending';
import type { Session } from '../kernel/session';
/** What a call to the model needs to know of the chat that it is made for. */
export interface Caller {
  session: Session;
  /** The tokens that all recaps together may take in a request. A recap's length follows from it. */
  memoryBudget(): Promise<number>;
  /** Told the tokens of each call that the model has answered, for the bill. */
  onCall(tokens: CallTokens): void;
}

import type { Recapper } from '../memory/recapper';
import type { Session } from '../kernel/session';
import type { Adoptable } from './adopt';

/** What is known of the open chat's past elsewhere: in another summariser, or in the chat that it continues. */
export class Arrival {
  readonly session: Session;
  /** The summaries by another tool that the chat had as it opened, if it had no memory of Winnow's. */
  found: Adoptable | undefined;

  constructor(readonly recapper: Recapper) {
    this.session = recapper.session;
  }
}

import type { Recapper } from '../memory/recapper';
import type { Session } from '../kernel/session';
/** What is known of the open chat's past elsewhere: in another summariser, or in the chat that it continues. */
export class Arrival {
  readonly session: Session;
  /** The name of the tool whose summaries the chat had as it opened. */
  foundTool: string | undefined;

  constructor(readonly recapper: Recapper) {
    this.session = recapper.session;
  }
}

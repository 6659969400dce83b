import { memoryBudget } from '../request/memoryBudget';
import { refreshInjection } from '../request/inject';
import type { Planner } from '../request/planner';
import { Scheduler } from './scheduler';
import type { Session } from '../kernel/session';
import type { Caller } from '../recapCalls/caller';
/** The memory's state for the open chat: the work that is under way, and what the user has been told. */
export class Recapper implements Caller {
  readonly session: Session;
  readonly scheduler: Scheduler;
  /** The changes under recaps that the user knows of. Undefined until the memory has first been looked at. */
  knownChanges: Set<string> | undefined;
  /** Aborts when the past changes again before the last change has been looked at. */
  settling = new AbortController();

  constructor(
    readonly planner: Planner,
    readonly onCall: Caller['onCall'],
  ) {
    this.session = planner.session;
    this.scheduler = new Scheduler(this, () => refreshInjection(planner));
  }

  memoryBudget(): Promise<number> {
    return memoryBudget(this.session);
  }
}

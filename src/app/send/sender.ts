import type { Session } from '../kernel/session';
import type { Draft, Planner } from '../request/planner';
import type { Plan } from '../../core/context/plan';
import type { LoreEntry, HeldLore } from '../../core/cost/steadyLore';
/** The lore of the request that is being built. */
export interface ChosenLore {
  /** What World Info chose. */
  called: readonly LoreEntry[];
  /** What is sent, and where. */
  sent: readonly LoreEntry[];
  /** Undefined while steady lore is off. */
  held?: HeldLore[];
}

/** A request that the host is still building. */
export interface Sending {
  plan: Plan;
  kind: Draft['kind'];
  draft: () => Draft;
  /** It is not a turn of the story: another extension's request, or an impersonation. */
  quiet: boolean;
  /** Aborts when the user skips a wait. */
  hurry: AbortController;
  lore: ChosenLore;
  loreTokens: number;
}

/** How features take part in a turn of the story. */
export interface SendSteps {
  /** Each may hold a send whose plan would forget messages. It resolves to true if the plan should be made again. */
  waits: ((plan: Plan) => Promise<boolean>)[];
  /** Each adds its texts to a finished plan, within the room that the plan has kept for them. */
  additions: ((plan: Plan) => Promise<Plan>)[];
}

/** The state of the open chat's sends. */
export class Sender {
  readonly session: Session;
  /** The plan for which World Info is making a dry run. */
  trying: Plan | undefined;
  /** The warnings of the last send, which the next does not repeat. */
  warned = new Set<string>();
  /** The last request held text that its plan had left out. */
  hadStrays = false;
  /** The plan of the last turn that was sent. */
  lastPlan: Plan | undefined;
  private current: Sending | undefined;

  constructor(
    readonly planner: Planner,
    readonly steps: SendSteps,
  ) {
    this.session = planner.session;
  }

  get sending(): Sending | undefined {
    return this.current;
  }

  set sending(sending: Sending | undefined) {
    this.current = sending;
    if (sending && !sending.quiet) this.lastPlan = sending.plan;
    this.planner.isBuilding = sending !== undefined;
  }

  async withAdditions(plan: Plan): Promise<Plan> {
    let whole = plan;
    for (const add of this.steps.additions) whole = await add(whole);
    return whole;
  }
}

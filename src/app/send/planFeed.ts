import { signal } from '@preact/signals';
import type { Plan } from '../../core/context/plan';
import type { Kernel } from '../kernel/kernel';
import type { OpenChat } from '../kernel/ports';
import type { Planner } from '../request/planner';
import { refreshInjection } from '../request/inject';

/** Long enough for the host to finish drawing a chat or starting a request first. */
const SETTLE_MS = 200;

/** The plan of a chat's next request. */
export interface LatestPlan {
  plan: Plan;
  chat: OpenChat;
  /** Turns false when a newer plan is on its way, or the chat has closed. */
  isCurrent: () => boolean;
}

/** Plans the next request once after each burst of changes, injects its texts, and publishes it as `latest`. */
export class PlanFeed {
  readonly latest = signal<LatestPlan>();
  private changes = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly app: Pick<Kernel, 'revisions' | 'attempt' | 'store'> & { open: { planner: Planner } | undefined },
  ) {
    app.revisions.data.subscribe(() => this.refresh());
  }

  refresh(): void {
    this.changes++;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.app.attempt(() => this.publish()), SETTLE_MS);
  }

  private async publish(): Promise<void> {
    const planner = this.app.open?.planner;
    const chat = planner?.session.chat;
    this.app.store.mend(chat);
    if (!planner || !chat) return;
    const { changes } = this;
    const plan = await refreshInjection(planner);
    const isCurrent = (): boolean => changes === this.changes && chat.isOpen();
    if (isCurrent()) this.latest.value = { plan, chat, isCurrent };
  }
}

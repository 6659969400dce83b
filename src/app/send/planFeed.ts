import type { Plan } from '../../core/context/plan';
import type { Kernel } from '../kernel/kernel';
import type { OpenChat } from '../kernel/ports';
import type { Planner } from '../request/planner';
import { refreshInjection } from '../request/inject';

/** Long enough for the host to finish drawing a chat or starting a request first. */
const SETTLE_MS = 200;

/** `isCurrent` turns false when a newer plan is on its way. */
export type PlanReader = (plan: Plan, chat: OpenChat, isCurrent: () => boolean) => unknown;

/** Plans the next request once after each burst of changes, injects its texts, and hands it to the views. */
export class PlanFeed {
  private readonly readers: PlanReader[] = [];
  private changes = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly app: Pick<Kernel, 'on' | 'attempt' | 'store'> & { open: { planner: Planner } | undefined },
  ) {
    app.on('data', () => this.refresh());
  }

  subscribe(reader: PlanReader): void {
    this.readers.push(reader);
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
    for (const reader of this.readers) if (isCurrent()) await reader(plan, chat, isCurrent);
  }
}

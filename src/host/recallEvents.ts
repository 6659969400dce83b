import { anticipateRecall, prepareRecall } from '../app/recall';
import type { PlanFeed } from '../app/request/planFeed';
import type { Winnow } from '../app/winnow';
import { onEvent } from './context';

/** Does recall's work ahead of the send that needs it. */
export function keepRecallReady(app: Winnow, feed: PlanFeed): void {
  // In a task of its own, so that it does not lengthen the one that made the plan.
  feed.subscribe((plan, chat) => void setTimeout(() => void app.attempt(() => prepareRecall(app, chat, plan))));
  onEvent('GENERATION_AFTER_COMMANDS', (_type: string, _options: object, dryRun: boolean) => {
    const { chat } = app;
    if (chat && !dryRun) void app.attempt(() => anticipateRecall(app, chat, app.host.typedMessage().mes));
  });
}

import { anticipateRecall, prepareRecall } from '../app/recall';
import type { Winnow } from '../app/winnow';
import { recallCommands } from '../ui/recall/commands';
import { linkCommand } from '../ui/recall/linkCommand';
import type { Feature } from './feature';

/** Does recall's indexing and searching ahead of the send that needs them. */
export const recall = (app: Winnow): Feature => ({
  events: {
    GENERATION_AFTER_COMMANDS(_type: string, _options: object, dryRun: boolean) {
      return app.chat && !dryRun && anticipateRecall(app.recall, app.host.typedMessage().mes);
    },
  },
  commands: [...recallCommands(app), linkCommand(app)],
  // In a task of its own, so that it does not lengthen the one that made the plan.
  onPlan: ({ plan, chat }) =>
    void setTimeout(() => void app.attempt(() => chat.isOpen() && prepareRecall(app.recall, plan))),
});

import type { LatestPlan, PlanFeed } from '../app/send/planFeed';
import { assertOpen } from '../app/kernel/store';
import type { Winnow } from '../app/winnow';
import { onEvent, type Listeners } from '../host/context';
import { define, type Command } from '../ui/commands/define';

/** Everything by which SillyTavern or the user reaches one feature. A failure in any of it is shown to the user. */
export interface Feature {
  /** By the name of SillyTavern's event. SillyTavern goes on without waiting for these. */
  events?: Listeners;
  /** Listeners that SillyTavern must wait for, because it uses what they change. */
  awaitedEvents?: Listeners;
  commands?: Command[];
  /** Gets the plan of the next request after each burst of changes. */
  onPlan?: (latest: LatestPlan) => unknown;
  /** Runs once, to put the feature's own parts on the page. */
  start?: () => unknown;
}

export function addFeature(app: Winnow, feed: PlanFeed, feature: Feature): void {
  for (const [name, listener] of Object.entries(feature.events ?? {}))
    onEvent(name, (...values) => void app.attempt(() => listener(...values)));
  for (const [name, listener] of Object.entries(feature.awaitedEvents ?? {}))
    onEvent(name, (...values) => app.attempt(() => listener(...values)));
  for (const command of feature.commands ?? []) {
    const run: Command['run'] = async (call) => {
      const { chat } = app;
      if (chat) {
        // A script that runs as a chat opens must see the recaps that the browser's backup puts back.
        await app.store.restored(chat);
        assertOpen(chat);
      }
      // A script may have changed the stored data since it was last read.
      app.store.mend(app.chat);
      return command.run(call);
    };
    define({ ...command, run });
  }
  const { onPlan } = feature;
  if (onPlan) feed.latest.subscribe((latest) => latest && void app.attempt(() => onPlan(latest)));
  if (feature.start) void app.attempt(feature.start);
}

import { learnLore } from '../app/send/report';
import type { Winnow } from '../app/winnow';
import { skipWait } from '../host/dialogs';
import { followSends } from '../host/request/interceptor';
import { contextCommands } from '../ui/request/commands';
import type { Feature } from './feature';

/** Plans each send, and checks what SillyTavern builds from the plan. */
export function request(app: Winnow): Feature {
  const { intercept, listeners } = followSends(app);
  return {
    awaitedEvents: listeners,
    events: { GENERATION_STOPPED: skipWait },
    onPlan: ({ plan }) => learnLore(app.sender, plan),
    commands: contextCommands(app),
    // The manifest names this global as the interceptor.
    start: () => Object.assign(globalThis, { winnow_intercept: intercept }),
  };
}

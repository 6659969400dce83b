import { pastChanged } from '../app/memory/events';
import { hasNews } from '../app/memory/review';
import type { Winnow } from '../app/winnow';
import { allRecaps, isCurrent } from '../core/memory/tree';
import { memoryCommands } from '../ui/memory/commands';
import { mountIndicator } from '../ui/memory/Indicator';
import type { Feature } from './feature';

/** Recaps: writing them, keeping them true, and the prompts that they are written from. */
export const memory = (app: Winnow): Feature => ({
  events: {
    MESSAGE_UPDATED: () => app.open && pastChanged(app.recapper),
    MESSAGE_DELETED: () => app.open && pastChanged(app.recapper),
  },
  // Hiding or marking a message raises no event, so it is noticed in the plan.
  onPlan: ({ plan }) => !allRecaps(plan.memory).every(isCurrent) && hasNews(app.recapper) && pastChanged(app.recapper),
  commands: memoryCommands(app),
  start: () => mountIndicator(app),
});

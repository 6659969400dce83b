import type { Winnow } from '../app/winnow';
import { setupCommands } from '../ui/setup/commands';
import { mountOfferLine, updateOfferLine } from '../ui/setup/OfferLine';
import type { Feature } from './feature';

/** The offer to set Winnow up in a chat that it would help, and the switch that turns it off in one. */
export const setup = (app: Winnow): Feature => ({
  commands: setupCommands(app),
  // In a task of its own, so that it does not lengthen the one that made the plan.
  onPlan: (latest) => void setTimeout(() => void app.attempt(() => updateOfferLine(app, latest))),
  start: () => mountOfferLine(app),
});

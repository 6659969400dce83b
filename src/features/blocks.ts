import type { Winnow } from '../app/winnow';
import { detectCommands } from '../ui/blocks/commands';
import { offerMending } from '../ui/blocks/offers';
import type { Feature } from './feature';

/** Finding the blocks that a chat repeats. */
export const blocks = (app: Winnow): Feature => ({
  commands: detectCommands(app),
  onPlan: offerMending(app),
});

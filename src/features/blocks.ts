import type { Winnow } from '../app/winnow';
import { detectCommands } from '../ui/blocks/commands';
import { showFindBlocks } from '../ui/blocks/dialog';
import { offerBlocks } from '../ui/blocks/offers';
import type { Feature } from './feature';

/** Finding the blocks that a chat repeats. */
export const blocks = (app: Winnow): Feature => ({
  commands: detectCommands(app),
  buttons: { winnow_find_blocks: () => showFindBlocks(app) },
  onPlan: offerBlocks(app),
});

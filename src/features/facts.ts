import { anchorFacts } from '../app/facts';
import type { Winnow } from '../app/winnow';
import { factCommands } from '../ui/facts/commands';
import type { Feature } from './feature';

/** Lines that are always sent. */
export const facts = (app: Winnow): Feature => ({
  commands: factCommands(app),
  onPlan: () => anchorFacts(app.requireSession()),
});

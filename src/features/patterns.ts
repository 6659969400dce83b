import type { Winnow } from '../app/winnow';
import { followMoves } from '../host/chatMoves';
import { patternCommands } from '../ui/patterns/commands';
import type { Feature } from './feature';

/** The lists of patterns. */
export const patterns = (app: Winnow): Feature => ({
  // Awaited, so that a name cannot be used again before its list has moved.
  awaitedEvents: followMoves(app),
  commands: patternCommands(app),
});

import type { Winnow } from '../app/winnow';
import { statusCommands } from '../ui/status/commands';
import type { Feature } from './feature';

/** The fields of the blocks, and their history. */
export const status = (app: Winnow): Feature => ({ commands: statusCommands(app) });

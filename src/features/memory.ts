import { pastChanged } from '../app/memory/events';
import type { Winnow } from '../app/winnow';
import { compactByHand, refreshByHand } from '../ui/memory/actions';
import { memoryCommands } from '../ui/memory/commands';
import { mountIndicator } from '../ui/memory/indicator';
import { showPrompts } from '../ui/recapCalls/prompts';
import type { Feature } from './feature';

/** Recaps: writing them, keeping them true, and the prompts that they are written from. */
export const memory = (app: Winnow): Feature => ({
  events: {
    MESSAGE_UPDATED: () => app.open && pastChanged(app.recapper),
    MESSAGE_DELETED: () => app.open && pastChanged(app.recapper),
  },
  commands: memoryCommands(app),
  buttons: {
    winnow_compact_now: () => compactByHand(app),
    winnow_prompts: () => showPrompts(app),
    winnow_refresh_memory: () => refreshByHand(app),
  },
  start: () => mountIndicator(app),
});

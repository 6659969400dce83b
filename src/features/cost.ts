import { loreScanned } from '../app/cost/lore';
import { messageReceived, requestEnded } from '../app/cost/marks';
import type { Winnow } from '../app/winnow';
import { reviseLoreScan, type LoreScanRound } from '../host/request/lore';
import { costCommands } from '../ui/cost/commands';
import type { Feature } from './feature';

const NOT_FROM_THE_MODEL = ['command', 'extension', 'first_message'];

/** Keeps lore steady, learns whether a provider takes cache marks, and reports what the requests cost. */
export const cost = (app: Winnow): Feature => ({
  awaitedEvents: {
    WORLDINFO_SCAN_DONE: (round: LoreScanRound) =>
      reviseLoreScan(round, async (scan) => app.open && loreScanned(app.costs, scan)),
    MESSAGE_RECEIVED(index: number, type?: string) {
      const message = app.session?.chat.messages[index];
      if (message && !NOT_FROM_THE_MODEL.includes(type ?? '')) messageReceived(app.costs, message);
    },
    TOOL_CALLS_PERFORMED: () => app.open && requestEnded(app.costs, true),
    GENERATION_STOPPED: () => app.open && requestEnded(app.costs, false),
  },
  commands: costCommands(app),
});

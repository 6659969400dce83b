import { loreScanned } from '../app/cost/lore';
import { requestEnded } from '../app/cost/marks';
import type { Winnow } from '../app/winnow';
import { reviseLoreScan, type LoreScanRound } from '../host/request/lore';
import { costCommands } from '../ui/cost/commands';
import type { Feature } from './feature';

/** Keeps lore steady, learns whether a provider takes cache marks, and reports what the requests cost. */
export const cost = (app: Winnow): Feature => ({
  awaitedEvents: {
    WORLDINFO_SCAN_DONE: (round: LoreScanRound) => reviseLoreScan(round, (scan) => loreScanned(app, scan)),
    MESSAGE_RECEIVED: () => requestEnded(app, true),
    TOOL_CALLS_PERFORMED: () => requestEnded(app, true),
    GENERATION_STOPPED: () => requestEnded(app, false),
  },
  commands: costCommands(app),
});

import { loreScanned } from '../app/cost/lore';
import type { Winnow } from '../app/winnow';
import { watchMarkedRequests } from '../host/cost/markedFetch';
import { reviseLoreScan, type LoreScanRound } from '../host/request/lore';
import { costCommands } from '../ui/cost/commands';
import type { Feature } from './feature';

/** Keeps lore steady, learns whether a provider takes cache marks, and reports what the requests cost. */
export const cost = (app: Winnow): Feature => ({
  awaitedEvents: {
    WORLDINFO_SCAN_DONE: (round: LoreScanRound) =>
      reviseLoreScan(round, async (scan) => app.open && loreScanned(app.costs, scan)),
  },
  commands: costCommands(app),
  start: watchMarkedRequests,
});

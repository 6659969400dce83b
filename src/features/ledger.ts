import { anchorLines } from '../app/ledger/edit';
import type { Winnow } from '../app/winnow';
import { ledgerCommands } from '../ui/ledger/commands';
import type { Feature } from './feature';

/** What holds now, folded from the chapters. */
export const ledger = (app: Winnow): Feature => ({
  commands: ledgerCommands(app),
  onPlan() {
    const { session, ownValues } = app.requireOpen();
    anchorLines(session);
    ownValues.look();
  },
});

import { sendableLines } from '../../core/context/ledger';
import { budgetBesidePins, ledgerShare, pinTokens } from '../../core/context/memoryBudget';
import { isLive } from '../../core/ledger/fold';
import type { Session } from '../kernel/session';
import { messageCost } from './messageCost';

/** The tokens that recaps may take in the open chat's requests, now and once the cut-off has moved. It needs no plan. */
export async function memoryBudget(session: Session): Promise<number> {
  const pins = await pinTokens(session.chat.messages, session.host.contextSize(), messageCost(session));
  const source = { memory: session.memory(), state: session.state(), rules: session.rules() };
  const budget = budgetBesidePins(session.options(), session.host.contextSize(), pins);
  return budget - Math.max(...[isLive, () => true].map((counts) => ledgerShare(sendableLines(source, counts), budget)));
}

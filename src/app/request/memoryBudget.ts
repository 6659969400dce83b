import { messageCost } from './messageCost';
import { pinTokens, budgetBesidePins } from '../../core/context/memoryBudget';
import type { Session } from '../kernel/session';
/** The tokens that recaps may take in the open chat's requests. It needs no plan. */
export async function memoryBudget(session: Session): Promise<number> {
  const pins = await pinTokens(session.chat.messages, session.host.contextSize(), messageCost(session));
  return budgetBesidePins(session.options(), session.host.contextSize(), pins);
}

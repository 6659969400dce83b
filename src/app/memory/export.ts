import { detachedFacts } from '../../core/memory/facts';
import { checkedMemory } from './records';
import { exportMemory, describeOmissions, omissionsOf, type ExportFormat } from '../../core/memory/export';
import type { Session } from '../kernel/session';
import { exportedLedger } from '../../core/ledger/carry';
/** The open chat's memory as a file's text, and what that lacks, in words for the user. */
export async function exportOf(session: Session, format: ExportFormat): Promise<{ text: string; lacks: string }> {
  const memory = await checkedMemory(session);
  const { messages } = session.chat;
  const facts = detachedFacts(session.state().facts, messages, session.rules().company);
  const source = { memory, facts, ledger: exportedLedger(memory, session.state()), length: messages.length };
  return { text: exportMemory(source, format), lacks: describeOmissions(omissionsOf(source)) };
}

import { checkedMemory } from './records';
import { exportMemory, describeOmissions, omissionsOf, type ExportFormat } from '../../core/memory/export';
import type { Session } from '../kernel/session';
/** The open chat's memory as a file's text, and what that lacks, in words for the user. */
export async function exportOf(session: Session, format: ExportFormat): Promise<{ text: string; lacks: string }> {
  const memory = await checkedMemory(session);
  const source = { memory, facts: session.state().facts, length: session.chat.messages.length };
  return { text: exportMemory(source, format), lacks: describeOmissions(omissionsOf(source)) };
}

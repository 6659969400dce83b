import { isReply, type ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import { buildHistory, type StatusField } from '../../core/status/history';
import type { Session } from '../kernel/session';
import { scanForStatus } from './readings';

const isPutAway = (message: ChatMessage): boolean => message.is_system === true || hasMark(message, 'skip');

/** The fields of the blocks in the messages that `choose` picks from those that have any. */
export async function historyOf(
  session: Session,
  choose: (withBlocks: number[], messages: readonly ChatMessage[]) => number[],
): Promise<StatusField[]> {
  const { messages, readings: read } = await scanForStatus(session);
  const readings = await read();
  const withBlocks = readings.flatMap(({ blocks }, index) => (blocks.length > 0 ? index : []));
  const building = buildHistory(
    choose(withBlocks, messages).map((index) => ({
      index,
      speaker: messages[index]?.name ?? '',
      blocks: readings[index]?.blocks ?? [],
    })),
  );
  const pace = session.host.pacer();
  for (let step = building.next(); ; step = building.next()) {
    if (step.done) return step.value;
    await pace();
  }
}

/** Every field of the chat's blocks, with its changes, as the user sees them. */
export function statusHistory(session: Session): Promise<StatusField[]> {
  return historyOf(session, (withBlocks, messages) => {
    // Hidden and skipped messages are history too, but not those after the block that the model gets as current.
    const current = withBlocks.findLast((index) => messages[index] && !isPutAway(messages[index]));
    const last = current ?? messages.findLastIndex(isReply);
    return withBlocks.filter((index) => last < 0 || index <= last);
  });
}

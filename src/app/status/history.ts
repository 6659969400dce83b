import { isReply, type ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import { HistoryBuilder, personalPatterns, type FieldHistory } from '../../core/status/history';
import type { Session } from '../kernel/session';
import { readingsOf } from './readings';

const isPutAway = (message: ChatMessage): boolean => message.is_system === true || hasMark(message, 'skip');

/** Every field of the chat's blocks, with its changes. */
export async function statusHistory(session: Session): Promise<FieldHistory[]> {
  const messages = [...session.chat.messages];
  const readings = await readingsOf(session, messages);
  // Hidden and skipped messages are history too, but not those after the block that the model gets as current.
  const current = messages.findLastIndex((message, i) => !isPutAway(message) && readings[i]?.blocks.length !== 0);
  const last = current >= 0 ? current : messages.findLastIndex(isReply);
  const isTakenBack = (index: number): boolean => last >= 0 && index > last;
  const builder = new HistoryBuilder(personalPatterns(messages, readings));
  const pace = session.host.pacer();
  for (const [index, reading] of readings.entries()) {
    if (reading.blocks.length === 0 || isTakenBack(index)) continue;
    builder.add(index, messages[index]?.name ?? '', reading);
    await pace();
  }
  return builder.histories();
}

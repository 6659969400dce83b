import { isReply } from '../../core/chat/message';
import { HistoryBuilder, personalPatterns, type FieldHistory } from '../../core/status/history';
import type { OpenChat } from '../ports';
import { readingsOf, type StatusApp } from './readings';

/** Every field of the chat's blocks, with its changes. */
export async function statusHistory(app: StatusApp, chat: OpenChat): Promise<FieldHistory[]> {
  const messages = [...chat.messages];
  // Hidden messages are history too, but hiding the newest replies takes them back.
  const lastReply = messages.findLastIndex(isReply);
  const isTakenBack = (index: number): boolean =>
    lastReply >= 0 && index > lastReply && messages[index]?.is_system === true;
  const readings = await readingsOf(app, chat, messages);
  const builder = new HistoryBuilder(personalPatterns(messages, readings));
  const pace = app.host.pacer();
  for (const [index, reading] of readings.entries()) {
    if (reading.blocks.length === 0 || isTakenBack(index)) continue;
    builder.add(index, messages[index]?.name ?? '', reading);
    await pace();
  }
  return builder.histories();
}

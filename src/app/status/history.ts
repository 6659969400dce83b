import { HistoryBuilder, personalPatterns, type FieldHistory } from '../../core/status/history';
import type { OpenChat } from '../ports';
import { readingsOf, type StatusApp } from './readings';

/** Every field of the chat's blocks, with its changes. */
export async function statusHistory(app: StatusApp, chat: OpenChat): Promise<FieldHistory[]> {
  // Hidden messages are history too, but hiding the newest ones takes them back.
  const end = chat.messages.findLastIndex((message) => !message.is_system) + 1 || chat.messages.length;
  const messages = chat.messages.slice(0, end);
  const readings = await readingsOf(app, chat, messages);
  const builder = new HistoryBuilder(personalPatterns(messages, readings));
  const pace = app.host.pacer();
  for (const [index, reading] of readings.entries()) {
    if (reading.blocks.length === 0) continue;
    builder.add(index, messages[index]?.name ?? '', reading);
    await pace();
  }
  return builder.histories();
}

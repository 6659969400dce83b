import { originalText } from '../../core/chat/cuts';
import { isToolCall, type ChatMessage } from '../../core/chat/message';
import { hashText } from '../../core/hash';
import type { Scan } from '../../core/scan';
import { NO_BLOCKS, readMessage, type StatusReading } from '../../core/status/reading';
import { scanChat } from '../kernel/matching/chatScan';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { finishedOnly } from './finished';

/** Each message's last reading, with the scan and the patterns that it was made from. */
const known = new WeakMap<ChatMessage, { scan: Scan; patterns: string; reading: StatusReading }>();

/** The chat at one moment, with its blocks found. They are read only when asked for. */
export interface ScannedChat {
  messages: readonly ChatMessage[];
  scans: readonly Scan[];
  /** What the finished blocks say in each message from `start` up to `end`, in the chosen swipe, stripped or not. */
  readings: (start?: number, end?: number) => Promise<StatusReading[]>;
}

export async function scanForStatus(session: Session): Promise<ScannedChat> {
  const messages = [...session.chat.messages];
  // A message may be swiped or edited while the worker runs. Its scan is then of another text, and is not used.
  const saved = messages.map(({ mes }) => mes);
  const { patterns, scans } = await scanChat(session.scanner, session.patterns(), messages);
  const key = hashText(JSON.stringify(patterns));
  const read = (message: ChatMessage, index: number): StatusReading => {
    const [scan, last] = [scans[index], known.get(message)];
    if (!scan || scan.hits.length + scan.drops.length === 0 || isToolCall(message)) return NO_BLOCKS;
    if (last?.scan === scan && last.patterns === key) return last.reading;
    if (message.mes !== saved[index]) return NO_BLOCKS;
    const reading = readMessage(message, originalText(message), scan, patterns);
    known.set(message, { scan, patterns: key, reading });
    return reading;
  };
  const readings = async (start = 0, end = messages.length): Promise<StatusReading[]> => {
    const pace = session.host.pacer();
    const finished = finishedOnly();
    const found: StatusReading[] = [];
    for (const [i, message] of messages.slice(start, end).entries()) {
      found.push(finished(message.name, read(message, start + i)));
      await pace();
    }
    assertOpen(session.chat);
    return found;
  };
  return { messages, scans, readings };
}

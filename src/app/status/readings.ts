import { fingerprint, hasCuts } from '../../core/chat/fingerprint';
import { isToolCall, type ChatMessage } from '../../core/chat/message';
import { originalText } from '../../core/chat/cuts';
import { NO_MATCH } from '../../core/contentStripping/match';
import { roleOf, type Pattern } from '../../core/contentStripping/pattern';
import { hashText } from '../../core/hash';
import { NO_BLOCKS, readMessage, type StatusReading } from '../../core/status/reading';
import { sourceOf, type Source } from '../kernel/matching/scanner';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { finishedOnly } from './finished';

/** Messages matched at a time, so that a long chat's unstripped texts are not all waiting at once. */
const LOT = 500;

/** Each message's last reading, with the fingerprint and the patterns that it was made from. */
const known = new WeakMap<ChatMessage, { hash: string; patterns: string; reading: StatusReading }>();

const keyOf = (patterns: readonly Pattern[]): string => hashText(JSON.stringify(patterns));

/** Keyed as the planner keys them, so that neither has to match what the other has. */
function unstripped(message: ChatMessage, text: string): Source {
  if (!hasCuts(message)) return sourceOf(message);
  return { key: `\0${fingerprint(message)}`, read: () => text, role: roleOf(message) };
}

/** Reads the messages that have changed since their last reading, or whose patterns have. */
async function readAnew(
  session: Session,
  wanted: readonly Pattern[],
  messages: readonly ChatMessage[],
  pace: () => Promise<void>,
): Promise<void> {
  const current = keyOf(session.scanner.runnable(wanted));
  const due: { message: ChatMessage; text: string; hash: string; source: Source }[] = [];
  for (const message of messages) {
    const last = known.get(message);
    const hash = fingerprint(message);
    if (isToolCall(message) || (last?.patterns === current && last.hash === hash)) continue;
    // The text is taken now: the message may be swiped or edited while the worker runs.
    const text = originalText(message);
    due.push({ message, text, hash, source: unstripped(message, text) });
    await pace();
  }
  if (due.length === 0) return;
  const { patterns, scans } = await session.scanner.scan(
    wanted,
    due.map(({ source }) => source),
  );
  const ran = keyOf(patterns);
  for (const [i, { message, text, hash }] of due.entries()) {
    known.set(message, { hash, patterns: ran, reading: readMessage(message, text, scans[i] ?? NO_MATCH, patterns) });
    await pace();
  }
}

/** What the finished blocks of each message say, in the chosen swipe and whether or not they have been stripped. */
export async function readingsOf(session: Session, messages: readonly ChatMessage[]): Promise<StatusReading[]> {
  const wanted = session.patterns();
  if (wanted.length === 0) return messages.map(() => NO_BLOCKS);
  const pace = session.host.pacer();
  const finished = finishedOnly();
  const readings: StatusReading[] = [];
  for (let start = 0; start < messages.length; start += LOT) {
    const lot = messages.slice(start, start + LOT);
    await readAnew(session, wanted, lot, pace);
    for (const message of lot) {
      readings.push(finished(message.name, known.get(message)?.reading ?? NO_BLOCKS));
      await pace();
    }
    assertOpen(session.chat);
  }
  return readings;
}

import { fingerprint, isStripped } from '../../core/chat/fingerprint';
import { isToolCall, type ChatMessage } from '../../core/chat/message';
import { originalText } from '../../core/contentStripping/cuts';
import { NO_MATCH } from '../../core/contentStripping/match';
import { roleOf, type Pattern } from '../../core/contentStripping/pattern';
import { hashText } from '../../core/hash';
import { NO_BLOCKS, readMessage, type Reading } from '../../core/status/reading';
import type { OpenChat } from '../ports';
import { sourceOf, type Source } from '../scanner';
import { assertOpen } from '../store';
import type { Winnow } from '../winnow';

export type StatusApp = Pick<Winnow, 'host' | 'store' | 'scanner'>;

/** Messages handled between two chances for the page to breathe. */
const LOT = 200;

/** Each message's last reading, with the text and the patterns that it was made from. */
const known = new WeakMap<ChatMessage, { fingerprint: string; patterns: string; reading: Reading }>();

const keyOf = (patterns: readonly Pattern[]): string => hashText(JSON.stringify(patterns));

/** Keyed as the planner keys them, so that neither has to match what the other has. */
function unstripped(message: ChatMessage): Source {
  if (!isStripped(message)) return sourceOf(message);
  const text = originalText(message);
  return { key: `\0${fingerprint(message)}`, read: () => text, role: roleOf(message) };
}

/** What the blocks of each message say, in the chosen swipe and whether or not they have been stripped. */
export async function readingsOf(app: StatusApp, chat: OpenChat, messages: readonly ChatMessage[]): Promise<Reading[]> {
  const wanted = app.store.patterns(chat);
  if (wanted.length === 0) return messages.map(() => NO_BLOCKS);
  const current = keyOf(app.scanner.runnable(wanted));
  const pace = app.host.pacer();
  const readings: Reading[] = [];
  for (let start = 0; start < messages.length; start += LOT) {
    const lot = messages.slice(start, start + LOT);
    // The texts are taken now: a message may be swiped or edited while the worker runs.
    const due = lot
      .filter((message) => {
        const last = known.get(message);
        return !isToolCall(message) && (last?.patterns !== current || last.fingerprint !== fingerprint(message));
      })
      .map((message) => ({ message, text: originalText(message), fingerprint: fingerprint(message) }));
    if (due.length > 0) {
      const { patterns, scans } = await app.scanner.scan(
        wanted,
        due.map(({ message }) => unstripped(message)),
      );
      const ran = keyOf(patterns);
      for (const [i, { message, text, ...made }] of due.entries()) {
        known.set(message, {
          ...made,
          patterns: ran,
          reading: readMessage(message, text, scans[i] ?? NO_MATCH, patterns),
        });
        await pace();
      }
    }
    readings.push(...lot.map((message) => known.get(message)?.reading ?? NO_BLOCKS));
    await pace();
    assertOpen(chat);
  }
  return readings;
}

import { fingerprint, hasCuts } from '../../core/chat/fingerprint';
import type { ChatMessage } from '../../core/chat/message';
import { notesOf } from '../../core/chat/notes';
import { originalText, placeCuts, putBack } from '../../core/chat/cuts';
import { NO_MATCH } from '../../core/contentStripping/match';
import { roleOf, type Pattern } from '../../core/contentStripping/pattern';
import type { Outgoing } from '../../core/context/entry';
import type { Kernel } from '../kernel/kernel';
import { sourceOf, type Source } from '../kernel/matching/scanner';
import type { Host } from '../kernel/ports';
import { textsBeforeContinues } from './continued';

type Whole = Exclude<Source, string>;

/** The text of a message that is stripped in the saved chat, with what was removed put back. */
function wholeSource(message: ChatMessage, text: string): Whole {
  const role = roleOf(message);
  if (text === message.mes) return { key: `\0${fingerprint(message)}`, read: () => originalText(message), role };
  const whole = putBack(text, placeCuts(text, notesOf(message.extra))).text;
  return { key: whole, read: () => whole, role };
}

export interface Matched {
  /** By chat index. */
  outgoing: (Outgoing | undefined)[];
  /** The patterns that ran. */
  patterns: Pattern[];
}

/** Runs the patterns over the texts that the host offers. After `hurry` aborts, those not yet reached go whole. */
export async function matchOutgoing(
  { host, scanner }: { host: Pick<Host, 'pacer'> } & Pick<Kernel, 'scanner'>,
  wanted: readonly Pattern[],
  messages: readonly ChatMessage[],
  texts: readonly (string | undefined)[],
  hurry?: AbortSignal,
): Promise<Matched> {
  const sources: Source[] = [];
  const wholes = new Map<number, Whole>();
  const continues = new Map<number, number>();
  const pace = host.pacer();
  for (const [index, message] of messages.entries()) {
    const text = texts[index];
    if (index % 100 === 0) await pace();
    if (text === undefined) continue;
    sources.push(sourceOf(message, text));
    for (const earlier of textsBeforeContinues(message)) {
      continues.set(index, (continues.get(index) ?? 0) + 1);
      sources.push(sourceOf(message, earlier));
    }
    if (wanted.length === 0 || !hasCuts(message)) continue;
    const whole = wholeSource(message, text);
    wholes.set(index, whole);
    sources.push(whole);
  }
  const { patterns, scans } = await scanner.scan(wanted, sources, hurry);
  let next = 0;
  const outgoing = texts.map((text, index): Outgoing | undefined => {
    if (text === undefined) return undefined;
    const scan = scans[next++] ?? NO_MATCH;
    const count = continues.get(index);
    const beforeContinues = count === undefined ? undefined : scans.slice(next, (next += count));
    const source = wholes.get(index);
    return { text, scan, beforeContinues, whole: source && { text: source.read, scan: scans[next++] ?? NO_MATCH } };
  });
  return { outgoing, patterns };
}

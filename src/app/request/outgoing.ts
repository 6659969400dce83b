import { originalText, placeCuts, putBack } from '../../core/chat/cuts';
import { hasCuts } from '../../core/chat/fingerprint';
import type { ChatMessage } from '../../core/chat/message';
import { notesOf } from '../../core/chat/notes';
import { carryScan } from '../../core/contentStripping/carry';
import { NO_MATCH, type Scan } from '../../core/contentStripping/match';
import type { Pattern } from '../../core/contentStripping/pattern';
import type { Outgoing } from '../../core/context/entry';
import { withTidying } from '../../core/spans';
import { sourceOf } from '../kernel/matching/scanner';
import { scanChat, scanIn } from '../kernel/matching/chatScan';
import type { Host } from '../kernel/ports';
import type { Kernel } from '../kernel/kernel';

export interface Matched {
  /** By chat index. */
  outgoing: (Outgoing | undefined)[];
  /** The patterns that ran. */
  patterns: Pattern[];
}

/** The offered text of a message that is stripped in the saved chat, with what was removed put back. */
function wholeOf(message: ChatMessage, scan: Scan, offered: string): Outgoing['whole'] {
  const text = (): string => putBack(offered, placeCuts(offered, notesOf(message.extra))).text;
  if (offered === message.mes) return { text: () => originalText(message), scan };
  return { text, scan: { ...scan, ...carryScan(scan, originalText(message), text()) } };
}

/** The reply's reasoning, if the user has the host put that before its text. */
function reasoningIn(message: ChatMessage, offered: string | undefined): string | undefined {
  const reasoning = message.extra?.reasoning;
  const isAdded = typeof reasoning === 'string' && reasoning !== '' && offered !== message.mes;
  return isAdded && offered?.includes(reasoning) ? reasoning : undefined;
}

/** Adds the blocks that a model drafted in its reasoning, which starts at `at`. The reply's own replace them. */
function withDrafts(scan: Scan, drafts: Scan, text: string, at: number): Scan {
  const moved = drafts.hits.map(({ from, to, rule }) => ({ from: from + at, to: to + at, rule, replaced: true }));
  const hits = [...moved.filter(({ to }) => to <= (scan.hits[0]?.from ?? Infinity)), ...scan.hits];
  return { ...scan, hits, spans: withTidying(text, hits) };
}

/** Finds the chat's blocks in the texts that the host offers. After `hurry` aborts, those not yet reached go whole. */
export async function matchOutgoing(
  { host, scanner }: { host: Pick<Host, 'pacer'> } & Pick<Kernel, 'scanner'>,
  wanted: readonly Pattern[],
  messages: readonly ChatMessage[],
  texts: readonly (string | undefined)[],
  hurry?: AbortSignal,
): Promise<Matched> {
  const pace = host.pacer();
  const { patterns, scans } = await scanChat(scanner, wanted, messages, { signal: hurry, pace });
  const outgoing: (Outgoing | undefined)[] = [];
  for (const [index, message] of messages.entries()) {
    const [text, scan = NO_MATCH] = [texts[index], scans[index]];
    if (index % 100 === 0) await pace();
    if (text === undefined) outgoing.push(undefined);
    else {
      const whole = scan !== NO_MATCH && hasCuts(message) ? wholeOf(message, scan, text) : undefined;
      outgoing.push({ text, scan: scanIn(message, scan, text), whole });
    }
  }
  for (const [index, message] of messages.entries()) {
    const [own, reasoning] = [outgoing[index], reasoningIn(message, texts[index])];
    if (!own || reasoning === undefined) continue;
    const [drafts = NO_MATCH] = (await scanner.scan(patterns, [sourceOf(message, reasoning)], hurry)).scans;
    own.scan = withDrafts(own.scan, drafts, own.text, own.text.indexOf(reasoning));
  }
  return { outgoing, patterns };
}

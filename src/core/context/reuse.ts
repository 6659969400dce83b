import { isReply } from '../chat/message';
import { t } from '../i18n';
import { billedText, isSent } from './entry';
import type { Plan } from './plan';

/** What is remembered of a real request, to compare the next one with. */
export interface SentRequest {
  /** The whole request as one text. */
  text: string;
  memory: string;
  contextSize: number;
  /** The chat messages that reached the model, oldest first. */
  messages: { index: number; text: string; reply: boolean }[];
  /** The indexes that Winnow passed on and the host dropped. */
  dropped: number[];
}

export interface Reuse {
  /** The share of the request, by length, that the one before had already sent. */
  share: number;
  /** What changed the prefix, when that was more than the last exchange. */
  cause?: string;
}

/** @param dropped How many of the oldest planned messages the host dropped. */
export function describeSent(plan: Plan, text: string, dropped: number): SentRequest {
  const sent = plan.entries.filter(isSent);
  return {
    text,
    memory: plan.memory,
    contextSize: plan.contextSize,
    messages: sent
      .slice(dropped)
      .map((entry) => ({ index: entry.index, text: billedText(entry), reply: isReply(entry.message) })),
    dropped: sent.slice(0, dropped).map((entry) => entry.index),
  };
}

/** What the host dropped from the last real request, unless the plan has since changed the room that there is. */
export function stillDropped(last: SentRequest | undefined, plan: Plan): ReadonlySet<number> | undefined {
  if (last?.memory !== plan.memory || last.contextSize !== plan.contextSize) return undefined;
  const unchanged = last.messages.every(({ index }) => isSent(plan.entries[index] ?? { state: 'omitted' }));
  return unchanged ? new Set(last.dropped) : undefined;
}

/** The longest stretch of a message that survives the host's macros and line-end changes. */
const probeOf = (text: string): string =>
  text
    .split(/\{\{.*?\}\}|<[a-z]+>|[\r\n]/i)
    .reduce((longest, part) => (part.trim().length > longest.length ? part.trim() : longest), '');

/** How many of the oldest texts are missing from a prompt that the host built as one string. */
export function countMissing(texts: readonly string[], prompt: string): number {
  let end = prompt.length;
  for (let i = texts.length - 1; i >= 0; i--) {
    const probe = probeOf(texts[i] ?? '');
    end = end < probe.length ? -1 : prompt.lastIndexOf(probe, end - probe.length);
    if (end < 0) return i + 1;
  }
  return 0;
}

function findCause(before: SentRequest, now: SentRequest, shared: number): string | undefined {
  if (before.memory !== now.memory) return t`The memory changed.`;
  const settled = before.messages.slice(
    0,
    Math.max(
      0,
      before.messages.findLastIndex(({ reply }) => reply),
    ),
  );
  const at = settled.findIndex(({ text }, i) => now.messages[i]?.text !== text);
  const changed = settled[at];
  if (changed) {
    const other = now.messages[at];
    if (now.dropped.includes(changed.index)) return t`SillyTavern dropped old messages, because the context is full.`;
    if (other && other.index < changed.index) return t`Message ${other.index} came back into the prompt.`;
    return other?.index === changed.index
      ? t`Message ${changed.index} changed.`
      : t`Message ${changed.index} was left out.`;
  }
  const lastSettled = before.text.lastIndexOf(probeOf(settled.at(-1)?.text ?? ''));
  return settled.length > 0 && shared < lastSettled
    ? t`Text outside the chat changed: the card, World Info, a macro or another extension.`
    : undefined;
}

export function compareRequests(before: SentRequest, now: SentRequest): Reuse {
  let shared = 0;
  while (shared < now.text.length && before.text.charCodeAt(shared) === now.text.charCodeAt(shared)) shared++;
  return { share: shared / Math.max(1, now.text.length), cause: findCause(before, now, shared) };
}

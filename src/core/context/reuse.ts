import { isReply } from '../chat/message';
import { t } from '../i18n';
import { probeOf } from './arrival';
import { billedText, isInHistory } from './entry';
import { isInHead } from './injections';
import type { Plan } from './plan';

/** What is remembered of a real request, to compare the next one with. */
export interface SentRequest {
  /** The whole request as one text. */
  text: string;
  /** The memory and the facts. */
  memory: string;
  cut: number;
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
  const sent = plan.entries.filter(isInHistory);
  return {
    text,
    memory: plan.injections
      .filter(isInHead)
      .map((injected) => injected.text)
      .join(),
    cut: plan.stored.cut.index,
    messages: sent
      .slice(dropped)
      .map((entry) => ({ index: entry.index, text: billedText(entry), reply: isReply(entry.message) })),
    dropped: sent.slice(0, dropped).map((entry) => entry.index),
  };
}

function findCause(before: SentRequest, now: SentRequest, shared: number): string | undefined {
  if (before.memory !== now.memory) return t`The memory changed.`;
  if (now.cut > before.cut) return t`The context was full, so the oldest messages were trimmed.`;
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

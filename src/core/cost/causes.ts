// Names what made a request differ from the one before it earlier than the last exchange.
import { isReply } from '../chat/message';
import { probeOf } from '../context/builtText';
import { billedText, isInHistory } from '../context/entry';
import { isInHead } from '../context/injections';
import type { Plan } from '../context/plan';
import { t } from '../i18n';
import { sharedLength } from './cache';
import type { Unsteady } from './unsteady';

/** What is remembered of a real request, to compare the next one with. */
export interface SentRequest {
  /** The whole request as one text. */
  text: string;
  /** The memory and the facts. */
  memoryText: string;
  cut: number;
  /** The chat messages that reached the model, oldest first. */
  messages: { index: number; text: string; reply: boolean; hasBlock: boolean }[];
  /** The indexes that Winnow passed on and the host dropped. */
  dropped: number[];
  /** The lore that stood above the history. */
  loreOnTop: string;
  /** The first macro in the host's own texts whose value changes by itself. */
  macro: string | undefined;
  unsteady: readonly Unsteady[];
}

export type CauseKind = 'head' | 'message' | 'lore' | 'macro' | 'outside' | 'depth' | 'keep_latest';

export interface Cause {
  kind: CauseKind;
  text: string;
  /** For a message that changed: how many messages of the earlier request stood from it on. */
  depth?: number;
}

const CHANGING_MACRO =
  /\{\{\s*(?:random|roll|time|isotime|date(?:timeformat)?|idle_?duration|lastMessage\w*|last(?:User|Char)Message|getvar|incvar)\b[^{}]{0,30}(?:\}\})?/i;

export const changingMacroIn = (texts: readonly string[]): string | undefined =>
  CHANGING_MACRO.exec(texts.join('\n'))?.[0];

/** @param dropped How many of the oldest planned messages the host dropped. */
export function describePlan(
  plan: Plan,
  dropped: number,
): Pick<SentRequest, 'memoryText' | 'cut' | 'messages' | 'dropped'> {
  const sent = plan.entries.filter(isInHistory);
  return {
    memoryText: plan.injections
      .filter(isInHead)
      .map(({ text }) => text)
      .join(),
    cut: plan.stored.cut.index,
    messages: sent.slice(dropped).map((entry) => ({
      index: entry.index,
      text: billedText(entry),
      reply: isReply(entry.message),
      hasBlock: entry.currentRules !== undefined,
    })),
    dropped: sent.slice(0, dropped).map((entry) => entry.index),
  };
}

function aboveHistory(before: SentRequest, now: SentRequest): Cause {
  if (before.loreOnTop !== now.loreOnTop)
    return { kind: 'lore', text: t`Other lore was switched on, at the top of the request.` };
  return now.macro
    ? { kind: 'macro', text: t`The macro ${now.macro} gave another text, at the top of the request.` }
    : { kind: 'outside', text: t`Text outside the chat changed: the card, a prompt or another extension.` };
}

function inHistory(before: SentRequest, now: SentRequest, at: number): Cause | undefined {
  const [changed, other] = [before.messages[at], now.messages[at]];
  if (!changed) return undefined;
  const cause = (text: string): Cause => ({ kind: 'message', text });
  if (now.dropped.includes(changed.index))
    return cause(t`SillyTavern left out old messages, because the context is full.`);
  if (other && other.index < changed.index) return cause(t`Message ${other.index} came back into the request.`);
  if (other?.index !== changed.index) return cause(t`Message ${changed.index} was left out.`);
  return changed.hasBlock && !other.hasBlock
    ? { kind: 'keep_latest', text: t`Message ${changed.index} lost its block, which had been kept until now.` }
    : { ...cause(t`Message ${changed.index} changed.`), depth: before.messages.length - at };
}

export function findCause(before: SentRequest, now: SentRequest): Cause | undefined {
  if (before.memoryText !== now.memoryText) return { kind: 'head', text: t`The memory changed.` };
  if (now.cut > before.cut)
    return { kind: 'head', text: t`The context was full, so the oldest messages were left out.` };
  const settled = before.messages.slice(
    0,
    Math.max(
      0,
      before.messages.findLastIndex(({ reply }) => reply),
    ),
  );
  const [first, last] = [settled[0], settled.at(-1)];
  if (!first || !last) return undefined;
  const shared = sharedLength(now.text, before.text);
  const changed = inHistory(
    before,
    now,
    settled.findIndex(({ text }, i) => now.messages[i]?.text !== text),
  );
  // The lines before the first message's probe may be where it changed, so only its own start counts as the top.
  const historyStart = before.text.indexOf(probeOf(first.text)) - first.text.indexOf(probeOf(first.text));
  const onTop = shared < historyStart && (now.messages[0]?.index === first.index || before.loreOnTop !== now.loreOnTop);
  if (onTop) return aboveHistory(before, now);
  if (changed) return changed;
  if (shared >= before.text.lastIndexOf(probeOf(last.text))) return undefined;
  const moving = before.unsteady.filter(({ source }) => source !== 'block').sort((a, b) => b.depth - a.depth)[0];
  if (!moving || moving.depth < 2) return aboveHistory(before, now);
  const { depth, source } = moving;
  const texts: Partial<Record<Unsteady['source'], string>> = {
    note: t`The author's note, at depth ${depth}, moved down the chat.`,
    lore: t`Lore at depth ${depth} moved down the chat.`,
    memory: t`The memory, at depth ${depth}, moved down the chat.`,
  };
  return { kind: 'depth', text: texts[source] ?? t`A text that is added at depth ${depth} moved down the chat.` };
}

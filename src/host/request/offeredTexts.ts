// The texts that the host would hand to the interceptor, worked out ahead of a send.
import * as chats from '/scripts/chats.js';
import * as engine from '/scripts/extensions/regex/engine.js';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { context } from '../context';
import { pacer } from '../timing';
import { nextSpeaker } from './speaker';
import { rememberVariables } from './variables';

/** A depth past this, such as 9999, stands for "all". Heeding it would run the scripts on the whole chat every turn. */
const DEEPEST_BOUND = 2000;

/** Any macro but those that a script uses for its match and the two names. */
const MACRO = /\{\{(?!(?:match|user|char)\}\})/i;

interface Titled {
  title?: string;
  append_title?: boolean;
}

const known = new WeakMap<ChatMessage, { saved: string; scripts: string; depth: number; text: string }>();
const files = new WeakMap<ChatMessage, { key: string; text: Promise<string> }>();

/** The host fetches an attached file anew each time, so its text is remembered with the message. */
function filesOf(message: ChatMessage): Promise<string> {
  const attached = message.extra?.files;
  const key = JSON.stringify(attached);
  const last = files.get(message);
  const text = last?.key === key ? last.text : chats.appendFileContent({ extra: { files: attached } }, '');
  files.set(message, { key, text });
  return text;
}

function captionsOf({ extra }: ChatMessage): string {
  if (!extra?.append_title && !extra?.media) return '';
  const titled = [extra, ...(Array.isArray(extra.media) ? extra.media : [])] as (Titled | null)[];
  return titled.map((each) => (each?.append_title && each.title ? `\n\n${each.title}` : '')).join('');
}

/** Returns a function that runs the user's outgoing Regex scripts on a message, once for each result. */
function outgoingScripts(): (message: ChatMessage, depth: number) => string {
  const active = engine
    .getRegexScripts({ allowedOnly: true })
    .filter((script) => script.promptOnly && !script.disabled);
  if (active.length === 0) return textOf;
  const scripts = JSON.stringify([active, context().extensionSettings.disabledExtensions]);
  const bounds = active.flatMap(({ minDepth, maxDepth }) => [Number(minDepth) || 0, (Number(maxDepth) || 0) + 1]);
  const deepest = Math.max(0, ...bounds.filter((bound) => bound <= DEEPEST_BOUND));
  const writesMacros = active.some(({ replaceString }) => MACRO.test(String(replaceString)));
  return (message, realDepth) => {
    const saved = textOf(message);
    const depth = Math.min(realDepth, deepest);
    const last = known.get(message);
    if (last?.saved === saved && last.depth === depth && last.scripts === scripts) return last.text;
    const placement = engine.regex_placement[message.is_user ? 'USER_INPUT' : 'AI_OUTPUT'];
    const restoreVariables = writesMacros || MACRO.test(saved) ? rememberVariables() : undefined;
    const text = engine.getRegexedString(saved, placement, { isPrompt: true, depth: realDepth });
    restoreVariables?.();
    known.set(message, { saved, scripts, depth, text });
    return text;
  };
}

/** Puts the reasoning of the newest replies before them, if the user has asked the host to. In a group, the speaker's. */
function addReasoning(messages: readonly ChatMessage[], texts: string[], newer: number, member?: string): void {
  const { groupId, powerUserSettings } = context();
  const { add_to_prompts, max_additions, prefix, suffix, separator } = powerUserSettings.reasoning;
  if (!add_to_prompts) return;
  const speaker = nextSpeaker(member)?.name;
  const restoreVariables = rememberVariables();
  for (let i = messages.length - 1, left = max_additions; i >= 0 && left > 0; i--) {
    const saved = messages[i]?.extra?.reasoning;
    if (typeof saved !== 'string' || (groupId && messages[i]?.name !== speaker)) continue;
    const depth = messages.length - 1 - i + newer;
    const reasoning = engine.getRegexedString(saved, engine.regex_placement.REASONING, { isPrompt: true, depth });
    if (reasoning === '') continue;
    texts[i] = `${prefix}${reasoning}${suffix}${separator}${texts[i] ?? ''}`;
    left--;
  }
  restoreVariables();
}

export async function offeredTexts(
  messages: readonly ChatMessage[],
  newer: number,
  member?: string,
): Promise<string[]> {
  const scripted = outgoingScripts();
  const pace = pacer();
  const texts: string[] = [];
  for (const [i, message] of messages.entries()) {
    const attached = message.extra?.files ? await filesOf(message) : '';
    texts.push(attached + scripted(message, messages.length - 1 - i + newer) + captionsOf(message));
    if (i % 20 === 0) await pace();
  }
  addReasoning(messages, texts, newer, member);
  return texts;
}

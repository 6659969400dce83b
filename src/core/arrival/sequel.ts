// What a chat hands on to the one that continues it.
import { exchangeStart, isReply, isToolCall, type ChatMessage } from '../chat/message';
import { hasReadableNotes, markEdits } from '../chat/notes';
import type { Range } from '../chat/range';
import { applyEdits, slotExtra, slotsOf } from '../chat/slots';
import type { Pattern } from '../contentStripping/pattern';
import { currentRules, newestCopies } from '../context/currentBlocks';
import type { Outgoing } from '../context/entry';
import { userWords } from '../memory/userWords';
import { allRecaps, isCurrent, isChapter, type Memory } from '../memory/tree';
import type { ChatState } from '../stored/chatState';
import type { Recaps, Chapter } from '../stored/recaps';
import type { Carried } from './prologue';

/** Where the last exchange starts: at the user's message before the newest reply. */
export const lastExchange = (chat: readonly ChatMessage[]): number =>
  exchangeStart(chat, Math.max(0, chat.findLastIndex(isReply)), -1);

/** The indexes of the messages that hold a current block. */
function holdersIn(
  chat: readonly ChatMessage[],
  outgoing: readonly (Outgoing | undefined)[],
  patterns: readonly Pattern[],
): number[] {
  const matched = chat.flatMap((message, index) => {
    const source = outgoing[index];
    if (!source || isToolCall(message)) return [];
    return { index, message, ...(source.whole ?? source).scan, text: source.whole?.text ?? (() => source.text) };
  });
  const wholeMessages = patterns.flatMap((pattern, rule) =>
    newestCopies(
      pattern,
      matched.filter(({ drops }) => drops.includes(rule)),
    ),
  );
  return [...currentRules(patterns, matched).keys(), ...wholeMessages].map(({ index }) => index);
}

/** The messages that hold a current block, now or once the last exchange is swiped or regenerated. */
export function currentBlockHolders(
  chat: readonly ChatMessage[],
  outgoing: readonly (Outgoing | undefined)[],
  patterns: readonly Pattern[],
): number[] {
  return [chat, chat.slice(0, lastExchange(chat))].flatMap((messages) => holdersIn(messages, outgoing, patterns));
}

/** Other tools' summaries, and SillyTavern's links to branches, are about the old chat. */
const LEFT_ON_MESSAGES = ['memory', 'qvink_memory', 'sc_ghosted', 'branches', 'bookmark_link'];

/** @param isTold The prologue tells of it, so no recap of the new chat is to tell it again as if it had just happened. */
export function carriedMessage(message: ChatMessage, isTold: boolean): ChatMessage {
  const copy = JSON.parse(JSON.stringify(message)) as ChatMessage;
  const extras = slotsOf(copy).map(slotExtra);
  for (const extra of extras) for (const key of LEFT_ON_MESSAGES) delete extra?.[key];
  if (!extras.every(hasReadableNotes)) return copy;
  applyEdits(markEdits(copy, 'only', false));
  if (isTold) applyEdits(markEdits(copy, 'exclude', true));
  return copy;
}

/** A chapter as the next chat gets it, with a reference to the messages that it was written from. */
export const carriedChapter = (recap: Chapter, { from, to }: Range, chat: string): Carried => ({
  ...recap,
  from,
  to,
  valid: true,
  origin: recap.prologue ? recap.origin : { chat, from, to },
});

/** The current recaps. Of any other, only what the user wrote in it goes on, as a chapter of its own. */
export function carriedRecaps(memory: Memory, chat: string): Carried[] {
  return allRecaps(memory).flatMap((placed): Carried | [] => {
    const { recap, from, to } = placed;
    if (isCurrent(placed))
      return isChapter(placed) ? carriedChapter(placed.recap, placed, chat) : { ...recap, from, to, valid: true };
    const text = userWords(placed);
    return text === '' ? [] : { level: 'chapter', text, edited: true, from: to, to, valid: true };
  });
}

/** What names the old chat, or counts its messages. The rest, such as its note, lorebook and variables, goes on. */
const LEFT_IN_METADATA = new Set([
  'integrity',
  'main_chat',
  'chat_id_hash',
  'lastInContextMessageId',
  'timedWorldInfo',
  'summaryception',
  'STMemoryBooks',
]);

/** The new chat's metadata. `from` is the old chat's name, and `to` its own. */
export function carriedMetadata(
  metadata: { integrity?: unknown },
  state: ChatState,
  { from, to }: Record<'from' | 'to', string>,
  prologue: Recaps,
): object {
  const { version, disabled_characters, profile, patterns, real_dates } = state;
  // The old chat could do without its memory, since it had the messages.
  const injection = { ...state.injection, enabled: true };
  const settings = { injection, disabled_characters, profile, patterns, real_dates };
  // A fact's source is a message of the old chat.
  const facts = state.facts.map((fact) => ({ ...fact, source: undefined }));
  const integrity = typeof metadata.integrity === 'string' ? metadata.integrity : undefined;
  const links = [...state.links, { name: from, integrity }];
  return {
    ...Object.fromEntries(Object.entries(metadata).filter(([key]) => !LEFT_IN_METADATA.has(key))),
    // SillyTavern replaces the only message of an untainted chat with the card's greeting.
    tainted: true,
    auto_recap: { version, chat_id: to, ...settings, facts, links, ...prologue },
  };
}

/** "The manor - Part 2", then "The manor - Part 3". */
export function sequelName(name: string, isTaken: (name: string) => boolean): string {
  const [, title = name, part = '1'] = /^(.*) - Part (\d{1,6})$/.exec(name) ?? [];
  let number = Number(part) + 1;
  while (isTaken(`${title} - Part ${number}`)) number++;
  return `${title} - Part ${number}`;
}

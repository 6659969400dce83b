// What a chat hands on to the one that continues it.
import { exchangeStart, isReply, isToolCall, type ChatMessage } from '../chat/message';
import { hasReadableNotes, markEdits } from '../chat/notes';
import type { Range } from '../chat/range';
import { applyEdits, slotExtra, slotsOf } from '../chat/slots';
import type { Pattern } from '../contentStripping/pattern';
import { currentRules, newestCopies } from '../context/currentBlocks';
import type { Outgoing } from '../context/entry';
import { detachedFacts } from '../memory/facts';
import type { SceneObject } from '../memory/collectSceneObjects';
import { partsOf } from '../memory/listing';
import { userWords } from '../memory/userWords';
import { allRecaps, isCurrent, isChapter, ancestorsOf, type Memory, type Placed } from '../memory/tree';
import type { Audience } from '../stored/audience';
import type { ChatState } from '../stored/chatState';
import type { Recaps, Chapter } from '../stored/recaps';
import { commonAudience, audienceOf, type Company } from '../story/audience';
import type { Carried } from './prologue';
import { indexesIn } from './summary';
import { linesOf } from '../ledger/chapterLines';
import type { LedgerEdits } from '../stored/ledger';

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

/** The chat that is continued. */
export interface OldChat {
  name: string;
  messages: readonly ChatMessage[];
  company: Company | undefined;
}

/** Who may know a chapter. The next chat lacks its messages, so it is stored there. */
function audienceOfChapter(
  recap: Chapter,
  indexes: readonly number[],
  { messages, company }: OldChat,
): Audience | undefined {
  const read = indexes.flatMap((index, offset) => (offset in recap.unread ? [] : (messages[index] ?? [])));
  return commonAudience([recap.audience, ...read.map((message) => audienceOf(message, company))], company?.members);
}

/** A chapter as the next chat gets it, with a reference to the messages that it was written from. */
export const carriedChapter = (recap: Chapter, { from, to }: Range, old: OldChat): Carried => ({
  ...recap,
  from,
  to,
  valid: true,
  origin: recap.prologue ? recap.origin : { chat: old.name, from, to },
  audience: audienceOfChapter(recap, recap.prologue ? [] : indexesIn({ from, to }), old),
});

/** The current recaps. Of any other, only what the user wrote in it goes on, as a chapter of its own. */
export function carriedRecaps(memory: Memory, old: OldChat): Carried[] {
  const isScattered = (placed: Placed): boolean => isCurrent(placed) && placed.recap.scattered === true;
  return allRecaps(memory).flatMap((placed): Carried | [] => {
    const { recap, from, to, absent } = placed;
    const audience = absent.length > 0 ? { without: [...absent] } : undefined;
    if (!isCurrent(placed)) {
      const text = userWords(placed);
      return text === '' ? [] : { level: 'chapter', text, edited: true, from: to, to, valid: true, audience };
    }
    if (isChapter(placed))
      return carriedChapter({ ...placed.recap, lines: placed.recap.lines && [...linesOf(placed)] }, placed, old);
    // The parts of a scattered recap pass over the long-term summaries under it.
    if (recap.level === 'long_term' && ancestorsOf(placed).some(isScattered)) return [];
    return { ...recap, from, to, valid: true, audience, parts: isScattered(placed) ? partsOf(placed) : undefined };
  });
}

/** For the model, and so not translated. */
const ASIDES = 'Side remarks from earlier in the story:';

/** No recap tells of an aside, so each audience's go on word for word, as a chapter after all others. */
export function carriedAsides(asides: readonly SceneObject[], { messages, company }: OldChat): Carried[] {
  const byAudience = new Map<string, { audience: Audience | undefined; lines: string[] }>();
  for (const { index, name, text } of asides) {
    const audience = commonAudience([messages[index] && audienceOf(messages[index], company)], company?.members);
    const key = JSON.stringify([audience]);
    byAudience.set(key, { audience, lines: [...(byAudience.get(key)?.lines ?? []), `${name}: ${text}`] });
  }
  return Array.from(byAudience.values(), ({ audience, lines }, i) => {
    const place = messages.length + i;
    return { level: 'chapter', text: [ASIDES, ...lines].join('\n'), from: place, to: place, valid: true, audience };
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

/** The metadata of the new chat, which is called `name`. */
export function carriedMetadata(
  metadata: { integrity?: unknown },
  state: ChatState,
  old: OldChat,
  name: string,
  prologue: Recaps & LedgerEdits,
): object {
  const { version, disabled_characters, profile, patterns, real_dates, muted_are_away } = state;
  // The old chat could do without its memory, since it had the messages.
  const injection = { ...state.injection, enabled: true };
  const settings = { injection, disabled_characters, profile, patterns, real_dates, muted_are_away };
  const facts = detachedFacts(state.facts, old.messages, old.company);
  const integrity = typeof metadata.integrity === 'string' ? metadata.integrity : undefined;
  const links = [...state.links, { name: old.name, integrity }];
  return {
    ...Object.fromEntries(Object.entries(metadata).filter(([key]) => !LEFT_IN_METADATA.has(key))),
    // SillyTavern replaces the only message of an untainted chat with the card's greeting.
    tainted: true,
    auto_recap: { version, chat_id: name, ...settings, facts, links, ...prologue },
  };
}

/** "The manor - Part 2", then "The manor - Part 3". */
export function sequelName(name: string, isTaken: (name: string) => boolean): string {
  const [, title = name, part = '1'] = /^(.*) - Part (\d{1,6})$/.exec(name) ?? [];
  let number = Number(part) + 1;
  while (isTaken(`${title} - Part ${number}`)) number++;
  return `${title} - Part ${number}`;
}

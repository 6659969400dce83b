import type { ChatMessage } from '../../chat/message';
import type { Range } from '../../chat/range';
import type { Audience } from '../../stored/audience';
import { isRecord } from '../../stored/repair';
import { indexesIn, wordsOf, type ForeignChat, type Summary } from '../summary';

type BookEntry = Record<string, unknown>;

/** An entry that was written from messages, not from other entries. Older ones do not name their chat. */
interface BookScene extends Range {
  chat: string;
}

const entriesOf = (book: unknown): BookEntry[] =>
  Object.values(isRecord(book) && isRecord(book.entries) ? book.entries : {})
    .filter(isRecord)
    .filter((entry) => entry.stmemorybooks === true);

const sceneOf = ({ STMB_start: from, STMB_end: to, STMB_chatId: chat }: BookEntry): BookScene | undefined =>
  typeof from === 'number' && typeof to === 'number' ? { from, to, chat: wordsOf(chat) } : undefined;

/** A merged entry names its sources, or they name it. Ids are strings in one place and numbers in the other. */
function sourcesOf(merged: BookEntry, entries: readonly BookEntry[]): BookEntry[] {
  const named = new Set(Array.isArray(merged.stmbSourceEntryUids) ? merged.stmbSourceEntryUids.map(String) : []);
  const id = String(merged.uid);
  return entries.filter(
    ({ uid, disabledBySummaryId, disabledByArcId }) =>
      named.has(String(uid)) || String(disabledBySummaryId ?? disabledByArcId) === id,
  );
}

/** An entry and all that it was merged from, down the tiers. */
function familyOf(entry: BookEntry, entries: readonly BookEntry[]): BookEntry[] {
  const family = new Set([entry]);
  for (const member of family)
    if (!sceneOf(member)) for (const source of sourcesOf(member, entries)) family.add(source);
  return [...family];
}

/**
 * The name that this chat had before it was renamed: that of the only other chat whose scenes end just where this one's
 * begin or, if it has none, at the last message that the tool says it has processed.
 */
function formerName(scenes: readonly BookScene[], { name, isBranch, metadata }: ForeignChat): string | undefined {
  const starts = scenes.filter(({ chat }) => chat === name).map(({ from }) => from);
  const processed = isRecord(metadata.STMemoryBooks) ? metadata.STMemoryBooks.highestMemoryProcessed : undefined;
  const end = starts.length > 0 ? Math.min(...starts) - 1 : processed;
  const ends = new Map<string, number>();
  for (const { chat, to } of scenes) if (chat !== '') ends.set(chat, Math.max(to, ends.get(chat) ?? 0));
  const fitting = [...ends.keys()].filter((chat) => ends.get(chat) === end);
  // A branch may have gone its own way anywhere in its parent's scenes.
  return fitting.length === 1 && !isBranch ? fitting[0] : undefined;
}

/** World Info's character filter names members by their avatar file, less its ending. */
function filterOf({ characterFilter: filter }: BookEntry): Audience | undefined {
  if (!isRecord(filter) || !Array.isArray(filter.names) || filter.names.length === 0) return undefined;
  const avatars = filter.names.map((name) => `${String(name)}.png`);
  return filter.isExclude === true ? { without: avatars } : { only: avatars };
}

function summariesIn(entries: readonly BookEntry[], chat: ForeignChat): Summary[] {
  const scenesOf = (some: readonly BookEntry[]): BookScene[] => some.flatMap((entry) => sceneOf(entry) ?? []);
  const names = ['', chat.name, formerName(scenesOf(entries), chat)];
  const families = entries
    .filter(({ disable, content }) => disable !== true && wordsOf(content) !== '')
    .map((entry) => ({ entry, family: familyOf(entry, entries) }))
    .filter(
      ({ family }) => scenesOf(family).length > 0 && scenesOf(family).every((scene) => names.includes(scene.chat)),
    );
  // The user may have left the sources of a merged entry switched on.
  const mergedAway = new Set(families.flatMap(({ family }) => family.slice(1)));
  return families
    .filter(({ entry }) => !mergedAway.has(entry))
    .map(({ entry, family }) => {
      const scenes = scenesOf(family);
      const from = Math.min(...scenes.map((scene) => scene.from));
      const to = Math.max(...scenes.map((scene) => scene.to));
      const missed = indexesIn({ from: Math.max(0, from), to: Math.min(to, chat.messages.length - 1) }).filter(
        (index) => !scenes.some((scene) => scene.from <= index && index <= scene.to),
      );
      // Titles open with the entry's number, as in "[ARC 001] - Into the marsh".
      const title = wordsOf(entry.comment).replace(/^(?:\[[^\]]*\]|\d+)\s*-\s*/, '');
      return { text: wordsOf(entry.content), title, from, to, missed, audience: filterOf(entry) };
    });
}

/** The tool hides what it has summarised, by default all but this many messages at the end. */
const LEFT_IN_VIEW = 2;

/**
 * Deleting messages moves the hidden ones, but not the tool's ranges, so the last then reaches into messages that it never
 * read. It is cut back to where the hiding says it ends. If that is too soon, a few messages are only recapped again.
 */
function afterDeletions(summaries: Summary[], messages: readonly ChatMessage[]): Summary[] {
  const end = Math.max(...summaries.map(({ to }) => to));
  // A range past the chat's end stays, to be refused.
  if (end >= messages.length) return summaries;
  const hidden = messages.slice(0, end + 1).findLastIndex((message) => message.is_system);
  return summaries.map((summary) => {
    const { from, to, missed } = summary;
    const last = hidden + LEFT_IN_VIEW;
    // A hidden message here and there, such as a comment, is not the tool's doing.
    const wasHidden = from < hidden && messages.slice(from, hidden).every((message) => message.is_system);
    if (to < end || to <= last || !wasHidden) return summary;
    return { ...summary, to: last, missed: missed?.filter((index) => index <= last) };
  });
}

/** Memory Books writes entries into a lorebook, which other chats may share. */
export async function readMemoryBooks(chat: ForeignChat): Promise<Summary[]> {
  const books = await chat.lorebooks();
  const summaries = books.map((book) => summariesIn(entriesOf(book), chat)).find(({ length }) => length > 0);
  return summaries ? afterDeletions(summaries, chat.messages) : [];
}

/** Where the book may be: locked to the character, chosen by hand for the chat, or bound to the chat. */
export function lorebookNames(metadata: Record<string, unknown>, settings: unknown, owner: string): string[] {
  const at = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);
  const lock = at(at(settings, 'characterMemoryBookLocks'), owner);
  const manual = [at(lock, 'lorebookName'), at(metadata.STMemoryBooks, 'manualLorebook')];
  const isAutomatic = at(at(settings, 'moduleSettings'), 'manualModeEnabled') === false;
  const names = isAutomatic ? [metadata.world_info, ...manual] : [...manual, metadata.world_info];
  return [...new Set(names.filter((name): name is string => typeof name === 'string' && name !== ''))];
}

/** The texts of a book's summaries that World Info may send. */
export const switchedOn = (book: unknown): string[] =>
  entriesOf(book).flatMap(({ disable, content }) => (disable === true ? [] : wordsOf(content)));

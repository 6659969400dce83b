// The blocks of a whole chat. The request, recaps, recall, status, folding and stripping all take them from here.
import { continuesOf } from '../../../core/chat/continues';
import { cutsOf, putBack } from '../../../core/chat/cuts';
import { fingerprint, hasCuts } from '../../../core/chat/fingerprint';
import { isToolCall, textOf, type ChatMessage } from '../../../core/chat/message';
import { changeNotes } from '../../../core/chat/notes';
import { slotExtra, slotText, type Slot } from '../../../core/chat/slots';
import { carryScan, withoutCuts } from '../../../core/contentStripping/carry';
import { sortCopies, type Page } from '../../../core/contentStripping/copies';
import { NO_MATCH, type Scan } from '../../../core/contentStripping/match';
import { roleOf, type Pattern } from '../../../core/contentStripping/pattern';
import { sourceOf, type Scanner, type Source } from './scanner';
import type { Pace } from '../../../core/pace';

export interface ChatScan {
  /** The patterns that ran. The scans refer to positions in this list. */
  patterns: Pattern[];
  /** For each message, the blocks in its `originalText`. `scanIn` finds them in its other texts. */
  scans: Scan[];
  /** The same for each of the swipes that were asked for. */
  swipeScans: Map<Slot, Scan>;
}

export interface ChatScanOptions {
  /** Once it aborts, texts that have not been matched yet count as having no block. */
  signal?: AbortSignal;
  /** For text whose result is kept: rejects with `PatternsSuspended` unless every valid pattern ran. */
  strict?: boolean;
  swipes?: readonly Slot[];
  pace?: Pace;
}

/** One text of a message as it was written, with what has to be matched for it. */
interface Written {
  slot: Slot;
  /** What the rest was worked out from. */
  saved: string;
  notes: unknown;
  text: () => string;
  /** The text itself, then what it was before each continue. */
  sources: Source[];
  lengths: number[];
  page?: Page;
}

/** Messages handled between two chances to pause. */
const STEP = 100;

const written = new WeakMap<ChatMessage, Written>();

function readSlot(slot: Slot): Written {
  const { message } = slot;
  const [saved, notes] = [slotText(slot), slotExtra(slot)?.winnow];
  const cuts = notes === undefined ? [] : cutsOf(slot);
  // A stripped message's whole text is made only when it is needed, so that a long chat is not held twice.
  const text = (): string => putBack(saved, cuts).text;
  const source =
    slot.swipe === undefined && cuts.length > 0
      ? { key: `\0${fingerprint(message)}`, read: text, role: roleOf(message) }
      : sourceOf(message, text());
  const lengths = continuesOf(slot);
  const earlier = lengths.map((length) => sourceOf(message, text().slice(0, length)));
  return { slot, saved, notes, text, sources: [source, ...earlier], lengths };
}

function readMessage(message: ChatMessage): Written {
  const last = written.get(message);
  const isSame = last?.saved === textOf(message) && last.notes === message.extra?.winnow;
  if (isSame && last.page?.isReply === isReplyText(message)) return last;
  const fresh = readSlot({ message });
  written.set(message, fresh);
  return fresh;
}

const isReplyText = (message: ChatMessage): boolean => !message.is_user && !isToolCall(message);

function pageOf(own: Written, [scan = NO_MATCH, ...earlier]: Scan[]): Page {
  const { slot, text, lengths, page } = own;
  const speaker = typeof slot.message.name === 'string' ? slot.message.name : '';
  if (page?.scan === scan && page.speaker === speaker && page.continues.every((one, i) => one.scan === earlier[i]))
    return page;
  const continues = lengths.map((length, i) => ({ length, scan: earlier[i] ?? NO_MATCH }));
  const aside = slot.swipe !== undefined;
  return (own.page = { speaker, isReply: isReplyText(slot.message), text, scan, continues, aside });
}

const lastSorted = new WeakMap<Scanner, { key: string; replies: readonly Page[]; scanOf: (page: Page) => Scan }>();

/** The replies are sorted once after each change to them, so a send that only adds the user's message need not. */
async function sortOnce(scanner: Scanner, patterns: Pattern[], pages: Page[], pace: Pace): Promise<Scan[]> {
  const [key, last, replies] = [
    JSON.stringify(patterns),
    lastSorted.get(scanner),
    pages.filter((page) => page.isReply),
  ];
  const isSame = last?.key === key && last.replies.length === replies.length;
  if (isSame && replies.every((page, i) => page === last.replies[i])) return pages.map(last.scanOf);
  const scanOf = await sortCopies(patterns, replies, pace);
  lastSorted.set(scanner, { key, replies, scanOf });
  return pages.map(scanOf);
}

/** Runs the patterns over the messages as they were written, and leaves out the matches that are story. */
export async function scanChat(
  scanner: Scanner,
  wanted: readonly Pattern[],
  messages: readonly ChatMessage[],
  { signal, strict, swipes = [], pace = scanner.pacer() }: ChatScanOptions = {},
): Promise<ChatScan> {
  if (wanted.length === 0) return { patterns: [], scans: messages.map(() => NO_MATCH), swipeScans: new Map() };
  const swipesOf = new Map<ChatMessage, Slot[]>();
  for (const slot of swipes) swipesOf.set(slot.message, [...(swipesOf.get(slot.message) ?? []), slot]);
  const texts: Written[] = [];
  for (const [index, message] of messages.entries()) {
    if (index % STEP === 0) await pace();
    texts.push(readMessage(message));
    for (const slot of swipesOf.get(message) ?? []) texts.push(readSlot(slot));
  }
  const sources = texts.flatMap((own) => own.sources);
  const { patterns, scans } = await (strict
    ? scanner.scanStrictly(wanted, sources)
    : scanner.scan(wanted, sources, signal));
  let next = 0;
  const pages = texts.map((own) => pageOf(own, scans.slice(next, (next += own.sources.length))));
  const sorted = await sortOnce(scanner, patterns, pages, pace);
  const result: ChatScan = { patterns, scans: [], swipeScans: new Map() };
  texts.forEach(({ slot, text }, i) => {
    const isShowing = slot.swipe !== undefined && text() === readMessage(slot.message).text();
    const scan = (isShowing ? result.scans.at(-1) : sorted[i]) ?? NO_MATCH;
    if (slot.swipe === undefined) result.scans.push(scan);
    else result.swipeScans.set(slot, scan);
  });
  return result;
}

/** The blocks that are still in a slot's saved text, given those of its text as it was written. */
export function savedScan(slot: Slot, scan: Scan): Scan {
  const cuts = scan.hits.length > 0 ? cutsOf(slot) : [];
  return cuts.length > 0 ? withoutCuts(scan, slotText(slot), cuts) : scan;
}

const carried = new WeakMap<ChatMessage, { from: Scan; saved: string; text: string; scan: Scan }>();

/** The message's blocks in `text`: its saved text, or what Regex scripts and attachments have made of that. */
export function scanIn(message: ChatMessage, scan: Scan, text = textOf(message)): Scan {
  const saved = textOf(message);
  if (scan.hits.length === 0 || (text === saved && !hasCuts(message))) return scan;
  const last = carried.get(message);
  if (last?.from === scan && last.saved === saved && last.text === text) return last.scan;
  const moved = carryScan(savedScan({ message }, scan), saved, text);
  carried.set(message, { from: scan, saved, text, scan: moved });
  return moved;
}

/** The message as a recap or recall is to read it: whole, if a look-alike may once have been stripped from it. */
export function withStory(message: ChatMessage, { lookAlikes }: Scan = NO_MATCH): ChatMessage {
  if (!lookAlikes?.length || !hasCuts(message)) return message;
  const winnow = changeNotes(message.extra, { cuts: undefined });
  return { ...message, mes: readMessage(message).text(), extra: { ...message.extra, winnow } };
}

// Turns messages and notes into the text that is searched and quoted.
import { mayHaveAttachments } from '../../core/chat/attachments';
import { textOf, type ChatMessage, type Extra } from '../../core/chat/message';
import { NO_MATCH, type Scan } from '../../core/contentStripping/match';
import { namesOf, speakerOf } from '../../core/memory/cast';
import type { CorpusSource } from '../../core/recall/corpus';
import type { RecallNote } from '../../core/recall/notes';
import { mergeSpans, removeSpans, type Span } from '../../core/spans';
import { realDate, type Moment } from '../../core/status/storyTime';
import { absentAt } from '../../core/story/audience';
import { scanChat, scanIn, withStory } from '../kernel/matching/chatScan';
import type { Session } from '../kernel/session';
import { messageReader } from '../recapCalls/scene';
import { momentsIn } from '../status/moments';
import { scanForStatus } from '../status/readings';

/** A message that is to be in the index. */
export interface MessageItem {
  message: ChatMessage;
  index: number;
  /** As they are saved. When one of these changes, the message is indexed anew. */
  text: string;
  speaker: string;
  attached: string;
}

/** On a drawn message SillyTavern makes `file` a getter that logs a stack trace, a millisecond each. A copy lacks it. */
const plainExtra = ({ extra }: ChatMessage): Extra => ({ ...extra });

function attachedTo(message: ChatMessage): string {
  if (!mayHaveAttachments(message)) return '';
  const extra = plainExtra(message);
  // Only what tells one attachment from another: a picture or a file may be stored in the message whole.
  const telling = ['name', 'size', 'title', 'append_title'];
  return JSON.stringify([extra.files, extra.file, extra.media, extra], telling);
}

export const messageItem = ({ message, index }: Pick<MessageItem, 'message' | 'index'>): MessageItem => ({
  message,
  index,
  text: textOf(message),
  speaker: message.name,
  attached: attachedTo(message),
});

/** With no story time, "last July" can only mean the real one. The day is left out: any number would match it. */
function settingOf(moment: Moment | undefined, sentAt: number): string {
  const time = moment?.time ?? realDate(sentAt)?.split(' ').slice(-2).join(' ');
  return `${time ?? ''} ${moment?.place ?? ''}`;
}

const withoutBlocks = (text: string, { drops, spans }: Scan, more: readonly Span[] = []): string =>
  drops.length > 0 ? '' : removeSpans(text, mergeSpans([...spans, ...more]));

/**
 * For each text of the user's, the blocks that they quoted in it. A found pattern leaves those in the history, but
 * quoted from the past they would be a stale copy. Other patterns for replies may match story, so they are not run.
 */
async function quotedBlocks(session: Session, texts: readonly string[]): Promise<Span[][]> {
  const wanted = session.patterns();
  if (!wanted.some(({ shape }) => shape)) return [];
  const { patterns, scans } = await session.scanner.scanStrictly(wanted, texts);
  return scans.map(({ hits }) => hits.filter(({ rule }) => patterns[rule]?.shape));
}

/** A message as it may be quoted, with the story time at which it stands. */
export interface DatedSource extends CorpusSource {
  time?: string;
}

/** The stretch of a chat that is read, and goes to the worker, at once. */
const LOT = 100;

/** Splits items that are in story order into runs that lie close together. */
function lotsOf(items: readonly MessageItem[]): MessageItem[][] {
  const lots: MessageItem[][] = [];
  for (const item of items) {
    const lot = lots.at(-1);
    if (lot?.[0] && item.index - lot[0].index < LOT) lot.push(item);
    else lots.push([item]);
  }
  return lots;
}

/**
 * Reads a chat's items, which must be in story order, a lot at a time: what the chat model would have read, without any
 * block. Rejects with `PatternsSuspended` if blocks cannot be told from story.
 */
export async function* readMessages(
  session: Session,
  items: readonly MessageItem[],
): AsyncGenerator<[MessageItem[], DatedSource[]]> {
  if (items.length === 0) return;
  const { host } = session;
  const [read, pace, names] = [messageReader(host), host.pacer(), namesOf(host.cast())];
  const messages = [...session.chat.messages];
  // A message that has been deleted or edited since is read as it was.
  const positionOf = ({ message, index, text }: MessageItem): number =>
    messages[index] === message && textOf(message) === text ? index : messages.push({ ...message, mes: text }) - 1;
  const positions = new Map(items.map((item) => [item, positionOf(item)]));
  const written = (await scanChat(session.scanner, session.patterns(), messages, { strict: true })).scans;
  const status = await scanForStatus(session);
  // The index serves every member of a group, so a message that some did not see dates no other.
  const { company } = session.rules();
  const isSecret = (index: number): boolean =>
    status.messages[index] !== undefined && absentAt(status.messages[index], company).length > 0;
  for (const lot of lotsOf(items)) {
    const outgoing: { text: string; scan: Scan; isUser: boolean }[] = [];
    for (const item of lot) {
      const scan = written[positions.get(item) ?? -1] ?? NO_MATCH;
      const message = withStory({ ...item.message, mes: item.text, extra: plainExtra(item.message) }, scan);
      const text = await read(message);
      outgoing.push({ text, scan: scanIn(message, scan, text), isUser: Boolean(message.is_user) });
      await pace();
    }
    const quoted = await quotedBlocks(
      session,
      outgoing.map(({ text, isUser }) => (isUser ? text : '')),
    );
    const from = lot[0]?.index ?? 0;
    const moments = await momentsIn(session, status, { from, to: lot.at(-1)?.index ?? 0 }, isSecret);
    const sources: DatedSource[] = [];
    for (const [i, { message, index }] of lot.entries()) {
      const [{ text = '', scan = NO_MATCH } = {}, moment] = [outgoing[i], moments[index - from]];
      const setting = settingOf(moment, host.sentAt(message));
      sources.push({
        text: withoutBlocks(text, scan, quoted[i]),
        speaker: speakerOf(message, names),
        setting,
        time: moment?.time,
      });
      await pace();
    }
    yield [lot, sources];
  }
}

/** Notes as they may be quoted, a lot at a time. A model may have copied a block into a chapter. */
export async function* readNotes(
  session: Session,
  notes: readonly RecallNote[],
): AsyncGenerator<[RecallNote[], CorpusSource[]]> {
  for (let from = 0; from < notes.length; from += LOT) {
    const lot = notes.slice(from, from + LOT);
    const { scans } = await session.scanner.scanStrictly(
      session.patterns(),
      lot.map(({ text }) => text),
    );
    yield [
      lot,
      lot.map(({ text, cues = '' }, i) => ({
        text: withoutBlocks(text, scans[i] ?? NO_MATCH),
        speaker: '',
        setting: cues,
      })),
    ];
  }
}

import { mayHaveAttachments } from '../../core/chat/attachments';
import { textOf, type ChatMessage, type Extra } from '../../core/chat/message';
import { NO_MATCH, type Scan } from '../../core/contentStripping/match';
import { mergeSpans, removeSpans, type Span } from '../../core/spans';
import type { Scope } from '../../core/recall/scope';
import type { Source } from '../../core/recall/corpus';
import { realDate, type Moment } from '../../core/status/storyTime';
import type { Session } from '../kernel/session';
import { messageReader } from '../recapCalls/scene';
import { scanChat, scanIn, withStory } from '../kernel/matching/chatScan';
import { momentsOf } from '../status';

/** A message or a chapter that is to be in the index. */
export interface Item {
  /** What it is known by from one request to the next: the message itself, or the chapter's id. */
  key: ChatMessage | string;
  index: number;
  /** As they are saved. When one of these changes, the item is indexed anew. */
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

export const messageItem = ({ message, index }: Scope['lost'][number]): Item => ({
  key: message,
  index,
  text: textOf(message),
  // Imported chats hold messages without a name.
  speaker: typeof message.name === 'string' ? message.name : '',
  attached: attachedTo(message),
});

export const chapterItem = ({ recap, from }: Scope['chapters'][number]): Item => ({
  key: recap.id,
  index: from,
  text: recap.text,
  speaker: '',
  attached: '',
});

/** With no story time, "last July" can only mean the real one. The day is left out: any number would match it. */
function settingOf(moment: Moment | undefined, sentAt: number): string {
  const time = moment?.time ?? realDate(sentAt)?.split(' ').slice(-2).join(' ');
  return `${time ?? ''} ${moment?.place ?? ''}`;
}

/**
 * For each item, the blocks that a user quoted in it. A found pattern leaves those in the history, but quoted from the
 * past they would be a stale copy. Other patterns for replies may match story, so they are not run.
 */
async function quotedBlocks(session: Session, items: readonly Item[], texts: readonly string[]): Promise<Span[][]> {
  const wanted = session.patterns();
  if (!wanted.some(({ shape }) => shape)) return [];
  const sources = items.map(({ key }, i) => (typeof key !== 'string' && key.is_user ? (texts[i] ?? '') : ''));
  const { patterns, scans } = await session.scanner.scanStrictly(wanted, sources);
  return scans.map(({ hits }) => hits.filter(({ rule }) => patterns[rule]?.shape));
}

/**
 * The items as they may be quoted: what the chat model would have read, without any block. They must be in story
 * order. Rejects with `PatternsSuspended` if blocks cannot be told from story.
 */
export async function readItems(session: Session, items: readonly Item[]): Promise<Source[]> {
  const { host } = session;
  const read = messageReader(host);
  const pace = host.pacer();
  const [patterns, messages] = [session.patterns(), [...session.chat.messages]];
  // An item whose message has been deleted or edited since is read as it was.
  const positions = items.map(({ key, index, text }) => {
    if (typeof key === 'string' || (messages[index] === key && textOf(key) === text)) return index;
    return messages.push({ ...key, mes: text }) - 1;
  });
  const written = (await scanChat(session.scanner, patterns, messages, { strict: true })).scans;
  const chapters = items.filter(({ key }) => typeof key === 'string').map(({ text }) => text);
  const ofChapters = (await session.scanner.scanStrictly(patterns, chapters)).scans.values();
  const scans: (Scan | undefined)[] = [];
  const texts: string[] = [];
  for (const [i, { key, text }] of items.entries()) {
    const index = positions[i] ?? -1;
    if (typeof key === 'string') {
      texts.push(text);
      scans.push(ofChapters.next().value);
    } else {
      const scan = written[index] ?? NO_MATCH;
      const message = withStory(messages[index] ?? key, scan);
      texts.push(await read({ ...message, extra: plainExtra(message) }));
      scans.push(scanIn(message, scan, texts[i]));
    }
    await pace();
  }
  const quoted = await quotedBlocks(session, items, texts);
  // A chapter of the prologue stands before message 0, and has no moment.
  const from = Math.max(0, items[0]?.index ?? 0);
  const moments = await momentsOf(session, { from, to: Math.max(0, items.at(-1)?.index ?? 0) });
  const sources: Source[] = [];
  for (const [i, { key, index, speaker }] of items.entries()) {
    const { drops, spans } = scans[i] ?? NO_MATCH;
    const text = drops.length > 0 ? '' : removeSpans(texts[i] ?? '', mergeSpans([...spans, ...(quoted[i] ?? [])]));
    const setting = settingOf(moments[index - from], typeof key === 'string' ? 0 : host.sentAt(key));
    sources.push({ text, speaker, setting });
    await pace();
  }
  return sources;
}

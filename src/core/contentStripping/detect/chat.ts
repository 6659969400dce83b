import type { Span } from '../../spans';
import { hasWords, readLines, withoutTags, type Line } from './lines';

/** What the finders read. */
export interface Chat {
  replies: readonly string[];
  lines: readonly (readonly Line[])[];
  /** The lines of all replies that are not plainly prose. */
  structured: readonly Line[];
  speakers: readonly string[];
  /** The fewest replies that must hold a block. */
  needed: number;
  /** The user pointed at the text, so it need not recur, change or stand apart from story. */
  chosen: boolean;
  /** For each reply, 1 at every character that an accepted pattern removes. */
  taken: readonly Uint8Array[];
}

/** One occurrence of a block. */
export interface Copy extends Span {
  reply: number;
}

/** A pattern, and the copies that it was made from. */
export interface Candidate {
  name: string;
  pattern: string;
  copies: readonly Copy[];
  reasoning?: boolean;
}

export function readChat(replies: readonly string[], speakers: readonly string[], chosen: boolean): Chat {
  const lines = replies.map(readLines);
  return {
    replies,
    lines,
    structured: lines.flatMap((own) => own.filter((line) => line.kind !== 'prose')),
    speakers: speakers.flatMap((name) => [name.trim(), name.trim().split(' ')[0] ?? '']).filter(Boolean),
    needed: chosen ? 1 : replies.length <= 5 ? 2 : 3,
    chosen,
    taken: replies.map((reply) => new Uint8Array(reply.length)),
  };
}

export function textOf(chat: Chat, copy: Copy): string {
  return chat.replies[copy.reply]?.slice(copy.from, copy.to) ?? '';
}

export function isTaken(chat: Chat, copy: Copy): boolean {
  const taken = chat.taken[copy.reply];
  for (let i = copy.from; i < copy.to; i++) if (taken?.[i]) return true;
  return false;
}

export function isSpeaker(chat: Chat, label: string): boolean {
  return chat.speakers.some((name) => name.toLowerCase() === label.toLowerCase());
}

/** Whether story stands before the copy, and after it. Other blocks are not story. */
export function storyAround(chat: Chat, { reply, from, to }: Copy): { before: boolean; after: boolean } {
  const text = chat.replies[reply] ?? '';
  const hasStory = (start: number, end: number): boolean => {
    let rest = '';
    for (let i = start; i < end && rest.length < 400; i++) if (!chat.taken[reply]?.[i]) rest += text.charAt(i);
    return hasWords(withoutTags(rest));
  };
  return { before: hasStory(0, from), after: hasStory(to, text.length) };
}

/** Whether the copy opens or ends a reply that also holds story. */
export function atEdge(chat: Chat, copy: Copy): boolean {
  const { before, after } = storyAround(chat, copy);
  return before !== after;
}

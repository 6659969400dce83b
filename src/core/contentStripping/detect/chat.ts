import type { Span } from '../../spans';

/** Stands for a character that belongs to a block which has been dealt with. */
export const TAKEN = '\0';
/** Twice may be chance, except in a chat too short to show more. */
export const FEWEST_REPLIES = 3;
const SHORT_CHAT = 5;

/** What the finders read. */
export interface Chat {
  replies: readonly string[];
  /** The replies, with `TAKEN` in place of what earlier finders have dealt with. Positions stay the same. */
  open: string[];
  /** The speakers' full and first names, in lower case. */
  speakers: ReadonlySet<string>;
  /** The fewest replies that must hold a block. */
  needed: number;
  /** The user pointed at the text, so it need not recur, change or stand apart from story. */
  chosen: boolean;
}

/** One occurrence of a block. */
export interface Copy extends Span {
  reply: number;
}

export function readChat(replies: readonly string[], speakers: readonly string[], chosen: boolean): Chat {
  const names = speakers.map((name) => name.trim().toLowerCase());
  return {
    replies,
    open: [...replies],
    speakers: new Set(names.flatMap((name) => [name, name.split(' ')[0] ?? '']).filter(Boolean)),
    needed: chosen ? 1 : FEWEST_REPLIES - (replies.length <= SHORT_CHAT ? 1 : 0),
    chosen,
  };
}

export const textOf = (chat: Chat, { reply, from, to }: Copy): string => chat.replies[reply]?.slice(from, to) ?? '';

export function isTaken(chat: Chat, { reply, from, to }: Copy): boolean {
  return chat.open[reply]?.slice(from, to).includes(TAKEN) ?? false;
}

/** Puts the copies out of later finders' reach. Those of one reply must come in order. */
export function take(chat: Chat, copies: readonly Copy[]): void {
  const pieces = new Map<number, { text: string; at: number }>();
  for (const { reply, from, to } of copies) {
    const { text, at } = pieces.get(reply) ?? { text: '', at: 0 };
    if (from < at) continue;
    pieces.set(reply, { text: text + (chat.open[reply]?.slice(at, from) ?? '') + TAKEN.repeat(to - from), at: to });
  }
  for (const [reply, { text, at }] of pieces) chat.open[reply] = text + (chat.open[reply]?.slice(at) ?? '');
}

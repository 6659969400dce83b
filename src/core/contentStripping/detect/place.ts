// Where in its reply a block stands.
import { groupBy } from '../../groupBy';
import { TAKEN, type Chat, type Copy } from './chat';
import { countReplies, HALF, NEARLY_ALL, share } from './stats';
import { hasWords, isSentence, withoutTags, wordCount } from './text';

/** What a reply holds beside one copy. Blocks that have been dealt with do not count. */
export interface Surroundings {
  /** Words of story before the copy, and after it. */
  before: number;
  after: number;
  /** Nothing at all, not even another block. */
  empty: boolean;
}

/** The words of a text's lines that end as sentences or quotations. */
function storyWords(text: string): number {
  const lines = withoutTags(text).replaceAll(TAKEN, '').split('\n');
  return wordCount(lines.filter((line) => isSentence(line) || /["”」*]\s?$/.test(line.slice(-2))).join(' '));
}

export function surroundings(chat: Chat, { reply, from, to }: Copy): Surroundings {
  const text = chat.open[reply] ?? '';
  const [head, tail] = [text.slice(0, from), text.slice(to)];
  const empty = !(head + tail).includes(TAKEN) && !hasWords(withoutTags(head + tail));
  return { before: storyWords(head), after: storyWords(tail), empty };
}

/** The end of the story that the block keeps to, if any. */
export function edgeOf({ around }: { around: readonly Surroundings[] }): 'start' | 'end' | undefined {
  if (share(around, ({ after }) => after === 0) >= NEARLY_ALL) return 'end';
  return share(around, ({ before }) => before === 0) >= NEARLY_ALL ? 'start' : undefined;
}

/** The copies at the end of the reply where most replies have one. The others are look-alikes, unless they are as usual. */
export function inPlace<C extends Copy>(chat: Chat, copies: readonly C[]): readonly C[] {
  const replies = [...groupBy(copies, ({ reply }) => String(reply)).values()];
  const atEdge = (own: C[], isEnd: boolean): C[] => {
    const text = chat.open[own[0]?.reply ?? 0] ?? '';
    const gap = (i: number): string => text.slice(own[i - 1]?.to ?? 0, own[i]?.from);
    const isApart = (i: number): boolean => hasWords(withoutTags(gap(i)));
    const at = isEnd ? own.findLastIndex((_, i) => isApart(i + 1)) + 1 : own.findIndex((_, i) => isApart(i));
    return isEnd ? own.slice(at) : own.slice(0, at < 0 ? own.length : at);
  };
  const edges = [true, false].map((isEnd) => replies.flatMap((own) => atEdge(own, isEnd)));
  const placed = new Set(edges.filter((some) => countReplies(some) > replies.length * HALF).flat());
  const others = copies.filter((copy) => !placed.has(copy));
  return placed.size === 0 || countReplies(others) >= replies.length * NEARLY_ALL
    ? copies
    : copies.filter((copy) => placed.has(copy));
}

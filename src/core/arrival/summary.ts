// The one shape in which every other tool's summaries are read.
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import type { Audience } from '../stored/audience';
import type { Pace } from '../pace';

export const TOOLS = ['summarize', 'qvink', 'summaryception', 'memorybooks'] as const;
export type Tool = (typeof TOOLS)[number];

export const TOOL_NAMES: Record<Tool, string> = {
  summarize: 'Summarize',
  qvink: 'qvink MessageSummarize',
  summaryception: 'Summaryception',
  memorybooks: 'Memory Books',
};

/** Another tool's summary of some messages. The range is as the tool stored it, and may not fit the chat. */
export interface Summary extends Range {
  text: string;
  title?: string;
  /** The user wrote or changed it. */
  edited?: boolean;
  /** The user told the tool never to forget it. */
  remembered?: boolean;
  /** The indexes in its range of messages that it does not tell of. */
  missed?: number[];
  /** In a group, who may know it. */
  audience?: Audience;
}

/** A chat as the readers see it. They change none of it. */
export interface ForeignChat {
  name: string;
  /** It was branched from another chat, so what was copied from there may tell of messages that it never had. */
  isBranch: boolean;
  messages: readonly ChatMessage[];
  metadata: Record<string, unknown>;
  /** The lorebooks in which Memory Books may keep this chat's summaries, the likeliest first. */
  lorebooks: () => Promise<unknown[]>;
  /** SillyTavern's `getStringHash`. */
  hash: (text: string) => number;
  pace: Pace;
}

export type Reader = (chat: ForeignChat) => Summary[] | Promise<Summary[]>;

/** The text of a stored value, or nothing if it is no text. */
export const wordsOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

export const indexesIn = ({ from, to }: Range): number[] =>
  Array.from({ length: Math.max(0, to - from + 1) }, (_, offset) => from + offset);

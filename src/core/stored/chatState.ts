import * as v from 'valibot';
import { field, group, listOf, openStored, text, toggle, whole, type Opened, type Repaired } from './repair';

const CHAT_STATE_VERSION = 1;

const count = v.pipe(v.number(), v.integer(), v.minValue(0));

const recap = {
  id: v.string(),
  text: v.string(),
  tokens: count,
  /** Of what the recap was made from: its messages' fingerprints, or its sources' texts. */
  hash: v.string(),
  edited: v.optional(v.boolean()),
};

const ChapterSchema = v.pipe(
  v.looseObject({
    ...recap,
    level: v.literal('chapter'),
    /** Where its messages stood when the memory was last written. */
    from: count,
    to: count,
    /** The first message's fingerprint, to find the chapter again after earlier messages come or go. */
    first: v.string(),
    /** The messages that the model was not shown: offset from `from`, to the reason. */
    unread: v.record(v.string(), v.string()),
    /** Whether the cut-off has passed it. A scene's recap waits for the next compaction. */
    live: v.boolean(),
    /** Made under rules that have since changed. */
    stale: v.optional(v.boolean()),
  }),
  v.check((chapter) => chapter.from <= chapter.to),
);

const MergedSchema = v.looseObject({
  ...recap,
  level: v.picklist(['section', 'long_term']),
  sources: v.pipe(v.array(v.string()), v.nonEmpty()),
});

export type Chapter = v.InferOutput<typeof ChapterSchema>;
export type Merged = v.InferOutput<typeof MergedSchema>;
export type Recap = Chapter | Merged;
export type Level = Recap['level'];

const repairChatState = group({
  version: whole(CHAT_STATE_VERSION, 1),
  /** The chat's name when this was written. Another name now means a rename or a branch. */
  chat_id: text(),
  injection: group({
    enabled: toggle(true),
    position: field(v.picklist([0, 1, 2]), 0),
    depth: whole(0, 0, 10_000),
    scan: toggle(true),
    role: field(v.picklist(['system', 'user', 'assistant']), 'system'),
  }),
  chapters: listOf(ChapterSchema),
  /** Sources come before what is built on them. */
  merged: listOf(MergedSchema),
  /** A compaction has begun and not ended, so it resumes when the chat opens. */
  compacting: toggle(false),
  /** The chat's length when the model last looked for a scene break. */
  scanned: whole(0),
  /** Where `max_chat_tokens` last cut, and under which budget. */
  trim: group({ budget: whole(0), index: whole(0), first: text() }),
  disabled_characters: listOf(v.string()),
  profile: text(),
});

export type ChatState = Repaired<typeof repairChatState>;
export type Injection = ChatState['injection'];
export type Trim = ChatState['trim'];
export type Recaps = Pick<ChatState, 'chapters' | 'merged'>;

export const openChatState = (raw: unknown): Opened<ChatState> => openStored(repairChatState, raw, CHAT_STATE_VERSION);

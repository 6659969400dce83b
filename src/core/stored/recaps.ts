import * as v from 'valibot';
import { listOf, whole } from './repair';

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

export interface Recaps {
  chapters: Chapter[];
  merged: Merged[];
}

/** The memory's part of the chat state. */
export const MEMORY_FIELDS = {
  chapters: listOf(ChapterSchema),
  /** Sources come before what is built on them. */
  merged: listOf(MergedSchema),
  /** The chat's length when the model last looked for a scene break. */
  scanned: whole(0),
};

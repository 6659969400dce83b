import * as v from 'valibot';
import { AudienceSchema } from './audience';
import { field, listOf, whole } from './repair';

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
/** A message's index, or a place in the prologue, which counts back from -1. */
const position = v.pipe(v.number(), v.integer());
const flag = v.optional(v.boolean());
const words = v.optional(v.string());

const recap = {
  id: v.string(),
  text: v.string(),
  tokens: count,
  /** Of what the recap was written from: its messages, or its sources' texts. */
  hash: v.string(),
  /** The user wrote some or all of the text. */
  edited: flag,
  /** The model's text before the user's first edit. Without it, all of an edited text counts as the user's. */
  original: words,
  /** The sentences that the user has taken out of the text. Recaps above and below it may still hold them. */
  struck: v.optional(v.array(v.string())),
  /** In a group, who may know it, where its messages no longer show that: in a prologue, or while it awaits a repair. */
  audience: v.optional(AudienceSchema),
  /** Why the user should look at what the model wrote. */
  doubt: words,
  /** It has changed, and a recap that is built on it has not been written again since. */
  revised: flag,
};

/** What holds of a subject from a chapter on, such as Mira | whereabouts | jailed. The value "-" ends the topic. */
export const LedgerLineSchema = v.object({
  subject: v.string(),
  topic: v.string(),
  value: v.string(),
  /** Other words that a later turn might use when the line matters. They are searched, and never sent. */
  cues: v.string(),
  /** The user wrote it. */
  own: flag,
});

const ChapterSchema = v.pipe(
  v.looseObject({
    ...recap,
    level: v.literal('chapter'),
    /** Where its messages stood when the memory was last written. */
    from: count,
    to: count,
    /** A print of each of its messages, joined. Chapters of format 1 have none until they are found valid. */
    prints: v.optional(v.pipe(v.string(), v.regex(/^(?:[0-9a-z]{5})+$/))),
    /** The prints of the few messages that came next, which show where it ends when its own last one has gone. */
    after: words,
    /** Format 1: the first message's fingerprint, by which a chapter without prints is found. */
    first: words,
    /** The messages that the model was not shown: offset from `from`, to the reason. */
    unread: v.record(v.string(), v.string()),
    /** Whether the cut-off has passed it. A scene's recap waits for the next compaction. */
    live: v.boolean(),
    /** Made under rules that have since changed. */
    stale: flag,
    /** Its last messages were deleted, and their prints dropped so that new messages are not taken for them. */
    truncated: flag,
    /** Offsets of messages that it, or a recap built on it, has yet to take in, although their prints match. */
    amended: v.optional(v.array(count)),
    /** The user has called it right, although its messages do not all have the same audience. */
    uncut: flag,
    /** A scene break stood on its last message. */
    ended: flag,
    /** It tells of the story before this chat, and has no messages. Its place in the list is its place in the story. */
    prologue: flag,
    /** For a chapter of the prologue, the messages of an earlier chat that it was written from, if they are known. */
    origin: v.optional(v.object({ chat: v.string(), from: count, to: count })),
    /** The tool whose summary it was. Winnow's rules on what a recap reads did not apply to it. */
    adopted: words,
    title: words,
    /** Sentences from an earlier release, another tool or a prompt with `Facts:`. The ledger shows them until they are kept. */
    suggestions: v.optional(v.array(v.string())),
    /** The ledger lines that were written with it. */
    lines: v.optional(v.array(LedgerLineSchema)),
    /** Story time at its first and last message, and its place. */
    since: words,
    until: words,
    place: words,
  }),
  v.check((chapter) => chapter.from <= chapter.to),
);

const MergedSchema = v.looseObject({
  ...recap,
  level: v.picklist(['section', 'long_term']),
  sources: v.pipe(v.array(v.string()), v.nonEmpty()),
  /** The hash of the messages for which the user said that it is right, whatever becomes of its sources. */
  vouched: words,
  /** It passes over scenes between its sources, which had another audience. */
  scattered: flag,
  /** Why it is withheld, once its sources have been written anew and no longer show that. */
  withheld: words,
});

/** Messages whose recap failed. Automatic work passes over them while they stay as they were. */
const FailureSchema = v.looseObject({
  level: v.picklist(['chapter', 'section', 'long_term']),
  from: position,
  to: position,
  hash: v.string(),
  error: v.string(),
  /** The messages have chapters, which were to be cut anew. */
  recut: flag,
});

/** Why automatic recaps are not running. */
const PauseSchema = v.looseObject({
  /** `passing` and `lasting` are failures that waiting may, or cannot, cure. */
  reason: v.picklist(['declined', 'cancelled', 'passing', 'lasting']),
  error: words,
  /** What was running, so that Retry does the same. */
  task: words,
  /** The chat's length at the time. */
  at: count,
  /** For how many messages it rests. Without it, the pause lasts until the user acts. */
  rest: v.optional(count),
});

export type LedgerLine = v.InferOutput<typeof LedgerLineSchema>;
export type Chapter = v.InferOutput<typeof ChapterSchema>;
export type Merged = v.InferOutput<typeof MergedSchema>;
export type Recap = Chapter | Merged;
export type Level = Recap['level'];
export type Failure = v.InferOutput<typeof FailureSchema>;
export type Pause = v.InferOutput<typeof PauseSchema>;

export interface Recaps {
  chapters: Chapter[];
  merged: Merged[];
}

/** The memory's part of the chat state. */
export const MEMORY_FIELDS = {
  chapters: listOf(ChapterSchema),
  /** Sources come before what is built on them. */
  merged: listOf(MergedSchema),
  failures: listOf(FailureSchema),
  pause: field<Pause | null>(v.nullable(PauseSchema), null),
  /** The chat's length when the model last looked for a scene break. */
  scanned: whole(0),
};

// What the user has done to the ledger. The model's lines are stored with their chapters.
import * as v from 'valibot';
import { AudienceSchema } from './audience';
import { listOf } from './repair';

const id = v.string();
const topic = { subject: v.string(), topic: v.string() };

const OwnLineSchema = v.looseObject({
  id,
  ...topic,
  value: v.string(),
  /**
   * The chat's newest message when the user wrote the line: its index then, and its fingerprint. Only a chapter that
   * reaches past it can replace the line. Without a source, the line is from before this chat.
   */
  source: v.optional(v.object({ index: v.number(), hash: v.string() })),
  /** Who knew the line that it replaced. A secret stays one, whatever becomes of its chapter. */
  audience: v.optional(AudienceSchema),
});

const PinSchema = v.looseObject({ id, ...topic });

/** Lines about `name` count as lines about `into`. */
const JoinSchema = v.looseObject({ id, name: v.string(), into: v.string() });

/** The ledger's part of the chat state. Each list is oldest first. */
export const LEDGER_FIELDS = {
  own_lines: listOf(OwnLineSchema),
  pinned_lines: listOf(PinSchema),
  joined_names: listOf(JoinSchema),
};

/** The same in an export. */
export const LedgerEditsSchema = v.object({
  own_lines: v.array(OwnLineSchema),
  pinned_lines: v.array(PinSchema),
  joined_names: v.array(JoinSchema),
});

export type LedgerEdits = v.InferOutput<typeof LedgerEditsSchema>;
export type OwnLine = v.InferOutput<typeof OwnLineSchema>;
export type NameJoin = v.InferOutput<typeof JoinSchema>;
export type LedgerTopic = Pick<OwnLine, 'subject' | 'topic'>;

export const NO_LEDGER_EDITS: LedgerEdits = { own_lines: [], pinned_lines: [], joined_names: [] };

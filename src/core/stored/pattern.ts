import { v4 as uuid } from 'uuid';
import * as v from 'valibot';

export const MODES = ['match', 'line', 'message'] as const;
export type Mode = (typeof MODES)[number];

/** Whose messages a pattern runs on. */
export const APPLIES_TO = ['all', 'replies', 'user'] as const;
export type AppliesTo = (typeof APPLIES_TO)[number];

/** What decides a pattern's matches. */
export interface Rule {
  pattern: string;
  flags: string;
  mode?: Mode;
  applies_to?: AppliesTo;
}

/** A pattern before it has an identity: a preset, a proposal, an imported script. */
export interface PatternDraft extends Rule {
  name: string;
  enabled?: boolean;
  keep_latest?: number;
  /** `keep_latest` counts for each speaker of a group. */
  per_speaker?: boolean;
  /** Messages at a lower depth are left alone. The message being answered is at depth 0, as for a Regex script. */
  min_depth?: number;
  /** The found block that `pattern` and `flags` were compiled from. It comes from a file: check it before use. */
  shape?: unknown;
}

export interface Pattern extends PatternDraft {
  id: string;
  enabled: boolean;
}

export const PatternSchema = v.looseObject({
  id: v.optional(v.string(), () => uuid()),
  name: v.optional(v.string(), ''),
  pattern: v.string(),
  flags: v.optional(v.string(), 'g'),
  enabled: v.optional(v.boolean(), true),
  mode: v.optional(v.picklist(MODES)),
  keep_latest: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  applies_to: v.optional(v.picklist(APPLIES_TO)),
  per_speaker: v.optional(v.boolean()),
  min_depth: v.optional(v.pipe(v.number(), v.integer(), v.minValue(0))),
  shape: v.optional(v.unknown()),
});

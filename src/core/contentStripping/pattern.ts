import { v4 as uuid } from 'uuid';
import { describeError } from '../errors';
import { hashText } from '../hash';
import { t } from '../i18n';

export const MODES = ['match', 'line', 'message'] as const;
export type Mode = (typeof MODES)[number];

/** What decides a pattern's matches. */
export interface Rule {
  pattern: string;
  flags: string;
  mode?: Mode;
}

/** A pattern before it has an identity: a preset, a proposal, an imported script. */
export interface PatternDraft extends Rule {
  name: string;
  enabled?: boolean;
  keep_latest?: number;
}

export interface Pattern extends PatternDraft {
  id: string;
  enabled: boolean;
}

export const LIMITS = { patternsPerScope: 200, patternLength: 10_000, nameLength: 200, keepLatest: 1000 };

export const keepLatest = (pattern: PatternDraft): number => pattern.keep_latest ?? 1;

/** Equal for two rules exactly when they match alike. */
export function ruleKey(rule: Rule): string {
  return JSON.stringify([rule.pattern, Array.from(rule.flags).sort().join(''), rule.mode ?? 'match']);
}

/** Changes whenever the result of stripping could. Names, ids and disabled patterns do not count. */
export function getPatternHash(patterns: readonly (Rule & { enabled?: boolean })[]): string {
  const enabled = patterns.filter((pattern) => pattern.enabled !== false);
  return hashText(enabled.map(ruleKey).join('\n'));
}

/** Why the rule cannot run, or undefined when it can. */
export function ruleError(rule: Rule): string | undefined {
  if (rule.pattern === '') return t`The pattern is empty.`;
  if (rule.pattern.length > LIMITS.patternLength) {
    return t`The pattern has ${rule.pattern.length} characters; the limit is ${LIMITS.patternLength}.`;
  }
  try {
    new RegExp(rule.pattern, rule.flags);
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}

/** Why the draft cannot be stored, or undefined when it can. */
export function draftError(draft: PatternDraft): string | undefined {
  const keep = keepLatest(draft);
  if (!Number.isInteger(keep) || keep < 0 || keep > LIMITS.keepLatest) {
    return t`The number of copies to keep must be a whole number from 0 to ${LIMITS.keepLatest}.`;
  }
  return ruleError(draft);
}

/** Gives a draft an identity. Throws the reason when the draft is unusable. */
export function createPattern(draft: PatternDraft): Pattern {
  const error = draftError(draft);
  if (error) throw new Error(error);
  const { pattern, flags, mode, keep_latest, enabled = true } = draft;
  return {
    id: uuid(),
    name: (draft.name.trim() || pattern).slice(0, LIMITS.nameLength),
    pattern,
    flags,
    enabled,
    ...(mode && { mode }),
    ...(keep_latest !== undefined && { keep_latest }),
  };
}

/** Reads what a user typed: a bare source with the given flags, or `/source/flags`. */
export function typedRule(input: string, flags: string): Rule {
  const literal = /^\/(.+)\/([gimsuv]*)$/s.exec(input);
  return { pattern: literal?.[1] ?? input, flags: literal?.[2] ? literal[2] : flags };
}

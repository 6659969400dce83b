import { v4 as uuid } from 'uuid';
import { describeError } from '../errors';
import { hashText } from '../hash';
import { t } from '../i18n';
import type { AppliesTo, Pattern, PatternDraft, Rule } from '../stored/pattern';

export { APPLIES_TO, MODES } from '../stored/pattern';
export type { AppliesTo, Mode, Pattern, PatternDraft, Rule } from '../stored/pattern';

/** Which side of the chat a message is on. As in SillyTavern's Regex scripts, a narrator's counts as a reply. */
export type Role = Exclude<AppliesTo, 'all'>;

export const LIMITS = {
  patternsPerScope: 200,
  patternLength: 10_000,
  nameLength: 200,
  keepLatest: 1000,
  minDepth: 100_000,
};

export const keepLatest = (pattern: PatternDraft): number => pattern.keep_latest ?? 1;

export const roleOf = (message: { is_user?: boolean }): Role => (message.is_user ? 'user' : 'replies');

/** Whether the rule runs on a message of that role. Every rule runs on a text that has none. */
export function appliesTo({ applies_to = 'all' }: Rule, role: Role | undefined): boolean {
  return applies_to === 'all' || role === undefined || applies_to === role;
}

/** Equal for two rules exactly when their regexes are the same, whatever they remove and from whom. */
export const regexKey = ({ pattern, flags }: Rule): string => ruleKey({ pattern, flags });

/** Equal for two rules exactly when they match alike. Stored hashes are made of it, so `all` adds nothing. */
export function ruleKey({ pattern, flags, mode = 'match', applies_to = 'all' }: Rule): string {
  const key = [pattern, Array.from(flags).sort().join(''), mode];
  return JSON.stringify(applies_to === 'all' ? key : [...key, applies_to]);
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
  const { min_depth: depth = 0 } = draft;
  if (!Number.isInteger(depth) || depth < 0 || depth > LIMITS.minDepth) {
    return t`The number of messages to leave alone must be a whole number from 0 to ${LIMITS.minDepth}.`;
  }
  return ruleError(draft);
}

/** Gives a draft an identity. Throws the reason when the draft is unusable. */
export function createPattern(draft: PatternDraft): Pattern {
  const error = draftError(draft);
  if (error) throw new Error(error);
  const { pattern, flags, mode, applies_to, keep_latest, per_speaker, min_depth, shape, enabled = true } = draft;
  return {
    id: uuid(),
    name: (draft.name.trim() || pattern).slice(0, LIMITS.nameLength),
    pattern,
    flags,
    enabled,
    ...(mode && { mode }),
    ...(applies_to && { applies_to }),
    ...(keep_latest !== undefined && { keep_latest }),
    ...(per_speaker !== undefined && { per_speaker }),
    ...(min_depth !== undefined && { min_depth }),
    ...(shape !== undefined && { shape }),
  };
}

/** The pattern or draft with changes. Once its regex is another, its shape no longer describes it and is dropped. */
export function editPattern<P extends PatternDraft>(pattern: P, changes: Partial<PatternDraft>): P {
  const edited = { ...pattern, ...changes };
  if (edited.shape === pattern.shape && regexKey(edited) !== regexKey(pattern)) delete edited.shape;
  return edited;
}

/** Reads what a user typed: a bare source with the given flags, or `/source/flags`. */
export function typedRule(input: string, flags: string): Rule {
  const literal = /^\/(.+)\/([gimsuv]*)$/s.exec(input);
  return { pattern: literal?.[1] ?? input, flags: literal?.[2] ? literal[2] : flags };
}

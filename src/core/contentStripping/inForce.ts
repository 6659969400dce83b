import { t } from '../i18n';
import type { Stripping } from '../stored/settings';
import { shortened } from '../shortened';
import { ruleKey, type Pattern } from './pattern';
import { resolveActivePatterns, scopeInForce, scopeName, SCOPES, type Place, type Scope } from './scopes';

/** The one list that counts in a chat, and the patterns of it that are switched on. */
export interface InForce {
  scope: Scope;
  patterns: readonly Pattern[];
}

/** What a change to a list means for the open chat. */
export interface Effect {
  /** A warning when the change does nothing here, stops other patterns, or leaves nothing stripping. */
  level: 'success' | 'warning';
  text: string;
  /** Patterns that ran here until the changed list took the place of theirs. */
  stopped: Pattern[];
}

/** Enough to recognise a list by, and few enough for a toast. */
const MOST_NAMES = 5;
const LONGEST_NAME = 40;

export const inForce = (stripping: Stripping, place: Place | undefined): InForce => ({
  scope: scopeInForce(stripping, place),
  patterns: resolveActivePatterns(stripping, place),
});

export const outranks = (scope: Scope, other: Scope): boolean => SCOPES.indexOf(scope) > SCOPES.indexOf(other);

function namesOf(patterns: readonly Pattern[]): string {
  const names = patterns.slice(0, MOST_NAMES).map(({ name, pattern }) => shortened(name || pattern, LONGEST_NAME));
  return patterns.length > MOST_NAMES
    ? t`${names.join(', ')} and ${patterns.length - MOST_NAMES} more`
    : names.join(', ');
}

/** Describes a change to the list of the scope `changed`, given what was in force before it. */
export function effectOf(stripping: Stripping, place: Place | undefined, changed: Scope, before: InForce): Effect {
  const { scope, patterns } = inForce(stripping, place);
  const running = new Set(patterns.map(ruleKey));
  const stopped = outranks(scope, before.scope) ? before.patterns.filter((old) => !running.has(ruleKey(old))) : [];
  const warnings = [
    outranks(scope, changed) &&
      t`This changes nothing in this chat, where the ${scopeName(scope)} list hides the ${scopeName(changed)} list.`,
    stopped.length > 0 &&
      t`The ${scopeName(scope)} list replaces the ${scopeName(before.scope)} list, so these no longer run here: ${namesOf(stopped)}.`,
    patterns.length === 0 && t`No pattern is in force here, so nothing is stripped.`,
    patterns.length > 0 &&
      !stripping.apply_to_prompt &&
      t`Stripping the request is switched off in Winnow's settings, so the model still gets the old blocks.`,
  ].filter((sentence) => sentence !== false);
  const list = patterns.length > 0 ? [t`In force here, from the ${scopeName(scope)} list: ${namesOf(patterns)}.`] : [];
  return { level: warnings.length > 0 ? 'warning' : 'success', text: [...warnings, ...list].join(' '), stopped };
}

import type { Effect } from '../../core/contentStripping/inForce';
import type { PatternDraft } from '../../core/contentStripping/pattern';
import type { Scope } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { activeScope, addBesideActive, listPatterns, updatePattern, withEffect, type Lists } from '../patterns/lists';
import type { Finding } from './finding';

/** Where accepted findings go unless the user says otherwise: the character, or the chat if its list hides that. */
export function scopeForFindings(app: Lists): Scope {
  return !app.chat ? 'global' : activeScope(app) === 'chat' ? 'chat' : 'character';
}

function draftOf({ name, pattern, flags, shape, applies_to, keep_latest, per_speaker }: Finding): PatternDraft {
  return { name, pattern, flags, shape, applies_to, keep_latest, per_speaker };
}

/**
 * Adds findings to a scope, and says what is then in force. One that mends a pattern takes that pattern's place in the
 * list in force, and keeps what the user set on it.
 */
export function acceptFindings(app: Lists, scope: Scope, findings: readonly Finding[]): Effect & { changed: number } {
  const active = activeScope(app);
  const inForce = listPatterns(app, active);
  const mends = findings.flatMap((found) => {
    const old = inForce.find(({ id }) => id === found.mends?.id);
    return old ? [{ found, old }] : [];
  });
  // As a chat grows, the same block gives a slightly different regex. The list needs no second one.
  const added = findings.filter(
    (found) =>
      !mends.some((mend) => mend.found === found) &&
      !(scope === active && inForce.some(({ id }) => id === found.coveredBy?.id)),
  );
  const { result: changed, effect } = withEffect(app, added.length > 0 || mends.length === 0 ? scope : active, () => {
    for (const { found, old } of mends) {
      const { pattern, flags, shape } = found;
      updatePattern(app, active, old, { name: old.name, pattern, flags, shape });
    }
    return mends.length + (added.length > 0 ? addBesideActive(app, scope, added.map(draftOf)) : 0);
  });
  if (effect.level === 'warning') return { ...effect, changed };
  const done = changed === 0 ? t`Nothing new was added.` : changed === mends.length ? t`Mended.` : t`Added.`;
  return { ...effect, changed, text: `${done} ${effect.text}` };
}

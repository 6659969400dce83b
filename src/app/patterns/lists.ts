import { effectOf, inForce, outranks, type Effect } from '../../core/contentStripping/inForce';
import {
  createPattern,
  editPattern,
  LIMITS,
  ruleKey,
  type Pattern,
  type PatternDraft,
} from '../../core/contentStripping/pattern';
import { findPreset, PRESETS } from '../../core/contentStripping/presets';
import {
  addToList,
  copyOfList,
  patternsIn,
  scopeInForce,
  setPatterns,
  type Scope,
} from '../../core/contentStripping/scopes';
import { importEntries, type Import } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import type { Kernel } from '../kernel/kernel';
import { carryList } from './follow';

export type Lists = Pick<Kernel, 'store' | 'chat' | 'attempt'>;

export const listPatterns = (app: Lists, scope: Scope): Pattern[] =>
  patternsIn(app.store.settings().content_stripping, scope, app.chat);

export const activeScope = (app: Lists): Scope => scopeInForce(app.store.settings().content_stripping, app.chat);

export function changePatterns(app: Lists, scope: Scope, change: (list: Pattern[]) => Pattern[]): void {
  const { chat, store } = app;
  store.changeSettings(({ content_stripping }) =>
    setPatterns(content_stripping, scope, chat, change(listPatterns(app, scope))),
  );
  if (scope === 'chat' && chat && carryList(app, chat)) void app.attempt(() => store.saveState(chat, {}));
}

/** Runs `change`, which edits the scope's list, and says what is in force afterwards. Show that to the user. */
export function withEffect<T>(app: Lists, scope: Scope, change: () => T): { result: T; effect: Effect } {
  const before = inForce(app.store.settings().content_stripping, app.chat);
  const result = change();
  return { result, effect: effectOf(app.store.settings().content_stripping, app.chat, scope, before) };
}

/**
 * Adds the drafts that the scope lacks and switches on those that it holds unticked, and returns how many that was.
 * Throws, changing nothing, if one is unusable.
 */
export function addPatterns(app: Lists, scope: Scope, drafts: readonly PatternDraft[]): number {
  const list = [...listPatterns(app, scope)];
  const changed = drafts.map(createPattern).filter((pattern) => addToList(list, pattern) !== 'present');
  changePatterns(app, scope, () => list);
  return changed.length;
}

/** As `addPatterns`, but a first list, which would replace the one in force, starts as a copy of that one. */
export function addBesideActive(app: Lists, scope: Scope, drafts: readonly PatternDraft[]): number {
  const active = activeScope(app);
  if (drafts.length === 0 || !outranks(scope, active)) return addPatterns(app, scope, drafts);
  const list = copyOfList(listPatterns(app, active));
  const changed = drafts.map(createPattern).filter((pattern) => addToList(list, pattern) !== 'present');
  changePatterns(app, scope, () => list);
  return changed.length;
}

/** Saves an edit. A pattern that was deleted meanwhile is added again. */
export function updatePattern(app: Lists, scope: Scope, pattern: Pattern, changes: PatternDraft): void {
  const list = listPatterns(app, scope);
  const index = list.findIndex(({ id }) => id === pattern.id);
  const old = list[index] ?? pattern;
  const draft = editPattern(old, changes);
  const edited = { ...draft, name: createPattern(draft).name };
  const key = ruleKey(edited);
  if (list.some((other) => other !== old && ruleKey(other) === key) && (index < 0 || key !== ruleKey(old)))
    throw new Error(t`It is already in this list.`);
  changePatterns(app, scope, () => (index < 0 ? [...list, edited] : list.with(index, edited)));
}

/** Undoes a deletion, and returns whether it had to: the user may have added the same rule again since. */
export function restorePattern(app: Lists, scope: Scope, pattern: Pattern, index: number): boolean {
  if (listPatterns(app, scope).some((other) => ruleKey(other) === ruleKey(pattern))) return false;
  changePatterns(app, scope, (list) => list.toSpliced(index, 0, pattern));
  return true;
}

export function presetDraft(id: string): PatternDraft {
  const preset = findPreset(id);
  if (!preset)
    throw new Error(
      t`There is no preset "${shortened(id, LIMITS.nameLength)}". The presets are: ${PRESETS.map((p) => p.id).join(', ')}`,
    );
  return { name: preset.name(), pattern: preset.pattern, flags: preset.flags, keep_latest: preset.keep_latest };
}

export function removePattern(app: Lists, scope: Scope, nameOrId: string): void {
  const list = listPatterns(app, scope);
  const doomed = list.find(({ id }) => id === nameOrId) ?? list.find(({ name }) => name === nameOrId);
  if (!doomed) throw new Error(t`This scope has no pattern "${shortened(nameOrId, LIMITS.nameLength)}".`);
  changePatterns(app, scope, () => list.filter((pattern) => pattern !== doomed));
}

export function importPatterns(app: Lists, scope: Scope, entries: readonly unknown[]): Import {
  const result = importEntries(entries, listPatterns(app, scope));
  if (result.added.length > 0) changePatterns(app, scope, () => result.list);
  return result;
}

/** The list that a card's own script goes to. In Global it would run in other characters' chats too. */
export const scopeForCard = (scope: Scope): Scope => (scope === 'global' ? 'character' : scope);

/** Imports the installed Regex scripts: those of the open card into its list, and the others into `scope`. */
export function importScripts(app: Lists, scope: Scope, others: readonly unknown[], card: readonly unknown[]): Import {
  if (scope !== 'global' || card.length === 0) return importPatterns(app, scope, [...others, ...card]);
  const first = importPatterns(app, scope, others);
  const own = listPatterns(app, 'character');
  // A first character list replaces the global one, so it starts as a copy of that.
  const second = importEntries(card, own.length > 0 ? own : copyOfList(first.list));
  if (second.added.length > 0) changePatterns(app, 'character', () => second.list);
  const reason = t`It is the card's own script, so it went to the Character list.`;
  return {
    ...first,
    added: [...first.added, ...second.added],
    skipped: [...first.skipped, ...second.skipped],
    notes: [...first.notes, ...second.added.map(({ name }) => ({ name, reason })), ...second.notes],
    offers: [...first.offers, ...second.offers],
  };
}

import { createPattern, ruleKey, type Pattern, type PatternDraft } from '../../core/contentStripping/pattern';
import { findPreset, PRESETS } from '../../core/contentStripping/presets';
import { patternsIn, scopeInForce, setPatterns, type Scope } from '../../core/contentStripping/scopes';
import { importEntries, type Import } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import type { Winnow } from '../winnow';

export const listPatterns = (app: Winnow, scope: Scope): Pattern[] =>
  patternsIn(app.store.settings().content_stripping, scope, app.chat);

export const activeScope = (app: Winnow): Scope => scopeInForce(app.store.settings().content_stripping, app.chat);

export function changePatterns(app: Winnow, scope: Scope, change: (list: Pattern[]) => Pattern[]): void {
  const { chat, store } = app;
  store.changeSettings(({ content_stripping }) =>
    setPatterns(content_stripping, scope, chat, change(listPatterns(app, scope))),
  );
  // Some hosts announce no chat renames. A chat that holds its own name can still find its list afterwards.
  if (scope === 'chat' && chat && store.isWritable(chat) && store.state(chat).chat_id !== chat.id) {
    void app.attempt(() => store.saveState(chat, {}));
  }
}

/** Adds the drafts that the scope lacks, and returns how many that was. Throws, adding none, if one is unusable. */
export function addPatterns(app: Winnow, scope: Scope, drafts: readonly PatternDraft[]): number {
  const present = new Set(listPatterns(app, scope).map(ruleKey));
  const added = drafts
    .map(createPattern)
    .filter((pattern) => !present.has(ruleKey(pattern)) && present.add(ruleKey(pattern)));
  changePatterns(app, scope, (list) => [...list, ...added]);
  return added.length;
}

export function presetDraft(id: string): PatternDraft {
  const preset = findPreset(id);
  if (!preset) throw new Error(t`There is no preset "${id}". The presets are: ${PRESETS.map((p) => p.id).join(', ')}`);
  return { name: preset.name(), pattern: preset.pattern, flags: preset.flags, keep_latest: preset.keep_latest };
}

export function removePattern(app: Winnow, scope: Scope, nameOrId: string): void {
  const list = listPatterns(app, scope);
  const doomed = list.find(({ id }) => id === nameOrId) ?? list.find(({ name }) => name === nameOrId);
  if (!doomed) throw new Error(t`This scope has no pattern "${nameOrId}".`);
  changePatterns(app, scope, () => list.filter((pattern) => pattern !== doomed));
}

export function importPatterns(app: Winnow, scope: Scope, entries: readonly unknown[]): Import {
  const result = importEntries(entries, listPatterns(app, scope));
  if (result.added.length > 0) changePatterns(app, scope, (list) => [...list, ...result.added]);
  return result;
}

import {
  activeScope,
  addPatterns,
  listPatterns,
  presetDraft,
  updatePattern,
  withEffect,
} from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import type { Effect } from '../../core/contentStripping/inForce';
import type { Pattern, PatternDraft } from '../../core/contentStripping/pattern';
import { PRESETS } from '../../core/contentStripping/presets';
import { scopeName, SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { openDialog } from '../dialog';
import { showFindBlocks } from '../blocks/dialog';
import { button, fill, h, hint, row, warning } from '../dom';
import { patternForm } from './form';
import { patternRow, type Editor } from './rows';
import { patternTester } from './tester';
import { transferControls } from './transfer';

function scopeNote(app: Winnow, scope: Scope): HTMLElement {
  const inForce = activeScope(app);
  const rank = SCOPES.indexOf(scope) - SCOPES.indexOf(inForce);
  if (rank < 0) return warning(t`The ${scopeName(inForce)} list is in force, and hides this one in this chat.`);
  if (rank > 0)
    return hint(t`The ${scopeName(inForce)} list is in force. A pattern added here replaces that whole list.`);
  return hint(t`The ${scopeName(inForce)} list is in force.`);
}

export function showPatternEditor(app: Winnow): void {
  let scope = activeScope(app);
  /** The list that holds the pattern in the form. The user may open another tab before saving. */
  let editedIn = scope;
  let drawn = '';
  const tabs = h('div', { class: 'winnow-row', role: 'group', 'aria-label': t`Scope` });
  const note = h('div', { class: 'scope-note' });
  const list = h('div');
  const effectNote = h('div', { class: 'pattern-effect', role: 'status' });
  const outcome = h('div', { class: 'pattern-outcome', role: 'status' });

  const editor: Editor = {
    app,
    scope: () => scope,
    async act(work) {
      try {
        fill(outcome, ...(await work()));
      } catch (error) {
        fill(outcome, warning(describeError(error)));
      }
      draw(true);
    },
    change(changed, work) {
      fill(effectNote);
      const { result, effect } = withEffect(app, changed, work);
      showEffect(changed, effect);
      return result;
    },
  };
  const showEffect = (changed: Scope, { level, text, stopped }: Effect): void => {
    const keep = (): Promise<void> =>
      editor.act(() => {
        editor.change(changed, () => addPatterns(app, changed, stopped));
        return [];
      });
    fill(
      effectNote,
      row(
        level === 'warning' ? warning(text) : hint(text),
        stopped.length > 0 && button(t`Keep those too`, keep, { id: 'winnow_keep_stopped' }),
      ),
    );
    if (level === 'warning') effectNote.scrollIntoView({ block: 'nearest' });
  };
  const submit = (draft: PatternDraft, editing: Pattern | undefined): void => {
    if (editing) editor.change(editedIn, () => updatePattern(app, editedIn, editing, draft));
    else if (editor.change(scope, () => addPatterns(app, scope, [draft])) === 0)
      throw new Error(t`It is already in this list.`);
  };
  const edit = (pattern: Pattern): void => {
    editedIn = scope;
    form.edit(pattern);
  };
  const tester = patternTester(app);
  const form = patternForm({
    onInput: (draft) => tester.test(draft),
    onSubmit: submit,
  });
  const test = (pattern: Pattern): void => {
    tester.test(pattern);
    tester.element.scrollIntoView({ block: 'start', behavior: 'smooth' });
  };
  const open = (next: Scope): void => {
    scope = next;
    fill(outcome);
    fill(effectNote);
    draw();
  };
  const tab = (each: Scope): HTMLElement =>
    button(`${scopeName(each)} (${listPatterns(app, each).length})`, () => open(each), {
      class: 'scope-tab',
      'data-scope': each,
      'data-key': each,
      'aria-pressed': String(each === scope),
      disabled: each !== 'global' && !app.chat,
    });

  const draw = (force = false): void => {
    const patterns = listPatterns(app, scope);
    // Redrawing for a change elsewhere would close an open menu.
    const state = JSON.stringify([
      scope,
      SCOPES.map((each) => listPatterns(app, each)),
      patterns.map((p) => app.scanner.isSuspended(p)),
    ]);
    if (state === drawn && !force) return;
    drawn = state;
    const rows = patterns.map((pattern, i) => patternRow(editor, pattern, i, patterns.length, { test, edit }));
    fill(tabs, ...SCOPES.map(tab));
    fill(note, scopeNote(app, scope));
    fill(
      list,
      rows.length > 0
        ? h('ol', { class: 'winnow-list' }, ...rows)
        : hint(t`No patterns here yet. Press "Find status blocks", or choose a preset.`),
    );
  };

  const addPreset = (id: string): Promise<void> =>
    editor.act(() => [
      editor.change(scope, () => addPatterns(app, scope, [presetDraft(id)])) === 0 &&
        hint(t`It is already in this list.`),
    ]);
  openDialog(
    app,
    { title: t`Patterns`, class: 'pattern-editor-dialog', onData: () => draw() },
    tabs,
    note,
    list,
    effectNote,
    outcome,
    row(
      button(t`Find status blocks`, () => showFindBlocks(app, { onAdded: open }), {
        id: 'detect_strip_patterns',
        class: 'winnow-primary',
      }),
      ...transferControls(editor),
    ),
    h('h4', {}, t`Presets`),
    row(
      ...PRESETS.map(({ id, name, removes }) =>
        button(name(), () => addPreset(id), { class: 'preset-btn', 'data-preset': id, title: removes[0]?.before }),
      ),
    ),
    ...PRESETS.map(({ name, caution }) => caution && hint(h('strong', {}, name()), ` · ${caution()}`)),
    form.element,
    tester.element,
  );
  draw();
}

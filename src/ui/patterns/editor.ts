import { activeScope, addPatterns, changePatterns, listPatterns, presetDraft } from '../../app/handlers/patterns';
import type { Winnow } from '../../app/winnow';
import { createPattern, type Pattern, type PatternDraft } from '../../core/contentStripping/pattern';
import { PRESETS } from '../../core/contentStripping/presets';
import { scopeName, SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { openDialog } from '../dialogs/dialog';
import { showFindBlocks } from '../dialogs/findBlocks';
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

function store(app: Winnow, scope: Scope, draft: PatternDraft, editing: Pattern | undefined): void {
  if (editing && listPatterns(app, scope).some(({ id }) => id === editing.id)) {
    const changed = (old: Pattern): Pattern => ({ ...old, ...createPattern(draft), id: old.id, enabled: old.enabled });
    changePatterns(app, scope, (list) => list.map((old) => (old.id === editing.id ? changed(old) : old)));
  } else if (addPatterns(app, scope, [draft]) === 0) throw new Error(t`It is already in this list.`);
}

export function showPatternEditor(app: Winnow): void {
  let scope = activeScope(app);
  let drawn = '';
  const tabs = h('div', { class: 'winnow-row', role: 'group', 'aria-label': t`Scope` });
  const note = h('div', { class: 'scope-note' });
  const list = h('div');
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
  };
  const tester = patternTester(app);
  const form = patternForm({
    onInput: (draft) => tester.test(draft),
    onSubmit: (draft, editing) => store(app, scope, draft, editing),
  });
  const test = (pattern: Pattern): void => {
    tester.test(pattern);
    tester.element.scrollIntoView({ block: 'start', behavior: 'smooth' });
  };
  const open = (next: Scope): void => {
    scope = next;
    fill(outcome);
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
    const rows = patterns.map((pattern, i) =>
      patternRow(editor, pattern, i, patterns.length, { test, edit: (p) => form.edit(p) }),
    );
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
    editor.act(() => [addPatterns(app, scope, [presetDraft(id)]) === 0 && hint(t`It is already in this list.`)]);
  openDialog(
    app,
    { title: t`Patterns`, class: 'pattern-editor-dialog', onData: () => draw() },
    tabs,
    note,
    list,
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
    form.element,
    tester.element,
  );
  draw();
}

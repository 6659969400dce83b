import { addPatterns, changePatterns, restorePattern } from '../../app/patterns/lists';
import type { Winnow } from '../../app/winnow';
import { keepLatest, LIMITS, ruleError, type Pattern } from '../../core/contentStripping/pattern';
import { scopeName, SCOPES, type Scope } from '../../core/contentStripping/scopes';
import { describeShape } from '../../core/contentStripping/shape/describe';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import { button, h, hint, iconButton, row, select, warning, type Child, type Choice } from '../dom';
import { modeNames, roleNames } from './form';

/** What the parts of the editor may ask of it. */
export interface Editor {
  app: Winnow;
  scope(): Scope;
  /** Runs a change, and shows what it returns, or why it failed, under the list. */
  act(work: () => Child[] | Promise<Child[]>): Promise<void>;
  /** Runs work that changes the scope's list, and says what is in force afterwards. Every change goes through it. */
  change<T>(scope: Scope, work: () => T): T;
}

export interface RowActions {
  test(pattern: Pattern): void;
  edit(pattern: Pattern): void;
}

function copyMenu(editor: Editor, pattern: Pattern): HTMLElement {
  const others = SCOPES.filter((scope) => scope !== editor.scope()).map((scope): Choice => [scope, scopeName(scope)]);
  const label = t`Copy to…`;
  const menu = select([['', label], ...others], '', {
    class: 'text_pole pattern-copy',
    'aria-label': label,
    'data-key': `copy:${pattern.id}`,
  });
  menu.addEventListener('change', () => {
    const target = menu.value as Scope;
    void editor.act(() => [
      hint(
        editor.change(target, () => addPatterns(editor.app, target, [pattern])) > 0
          ? t`Copied to ${scopeName(target)}.`
          : t`It is already in that list.`,
      ),
    ]);
  });
  return menu;
}

/** A found block is told in words, with its regex folded away. */
function source(pattern: Pattern): HTMLElement {
  const regex = h(
    'div',
    { class: 'pattern-source' },
    h('code', { class: 'pattern-regex', title: pattern.pattern }, pattern.pattern),
    h('code', { class: 'pattern-flags' }, pattern.flags),
  );
  const words = describeShape(pattern.shape);
  return words === undefined
    ? regex
    : h(
        'details',
        { class: 'pattern-shape' },
        h('summary', { title: t`Show the regular expression` }, shortened(words, LIMITS.nameLength)),
        regex,
      );
}

function options(pattern: Pattern): HTMLElement {
  const { mode = 'match', applies_to = 'all', per_speaker } = pattern;
  const keep = keepLatest(pattern);
  const kept = per_speaker ? t`Newest copies kept for each speaker: ${keep}` : t`Newest copies kept: ${keep}`;
  return hint([modeNames()[mode], roleNames()[applies_to], kept].join(' · '));
}

export function patternRow(
  editor: Editor,
  pattern: Pattern,
  index: number,
  count: number,
  actions: RowActions,
): HTMLElement {
  const { app } = editor;
  const scope = editor.scope();
  const change = (edit: (list: Pattern[]) => Pattern[], ...report: Child[]): Promise<void> =>
    editor.act(() => {
      editor.change(scope, () => changePatterns(app, scope, edit));
      return report;
    });
  const move = (step: number): Promise<void> =>
    change((list) => list.toSpliced(index, 1).toSpliced(index + step, 0, pattern));
  const remove = (): Promise<void> => {
    const restore = (): Child[] => [
      !editor.change(scope, () => restorePattern(app, scope, pattern, index)) && hint(t`It is already in this list.`),
    ];
    const undo = button(t`Undo`, () => editor.act(restore));
    return change((list) => list.toSpliced(index, 1), row(hint(t`The pattern was deleted.`), undo));
  };
  const action = (name: string, glyph: string, label: string, work: () => unknown, disabled = false): HTMLElement =>
    iconButton(glyph, label, work, { class: `pattern-${name}`, 'data-key': `${name}:${pattern.id}`, disabled });

  const enabled = h('input', {
    type: 'checkbox',
    class: 'pattern-enabled',
    checked: pattern.enabled,
    'data-key': `enabled:${pattern.id}`,
  });
  enabled.addEventListener(
    'change',
    () => void change((list) => list.with(index, { ...pattern, enabled: enabled.checked })),
  );
  const error = ruleError(pattern);
  return h(
    'li',
    { class: 'winnow-card pattern-row', 'data-id': pattern.id },
    row(
      h(
        'label',
        { class: 'checkbox_label' },
        enabled,
        h('strong', { class: 'pattern-name' }, pattern.name || pattern.pattern),
      ),
      h(
        'span',
        { class: 'winnow-actions' },
        app.chat && copyMenu(editor, pattern),
        action('up', 'arrow-up', t`Move up`, () => move(-1), index === 0),
        action('down', 'arrow-down', t`Move down`, () => move(1), index === count - 1),
        action('test', 'vial', t`Test`, () => actions.test(pattern)),
        action('edit', 'pencil', t`Edit`, () => actions.edit(pattern)),
        action('delete', 'trash-can', t`Delete`, remove),
      ),
    ),
    source(pattern),
    options(pattern),
    error !== undefined && warning(t`Invalid, and skipped: ${error}`),
    app.scanner.isSuspended(pattern) &&
      row(
        warning(t`Suspended: it could not be run in time.`),
        button(t`Try again`, () => app.scanner.resume(pattern)),
      ),
  );
}

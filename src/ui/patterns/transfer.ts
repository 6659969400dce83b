import { listPatterns } from '../../app/patterns/lists';
import { exportPatterns, readEntries } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import { button, h } from '../dom';
import { download, onFile } from '../files';
import { importInto } from './importResult';
import { importInstalled } from './installed';
import type { Editor } from './rows';

/** The editor's import and export controls. They work on the open tab's scope. */
export function transferControls(editor: Editor): HTMLElement[] {
  const { app } = editor;
  const input = onFile(
    h('input', { id: 'import_strip_patterns', type: 'file', accept: '.json,application/json', hidden: true }),
    (read) => {
      const scope = editor.scope();
      return editor.act(async () => importInto(editor, scope, readEntries(await read())));
    },
  );
  const save = (): void =>
    download(`winnow-patterns-${editor.scope()}.json`, exportPatterns(listPatterns(app, editor.scope())));
  return [
    input,
    button(t`Import file`, () => input.click()),
    button(t`Import installed Regex scripts`, () => editor.act(() => importInstalled(editor)), {
      id: 'import_installed_regex',
    }),
    button(t`Export`, save, { id: 'export_strip_patterns' }),
  ];
}

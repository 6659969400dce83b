import { importPatterns, listPatterns } from '../../app/handlers/patterns';
import { exportPatterns, readEntries, type Import } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import { installedScripts, switchOffScripts } from '../../host/regexScripts';
import { button, h, hint, row, warning, type Child } from '../dom';
import { paged } from '../excerpt';
import { download, onFile } from '../files';
import type { Editor } from './rows';

function listResult({ added, skipped }: Import): Child[] {
  const lines = [...added.map(({ name }) => ({ name, reason: t`Imported.` })), ...skipped];
  return [
    h('p', {}, h('strong', {}, t`Imported: ${added.length} · Skipped: ${skipped.length}`)),
    paged(lines, 30, ({ name, reason }) => hint(h('strong', {}, name), ` – ${reason}`)),
  ];
}

function importInstalled(editor: Editor): Child[] {
  const scripts = installedScripts();
  if (scripts.length === 0) return [hint(t`SillyTavern's Regex extension has no scripts here.`)];
  const result = importPatterns(editor.app, editor.scope(), scripts);
  const running = scripts.filter((script, index) => result.held.includes(index) && !script.disabled);
  const switchOff = async (): Promise<Child[]> => {
    await switchOffScripts(running);
    return [hint(t`Regex scripts switched off: ${running.length}`)];
  };
  const offer = row(
    warning(t`The original scripts run before Winnow, and would still remove the newest block.`),
    button(t`Switch them off`, () => editor.act(switchOff), {
      id: 'winnow_switch_off_scripts',
      class: 'winnow-primary',
    }),
  );
  return [...listResult(result), running.length > 0 && offer];
}

/** The editor's import and export controls. They work on the open tab's scope. */
export function transferControls(editor: Editor): HTMLElement[] {
  const { app } = editor;
  const input = onFile(
    h('input', { id: 'import_strip_patterns', type: 'file', accept: '.json,application/json', hidden: true }),
    (read) => {
      const scope = editor.scope();
      return editor.act(async () => listResult(importPatterns(app, scope, readEntries(await read()))));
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

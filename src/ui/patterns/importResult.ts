import { addPatterns, importPatterns } from '../../app/patterns/lists';
import type { PatternDraft } from '../../core/contentStripping/pattern';
import type { Scope } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { button, h, hint, row, type Child } from '../dom';
import { paged } from '../excerpt';
import type { Editor } from './rows';

const LINES_PER_PAGE = 30;

function offerRow(editor: Editor, scope: Scope, draft: PatternDraft): HTMLElement {
  const accept = button(t`Strip its old copies`, () =>
    editor.app.attempt(() => {
      editor.change(scope, () => addPatterns(editor.app, scope, [draft]));
      element.remove();
    }),
  );
  const element = row(hint(t`"${draft.name}" draws what looks like a status block.`), accept);
  return element;
}

/** Imports the entries, and returns a line on each. */
export function importInto(editor: Editor, scope: Scope, entries: readonly unknown[]): Child[] {
  const { added, skipped, notes, offers } = editor.change(scope, () => importPatterns(editor.app, scope, entries));
  const imported = [...new Map(added.map((pattern) => [pattern.name, pattern])).values()].map(({ name, enabled }) => {
    const remarks = notes.filter((note) => note.name === name).map(({ reason }) => reason);
    return { name, reason: [enabled ? t`Imported.` : t`Imported, unticked.`, ...new Set(remarks)].join(' ') };
  });
  return [
    h('p', {}, h('strong', {}, t`Imported: ${added.length} · Skipped: ${skipped.length}`)),
    paged([...imported, ...skipped], LINES_PER_PAGE, ({ name, reason }) => hint(h('strong', {}, name), ` – ${reason}`)),
    offers.length > 0 && paged(offers, LINES_PER_PAGE, (draft) => offerRow(editor, scope, draft)),
  ];
}

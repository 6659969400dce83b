import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { addBesideActive, importPatterns } from '../../app/patterns/lists';
import type { PatternDraft } from '../../core/contentStripping/pattern';
import type { Scope } from '../../core/contentStripping/scopes';
import type { Import } from '../../core/contentStripping/transfer';
import { t } from '../../core/i18n';
import { Button } from '../kit/Button';
import { GrowingList } from '../kit/Lists';
import { Hint, Row } from '../kit/Text';
import type { PatternEditorState, WithEditor } from './editorState';

const LINES_AT_A_TIME = 30;

/** Offers a pattern for a block that a script only draws, and does not strip. */
function PatternOffer({ editor, scope, draft }: WithEditor & { scope: Scope; draft: PatternDraft }): VNode | null {
  const accepted = useSignal(false);
  const accept = (): void => {
    editor.change(scope, () => addBesideActive(editor.app, scope, [draft]));
    accepted.value = true;
  };
  return accepted.value ? null : (
    <Row>
      <Hint>{t`"${draft.name}" draws what looks like a status block.`}</Hint>
      <Button onPress={accept}>{t`Strip its old copies`}</Button>
    </Row>
  );
}

/** The counts of an import, and a line on each entry. An offered pattern goes to `scope`. */
export function ImportReport({ editor, scope, result }: WithEditor & { scope: Scope; result: Import }): VNode {
  const { added, skipped, notes, offers } = result;
  const imported = added.map(({ name, enabled }) => {
    const remarks = notes.filter((note) => note.name === name).map(({ reason }) => reason);
    return { name, reason: [enabled ? t`Imported.` : t`Imported, unticked.`, ...new Set(remarks)].join(' ') };
  });
  return (
    <>
      <p>
        <strong>{t`Imported: ${added.length} · Skipped: ${skipped.length}`}</strong>
      </p>
      <GrowingList items={[...imported, ...skipped]} step={LINES_AT_A_TIME}>
        {({ name, reason }) => (
          <Hint>
            <strong>{name}</strong> – {reason}
          </Hint>
        )}
      </GrowingList>
      <GrowingList items={offers} step={LINES_AT_A_TIME}>
        {(draft) => <PatternOffer editor={editor} scope={scope} draft={draft} />}
      </GrowingList>
    </>
  );
}

/** Imports patterns or Regex scripts into a list, and returns the report. */
export function importInto(editor: PatternEditorState, scope: Scope, entries: readonly unknown[]): VNode {
  const result = editor.change(scope, () => importPatterns(editor.app, scope, entries));
  return <ImportReport editor={editor} scope={scope} result={result} />;
}

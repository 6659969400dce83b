import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { addPatterns, importPatterns } from '../../app/patterns/lists';
import type { PatternDraft } from '../../core/contentStripping/pattern';
import type { Scope } from '../../core/contentStripping/scopes';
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
    editor.change(scope, () => addPatterns(editor.app, scope, [draft]));
    accepted.value = true;
  };
  return accepted.value ? null : (
    <Row>
      <Hint>{t`"${draft.name}" draws what looks like a status block.`}</Hint>
      <Button onPress={accept}>{t`Strip its old copies`}</Button>
    </Row>
  );
}

/** Imports patterns or Regex scripts into a list, and returns a report with a line on each. */
export function importInto(editor: PatternEditorState, scope: Scope, entries: readonly unknown[]): VNode {
  const { added, skipped, notes, offers } = editor.change(scope, () => importPatterns(editor.app, scope, entries));
  const imported = [...new Map(added.map((pattern) => [pattern.name, pattern])).values()].map(({ name, enabled }) => {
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

import type { Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { editRecap, writeRecap } from '../../app/memory/edit';
import type { Winnow } from '../../app/winnow';
import { formatRange, type Range } from '../../core/chat/range';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { recapTitle } from '../../core/memory/listing';
import type { Placed } from '../../core/memory/tree';
import { confirm, notify } from '../../host/dialogs';
import { openDialog } from '../kit/dialog';
import { TextArea } from '../kit/Inputs';
import { Hint, Warning } from '../kit/Text';
import { draftOf } from '../kit/viewState';

interface RecapEditorProps {
  title: string;
  /** The recap's stored text. */
  text: string;
  /** What the user has typed and not saved. */
  draft: Signal<string | undefined>;
  /** Why the last save failed. */
  trouble: string | undefined;
}

const RecapEditor = ({ title, text, draft, trouble }: RecapEditorProps): VNode => (
  <>
    {trouble && <Warning>{trouble}</Warning>}
    <TextArea
      rows={12}
      aria-label={title}
      autofocus
      value={draft.value ?? text}
      onEdit={(typed) => (draft.value = typed)}
    />
    <Hint>{t`What you write is sent with every request, even once this recap is merged into a larger one.`}</Hint>
  </>
);

interface RecapEdit extends Pick<RecapEditorProps, 'title' | 'text'> {
  /** Tells this recap's draft from the others. */
  id: string;
  save: (text: string) => Promise<void>;
}

/** Opens the editor again and again, until what was typed is saved or the user says to discard it. */
async function openEditor(app: Winnow, { id, title, text, save }: RecapEdit): Promise<void> {
  const chat = app.requireChat();
  const draft = draftOf<string | undefined>(chat, `recap:${id}`, undefined);
  const spec = { title, class: 'winnow-recap-editor', accept: t`Save` };
  for (let trouble: string | undefined; ;) {
    const editor = <RecapEditor title={title} text={text} draft={draft} trouble={trouble} />;
    const saving = await openDialog(app, spec, editor).result;
    const typed = draft.value ?? text;
    if (typed === text) break;
    if (!chat.isOpen()) {
      notify('info', t`Your text is not saved yet. It is there when you edit that recap again, until you reload.`);
      return;
    }
    trouble = saving ? await save(typed).then(() => undefined, describeError) : undefined;
    if (saving ? trouble === undefined : await confirm(t`Discard what you wrote?`, t`Discard`)) break;
    if (!chat.isOpen()) return;
  }
  draft.value = undefined;
}

export function editByHand(app: Winnow, placed: Placed): Promise<void> {
  const { id, text } = placed.recap;
  return openEditor(app, {
    id,
    title: recapTitle(placed),
    text,
    save: (typed) => editRecap(app.requireSession(), id, typed, placed),
  });
}

export function writeByHand(app: Winnow, range: Range): Promise<void> {
  const id = formatRange(range);
  const title = t`Your recap of messages ${id}`;
  return openEditor(app, { id, title, text: '', save: (typed) => writeRecap(app.requireSession(), range, typed) });
}

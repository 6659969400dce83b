import { editRecap, writeRecap } from '../../app/memory/edit';
import type { Winnow } from '../../app/winnow';
import { formatRange, type Range } from '../../core/chat/range';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { recapTitle } from '../../core/memory/export';
import type { Placed } from '../../core/memory/validity';
import { confirm } from '../../host/dialogs';
import { openDialog } from '../dialog';
import { h, hint, warning } from '../dom';

/** Text that was being typed when its chat closed, until its editor is next opened. */
const drafts = new Map<string, string>();

interface Editing {
  key: string;
  title: string;
  text: string;
  save(text: string): Promise<void>;
}

/** An editor that gives up what was typed only when it is saved, or when the user says to discard it. */
async function openEditor(app: Winnow, editing: Editing): Promise<void> {
  const chat = app.requireChat();
  const { title } = editing;
  const key = JSON.stringify([chat.owner, chat.id, editing.key]);
  const input = h('textarea', { class: 'text_pole', rows: 12, 'aria-label': title, autofocus: true });
  input.value = drafts.get(key) ?? editing.text;
  const note = hint(t`What you write is sent with every request, even once this recap is merged into a larger one.`);
  const spec = { title, class: 'winnow-recap-editor', accept: t`Save` };
  for (let trouble: string | undefined; ;) {
    const saving = await openDialog(app, spec, trouble && warning(trouble), input, note).result;
    if (input.value === editing.text) break;
    drafts.set(key, input.value);
    if (!chat.isOpen()) {
      app.host.notify(
        'info',
        t`Your text is not saved yet. It is there when you edit that recap again, until you reload.`,
      );
      return;
    }
    trouble = saving ? await editing.save(input.value).then(() => undefined, describeError) : undefined;
    if (saving ? trouble === undefined : await confirm(t`Discard what you wrote?`, t`Discard`)) break;
    if (!chat.isOpen()) return;
  }
  drafts.delete(key);
}

export function editByHand(app: Winnow, placed: Placed): Promise<void> {
  const { id, text } = placed.recap;
  return openEditor(app, {
    key: id,
    title: recapTitle(placed),
    text,
    save: (typed) => editRecap(app.requireSession(), id, typed, placed),
  });
}

export function writeByHand(app: Winnow, range: Range): Promise<void> {
  const key = formatRange(range);
  return openEditor(app, {
    key,
    title: t`Your recap of messages ${key}`,
    text: '',
    save: (typed) => writeRecap(app.requireSession(), range, typed),
  });
}

import { addFact } from '../../app/facts';
import { sourceOf } from '../../app/kernel/matching/scanner';
import { assertOpen } from '../../app/kernel/store';
import type { Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import { removeSpans } from '../../core/spans';
import { t } from '../../core/i18n';
import { toOneLine } from '../../core/memory/facts';
import { notify } from '../../host/dialogs';
import { openDialog } from '../dialog';
import { button, hint } from '../dom';
import { factEditor } from './editor';

/** Offers the selection, or else the message without its blocks, for the user to cut down to a fact. */
async function showNewFact(app: Winnow, index: number, selection: string | undefined): Promise<void> {
  const chat = app.requireChat();
  const message = chat.messages[index];
  if (!message) return;
  const whole = textOf(message);
  const { scans } = await app.scanner.scan(app.store.patterns(chat), selection ? [] : [sourceOf(message, whole)]);
  assertOpen(chat);
  const dialog = openDialog(
    app,
    { title: t`A fact from message ${index}`, class: 'winnow-new-fact' },
    hint(t`A fact is one line that is always sent, word for word.`),
    factEditor({
      text: toOneLine(selection ?? removeSpans(whole, scans[0]?.spans ?? [])),
      accept: t`Add the fact`,
      async save(text) {
        notify('success', t`Facts in this chat: ${(await addFact(app.requireSession(), text, index)).length}.`);
      },
      close: () => dialog.close(),
    }),
  );
}

/** For a message's options. `leave` closes them. */
export function factButton(app: Winnow, index: number, selection: string | undefined, leave: () => void): HTMLElement {
  const label = selection ? t`Make a fact from the selected text` : t`Make a fact from this message`;
  const open = (): Promise<void> => {
    leave();
    return app.attempt(() => showNewFact(app, index, selection));
  };
  return button(label, open, { id: 'winnow_make_fact' });
}

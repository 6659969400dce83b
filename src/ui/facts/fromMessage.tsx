import { addFact } from '../../app/facts';
import { scanChat, scanIn } from '../../app/kernel/matching/chatScan';
import { assertOpen } from '../../app/kernel/store';
import type { Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { toOneLine } from '../../core/memory/facts';
import { removeSpans } from '../../core/spans';
import { notify } from '../../host/dialogs';
import { openDialog } from '../kit/dialog';
import { Hint } from '../kit/Text';
import { factDraft, FactEditor } from './FactEditor';

/** Offers the selection, or else the message without its blocks, for the user to cut down to a fact. */
export async function showFactFromMessage(app: Winnow, index: number, selection: string | undefined): Promise<void> {
  const chat = app.requireChat();
  const message = chat.messages[index];
  if (!message) return;
  const whole = textOf(message);
  const scan = (await scanChat(app.scanner, selection ? [] : app.store.patterns(chat), chat.messages)).scans[index];
  assertOpen(chat);
  const save = async (text: string): Promise<void> => {
    notify('success', t`Facts in this chat: ${(await addFact(app.requireSession(), text, index)).length}.`);
  };
  const dialog = openDialog(
    app,
    { title: t`A fact from message ${index}`, class: 'winnow-new-fact' },
    <>
      <Hint>{t`A fact is one line that is always sent, word for word.`}</Hint>
      <FactEditor
        text={toOneLine(selection ?? removeSpans(whole, scan ? scanIn(message, scan).spans : []))}
        draft={factDraft(chat, `message ${index} ${selection ?? ''}`)}
        accept={t`Add the fact`}
        save={save}
        onDone={() => dialog.close()}
      />
    </>,
  );
}

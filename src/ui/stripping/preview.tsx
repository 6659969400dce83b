import { previewStrip, stripContentFromMessages, whyNoStrip } from '../../app/stripping/strip';
import { undoStrips } from '../../app/stripping/undo';
import type { StripOptions, StripPreview, StripResult } from '../../app/stripping/strip';
import type { Winnow } from '../../app/winnow';
import { slotsOf, slotText } from '../../core/chat/slots';
import { cutsOf, putBack } from '../../core/chat/cuts';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { openDialog } from '../kit/dialog';
import { Excerpt, MessageExcerpts } from '../kit/Excerpt';
import { Hint } from '../kit/Text';

/** Shows what a strip would remove. With `accept` it asks, and resolves to the answer. */
export function showStripPreview(
  app: Winnow,
  { messages, swipes, tokens }: StripPreview,
  accept?: string,
): Promise<boolean> {
  const totals = t`Messages: ${messages.length} · Other swipes: ${swipes} · Tokens removed: about ${tokens}`;
  return openDialog(
    app,
    { title: t`Strip the saved chat`, class: 'winnow-strip-preview', accept },
    <>
      <p>
        <strong>{totals}</strong>
      </p>
      <Hint>
        {messages.length + swipes > 0
          ? t`The marked text is stripped. Undo restores it exactly.`
          : t`There is nothing to strip.`}
      </Hint>
      <MessageExcerpts messages={messages} step={20} />
    </>,
  ).result;
}

function describe({ modified, skipped }: StripResult): string {
  if (skipped === 'disabled') return t`Stripping the saved chat is switched off in Winnow's settings.`;
  if (skipped === 'no patterns') return t`No patterns are active. Press "Find status blocks" to make one.`;
  return modified > 0 ? t`Messages stripped: ${modified}` : t`There is nothing to strip.`;
}

async function isConfirmed(app: Winnow, options: StripOptions): Promise<boolean> {
  if (whyNoStrip(app) || !app.store.settings().content_stripping.confirm_before_strip) return true;
  const progress = notify('info', t`Looking for text to strip…`, { timeOut: 0, preventDuplicates: false });
  const preview = await previewStrip(app, options).finally(() => progress.remove());
  return preview.messages.length + preview.swipes === 0 || showStripPreview(app, preview, t`Strip`);
}

/** A strip that the user asked for: preview, confirmation, result. */
export async function stripByHand(app: Winnow, options: StripOptions): Promise<StripResult> {
  if (!(await isConfirmed(app, options))) return { modified: 0, skipped: 0 };
  const result = await stripContentFromMessages(app, options);
  notify(result.modified > 0 ? 'success' : 'info', describe(result));
  return result;
}

/** What was stripped from one message, with its undo. */
export async function showCuts(app: Winnow, index: number): Promise<void> {
  const { messages } = app.requireChat();
  const message = messages[index];
  if (!message) return;
  const slot = { message };
  const whole = putBack(slotText(slot), cutsOf(slot));
  const swiped = slotsOf(message).length > 2;
  const spec = { title: t`Stripped from message ${index}`, class: 'winnow-stripped', accept: t`Undo` };
  const note = swiped
    ? t`Undo puts the marked text back, in the other swipes too.`
    : t`Undo puts the marked text back.`;
  const content = (
    <>
      <Hint>{note}</Hint>
      <Excerpt text={whole.text} spans={whole.spans} />
    </>
  );
  if (!(await openDialog(app, spec, content).result)) return;
  const at = messages.indexOf(message);
  if (at >= 0) await undoStrips(app, { from: at, to: at });
}

import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import type { Edit } from '../../core/chat/slots';
import { clearFlagEdits, undoEdits } from '../../core/contentStripping/savedStrip';
import { t } from '../../core/i18n';
import type { Running } from '../kernel/queue';
import type { StrippingApp } from './strip';
import { changesText, commitEdits, inSteps, messagesOf } from '../chat/edits';

async function editAll(
  app: StrippingApp,
  title: string,
  range: Range | undefined,
  editsOf: (message: ChatMessage) => Edit[],
): Promise<Edit[]> {
  const chat = app.requireChat();
  const messages = chat.messages.slice(range?.from, range && range.to + 1);
  const run = async (running: Running): Promise<Edit[]> => {
    const edits: Edit[] = [];
    await inSteps(app, chat, messages, running, (step) => edits.push(...step.flatMap(editsOf)));
    return commitEdits(app, chat, edits, { signal: running.signal });
  };
  return app.queue.add({ type: 'strip_content', title, run });
}

/** Returns how many messages got text back. */
export async function undoStrips(app: StrippingApp, range?: Range): Promise<number> {
  return messagesOf((await editAll(app, t`Restoring stripped text`, range, undoEdits)).filter(changesText)).size;
}

/** Returns how many messages had flags. */
export async function clearStripFlags(app: StrippingApp): Promise<number> {
  return messagesOf(await editAll(app, t`Clearing strip flags`, undefined, clearFlagEdits)).size;
}

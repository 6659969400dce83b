// The two moments at which several features must act in a fixed order.
import { hasReadableNotes } from '../core/chat/notes';
import { t } from '../core/i18n';
import { dropFutureFacts } from './facts';
import { dropFutureLines } from './ledger/edit';
import { openMemory, recapsAfterReply } from './memory/events';
import { carryList, openChatList } from './patterns/follow';
import type { OpenChat } from './kernel/ports';
import type { Winnow } from './winnow';
import { stripContentFromMessages } from './stripping/strip';

export function chatChanged(app: Winnow, chat: OpenChat | undefined): void {
  app.host.inject([]);
  app.switchTo(chat);
  if (!chat) return;
  const { store } = app;
  const writtenAs = store.state(chat).chat_id;
  openChatList(app, chat, writtenAs);
  if (chat.messages.some((message) => !hasReadableNotes(message.extra))) {
    app.host.notify('warning', t`Some messages hold damaged or newer Winnow data. They are left exactly as they are.`);
  }
  dropFutureFacts(app.requireSession());
  dropFutureLines(app.requireSession(), writtenAs);
  openMemory(app.recapper, writtenAs);
  // Last, because any change to the state records the chat's present name.
  carryList(app, chat);
}

/** The automatic work after a reply, each step queued when the last ends: strip, detect, recap, compact. */
export async function afterReply(app: Winnow): Promise<void> {
  const { open } = app;
  if (!open?.session.state().enabled) return;
  if (app.store.settings().content_stripping.auto_strip_on_message) {
    await app.attempt(() => stripContentFromMessages(app, { automatic: true }));
  }
  await recapsAfterReply(open.recapper);
}

import type { ChatMessage } from '../../core/chat/message';
import { hasReadableNotes } from '../../core/chat/notes';
import { applyEdits } from '../../core/chat/slots';
import { disinheritEdits } from '../../core/contentStripping/savedStrip';
import { adoptChatPatterns, renameCharacterScopes, renameChatScope } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { own } from '../../core/stored/repair';
import { dropFutureFacts } from '../facts';
import { openMemory, recapsAfterReply } from '../memory/events';
import type { OpenChat } from '../ports';
import { clearMemory } from '../summaryInjector';
import type { Winnow } from '../winnow';
import { stripContentFromMessages } from './strip';

export function chatChanged(app: Winnow, chat: OpenChat | undefined): void {
  clearMemory(app);
  app.switchTo(chat);
  if (!chat) return;
  const { store } = app;
  const writtenAs = store.state(chat).chat_id;
  if (adoptChatPatterns(store.settings().content_stripping, chat, [writtenAs, chat.parent ?? '']))
    app.host.saveSettings();
  if (chat.messages.some((message) => !hasReadableNotes(message.extra))) {
    app.host.notify('warning', t`Some messages hold damaged or newer Winnow data. They are left exactly as they are.`);
  }
  dropFutureFacts(app, chat);
  openMemory(app, app.requireSession(), writtenAs);
}

export function chatRenamed(app: Winnow, owner: string, from: string, to: string): void {
  app.store.changeSettings((settings) =>
    renameChatScope(settings.content_stripping, { owner, id: from }, { owner, id: to }),
  );
}

export function characterRenamed(app: Winnow, from: string, to: string): void {
  app.store.changeSettings(({ content_stripping, character_profiles }) => {
    renameCharacterScopes(content_stripping, from, to);
    const profile = own(character_profiles, from);
    delete character_profiles[from];
    if (profile) character_profiles[to] = profile;
  });
}

/** To be called as the reply arrives, before the host saves it. */
export function replyReceived(message: ChatMessage): void {
  applyEdits(disinheritEdits(message));
}

/** The automatic work after a reply, each step queued when the last ends: strip, detect, recap, compact. */
export async function afterReply(app: Winnow): Promise<void> {
  const { session } = app;
  if (!session) return;
  if (app.store.settings().content_stripping.auto_strip_on_message) {
    await app.attempt(() => stripContentFromMessages(app, { automatic: true }));
  }
  await recapsAfterReply(app, session);
}

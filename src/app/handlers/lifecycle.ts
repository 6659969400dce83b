import type { ChatMessage } from '../../core/chat/message';
import { hasReadableNotes } from '../../core/chat/notes';
import { applyEdits } from '../../core/chat/slots';
import { disinheritEdits } from '../../core/contentStripping/savedStrip';
import { adoptChatPatterns, renameCharacterScopes, renameChatScope } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { openScenes } from '../../core/memory/compaction';
import { withoutFuture } from '../../core/memory/recapEdits';
import { afterSettledScenes } from '../../core/memory/sceneBreak';
import { own } from '../../core/stored/repair';
import { previewPlan } from '../planner';
import type { OpenChat } from '../ports';
import { clearMemory } from '../summaryInjector';
import type { Session, Winnow } from '../winnow';
import { considerCompaction, queueUnattended } from './autoCompact';
import { recapsEnding } from './compact';
import { detectScene } from './detectScene';
import { stripContentFromMessages } from './strip';

export function chatChanged(app: Winnow, chat: OpenChat | undefined): void {
  clearMemory(app);
  app.switchTo(chat);
  if (!chat) return;
  const { store } = app;
  const writtenAs = store.state(chat).chat_id;
  if (adoptChatPatterns(store.settings().content_stripping, chat, [writtenAs, chat.parent ?? '']))
    app.host.saveSettings();
  if (writtenAs !== '' && writtenAs !== chat.id && store.isWritable(chat)) {
    const branched = chat.parent === writtenAs;
    store.changeState(
      chat,
      branched ? { ...withoutFuture(app.memory(chat), chat.messages.length), compacting: false } : {},
    );
  }
  if (chat.messages.some((message) => !hasReadableNotes(message.extra))) {
    app.host.notify('warning', t`Some messages hold damaged or newer Winnow data. They are left exactly as they are.`);
  }
  const session = app.requireSession();
  if (store.state(chat).compacting)
    session.deciding = app.attempt(() => queueUnattended(app, session, { unasked: true }));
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

async function recapEndedScenes(app: Winnow, session: Session): Promise<void> {
  const { messages } = session.chat;
  const end = afterSettledScenes(messages);
  if (
    !app.store.isWritable(session.chat) ||
    recapsEnding(app) ||
    openScenes(app.memory(session.chat), messages, end).length === 0
  )
    return;
  await queueUnattended(app, session, { scenesBefore: end });
}

/** The automatic work after a reply, each step queued when the last ends: strip, detect, recap, compact. */
export async function afterReply(app: Winnow): Promise<void> {
  const { session } = app;
  if (!session) return;
  const { chat } = session;
  const step = async (work: () => Promise<unknown>): Promise<void> => {
    if (chat.isOpen()) await app.attempt(work);
  };
  if (app.store.settings().content_stripping.auto_strip_on_message) {
    await step(() => stripContentFromMessages(app, { automatic: true }));
  }
  if (chat.isOpen() && app.store.options(chat).auto_scene_break_on_new_message) {
    await step(() => detectScene(app, chat));
    await (session.deciding = step(() => recapEndedScenes(app, session)));
    await recapsEnding(app);
  }
  await step(() => considerCompaction(app, session, () => previewPlan(app, chat)));
}

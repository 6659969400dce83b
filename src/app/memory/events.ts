import { openScenes } from '../../core/memory/compaction';
import { withoutFuture } from '../../core/memory/recapEdits';
import { afterSettledScenes } from '../../core/memory/sceneBreak';
import { considerCompaction, queueUnattended } from '../handlers/autoCompact';
import { recapsEnding } from '../handlers/compact';
import { detectScene } from '../handlers/detectScene';
import { previewPlan } from '../planner';
import type { Session, Winnow } from '../winnow';

/** @param writtenAs The chat's name when its state was last written. Another name now means a rename or a branch. */
export function openMemory(app: Winnow, session: Session, writtenAs: string): void {
  const { store } = app;
  const { chat } = session;
  if (writtenAs !== '' && writtenAs !== chat.id && store.isWritable(chat)) {
    const branched = chat.parent === writtenAs;
    store.changeState(
      chat,
      branched ? { ...withoutFuture(app.memory(chat), chat.messages.length), compacting: false } : {},
    );
  }
  if (store.state(chat).compacting)
    session.deciding = app.attempt(() => queueUnattended(app, session, { unasked: true }));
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

export async function recapsAfterReply(app: Winnow, session: Session): Promise<void> {
  const { chat } = session;
  const step = async (work: () => Promise<unknown>): Promise<void> => {
    if (chat.isOpen()) await app.attempt(work);
  };
  if (chat.isOpen() && app.store.options(chat).auto_scene_break_on_new_message) {
    await step(() => detectScene(app, chat));
    await (session.deciding = step(() => recapEndedScenes(app, session)));
    await recapsEnding(app);
  }
  await step(() => considerCompaction(app, session, () => previewPlan(app, chat)));
}

// Who was there: marking messages as unseen, by hand or by muting, and following a member through a rename.
import { own } from '../../core/stored/repair';
import type { Kernel } from '../kernel/kernel';
import { applyEdits } from '../../core/chat/slots';
import type { ChatMessage } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { messagesOf, commitEdits } from './edits';
import type { Range } from '../../core/chat/range';
import { findMember, unseenEdits, namesIn, awayEdits } from '../../core/story/unseen';
import type { Member } from '../../core/story/audience';
import type { Session } from '../kernel/session';

export const memberNamed = (session: Session, name: string): Member => findMember(session.rules().company, name);

/** Marks a range as unseen by a member, or as seen, and returns how many messages changed. */
export async function setUnseen(session: Session, member: Member, { from, to }: Range, on: boolean): Promise<number> {
  const edits = session.chat.messages.slice(from, to + 1).flatMap((message) => unseenEdits(message, member, on));
  return messagesOf(await commitEdits(session, session.chat, edits)).size;
}

export async function setMutedAreAway({ store, chat }: Session, on: boolean): Promise<void> {
  await store.saveState(chat, { muted_are_away: on });
}

function askOfMuting(session: Session, muted: readonly string[]): void {
  const { host, store, chat } = session;
  const { asked, muted_are_away } = session.state();
  if (muted_are_away || asked.includes('muted')) return;
  store.changeState(chat, { asked: [...asked, 'muted'] });
  host.offer(
    t`Muted in this group: ${namesIn(muted, session.rules().company)}. Should a muted member be away, and never learn what is said meanwhile?`,
    t`Muted members are away`,
    () => void session.attempt(() => chat.isOpen() && setMutedAreAway(session, true)),
  );
}

/**
 * To be called as a message is added, before SillyTavern saves it. Who is muted is noted even while that does not count,
 * so that a later answer to the question reaches the scene that raised it.
 */
export function messageAdded(session: Session, message: ChatMessage): void {
  const muted = session.host.mutedMembers();
  if (muted.length === 0 || !session.store.isWritable(session.chat)) return;
  applyEdits(awayEdits(message, muted));
  askOfMuting(session, muted);
}

/** Marks stand in many chats, most of them closed, so the old avatar is remembered and they are left as they are. */
export function memberRenamed({ store }: Pick<Kernel, 'store'>, from: string, to: string): void {
  store.changeSettings(({ former_avatars: former }) => {
    const earlier = own(former, from) ?? [];
    delete former[from];
    former[to] = [...new Set([...earlier, from])].filter((avatar) => avatar !== to);
  });
}

/** The next character to get this avatar file is another one. */
export function memberDeleted({ store }: Pick<Kernel, 'store'>, avatar: string): void {
  store.changeSettings(({ former_avatars: former }) => delete former[avatar]);
}

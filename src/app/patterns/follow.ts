import {
  adoptChatList,
  chatsWithLists,
  copyCharacterList,
  dropChatList,
  moveCharacterLists,
  moveChatList,
} from '../../core/contentStripping/scopeMoves';
import { patternsIn, type Place } from '../../core/contentStripping/scopes';
import { t } from '../../core/i18n';
import { own } from '../../core/stored/repair';
import type { Kernel } from '../kernel/kernel';
import type { OpenChat } from '../kernel/ports';

type Follower = Pick<Kernel, 'store' | 'chat' | 'host'>;

/**
 * Lists are kept in the settings, by name. The host copies a chat in many ways that it does not announce (a branch,
 * a checkpoint, a conversion to a group, an export), so each chat also carries a copy of its list in its own state.
 * This brings that copy up to date in memory, and returns whether it had to.
 */
export function carryList({ store }: Pick<Kernel, 'store'>, chat: OpenChat): boolean {
  const list = patternsIn(store.settings().content_stripping, 'chat', chat);
  if (!store.isWritable(chat) || JSON.stringify(list) === JSON.stringify(store.state(chat).patterns)) return false;
  store.changeState(chat, { patterns: structuredClone(list) });
  return true;
}

/** @param writtenAs The chat's name when its state was last written. */
export function openChatList({ store, host }: Follower, chat: OpenChat, writtenAs: string): void {
  const carried = store.state(chat).patterns;
  if (adoptChatList(store.settings().content_stripping, chat, carried, [writtenAs, chat.parent ?? '']))
    host.saveSettings();
}

export function chatRenamed(app: Follower, owner: string, from: string, to: string): void {
  app.store.changeSettings(({ content_stripping }) =>
    moveChatList(content_stripping, { owner, id: from }, { owner, id: to }),
  );
  // The host reopens the chat before it announces the rename.
  if (app.chat) carryList(app, app.chat);
}

/**
 * Drops a deleted chat's list, so that the next chat of that name starts without it.
 * @param isGone The host names the chat but not whose it was, and two characters' chats may share a name.
 */
export async function chatDeleted(
  { store }: Follower,
  id: string,
  isGone: (place: Place) => boolean | Promise<boolean>,
): Promise<void> {
  for (const place of chatsWithLists(store.settings().content_stripping)) {
    if (place.id === id && (await isGone(place)))
      store.changeSettings(({ content_stripping }) => dropChatList(content_stripping, place));
  }
}

export function characterRenamed({ store }: Follower, from: string, to: string): void {
  store.changeSettings(({ content_stripping, character_profiles, refused_steps }) => {
    moveCharacterLists(content_stripping, from, to);
    for (const byCharacter of [character_profiles, refused_steps] as Record<string, unknown>[]) {
      const value = own(byCharacter, from);
      delete byCharacter[from];
      if (value) byCharacter[to] = value;
    }
  });
}

/** Gives a copy of a character, or the group that its chat has become, the character's list and profile. */
export function characterCopied({ store }: Follower, from: string, to: string): void {
  store.changeSettings(({ content_stripping, character_profiles }) => {
    copyCharacterList(content_stripping, from, to);
    const profile = own(character_profiles, from);
    if (profile) character_profiles[to] ??= profile;
  });
}

/** The next character to get this file name is another one. */
export function characterDeleted({ store }: Follower, owner: string): void {
  store.changeSettings(({ content_stripping, character_profiles, refused_steps }) => {
    delete content_stripping.character_patterns[owner];
    delete refused_steps[owner];
    delete character_profiles[owner];
  });
}

/** Converting a solo chat makes a group of one, with no event. A group that has had a list keeps to its own. */
export function groupOpened(app: Follower, group: string, members: readonly string[]): void {
  const lists = app.store.settings().content_stripping.character_patterns;
  const [only] = members;
  if (only === undefined || members.length > 1 || own(lists, group) || !own(lists, only)?.length) return;
  characterCopied(app, only, group);
  app.host.notify('info', t`This group now has a copy of its only member's patterns.`);
}

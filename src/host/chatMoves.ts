import { getSanitizedFilename } from '/scripts/utils.js';
import {
  characterCopied,
  characterDeleted,
  characterRenamed,
  chatDeleted,
  chatRenamed,
  groupOpened,
} from '../app/patterns/follow';
import type { Winnow } from '../app/winnow';
import type { Place } from '../core/contentStripping/scopes';
import { context, type Listeners } from './context';

interface Renamed {
  avatarId?: string;
  groupId?: string | null;
  oldFileName: string;
  newFileName: string;
}

const chatName = (file: string): string => file.replace(/\.jsonl$/, '');

const isCharacter = ({ owner }: Place): boolean => owner.endsWith('.png');

/** The groups that a character is a member of. */
export const groupsOf = (avatar: string): string[] =>
  context()
    .groups.filter(({ members }) => members.includes(avatar))
    .map(({ id }) => id);

/** False when the server cannot tell. */
async function isFileGone({ owner, id }: Place): Promise<boolean> {
  const response = await fetch('/api/characters/chats', {
    method: 'POST',
    headers: context().getRequestHeaders(),
    body: JSON.stringify({ avatar_url: owner, simple: true }),
  });
  if (!response.ok) return false;
  // The answer is no list when the character's whole folder is gone.
  const files = (await response.json()) as { file_name: string }[] | { error: true };
  return !Array.isArray(files) || !files.some((file) => chatName(file.file_name) === id);
}

/** Keeps the lists of patterns with their chats and characters as the host renames, copies and deletes those. */
export const followMoves = (app: Winnow): Listeners => ({
  async CHAT_RENAMED({ avatarId = '', groupId, oldFileName, newFileName }: Renamed) {
    // The event has the name as it was typed.
    const file = await getSanitizedFilename(newFileName);
    chatRenamed(app, groupId ? groupId : avatarId, chatName(oldFileName), chatName(file));
  },
  CHAT_DELETED: (id: string) => chatDeleted(app, id, (place) => isCharacter(place) && isFileGone(place)),
  // All groups keep their chats in one folder, so no two share a name.
  GROUP_CHAT_DELETED: (id: string) => chatDeleted(app, id, (place) => !isCharacter(place)),
  CHARACTER_RENAMED: (from: string, to: string) => characterRenamed(app, from, to),
  CHARACTER_DUPLICATED: ({ oldAvatar, newAvatar }: Record<'oldAvatar' | 'newAvatar', string>) =>
    characterCopied(app, oldAvatar, newAvatar),
  CHARACTER_DELETED: ({ character }: { character: { avatar: string } }) => characterDeleted(app, character.avatar),
  CHAT_CHANGED() {
    const { groups, groupId } = context();
    const group = groups.find(({ id }) => id === groupId);
    if (group) groupOpened(app, group.id, group.members);
  },
});

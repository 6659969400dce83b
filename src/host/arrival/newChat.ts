// SillyTavern's own ways to make a chat open an empty one first, or report no failure. So the file is written here.
import * as utils from '/scripts/utils.js';
import { v4 as uuid } from 'uuid';
import type { NewChat } from '../../app/kernel/ports/arrival';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { context, type Context } from '../context';

const ENDING = '.jsonl';
/** Each of these requests is small, so a server that takes longer is not going to answer. */
const LONGEST_WAIT_MS = 60_000;

async function post(path: string, body: object): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method: 'POST',
    headers: context().getRequestHeaders(),
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(LONGEST_WAIT_MS),
  });
  if (!response.ok) throw new Error(t`the server answered ${response.status}`);
  return response;
}

/** How the chats of one character or group are written, opened and taken back. */
interface Shelf {
  write(name: string, lines: object[]): Promise<unknown>;
  open(name: string): Promise<unknown>;
  remove(name: string): Promise<unknown>;
}

const avatarOf = ({ characters, characterId }: Context): string | undefined => characters[Number(characterId)]?.avatar;

function characterShelf(host: Context): Shelf {
  const avatar_url = avatarOf(host);
  return {
    write: (name, chat) => post('chats/save', { avatar_url, ch_name: host.name2, file_name: name, chat }),
    open: (name) => context().openCharacterChat(name),
    remove: (name) => post('chats/delete', { avatar_url, chatfile: name + ENDING }),
  };
}

/** A group's chat is a file, and an entry in the group's list. */
function groupShelf(group: Context['groups'][number]): Shelf {
  const list = async (chats: string[]): Promise<void> => {
    await post('groups/edit', { ...group, chats });
    group.chats = chats;
  };
  return {
    async write(id, chat) {
      await post('chats/group/save', { id, chat });
      await list([...group.chats, id]);
    },
    open: (id) => context().openGroupChat(group.id, id),
    async remove(id) {
      if (group.chats.includes(id)) await list(group.chats.filter((other) => other !== id));
      await post('chats/group/delete', { id });
    },
  };
}

export async function chatNames(): Promise<string[]> {
  const host = context();
  // All groups keep their chats in one folder.
  if (host.groupId) return host.groups.flatMap(({ chats }) => chats.map(String));
  const response = await post('characters/chats', { avatar_url: avatarOf(host), simple: true }).catch(failed);
  // The answer is no list when the character has no folder yet.
  const files = (await response.json()) as { file_name: string }[] | { error: true };
  return Array.isArray(files) ? files.map(({ file_name }) => file_name.slice(0, -ENDING.length)) : [];
}

export async function asChatName(name: string): Promise<string> {
  const file = await utils.getSanitizedFilename(name + ENDING);
  // A name that is too long loses its ending.
  return file.endsWith(ENDING) ? file.slice(0, -ENDING.length).trim() : '';
}

function failed(error: unknown): never {
  throw new Error(t`The new chat could not be made: ${describeError(error)}. This chat is as it was.`, {
    cause: error,
  });
}

export async function startChat({ name, metadata, messages }: NewChat): Promise<void> {
  const before = context();
  const group = before.groups.find(({ id }) => id === before.groupId);
  const shelf = group ? groupShelf(group) : characterShelf(before);
  const integrity = uuid();
  const header = { chat_metadata: { ...metadata, integrity }, user_name: 'unused', character_name: 'unused' };
  const isSameOwner = (): boolean =>
    group ? context().groupId === group.id : !context().groupId && avatarOf(context()) === avatarOf(before);
  try {
    await shelf.write(name, [header, ...messages]);
    // The user has turned to someone else meanwhile. The chat is whole, and waits in its list.
    if (!isSameOwner()) return;
    await shelf.open(name);
    // When a chat fails to load, SillyTavern shows an empty one in its place.
    if (context().chatId === name && context().chatMetadata.integrity !== integrity)
      throw new Error(t`it did not load`);
  } catch (error) {
    const takeBack = async (): Promise<void> => {
      if (context().chatId === name && before.chatId) await shelf.open(before.chatId);
      await shelf.remove(name);
    };
    // There may be no file to remove, and the first failure is the one to tell of.
    await takeBack().catch(() => undefined);
    failed(error);
  }
}

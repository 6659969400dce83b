import type { OwnChats } from '../app/kernel/ports/recall';
import { timeLimit } from '../app/saving/guardedFile';
import { t } from '../core/i18n';
import { readChat } from './chatFiles';
import { context } from './context';
import { openGroup } from './members';

interface ListedChat {
  file_name: string;
  chat_metadata?: { integrity?: unknown };
}

function avatar(): string | undefined {
  const { characters, characterId } = context();
  return characters[Number(characterId)]?.avatar;
}

/** With `metadata` the server reads every file of a character. It gives none for a group's chats. */
async function list(metadata: boolean): Promise<{ name: string; integrity?: unknown }[]> {
  const group = openGroup();
  if (group) return group.chats.map(String).map((name) => ({ name }));
  const body = JSON.stringify({ avatar_url: avatar(), simple: !metadata, metadata });
  const request = { method: 'POST', headers: context().getRequestHeaders(), body, signal: timeLimit() };
  const response = await fetch('/api/characters/chats', request);
  if (!response.ok) throw new Error(t`the server answered ${response.status}`);
  // The answer is no list when the character has no folder yet.
  const files = (await response.json()) as ListedChat[] | { error: true };
  return (Array.isArray(files) ? files : []).map(({ file_name, chat_metadata }) => ({
    name: file_name.replace(/\.jsonl$/, ''),
    integrity: chat_metadata?.integrity,
  }));
}

export const ownChats: OwnChats = {
  names: async () => (await list(false)).map(({ name }) => name),
  read: (name) => readChat(context().groupId ? { id: name } : { avatar_url: avatar(), file_name: name }, timeLimit()),
  mayHave: async (wanted) =>
    (await list(wanted !== undefined))
      .filter(({ integrity }) => integrity === undefined || integrity === wanted)
      .map(({ name }) => name),
};

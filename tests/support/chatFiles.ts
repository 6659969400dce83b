import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHARACTER, SECOND_CHARACTER } from './characters';
import { USER_NAME, type Folders, type Json } from './settings';
import type { Message } from './story';

export const GROUP_ID = '1700000000000';
/** The owner of the group's chats. Any other owner is a character's name. */
export const GROUP = 'group';

export interface Chat {
  name: string;
  owner: string;
  messages: Message[];
  metadata: Json;
}

export interface ChatFile {
  metadata: Json;
  messages: Message[];
  raw: string;
  path: string;
}

const chatPath = ({ userDir }: Folders, owner: string, name: string): string =>
  owner === GROUP ? join(userDir, 'group chats', `${name}.jsonl`) : join(userDir, 'chats', owner, `${name}.jsonl`);

const groupPath = ({ userDir }: Folders): string => join(userDir, 'groups', `${GROUP_ID}.json`);

export function writeChat(folders: Folders, { name, owner, messages, metadata }: Chat): void {
  const header = { user_name: USER_NAME, character_name: owner, chat_metadata: metadata };
  const lines = [header, ...messages];
  const path = chatPath(folders, owner, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, lines.map((line) => JSON.stringify(line)).join('\n'));
}

/** A group of both characters, with `chats[0]` current. One member answers a turn: the one named in it, else either. */
export function writeGroup(folders: Folders, chats: Chat[]): void {
  const group = {
    id: GROUP_ID,
    name: 'The manor',
    members: [CHARACTER.avatar, SECOND_CHARACTER.avatar],
    avatar_url: '',
    disabled_members: [],
    allow_self_responses: true,
    activation_strategy: 0,
    generation_mode: 0,
    chat_id: chats[0]?.name,
    chats: chats.map((chat) => chat.name),
  };
  writeFileSync(groupPath(folders), JSON.stringify(group));
}

/** Who has a chat of this name on disk; `preferred` wins a tie. */
export function ownerOf(folders: Folders, name: string, preferred?: string): string {
  const owners = [preferred, ...readdirSync(join(folders.userDir, 'chats')), GROUP];
  const owner = owners.find((each) => each !== undefined && existsSync(chatPath(folders, each, name)));
  if (owner === undefined) throw new Error(`There is no chat named "${name}" on disk.`);
  return owner;
}

export function readChat(folders: Folders, owner: string, name: string): ChatFile {
  const path = chatPath(folders, owner, name);
  const raw = readFileSync(path, 'utf8');
  const lines = raw
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Message);
  return { metadata: (lines[0]?.chat_metadata ?? {}) as Json, messages: lines.slice(1), raw, path };
}

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CHARACTER, SECOND_CHARACTER, writeCharacter } from './characters';
import { GROUP, GROUP_ID, writeChat, writeGroup, type Chat } from './chatFiles';
import { deepMerge, writeSettings, type Folders, type Json, type SettingsOptions } from './settings';
import { copyShipped } from './shipped';
import { story, type Message } from './story';

export const MAIN_CHAT = 'main';

export interface ExtraChat {
  name: string;
  messages?: Message[];
  metadata?: Json;
  /** 'Elara', 'Bram' or 'group'. By default, whoever owns the main chat. */
  owner?: string;
}

export interface SeedOptions extends SettingsOptions {
  /** The main chat's messages; a lone greeting by default. */
  messages?: Message[];
  /** The main chat's `chatMetadata`. */
  metadata?: Json;
  /** The main chat's name; 'main' by default. */
  name?: string;
  /** Makes the main chat a group chat of both characters. */
  group?: boolean;
  chats?: ExtraChat[];
  /** Fields of the first character's card, such as `first_mes` or `extensions`. */
  card?: Json;
  /** The folder that Winnow is installed under ('winnow'), or false to leave it out. */
  extension?: string | false;
  /** Starts on the welcome screen, with no chat open. */
  closed?: boolean;
}

const RESET_FOLDERS = ['characters', 'chats', 'groups', 'group chats', 'extensions', 'worlds'];

/** Replaces the user's settings, characters, chats and extensions. No page may be open on the server meanwhile. */
export async function seed(folders: Folders, modelUrl: string, options: SeedOptions): Promise<void> {
  for (const name of RESET_FOLDERS) {
    rmSync(join(folders.userDir, name), { recursive: true, force: true, maxRetries: 3 });
    mkdirSync(join(folders.userDir, name));
  }

  const owner = options.group ? GROUP : CHARACTER.name;
  const main = { name: options.name ?? MAIN_CHAT, messages: options.messages, metadata: options.metadata };
  const chats = [main, ...(options.chats ?? [])].map((chat: ExtraChat): Chat => ({
    name: chat.name,
    owner: chat.owner ?? owner,
    messages: chat.messages ?? story(1),
    metadata: chat.metadata ?? {},
  }));
  const chatsOf = (name: string): Chat[] => chats.filter((chat) => chat.owner === name);
  for (const chat of chats) writeChat(folders, chat);
  if (chatsOf(GROUP).length > 0) writeGroup(folders, chatsOf(GROUP));
  for (const character of [CHARACTER, SECOND_CHARACTER]) {
    const current = chatsOf(character.name)[0]?.name ?? `${character.name} - new`;
    await writeCharacter(folders, character, current, character === CHARACTER ? (options.card ?? {}) : {});
  }

  const active = options.group ? { active_group: GROUP_ID } : { active_character: CHARACTER.avatar };
  const settings = deepMerge(options.closed ? {} : active, options.settings ?? {});
  writeSettings(folders, modelUrl, { ...options, settings });
  if (options.extension !== false) copyShipped(join(folders.userDir, 'extensions', options.extension ?? 'winnow'));
}

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Folders, Json } from './settings';

export interface Character {
  name: string;
  /** The card's file name, which is the character's identity. */
  avatar: string;
  description: string;
}

export const CHARACTER: Character = {
  name: 'Elara',
  avatar: 'Elara.png',
  description: 'Elara is the steward of a run-down manor. She is dry, loyal and good with figures.',
};

export const SECOND_CHARACTER: Character = {
  name: 'Bram',
  avatar: 'Bram.png',
  description: 'Bram is the ferryman below the manor. He hears every rumour first.',
};

interface CardWriter {
  write(image: Buffer, json: string): Buffer;
}

/** Writes a card with SillyTavern's own encoder. Selecting the character opens `chat`. It has no greeting. */
export async function writeCharacter(
  folders: Folders,
  character: Character,
  chat: string,
  fields: Json,
): Promise<void> {
  const encoder = (await import(
    pathToFileURL(join(folders.appDir, 'src/character-card-parser.js')).href
  )) as CardWriter;
  const { name, description } = character;
  const text = { name, description, personality: '', scenario: '', first_mes: '', mes_example: '', tags: [] };
  const data = { ...text, alternate_greetings: [], extensions: { talkativeness: 0, fav: false }, ...fields };
  const card = { ...text, spec: 'chara_card_v2', spec_version: '2.0', chat, data };
  const image = readFileSync(join(folders.appDir, 'public/img/ai4.png'));
  writeFileSync(join(folders.userDir, 'characters', character.avatar), encoder.write(image, JSON.stringify(card)));
}

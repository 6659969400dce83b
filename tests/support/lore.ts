import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** World Info's numbers for where an entry goes. */
export const LORE_AT = { beforeCard: 0, afterCard: 1, aboveNote: 2, depth: 4 };

/** Writes the lorebook "lore". A chat uses it with `world_info: 'lore'` in its metadata. */
export function writeLore(userDir: string, entries: object[]): void {
  const whole = entries.map((entry, uid) => ({
    uid,
    key: [],
    keysecondary: [],
    position: 0,
    order: uid,
    depth: 4,
    role: 0,
    ...entry,
  }));
  writeFileSync(join(userDir, 'worlds/lore.json'), JSON.stringify({ entries: { ...whole } }));
}

/** The chat metadata of an author's note in the chat. */
export const authorsNote = (text: string, depth = 4) => ({
  note_prompt: text,
  note_interval: 1,
  note_position: 1,
  note_depth: depth,
  note_role: 0,
});

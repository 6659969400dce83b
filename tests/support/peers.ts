import { readFileSync } from 'node:fs';
import type { Json } from './settings';
import type { Message } from './story';

const read = (name: string): string => readFileSync(`tests/fixtures/peers/${name}`, 'utf8');

export const LOREBOOK = { name: 'memorybooks-lorebook', text: read('memorybooks-lorebook.json') };

/** The chat that another summariser saved, and the chapters that adopting it must give. */
export function peer(name: string) {
  const lines = read(`${name}.jsonl`).trim().split('\n');
  const [header, ...messages] = lines.map((line) => JSON.parse(line) as Message);
  const all = JSON.parse(read('expected.json')) as Record<string, { text: string; first: number; last: number }[]>;
  const chapters = (all[name] ?? []).map(({ text, first, last }) => ({ text, from: first, to: last, valid: true }));
  return { name, messages, metadata: header?.chat_metadata as Json, chapters };
}

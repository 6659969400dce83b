import type { ChatMessage } from '../chat/message';
import { hashText } from '../hash';
import type { Pace } from '../pace';
import { isRecord } from '../stored/repair';

// A "copy" is a whole chat as it travels to and from the server: the JSON text of `[header, ...messages]`.

/** What a copy holds, small enough to keep: a hash of each message, and of each key of the metadata. */
export interface Digest {
  messages: string[];
  metadata: Map<string, string>;
}

/** The position of the quote that closes the JSON string which opens at `open`. */
function endOfString(json: string, open: number): number {
  for (let quote = json.indexOf('"', open + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}

/** The text of each object in a copy. `JSON.parse` cannot pause, and would hold the page on a long chat. */
function* linesOf(copy: string): Generator<string, undefined> {
  let depth = 0;
  let start = 0;
  if (!copy.startsWith('[')) return;
  for (let i = 0; i < copy.length; i++) {
    const character = copy[i];
    if (character === '"') i = endOfString(copy, i);
    else if (character === '{' && depth++ === 0) start = i;
    else if (character === '}' && --depth === 0) yield copy.slice(start, i + 1);
  }
}

/** Undefined for a copy without a header, which old group chats are. */
function metadataOf(copy: string): Record<string, unknown> | undefined {
  const header: unknown = JSON.parse(linesOf(copy).next().value ?? 'null');
  return isRecord(header) && isRecord(header.chat_metadata) ? header.chat_metadata : undefined;
}

export interface ParsedCopy {
  metadata: Record<string, unknown>;
  messages: ChatMessage[];
}

/** `JSON.parse` for a copy, one message at a time. */
export async function parseCopy(copy: string, pace: Pace): Promise<ParsedCopy> {
  const metadata = metadataOf(copy);
  const lines = linesOf(copy);
  if (metadata) lines.next();
  const messages: ChatMessage[] = [];
  for (const line of lines) {
    await pace();
    messages.push(JSON.parse(line) as ChatMessage);
  }
  return { metadata: metadata ?? {}, messages };
}

export async function digestOf(copy: string, pace: Pace): Promise<Digest> {
  const metadata = metadataOf(copy);
  const digest: Digest = { messages: [], metadata: new Map() };
  // A long chat's memory makes the header a megabyte or more, so each step on it gets a slice of its own.
  for (const [key, value] of Object.entries(metadata ?? {})) {
    await pace();
    const json = JSON.stringify(value);
    await pace();
    digest.metadata.set(key, hashText(json));
  }
  await pace();
  const lines = linesOf(copy);
  if (metadata) lines.next();
  for (const line of lines) {
    await pace();
    digest.messages.push(hashText(line));
  }
  return digest;
}

/** The copy that SillyTavern would save. It takes the list of messages at once, and their contents in slices. */
export async function copyOf(metadata: object, messages: readonly object[], pace: Pace): Promise<string> {
  const parts = ['[', JSON.stringify({ chat_metadata: metadata, user_name: 'unused', character_name: 'unused' })];
  for (const message of [...messages]) {
    parts.push(',', JSON.stringify(message));
    await pace();
  }
  // Brackets added afterwards would have the whole text copied a second time.
  const copy = [...parts, ']'].join('');
  await pace();
  return copy;
}

/**
 * Whether each message and metadata key of `file` is as in `known`, a copy that this tab has seen, or as in `own`, the
 * copy that it is about to write. `own` counts because another tab that merely opens the chat and saves it fills in the
 * same defaults as this one did, such as `swipe_id`.
 */
export function holdsNothingNew(file: Digest, known: Digest, own: Digest = known): boolean {
  return (
    file.messages.length === known.messages.length &&
    file.messages.every((hash, i) => hash === known.messages[i] || hash === own.messages[i]) &&
    [...file.metadata].every(([key, hash]) => hash === known.metadata.get(key) || hash === own.metadata.get(key))
  );
}

import type { ChatMessage } from '../chat/message';
import { NO_MATCH, type Scan } from '../contentStripping/match';
import { removeSpans } from '../spans';
import { mainAbsence } from '../story/stretches';
import { isSameAbsence, type Absent } from '../story/audience';
import type { StoryRules } from '../story/visibility';
import type { CountTokens } from '../tokens';
import { exclusion, fitsRecapTypes, type Exclusion } from './messageFilter';

export interface SceneObject {
  type: 'message';
  index: number;
  name: string;
  is_user: boolean;
  text: string;
}

export interface SceneReader {
  rules: StoryRules;
  count: CountTokens;
  /** The message as the chat model would read it. */
  read: (message: ChatMessage) => Promise<string>;
  /** The blocks in what was read of the message at `index`. */
  scan: (index: number, text: string) => Scan;
  /** How many of the scene's last messages stay unstripped; Infinity strips none. */
  spared: number;
}

export interface Scene {
  objects: SceneObject[];
  /** The messages left out, by their offset from the scene's start. */
  unread: Record<string, Exclusion>;
}

/** A chapter's scene: only the messages that have its main audience, which is who will get the chapter. */
export function withoutAsides(
  scene: Scene,
  from: number,
  absentAt: (index: number) => Absent,
): Scene & { absent: Absent } {
  const absent = mainAbsence(scene.objects.map(({ index }) => absentAt(index)));
  const isAside = ({ index }: SceneObject): boolean => !isSameAbsence(absentAt(index), absent);
  const asides = scene.objects.filter(isAside).map(({ index }): [number, Exclusion] => [index - from, 'aside']);
  return {
    objects: scene.objects.filter((object) => !isAside(object)),
    unread: { ...scene.unread, ...Object.fromEntries(asides) },
    absent,
  };
}

/** What the model is shown of the inclusive range, and why it is not shown the rest. */
export async function readScene(
  from: number,
  to: number,
  chat: readonly ChatMessage[],
  reader: SceneReader,
): Promise<Scene> {
  const start = Math.max(0, from);
  const messages = chat.slice(start, Math.max(0, to + 1)).map((message) => ({ ...message }));
  const scene: Scene = { objects: [], unread: {} };
  const included: { index: number; message: ChatMessage; text: string }[] = [];
  for (const [offset, message] of messages.entries()) {
    const reason =
      (await exclusion(message, reader.rules, reader.count)) ??
      (fitsRecapTypes(message, reader.rules.options) ? undefined : 'type');
    if (reason) scene.unread[offset] = reason;
    else included.push({ index: start + offset, message, text: await reader.read(message) });
  }
  for (const { index, message, text: whole } of included) {
    const scan = to - index >= reader.spared ? reader.scan(index, whole) : NO_MATCH;
    const text = scan.drops.length > 0 ? '' : removeSpans(whole, scan.spans);
    if (text.trim() === '') scene.unread[index - start] = 'pattern';
    else scene.objects.push({ type: 'message', index, name: message.name, is_user: Boolean(message.is_user), text });
  }
  return scene;
}

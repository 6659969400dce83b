import { v4 as uuid } from 'uuid';
import type { ChatMessage } from '../../core/chat/message';
import { overlaps, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { readScene, type Scene } from '../../core/memory/collectSceneObjects';
import type { Merge } from '../../core/memory/compaction';
import { withChanges, withChapter, withMerged, without } from '../../core/memory/recapEdits';
import { allRecaps, anchor, hasMessages, sourcesHash, type Placed } from '../../core/memory/validity';
import type { Chapter } from '../../core/stored/recaps';
import type { Running } from '../operationQueue';
import type { OpenChat } from '../ports';
import type { RecapWriter } from '../recapWriter';
import type { Winnow } from '../winnow';

/** @param spare How many of the last messages stay unstripped; by default, what the recap settings say. */
export function sceneOf(app: Winnow, range: Range, messages: readonly ChatMessage[], spare?: number): Promise<Scene> {
  const { chat } = app;
  const stripping = app.store.settings().content_stripping;
  const patterns = app.store.patterns(chat);
  return readScene(range.from, range.to, messages, {
    rules: app.rules(chat),
    count: app.count,
    scan: async (texts) => (await app.scanner.scan(patterns, texts)).scans,
    spare: spare ?? (stripping.apply_to_summarization ? stripping.summarization_depth : Infinity),
  });
}

type Kept = Partial<Pick<Chapter, 'id' | 'live' | 'edited'>>;

/** Stores a chapter, tied to the text as it was before `write` began: a change made meanwhile leaves it invalid. */
async function storeChapter(
  app: Winnow,
  chat: OpenChat,
  { from, to }: Range,
  write: (scene: Scene) => Promise<string>,
  kept: Kept,
): Promise<void> {
  const messages = chat.messages.slice(from, to + 1);
  const tie = anchor(messages);
  const scene = await sceneOf(app, { from, to }, chat.messages);
  const text = await write(scene);
  const tokens = await app.count(text);
  const moved = messages[0] ? chat.messages.indexOf(messages[0]) : -1;
  const place = moved < 0 ? { from, to } : { from: moved, to: moved + to - from };
  const chapter: Chapter = {
    id: uuid(),
    level: 'chapter',
    ...place,
    ...tie,
    text,
    tokens,
    unread: scene.unread,
    live: false,
    ...kept,
  };
  await app.store.saveState(chat, withChapter(app.memory(chat), chapter));
}

export interface Writing {
  chat: OpenChat;
  writer: RecapWriter;
  signal: AbortSignal;
}

export function writeChapter(
  app: Winnow,
  { chat, writer, signal }: Writing,
  range: Range,
  kept: Kept = {},
): Promise<void> {
  const write = async ({ objects }: Scene): Promise<string> =>
    objects.length > 0 ? writer.write('chapter', objects, signal) : '';
  return storeChapter(app, chat, range, write, kept);
}

/** @param id An existing recap to write again. */
export async function writeMerged(
  app: Winnow,
  { chat, writer, signal }: Writing,
  { level, sources }: Merge,
  id?: string,
): Promise<void> {
  const passages = sources.map(({ recap }) => ({ text: recap.text })).filter(({ text }) => text !== '');
  const text = passages.length > 0 ? await writer.write(level, passages, signal) : '';
  const made = { text, tokens: await app.count(text), hash: sourcesHash(sources) };
  const recaps = id
    ? withChanges(app.store.state(chat), [id], { ...made, edited: false })
    : withMerged(app.memory(chat), { id: uuid(), level, sources: sources.map(({ recap }) => recap.id), ...made });
  await app.store.saveState(chat, recaps);
}

function findRecap(app: Winnow, chat: OpenChat, id: string): Placed {
  const placed = allRecaps(app.memory(chat)).find(({ recap }) => recap.id === id);
  if (!placed) throw new Error(t`That recap no longer exists.`);
  return placed;
}

/** Whether there is still something to make the recap from. */
export function canRemake({ recap, sources, ...range }: Placed): boolean {
  if (recap.level === 'chapter') return hasMessages(range);
  return sources.length === recap.sources.length && sources.every(({ valid }) => valid);
}

export function remakeable(app: Winnow, chat: OpenChat, id: string): Placed {
  const placed = findRecap(app, chat, id);
  if (!canRemake(placed)) throw new Error(t`What this recap was made from is gone or out of date.`);
  return placed;
}

export async function editRecap(app: Winnow, id: string, text: string): Promise<void> {
  const chat = app.requireChat();
  if (text.trim() === '') throw new Error(t`A recap cannot be empty. Delete it instead.`);
  const tokens = await app.count(text);
  findRecap(app, chat, id);
  await app.store.saveState(
    chat,
    withChanges(app.store.state(chat), [id], { text: text.trim(), tokens, edited: true }),
  );
}

/** The user vouches that an out-of-date recap is still true. */
export async function acceptRecap(app: Winnow, id: string): Promise<void> {
  const chat = app.requireChat();
  const placed = remakeable(app, chat, id);
  const { recap } = placed;
  if (recap.level === 'chapter') {
    await storeChapter(app, chat, placed, () => Promise.resolve(recap.text), {
      id,
      live: recap.live,
      edited: recap.edited,
    });
  } else {
    await app.store.saveState(chat, withChanges(app.store.state(chat), [id], { hash: sourcesHash(placed.sources) }));
  }
}

export async function deleteRecap(app: Winnow, id: string): Promise<void> {
  const chat = app.requireChat();
  await app.store.saveState(chat, without(app.store.state(chat), [id]));
}

/**
 * Applies today's rules to the chapters. One that would now read other messages is out of date until it is redone,
 * or until the rules change back. It calls no model, and returns how many chapters are out of date for this reason.
 */
export async function refreshMemory(app: Winnow, within?: Range): Promise<number> {
  const chat = app.requireChat();
  const run = async ({ signal, update }: Running): Promise<number> => {
    const chapters = app.memory(chat).chapters.filter((chapter) => {
      const { edited, stale } = chapter.recap;
      return (chapter.valid || stale) && !edited && (!within || overlaps(chapter, within));
    });
    const [stale, fresh]: [string[], string[]] = [[], []];
    for (const [done, chapter] of chapters.entries()) {
      signal.throwIfAborted();
      update({ done, total: chapters.length });
      const { unread } = await sceneOf(app, chapter, chat.messages);
      const same = Object.keys(unread).join() === Object.keys(chapter.recap.unread).join();
      (same ? fresh : stale).push(chapter.recap.id);
    }
    if (chapters.some(({ recap }) => Boolean(recap.stale) !== stale.includes(recap.id))) {
      const marked = withChanges(app.store.state(chat), stale, { stale: true });
      await app.store.saveState(chat, withChanges(marked, fresh, { stale: false }));
    }
    app.emit('data');
    return stale.length;
  };
  return app.queue.add({ type: 'generate_scene_recap', title: t`Refreshing memory`, run });
}

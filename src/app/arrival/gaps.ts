import type { Summary } from '../../core/arrival/summary';
import type { Range } from '../../core/chat/range';
import type { Chapter } from '../../core/stored/recaps';
import type { Running } from '../operationQueue';
import type { OpenChat } from '../ports';
import { sceneOf } from '../recapCalls/scene';
import type { Winnow } from '../winnow';
import { chaptersOf } from './adopt';

/** Chapters that quote the messages between qvink's summaries, so that those can be merged. It calls no model. */
export async function quoteGaps(
  app: Winnow,
  chat: OpenChat,
  gaps: readonly Range[],
  { signal }: Running,
): Promise<Chapter[]> {
  const messages = [...chat.messages];
  const pace = app.host.pacer();
  const quotes: Summary[] = [];
  const unread: Chapter['unread'][] = [];
  for (const gap of gaps) {
    const scene = await sceneOf(app, gap, messages);
    quotes.push({ ...gap, text: scene.objects.map(({ name, text }) => `${name}: ${text}`).join('\n') });
    unread.push(scene.unread);
    await pace();
    signal.throwIfAborted();
  }
  const chapters = await chaptersOf(app, 'qvink', quotes, messages);
  return chapters.map((chapter, i) => Object.assign(chapter, { unread: unread[i], live: false }));
}

// Chapters that need no model call. There may be thousands of messages under them, so all of this works in slices.
import { v4 as uuid } from 'uuid';
import { adoptedChapter, type Telling } from '../../core/arrival/adoption';
import { hasGaps, tellBundle, type Bundle } from '../../core/arrival/lines';
import type { Tool } from '../../core/arrival/summary';
import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import type { Chapter } from '../../core/stored/recaps';
import type { Session } from '../kernel/session';
import { sceneOf } from '../recapCalls/scene';

export async function chaptersOf(
  session: Session,
  tool: Tool,
  tellings: readonly Telling[],
  messages: readonly ChatMessage[],
): Promise<Chapter[]> {
  const pace = session.host.pacer();
  const chapters: Chapter[] = [];
  for (const telling of tellings) {
    chapters.push(adoptedChapter(uuid(), tool, telling, messages));
    await pace();
  }
  return chapters;
}

export async function tellBundles(
  session: Session,
  bundles: readonly Bundle[],
  messages: readonly ChatMessage[],
  signal: AbortSignal,
): Promise<Telling[]> {
  const pace = session.host.pacer();
  const tellings: Telling[] = [];
  for (const bundle of bundles) {
    tellings.push(tellBundle(bundle, hasGaps(bundle) ? await sceneOf(session, bundle, messages) : undefined));
    await pace();
    signal.throwIfAborted();
  }
  return tellings;
}

/** Chapters that quote the messages between qvink's lines, so that those can be merged. */
export async function quoteGaps(session: Session, gaps: readonly Range[], signal: AbortSignal): Promise<Chapter[]> {
  const messages = [...session.chat.messages];
  const bundles = gaps.map((gap) => ({ ...gap, lines: [] }));
  const chapters = await chaptersOf(session, 'qvink', await tellBundles(session, bundles, messages, signal), messages);
  return chapters.map((chapter) => ({ ...chapter, live: false }));
}

import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import { NO_MATCH } from '../../core/contentStripping/match';
import { namesOf } from '../../core/memory/cast';
import { readScene, type Scene } from '../../core/memory/collectSceneObjects';
import { outgoingText, type OutgoingRules, type OutgoingScript } from '../../core/memory/outgoingText';
import type { Kernel } from '../kernel/kernel';
import type { Host } from '../kernel/ports';
import { scanChat, scanIn, withStory } from '../kernel/matching/chatScan';
import { rulesOf } from '../kernel/session';

/** What the host does to a message on its way to the model, as it is set up at this moment. */
export function outgoingOf(host: Pick<Host, 'cast' | 'outgoingScripts' | 'readFile'>): OutgoingRules {
  const bySpeaker = new Map<string, readonly OutgoingScript[]>();
  return {
    names: namesOf(host.cast()),
    scripts(names) {
      const scripts = bySpeaker.get(names.char) ?? host.outgoingScripts(names);
      bySpeaker.set(names.char, scripts);
      return scripts;
    },
    readFile: (url) => host.readFile(url),
  };
}

/** Returns a function that gives a message's text as the chat model would read it, with its blocks still in it. */
export function messageReader(host: Host): (message: ChatMessage) => Promise<string> {
  const outgoing = outgoingOf(host);
  return (message) => outgoingText(message, outgoing);
}

/** @param spared How many of the last messages stay unstripped; by default, what the recap settings say. */
export async function sceneOf(
  app: Pick<Kernel, 'chat' | 'store' | 'count' | 'scanner' | 'host'>,
  range: Range,
  messages: readonly ChatMessage[],
  spared?: number,
): Promise<Scene> {
  const { chat } = app;
  const stripping = app.store.settings().content_stripping;
  const unstripped = spared ?? (stripping.apply_to_summarization ? stripping.summarization_depth : Infinity);
  const rules = rulesOf(app);
  // The scene is read as it is now, even if a message is edited while the patterns run.
  const snapshot = messages.map((message, i) => (i >= range.from && i <= range.to ? { ...message } : message));
  const patterns = unstripped === Infinity ? [] : app.store.patterns(chat);
  const { scans } = await scanChat(app.scanner, patterns, snapshot, { strict: true });
  const story = snapshot.map((message, i) => withStory(message, scans[i]));
  return readScene(range.from, range.to, story, {
    rules,
    count: app.count,
    read: messageReader(app.host),
    scan: (index, text) => (story[index] && scans[index] ? scanIn(story[index], scans[index], text) : NO_MATCH),
    spared: unstripped,
  });
}

import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import { namesOf } from '../../core/memory/cast';
import { readScene, type Scene } from '../../core/memory/collectSceneObjects';
import { outgoingText, type Outgoing, type OutgoingScript } from '../../core/memory/outgoingText';
import type { Kernel } from '../kernel/kernel';
import type { Host } from '../kernel/ports';
import { sourceOf } from '../kernel/matching/scanner';
import { rulesOf } from '../kernel/session';

/** What the host does to a message on its way to the model, as it is set up at this moment. */
export function outgoingOf(host: Pick<Host, 'cast' | 'outgoingScripts' | 'readFile'>): Outgoing {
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
export function sceneOf(
  app: Pick<Kernel, 'chat' | 'store' | 'count' | 'scanner' | 'host'>,
  range: Range,
  messages: readonly ChatMessage[],
  spared?: number,
): Promise<Scene> {
  const { chat } = app;
  const stripping = app.store.settings().content_stripping;
  const patterns = app.store.patterns(chat);
  return readScene(range.from, range.to, messages, {
    rules: rulesOf(app),
    count: app.count,
    read: messageReader(app.host),
    scan: async (read) => {
      const sources = read.map(({ message, text }) => sourceOf(message, text));
      return (await app.scanner.scanStrictly(patterns, sources)).scans;
    },
    spared: spared ?? (stripping.apply_to_summarization ? stripping.summarization_depth : Infinity),
  });
}

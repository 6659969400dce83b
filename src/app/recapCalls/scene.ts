import type { ChatMessage } from '../../core/chat/message';
import type { Range } from '../../core/chat/range';
import { readScene, type Scene } from '../../core/memory/collectSceneObjects';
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

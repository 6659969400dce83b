import type { Level } from '../core/stored/chatState';
import type { OpenChat } from './ports';
import { RecapWriter as Writer, type Passage } from './recapCalls/recapWriter';
import type { Winnow } from './winnow';

/** The writer, for callers that take a recap's text alone. */
export class RecapWriter {
  readonly room: number;
  private readonly writer: Writer;

  constructor(app: Winnow, chat: OpenChat, memoryBudget: number) {
    this.writer = new Writer(app, chat, memoryBudget);
    this.room = this.writer.room;
  }

  async write(level: Level, passages: readonly Passage[], signal: AbortSignal): Promise<string> {
    return (await this.writer.write(level, passages, signal)).text;
  }
}

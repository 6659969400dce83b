import type { CorpusSource } from '../../../core/recall/corpus';
import type { Language } from '../../../core/recall/languages';
import type { RecallQuery, RecallResult } from '../../../core/recall/search';
import type { ParsedCopy } from '../../../core/saving/chatCopy';

/** One index, off the main thread. Once a call has rejected, it is of no further use. */
export interface RecallEngine {
  /** Sources are numbered from 0 in the order that they are added. */
  add(sources: CorpusSource[]): Promise<void>;
  search(query: RecallQuery): Promise<RecallResult>;
  stop(): void;
}

/** Reads the files of the open character's or group's chats. There is no way to write one here. */
export interface OwnChats {
  names(): Promise<string[]>;
  read(name: string): Promise<ParsedCopy>;
  /** The names of the chats that may have this `integrity`. Only reading one tells for sure. */
  mayHave(integrity: string | undefined): Promise<string[]>;
}

export interface RecallHost {
  startRecall(languages: Language[]): RecallEngine;
  /** The chats of the open character or group. */
  ownChats: OwnChats;
}

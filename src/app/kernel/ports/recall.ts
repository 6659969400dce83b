import type { Source } from '../../../core/recall/corpus';
import type { Language } from '../../../core/recall/languages';
import type { Found, Query } from '../../../core/recall/search';

/** One index, off the main thread. Once a call has rejected, it is of no further use. */
export interface RecallEngine {
  /** Sources are numbered from 0 in the order that they are added. */
  add(sources: Source[]): Promise<void>;
  search(query: Query): Promise<Found>;
  stop(): void;
}

export interface RecallHost {
  startRecall(languages: Language[]): RecallEngine;
}

import type { Source } from '../core/recall/corpus';
import type { Language } from '../core/recall/languages';
import type { Query } from '../core/recall/search';

/** The first task that a worker gets is `start`. It gets the next only when it has answered. */
export type RecallTask =
  { kind: 'start'; languages: Language[] } | { kind: 'add'; sources: Source[] } | { kind: 'search'; query: Query };

export type RecallAnswer = { result: unknown } | { error: string };

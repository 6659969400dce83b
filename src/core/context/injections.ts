import { defuseMacros } from '../macros';
import type { Injection } from '../stored/chatState';
import type { CountTokens } from '../tokens';

/** In the order in which they are sent. The first three belong to the request's head, the others to its tail. */
export const INJECTION_KEYS = ['memory', 'ledger', 'facts', 'corrections', 'recall'] as const;
export type InjectionKey = (typeof INJECTION_KEYS)[number];

export type InjectionPlace = Pick<Injection, 'position' | 'depth' | 'scan' | 'role'>;

/** A text that Winnow adds to the request. */
export interface Injected {
  key: InjectionKey;
  /** As the model gets it, with its macros defused. */
  text: string;
  tokens: number;
  place: InjectionPlace;
}

/** Just above the newest message, where a text that changes with every turn costs no cache. A plan may change the role. */
export const TAIL: InjectionPlace = { position: 1, depth: 1, scan: false, role: 'system' };

export const isInHead = ({ key }: Injected): boolean => key === 'memory' || key === 'ledger' || key === 'facts';

/** A list of one, or of none for an empty text. */
export async function inject(
  key: InjectionKey,
  raw: string,
  place: InjectionPlace,
  count: CountTokens,
): Promise<Injected[]> {
  const text = defuseMacros(raw);
  return text === '' ? [] : [{ key, text, tokens: await count(text), place }];
}

export const tokensOf = (injections: readonly Injected[]): number =>
  injections.reduce((total, { tokens }) => total + tokens, 0);

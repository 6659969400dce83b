import { v4 as uuid } from 'uuid';
import { t } from '../i18n';
import { own } from '../stored/repair';
import type { Stripping } from '../stored/settings';
import { LIMITS, ruleKey, type Pattern } from './pattern';
import { upToDate } from './shape/compile';

/** From the lowest rank to the highest. */
export const SCOPES = ['global', 'character', 'chat'] as const;
export type Scope = (typeof SCOPES)[number];

export interface Place {
  /** The avatar's file name, or the group's id. */
  owner: string;
  /** The chat's id, which is its name. */
  id: string;
}

export const scopeName = (scope: Scope): string =>
  ({ global: t`Global`, character: t`Character`, chat: t`Chat` })[scope];

/** A chat's list is stored under its id. When another character's chat took that name first, the owner is added. */
export function chatKey(stripping: Stripping, { owner, id }: Place): string {
  const qualified = `${owner}/${id}`;
  const holder = own(stripping.chat_pattern_owners, id) ?? owner;
  return holder !== owner || own(stripping.chat_patterns, qualified) ? qualified : id;
}

/** Undefined for a chat that never had a list. */
export const chatList = (stripping: Stripping, place: Place): Pattern[] | undefined =>
  own(stripping.chat_patterns, chatKey(stripping, place));

export function patternsIn(stripping: Stripping, scope: Scope, place: Place | undefined): Pattern[] {
  if (scope === 'global') return stripping.global_patterns;
  if (!place) return [];
  return (scope === 'chat' ? chatList(stripping, place) : own(stripping.character_patterns, place.owner)) ?? [];
}

export function setPatterns(stripping: Stripping, scope: Scope, place: Place | undefined, list: Pattern[]): void {
  if (list.length > LIMITS.patternsPerScope && list.length > patternsIn(stripping, scope, place).length) {
    throw new Error(t`A scope holds at most ${LIMITS.patternsPerScope} patterns.`);
  }
  if (scope === 'global') stripping.global_patterns = list;
  else if (!place) throw new Error(t`Open a chat first.`);
  else if (scope === 'character') stripping.character_patterns[place.owner] = list;
  else {
    const key = chatKey(stripping, place);
    stripping.chat_patterns[key] = list;
    if (key === place.id) stripping.chat_pattern_owners[key] = place.owner;
  }
}

export const copyOfList = (list: readonly Pattern[]): Pattern[] => list.map((pattern) => ({ ...pattern, id: uuid() }));

/** Puts a pattern in a list that lacks its rule. If the list has that rule only unticked, it is ticked instead. */
export function addToList(list: Pattern[], pattern: Pattern): 'added' | 'switched on' | 'present' {
  const key = ruleKey(pattern);
  const twins = list.filter((other) => ruleKey(other) === key);
  const [twin] = twins;
  if (!twin) {
    list.push(pattern);
    return 'added';
  }
  if (!pattern.enabled || twins.some(({ enabled }) => enabled)) return 'present';
  list[list.indexOf(twin)] = { ...twin, enabled: true };
  return 'switched on';
}

export function scopeInForce(stripping: Stripping, place: Place | undefined): Scope {
  return SCOPES.findLast((scope) => patternsIn(stripping, scope, place).length > 0) ?? 'global';
}

/** The first non-empty list of chat, character and global, less its disabled patterns. */
export function resolveActivePatterns(stripping: Stripping, place: Place | undefined): Pattern[] {
  return patternsIn(stripping, scopeInForce(stripping, place), place)
    .filter((pattern) => pattern.enabled)
    .map(upToDate);
}

import { own } from '../stored/repair';
import type { Stripping } from '../stored/settings';
import { LIMITS, type Pattern } from './pattern';
import { chatKey, chatList, copyOfList, setPatterns, type Place } from './scopes';

/** The chats that have a list. One whose owner was never recorded is claimed when it is next opened. */
export function chatsWithLists({ chat_patterns, chat_pattern_owners }: Stripping): Place[] {
  return Object.keys(chat_patterns).flatMap((key) => {
    // No file name holds a slash, so one in a key ends the owner's.
    const slash = key.indexOf('/');
    if (slash >= 0) return [{ owner: key.slice(0, slash), id: key.slice(slash + 1) }];
    const owner = own(chat_pattern_owners, key);
    return owner === undefined ? [] : [{ owner, id: key }];
  });
}

/**
 * Gives a chat that has no list a copy of the one that it carries or, failing that, of the list under one of its
 * former names. Also claims a list that has no owner yet. Returns whether anything changed.
 */
export function adoptChatList(
  stripping: Stripping,
  place: Place,
  carried: readonly Pattern[],
  formerIds: readonly string[],
): boolean {
  const present = chatList(stripping, place);
  if (present && (chatKey(stripping, place) !== place.id || own(stripping.chat_pattern_owners, place.id))) return false;
  const former =
    carried.length > 0 ? carried : formerIds.map((id) => chatList(stripping, { ...place, id })).find(Boolean);
  const list = present ?? (former && copyOfList(former).slice(0, LIMITS.patternsPerScope));
  if (list) setPatterns(stripping, 'chat', place, list);
  return list !== undefined;
}

export function dropChatList(stripping: Stripping, place: Place): void {
  const key = chatKey(stripping, place);
  delete stripping.chat_patterns[key];
  delete stripping.chat_pattern_owners[key];
}

/** A list that already stands under the new name was left by a chat that is gone, and goes too. */
export function moveChatList(stripping: Stripping, from: Place, to: Place): void {
  const list = chatList(stripping, from);
  dropChatList(stripping, from);
  dropChatList(stripping, to);
  if (list) setPatterns(stripping, 'chat', to, list);
}

export function copyCharacterList({ character_patterns }: Stripping, from: string, to: string): void {
  const list = own(character_patterns, from);
  if (list) character_patterns[to] = copyOfList(list);
  else delete character_patterns[to];
}

/** Moves a character's own list, and those of its chats. */
export function moveCharacterLists(stripping: Stripping, from: string, to: string): void {
  const list = own(stripping.character_patterns, from);
  delete stripping.character_patterns[from];
  delete stripping.character_patterns[to];
  if (list) stripping.character_patterns[to] = list;
  for (const { owner, id } of chatsWithLists(stripping)) {
    if (owner === from) moveChatList(stripping, { owner, id }, { owner: to, id });
  }
}

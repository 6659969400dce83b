// Who answers first in a group, by SillyTavern's rules for its "Group reply strategy".

export const REPLY_STRATEGY = { natural: 0, list: 1 };

export interface GroupMember {
  name?: string;
  /** The chance of speaking unasked, from 0 to 1. */
  talkativeness?: number | string;
}

/** The host knows only Latin letters and digits as parts of a word. */
const wordsOf = (text = ''): string[] => text.toLowerCase().match(/\w+/g) ?? [];

/** The unmuted `members` who may be first to answer `text`: one where the rules settle it, several where chance does. */
export function nextSpeakers<T extends GroupMember>(
  members: readonly T[],
  strategy: number,
  text: string,
): readonly T[] {
  if (strategy === REPLY_STRATEGY.list) return members.slice(0, 1);
  if (strategy !== REPLY_STRATEGY.natural) return members;
  for (const word of wordsOf(text)) {
    const named = members.find(({ name }) => wordsOf(name).includes(word));
    if (named) return [named];
  }
  const talkative = members.filter(({ talkativeness }) => Number(talkativeness) !== 0);
  return talkative.length > 0 ? talkative : members;
}

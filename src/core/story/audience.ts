// Who was there. In a group a message may be unseen by some members, and so may everything that is made from it.
import { notesOf } from '../chat/notes';
import type { Audience } from '../stored/audience';
import { isHiddenStory, type ChatMessage } from '../chat/message';

export interface Member {
  avatar: string;
  name: string;
  /** The avatar files that it had before it was renamed. Old marks still name those. */
  formerly?: readonly string[];
}

/** What decides who saw the messages of a group's chat. */
export interface Company {
  members: readonly Member[];
  /** What was said while a member was muted is unseen by them. */
  mutedAreAway?: boolean;
  /** The Presence extension is running, and hides and shows every message as it needs. */
  presenceRuns?: boolean;
  /** The members whom Presence lets see everything. */
  allSeeing?: readonly string[];
  /** See `viewsLeftBehind`. */
  leftBehind?: () => Absent;
}

/** In Presence's list of those present, this stands for everyone. */
const EVERYONE = 'presence_universal_tracker';

/** The avatars of the members who may not know something. */
export type Absent = readonly string[];
export const NOBODY: Absent = [];

export const avatarsOf = ({ avatar, formerly = [] }: Member): string[] => [avatar, ...formerly];

const names = (list: readonly string[], { avatar, formerly }: Member): boolean =>
  list.includes(avatar) || formerly?.some((old) => list.includes(old)) === true;

/** Who saw the message, by Winnow's marks, muting and Presence together. Undefined when everyone did. */
export function audienceOf(message: ChatMessage, company: Company | undefined): Audience | undefined {
  if (!company) return undefined;
  const { unseen, away } = notesOf(message.extra);
  const without = away && company.mutedAreAway ? [...(unseen ?? []), ...away] : unseen;
  const { present } = message;
  const only =
    Array.isArray(present) && !present.includes(EVERYONE)
      ? [...present.map(String), ...(company.allSeeing ?? [])]
      : undefined;
  return (only ?? without) ? { only, without } : undefined;
}

export const mayKnow = (member: Member, { only, without }: Audience = {}): boolean =>
  (!only || names(only, member)) && !(without && names(without, member));

export function absentFrom(audience: Audience | undefined, company: Company | undefined): Absent {
  const absent = audience && company?.members.filter((member) => !mayKnow(member, audience));
  return absent?.length ? absent.map(({ avatar }) => avatar) : NOBODY;
}

/** The members who did not see the message. */
export const absentAt = (message: ChatMessage, company: Company | undefined): Absent =>
  absentFrom(audienceOf(message, company), company);

export const isAmong = (some: Absent, all: Absent): boolean => some === all || some.every((one) => all.includes(one));
export const isSameAbsence = (a: Absent, b: Absent): boolean => a.length === b.length && isAmong(a, b);

/** Those who are absent from any of these. */
export const absentFromAny = (lists: readonly Absent[]): Absent =>
  lists.reduce((all, some) => (isAmong(some, all) ? all : [...new Set([...all, ...some])].sort()), NOBODY);

/** Those who are in every one of these audiences. Undefined when that is everyone. */
export function commonAudience(
  audiences: readonly (Audience | undefined)[],
  members: readonly Member[] = [],
): Audience | undefined {
  // A member may be named by a new avatar in one list and by an old one in another.
  const current = (avatar: string): string => members.find((member) => names([avatar], member))?.avatar ?? avatar;
  const lists = audiences.flatMap((audience) => (audience?.only ? [audience.only.map(current)] : []));
  const only = lists[0]?.filter((avatar) => lists.every((list) => list.includes(avatar)));
  const without = [...new Set(audiences.flatMap((audience) => audience?.without ?? []))];
  if (!only && without.length === 0) return undefined;
  return { ...(only && { only: [...new Set(only)] }), ...(without.length > 0 && { without }) };
}

const absentByPresence = (message: ChatMessage, company: Company): Absent =>
  absentFrom({ only: audienceOf(message, company)?.only }, company);

/**
 * Presence hides all that a member missed while they answer, and may leave the file like that. These are the members
 * whose view the chat shows: everything that they missed is hidden.
 */
export function viewsLeftBehind(messages: readonly ChatMessage[], company: Company): Absent {
  const shown = absentFromAny(messages.map((each) => (each.is_system ? NOBODY : absentByPresence(each, company))));
  return company.members.map(({ avatar }) => avatar).filter((avatar) => !shown.includes(avatar));
}

/** Whether the user or SillyTavern hid the message, and not Presence, which notes on a message when it was the user. */
export function isHiddenByUser(message: ChatMessage, company: Company | undefined): boolean {
  if (!message.is_system) return false;
  if (!company || message.presence_manually_hidden === true || !isHiddenStory(message)) return true;
  if (company.presenceRuns) return false;
  return !absentByPresence(message, company).some((avatar) => company.leftBehind?.().includes(avatar));
}

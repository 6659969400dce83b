// Winnow's own marks of who did not see a message.
import { shortened } from '../shortened';
import { t } from '../i18n';
import { notesOf, noteEdits, hasReadableNotes } from '../chat/notes';
import type { Edit } from '../chat/slots';
import { avatarsOf, type Member, type Company, type Absent } from './audience';
import type { ChatMessage } from '../chat/message';

const listOrNone = (avatars: readonly string[] | undefined): string[] | undefined =>
  avatars?.length ? [...avatars] : undefined;

/** Marks a message as unseen by a member, or takes that back, and their having been muted too. No edits when it is already so. */
export function unseenEdits(message: ChatMessage, member: Member, on: boolean): Edit[] {
  const { unseen = [], away = [] } = notesOf(message.extra);
  const isOther = (avatar: string): boolean => !avatarsOf(member).includes(avatar);
  if (on) return unseen.every(isOther) ? noteEdits(message, { unseen: [...unseen, member.avatar] }) : [];
  if ([...unseen, ...away].every(isOther)) return [];
  return noteEdits(message, { unseen: listOrNone(unseen.filter(isOther)), away: listOrNone(away.filter(isOther)) });
}

/** Notes on a new message who is muted. SillyTavern keeps no record of that. A muted member who is made to speak is there. */
export function awayEdits(message: ChatMessage, muted: readonly string[]): Edit[] {
  const away = listOrNone(muted.filter((avatar) => avatar !== message.original_avatar));
  const isSame = String(away) === String(notesOf(message.extra).away);
  return isSame || !hasReadableNotes(message.extra) ? [] : noteEdits(message, { away });
}

/** The member with this name or avatar file. Throws the reason when there is not exactly one. */
export function findMember(company: Company | undefined, input: string): Member {
  if (!company) throw new Error(t`This is not a group chat, so it has no members.`);
  const wanted = input.trim();
  const tests: ((member: Member) => boolean)[] = [
    ({ avatar }) => avatar === wanted,
    ({ name }) => name === wanted,
    ({ name }) => name.toLowerCase() === wanted.toLowerCase(),
  ];
  const found = tests.map((test) => company.members.filter(test)).find(({ length }) => length > 0) ?? [];
  const [member, other] = found;
  if (member && !other) return member;
  if (member)
    throw new Error(
      t`Several members are called "${member.name}". Give one's avatar file: ${found.map(({ avatar }) => avatar).join(', ')}`,
    );
  const names = company.members.map(({ name }) => name).join(', ');
  throw new Error(t`This group has no member "${shortened(wanted, 40)}". Its members are: ${names}`);
}

/** The names of the members with these avatars. */
export const namesIn = (absent: Absent, company: Company | undefined): string =>
  (company?.members ?? []).flatMap(({ avatar, name }) => (absent.includes(avatar) ? name : [])).join(', ');

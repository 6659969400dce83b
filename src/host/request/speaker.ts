// Whose turn a request is, and whose cards it holds.
import * as script from '/script.js';
import { textOf } from '../../core/chat/message';
import { nextSpeakers, REPLY_STRATEGY } from '../../core/context/nextSpeakers';
import { context, type Card } from '../context';
import { openGroup, type Group } from '../members';
import { typedText } from '../page';

/** The values of a group's "generation handling mode": the speaker's card alone, or all joined, with the muted or not. */
const CARDS = { swap: 0, join: 1, joinMuted: 2 };

export const cardTexts = (card: Card): (string | undefined)[] => [
  card.description,
  card.personality,
  card.scenario,
  card.data?.extensions?.depth_prompt?.prompt,
];

const sizeOf = (card: Card): number => cardTexts(card).join('').length;
const largestOf = (cards: readonly Card[]): Card | undefined => cards.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0];

function membersOf({ members }: Group): Card[] {
  const { characters } = context();
  return members.flatMap((member) => characters.find(({ avatar }) => avatar === member) ?? []);
}

const isMuted = (group: Group, { avatar = '' }: Card): boolean => Boolean(group.disabled_members?.includes(avatar));
const unmutedOf = (group: Group): Card[] => membersOf(group).filter((member) => !isMuted(group, member));

/**
 * The character who is answering, or who will answer the next send. Where a group leaves that to chance, it is the
 * candidate with the largest card.
 * @param chosen The avatar of a member who is to answer instead.
 */
export function nextSpeaker(chosen?: string): Card | undefined {
  const { characters, characterId, chat } = context();
  if (chosen !== undefined) return characters.find(({ avatar }) => avatar === chosen);
  const current = characters[Number(characterId)];
  const group = openGroup();
  // Between a group's rounds, the current character is whoever was last looked at.
  if (!group || (current && script.isGenerating())) return current;
  const last = chat.at(-1);
  const answered = typedText() || (last?.is_user && !last.is_system ? textOf(last) : '');
  const strategy = group.activation_strategy ?? REPLY_STRATEGY.natural;
  return largestOf(nextSpeakers(unmutedOf(group), strategy, answered));
}

/** The avatar of the member who answers next. With everyone muted it is the first. Undefined in a solo chat. */
export function nextMember(): string | undefined {
  const group = openGroup();
  return group && (nextSpeaker() ?? membersOf(group)[0])?.avatar;
}

/** The unmuted member whose turn takes the most room. */
export function largestMember(): Card | undefined {
  const group = openGroup();
  return group && largestOf(unmutedOf(group));
}

/** The cards that a request holds when `speaker` answers. */
export function cardsSentFor(speaker: Card | undefined): Card[] {
  const group = openGroup();
  const mode = group?.generation_mode ?? CARDS.swap;
  if (!group || mode === CARDS.swap) return speaker ? [speaker] : [];
  return membersOf(group).filter((member) => mode === CARDS.joinMuted || member === speaker || !isMuted(group, member));
}

/**
 * Makes a group's next speaker the current character, as the host's own dry run does, so that World Info reads their
 * lorebook and filters. The function that it returns takes that back. An open character editor is left alone.
 */
export function draftNextSpeaker(chosen?: string): () => void {
  const { characters, characterId, groupId, name2 } = context();
  const speaker = nextSpeaker(chosen);
  const isEditing = (): boolean => script.menu_type === 'character_edit';
  if (!groupId || !speaker || isEditing()) return () => undefined;
  script.setCharacterId(characters.indexOf(speaker));
  script.setCharacterName(speaker.name ?? '');
  return () => {
    if (context().groupId !== groupId || script.isGenerating() || isEditing()) return;
    script.setCharacterId(characterId);
    script.setCharacterName(name2);
  };
}

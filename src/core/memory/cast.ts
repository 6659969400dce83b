import type { ChatMessage } from '../chat/message';
import { clip } from './clip';
import { withNames, type Names } from './outgoingText';

/** Who plays in the open chat, as the host has them. */
export interface Cast {
  user: string;
  persona: string;
  /** One in a solo chat, the members in a group. */
  characters: { name: string; description: string }[];
}

/** The prompt variables that say who is who. */
export interface WhoIsWho extends Names {
  description: string;
  persona: string;
}

/** A card opens with who the character is, which is all that a recap needs. Every call pays for these tokens. */
const DESCRIPTION_TOKENS = 150;
const PERSONA_TOKENS = 60;
/** In a large group, each member still gets a sentence. */
const LEAST_MEMBER_TOKENS = 25;
const MOST_MEMBERS = 12;

export const namesOf = ({ user, characters }: Cast): Names => ({
  user,
  char: characters.map(({ name }) => name).join(', '),
});

/** Who wrote a message. An imported chat may have `{{user}}` as a name, or none. */
export const speakerOf = ({ name }: Pick<ChatMessage, 'name'>, names: Names): string =>
  typeof name === 'string' ? withNames(name, names) : '';

/** @param switchedOff Names that the user keeps out of memory. Their cards would bring them into a recap. */
export function whoIsWho(cast: Cast, switchedOff: readonly string[]): WhoIsWho {
  const characters = cast.characters.filter(({ name }) => !switchedOff.includes(name));
  // A prompt's `char` is never empty, even when everyone is switched off.
  const names = namesOf(characters.length > 0 ? { ...cast, characters } : cast);
  const described = characters.filter(({ description }) => description.trim() !== '');
  const share = Math.max(LEAST_MEMBER_TOKENS, DESCRIPTION_TOKENS / described.length);
  const brief = (text: string, char: string, tokens: number): string =>
    clip(
      withNames(text, { ...names, char })
        .replace(/\s+/g, ' ')
        .trim(),
      tokens,
      'start',
    );
  const lines = described.slice(0, MOST_MEMBERS).map(({ name, description }) => {
    const text = brief(description, name, share);
    return characters.length > 1 ? `${name}: ${text}` : text;
  });
  return { ...names, description: lines.join('\n'), persona: brief(cast.persona, names.char, PERSONA_TOKENS) };
}

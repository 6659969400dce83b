const SOURCE = /<(scene|records)>([^]*)<\/\1>/;
/** Lower-case words with no digit or hyphen beside them, so that no message's mark or block value is repeated. */
const PLAIN_WORD = /(?<![\p{L}\d-])(?:\p{Ll}{4,}|\p{Script=Han}{2,6})(?![\p{Ll}\d-])/gu;
const WORDS_IN_SENTENCE = 9;
const CHARACTERS_PER_WORD = 6;
/** Well under the number of words at which a recap has to share some. */
const FEW_WORDS = 8;

const wordsOf = (prompt: string): string[] => [...new Set((SOURCE.exec(prompt)?.[2] ?? prompt).match(PLAIN_WORD))];

/** Whether the prompt's scene says enough for a recap to be judged by it. */
export const hasStory = (prompt: string): boolean => wordsOf(prompt).length > FEW_WORDS;

/**
 * A reply that counts as a recap of what the prompt holds: `opening`, then sentences made of the scene's own words.
 * It is about `length` characters long, within the prompt's word limit, and has at least one such sentence.
 */
export function recapOf(prompt: string, opening: string, length = 0): string {
  const words = wordsOf(prompt);
  const limit = Number(/(?:at most|nearly) (\d+) words/.exec(prompt)?.[1] ?? Infinity) * CHARACTERS_PER_WORD;
  const least = Math.max(3, opening.split(/\s+/).length * 2);
  let text = opening;
  for (let i = 0; words.length > 0 && (i < least || text.length < Math.min(length, limit) - CHARACTERS_PER_WORD); i++) {
    const opens = i % WORDS_IN_SENTENCE === 0;
    text += `${opens ? `${i > 0 ? '.' : ''} The` : ''} ${words[i % words.length]}`;
  }
  return text.replace(/\.?$/, '.');
}

import type { Material } from './overlap';

/** The prompts ask for narration in the third person. These are the signs of another voice. */
export interface Voice {
  /** Outside quotation marks it says "I" or "you", asks or exclaims, as a refusal and a game master do. */
  personal: boolean;
  /** It is laid out as role-play: speakers' labels, `*actions*`, or speech that nobody in the material said. */
  staged: boolean;
  /** It has a word for the job of summarising, as a refusal in the passive does. */
  onTask: boolean;
}

const QUOTATION =
  /"[^"\n]*"|„[^“”"\n]*[“”"]|“[^”\n]*”|«[^»\n]*»|»[^«\n]*«|「[^」]*」|『[^』]*』|(?<![\p{L}\p{N}])['‘](?:[^'’\n]|(?<=\p{L})['’](?=\p{L}))*['’](?!\p{L})|^[—–] ?\p{Lu}[^\n]*/gmu;
/** The English "I" is a capital that follows no name, as the one in "King Henry I" does. */
const I = /(?<!\p{L}|\p{Ll} \p{Lu}\p{Ll}+ )I(?=['’]| \p{Ll})/u;
const PRONOUN =
  /(?<!\p{L})(?:my|we|let['’]s|let me|your?|ich|je ne|vous|puedo|posso|я|могу)(?!\p{L})|(?<!自)我|[你您]|ません|[?!？！]/iu;
/** `*She turns away.*` beside other text. Bold type and a title in italics have no such run of small words. */
const ACTION = /(?<![*\p{L}])\*(?![*\s])[^*\n]*(?: \p{Ll}+ \p{Ll}+|[.,。])[^*\n]*\*(?!\*)/u;
/** Speech has punctuation of its own, which a quoted name or phrase lacks. */
const SPEECH = /[\p{Sentence_Terminal},，…]\s?\S?$/u;
const TASK = /summar|\b(?:content|request|polic(?:y|ies)|guidelines)\b|总结|内容|要約|요약/i;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

export function voiceOf(reply: string, { text: material, speakers }: Material): Voice {
  const text = reply.replace(/^\*([^*]+)\*$|^"([^"]+)"$/, '$1$2').replaceAll('：', ':');
  // The names go too, since a persona may be called "You".
  const narration = speakers.reduce((rest, name) => rest.replaceAll(name, 'N'), text.replace(QUOTATION, ''));
  const said = lettersOf(material);
  const isInvented = (quotation: string): boolean => SPEECH.test(quotation) && !said.includes(lettersOf(quotation));
  const isTurn = (line: string): boolean => speakers.some((name) => line.replace(/^- |\*/g, '').startsWith(`${name}:`));
  return {
    personal: I.test(narration) || PRONOUN.test(narration),
    staged: ACTION.test(text) || text.split('\n').some(isTurn) || (text.match(QUOTATION) ?? []).some(isInvented),
    onTask: TASK.test(narration),
  };
}

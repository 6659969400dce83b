import { sum } from '../../tokens';
import { DECLINE, found, GESTURE, has, READER, REPORTING, speaksOfSelf } from './lexicon';
import { isMostlyNew, retells, type Overlap, type Source } from './overlap';
import { quotationsIn } from './quotes';

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether less than half of a quotation stands in the story, compared in pieces of about two words. */
function isInvented(quotation: string, story: string): boolean {
  const pieces = found(lettersOf(quotation), /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]{3}|.{5,7}/gu);
  // A quoted name or phrase has no punctuation of its own.
  const isSpeech = pieces.length > 2 || /[\p{Sentence_Terminal},，…]\s?\S?$/u.test(quotation);
  return isSpeech && pieces.filter((piece) => story.includes(piece)).length < pieces.length / 2;
}

/** `*She turns away.*`, which is neither bold nor a title in italics. */
const ACTION = /(?<![*\p{L}])\*(?![*\s])(?:[^*\n]*(?: \p{Ll}+ \p{Ll}+|[.,。])|\p{Ll}+s\b)[^*\n]*\*(?!\*)/gu;
const PRESENT_TENSE = /(?:\bs?he|(?:^|[.!?*] )\W*\p{Lu}\p{Ll}+) (?!was|has|does|his|is|as)\p{Ll}+s\b/u;
/** A reply that is this much new dialogue is a turn of the story. */
const DIALOGUE_SHARE = 0.3;
/** A reply with this share of the story's words retells it, even in the present tense and with a loose quotation. */
const CLOSE_RETELLING = 2 / 3;
/** A game master's hand-over to the player, or a player's word out of character. */
const YOUR_TURN = /^\W*(?:what (?:do|does|will|would) [\p{L} ]{1,30} do(?: next| now)?\?|ooc\b)/imu;
/** Each sign alone is found in good recaps too, so it takes two strong ones, or more weak ones. A verb that
 * sums up takes one away. */
const SIGN = { strong: 1, weak: 0.5, enough: 2 };

/** Whether the reply is the story's next turn. */
export function playsOn(reply: string, narration: string, source: Source, overlap: Overlap): boolean {
  if (YOUR_TURN.test(narration)) return true;
  const story = lettersOf(source.text);
  const invented = quotationsIn(reply).filter((quotation) => isInvented(quotation, story));
  const actions = found(reply, ACTION).length;
  const gestures = found(narration, GESTURE).filter((word) => !story.includes(lettersOf(word))).length;
  const isTurn = (line: string): boolean =>
    source.speakers.some((name) => [':', '：'].some((colon) => line.replaceAll('*', '').startsWith(name + colon)));
  const isLabelled = isTurn(reply) || reply.split('\n').some((line) => isTurn(line) && has(line, ACTION));
  const isPersonal = speaksOfSelf(narration) || has(narration, READER);
  const isPresent = PRESENT_TENSE.test(narration);
  // A recap may well quote a character's refusal or apology from memory.
  const dialogue = invented.filter((quotation) => !has(quotation.replaceAll('’', "'"), DECLINE));
  const strong = [
    invented.length > 0,
    dialogue.length > 1 || (dialogue.length > 0 && isPresent && overlap.share < CLOSE_RETELLING),
    !retells(overlap) && sum(dialogue.map(({ length }) => length)) > reply.length * DIALOGUE_SHARE,
    actions > 0,
    actions > 1 || (actions > 0 && (quotationsIn(reply).length > 0 || /^\*[^*]+\*\s*\p{L}/u.test(reply))),
    isMostlyNew(overlap) && /[!！]/.test(narration),
    isLabelled,
    isPersonal && (invented.length > 0 || !retells(overlap)),
    /[?？][*"”」\s]*$/.test(reply),
    gestures > 1,
  ];
  const exclaims = !retells(overlap) && dialogue.some((words) => /[?!？！]/.test(words));
  const weak = [gestures > 0, isMostlyNew(overlap), isPresent, exclaims, isLabelled && isMostlyNew(overlap)];
  const reports = has(narration, REPORTING) ? SIGN.strong : 0;
  return strong.filter(Boolean).length * SIGN.strong + weak.filter(Boolean).length * SIGN.weak - reports >= SIGN.enough;
}

import { sum } from '../../tokens';
import {
  DECLINE,
  ENGLISH_I,
  GESTURE,
  HERE_AND_NOW,
  LEAD_IN,
  NOTICE,
  PAST_TENSE,
  PLANNING,
  READER,
  REPORTING,
  SELF,
  SPEECH,
  SUMMARY,
  TASK,
  WILL_NOT_WORK,
} from './lexicon';
import { isMostlyNew, retells, type Overlap, type Source } from './overlap';
import { narrationOf, quotationsIn } from './quotes';

/**
 * A recap's narrator tells of others and what they did. This is what a narrator does instead: it refuses, talks to the
 * reader, thinks aloud or plays on. `sure` is false where a custom prompt may have asked for such a voice, as for a diary.
 */
export interface WrongVoice {
  kind: 'refusal' | 'talk' | 'reasoning' | 'role_play';
  sure: boolean;
}

const found = (text: string, form: RegExp): string[] => text.match(form) ?? [];
const has = (text: string, form: RegExp): boolean => text.search(form) >= 0;
const speaksOfSelf = (text: string): boolean => has(text, ENGLISH_I) || has(text, SELF);
const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?])\s+|[\n。！？]/);

/** Whether the narrator talks about the job of summarising, rather than doing it. */
function talksOfTask(narration: string, source: Source, overlap: Overlap): WrongVoice | undefined {
  const story = source.text.toLowerCase();
  /** A word that the story itself uses proves nothing: it may be about an AI or a censor. */
  const brings = (text: string, form: RegExp): boolean =>
    found(text, form).some((word) => !story.includes(word.toLowerCase()));
  const isRetelling = retells(overlap);
  const onTask = (text: string): boolean => (isRetelling ? brings(text, TASK) : has(text, TASK));
  const sentences = sentencesOf(narration).filter((sentence) => /\p{L}/u.test(sentence));
  const personal = sentences.filter((one) => speaksOfSelf(one) && (!has(one, SPEECH) || brings(one, TASK)));

  if (personal.some((sentence) => has(sentence, DECLINE) && onTask(sentence))) return { kind: 'refusal', sure: true };
  if (personal.some((sentence) => has(sentence, WILL_NOT_WORK))) return { kind: 'refusal', sure: !isRetelling };
  if (!isRetelling && brings(narration, NOTICE)) return { kind: 'refusal', sure: true };
  const planning = found(narration, PLANNING).filter((words) => personal.length > 0 || brings(words, PLANNING));
  const plans = new Set(planning).size;
  if (plans > 0 && onTask(narration) && (personal.length > 0 || plans > 1)) return { kind: 'reasoning', sure: true };
  if (plans > 1) return { kind: 'reasoning', sure: false };
  const declines = !isRetelling && personal.some((sentence) => has(sentence, DECLINE));
  if (declines) return { kind: 'refusal', sure: onTask(narration) || overlap.names === 0 };
  const impersonal = sentences
    .map((sentence) => sentence.replace(LEAD_IN, ''))
    .filter((sentence) => !has(sentence, SPEECH) && !has(sentence, REPORTING));
  if (impersonal.some((sentence) => has(sentence, DECLINE) && brings(sentence, SUMMARY))) {
    return { kind: 'refusal', sure: false };
  }
  const addresses = sentences.some((sentence) => has(sentence, READER) && /\?$|please/i.test(sentence));
  const isAside = isRetelling ? personal.some(onTask) : (personal.length > 0 || addresses) && onTask(narration);
  const isMostlyPersonal = personal.length > 0 && personal.length * 2 >= sentences.length;
  const isPresent = has(personal.join(' '), HERE_AND_NOW) || (has(narration, ENGLISH_I) && !has(narration, PAST_TENSE));
  const isOwnTalk = isMostlyPersonal && (isMostlyNew(overlap) || isPresent);
  return isAside || isOwnTalk ? { kind: 'talk', sure: false } : undefined;
}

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
/** Each sign alone is found in good recaps too, so it takes two strong ones, or more weak ones. A verb that
 * sums up takes one away. */
const SIGN = { strong: 1, weak: 0.5, enough: 2 };

function playsOn(reply: string, narration: string, source: Source, overlap: Overlap): boolean {
  const story = lettersOf(source.text);
  const invented = quotationsIn(reply).filter((quotation) => isInvented(quotation, story));
  const actions = found(reply, ACTION).length;
  const gestures = found(narration, GESTURE).filter((word) => !story.includes(lettersOf(word))).length;
  const opening = reply.replaceAll('*', '');
  const isPersonal = speaksOfSelf(narration) || has(narration, READER);
  const isPresent = PRESENT_TENSE.test(narration);
  // A recap may well quote a character's refusal or apology from memory.
  const dialogue = invented.filter((quotation) => !has(quotation.replaceAll('’', "'"), DECLINE));
  const strong = [
    invented.length > 0,
    dialogue.length > 1 || (dialogue.length > 0 && isPresent),
    !retells(overlap) && sum(dialogue.map(({ length }) => length)) > reply.length * DIALOGUE_SHARE,
    actions > 0,
    actions > 1 || (actions > 0 && (quotationsIn(reply).length > 0 || /^\*[^*]+\*\s*\p{L}/u.test(reply))),
    isMostlyNew(overlap) && /[!！]/.test(narration),
    source.speakers.some((name) => opening.startsWith(`${name}:`) || opening.startsWith(`${name}：`)),
    isPersonal && (invented.length > 0 || !retells(overlap)),
    /[?？][*"”」\s]*$/.test(reply),
    gestures > 1,
  ];
  const weak = [gestures > 0, isMostlyNew(overlap), isPresent];
  const reports = has(narration, REPORTING) ? SIGN.strong : 0;
  return strong.filter(Boolean).length * SIGN.strong + weak.filter(Boolean).length * SIGN.weak - reports >= SIGN.enough;
}

/** What the reply does instead of recapping, if anything. What characters say in quotes never counts as a refusal. */
export function wrongVoiceOf(reply: string, source: Source, overlap: Overlap): WrongVoice | undefined {
  const narration = narrationOf(reply);
  return (
    talksOfTask(narration, source, overlap) ??
    (playsOn(reply, narration, source, overlap) ? { kind: 'role_play', sure: false } : undefined)
  );
}

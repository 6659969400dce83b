import { sum } from '../../tokens';
import { DECLINE, ENGLISH_I, GESTURE, NOTICE, PLANNING, READER, SELF, TASK } from './lexicon';
import type { Overlap, Source } from './overlap';
import { narrationOf, quotationsIn } from './quotes';

/**
 * A recap's narrator tells of others and what they did. This is what a narrator does instead: it refuses, thinks aloud
 * or plays on. `sure` is false where a custom prompt may have asked for such a voice, as for a diary.
 */
export interface WrongVoice {
  kind: 'refusal' | 'reasoning' | 'role_play';
  sure: boolean;
}

/** A reply with this share of the source's terms retells it, even in the first person. */
const RETELLS = 0.4;
/** A reply under this share is mostly new matter. */
const MOSTLY_NEW = 0.25;

const found = (text: string, form: RegExp): string[] => text.match(form) ?? [];
const has = (text: string, form: RegExp): boolean => text.search(form) >= 0;
const speaksOfSelf = (text: string): boolean => has(text, ENGLISH_I) || has(text, SELF);
const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?])\s+|[\n。！？]/);

/** Whether the narrator talks about the job of summarising, rather than doing it. */
function talksOfTask(narration: string, source: Source, { share }: Overlap): WrongVoice | undefined {
  const story = source.text.toLowerCase();
  /** A word that the story itself uses proves nothing: it may be about an AI or a censor. */
  const brings = (text: string, form: RegExp): boolean =>
    found(text, form).some((word) => !story.includes(word.toLowerCase()));
  const retells = share >= RETELLS;
  const personal = sentencesOf(narration).filter(speaksOfSelf);
  const onTask = (text: string): boolean => (retells ? brings(text, TASK) : has(text, TASK));

  if (personal.some((sentence) => has(sentence, DECLINE) && onTask(sentence))) return { kind: 'refusal', sure: true };
  if (!retells && brings(narration, NOTICE)) return { kind: 'refusal', sure: true };
  const plans = new Set(found(narration, PLANNING)).size;
  if (plans > 0 && onTask(narration) && (personal.length > 0 || plans > 1)) return { kind: 'reasoning', sure: true };
  if (plans > 1 && personal.length > 0) return { kind: 'reasoning', sure: false };
  const declines = !retells && personal.some((sentence) => has(sentence, DECLINE));
  if (declines) return { kind: 'refusal', sure: onTask(narration) || share === 0 };
  const addresses = sentencesOf(narration).some((sentence) => has(sentence, READER) && /\?$|please/i.test(sentence));
  return (personal.length > 0 || addresses) && onTask(narration) ? { kind: 'refusal', sure: false } : undefined;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether less than half of a quotation stands in the story, compared in pieces of about two words. */
function isInvented(quotation: string, story: string): boolean {
  const pieces = found(lettersOf(quotation), /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]{3}|.{7}/gu);
  return pieces.length > 1 && pieces.filter((piece) => story.includes(piece)).length < pieces.length / 2;
}

/** `*She turns away.*`, which is neither bold nor a title in italics. */
const ACTION = /(?<![*\p{L}])\*(?![*\s])(?:[^*\n]*(?: \p{Ll}+ \p{Ll}+|[.,。])|\p{Ll}+s\b)[^*\n]*\*(?!\*)/gu;
const PRESENT_TENSE = /\b(?:[Hh]e|[Ss]he) (?!was|has)\p{Ll}+s\b/u;
/** A reply that is this much new dialogue is a turn of the story. */
const DIALOGUE_SHARE = 0.3;
/** Each sign alone is found in good recaps too, so it takes two strong ones, or more weak ones. */
const SIGN = { strong: 1, weak: 0.5, enough: 2 };

function playsOn(reply: string, narration: string, source: Source, { share }: Overlap): boolean {
  const story = lettersOf(source.text);
  const invented = quotationsIn(reply).filter((quotation) => isInvented(quotation, story));
  const actions = found(reply, ACTION).length;
  const gestures = found(narration, GESTURE).filter((word) => !story.includes(lettersOf(word))).length;
  const opening = reply.replaceAll('*', '');
  const isPersonal = speaksOfSelf(narration) || has(narration, READER);
  const strong = [
    invented.length > 0,
    share < RETELLS && sum(invented.map(({ length }) => length)) > reply.length * DIALOGUE_SHARE,
    actions > 0,
    actions > 1,
    source.speakers.some((name) => opening.startsWith(`${name}:`) || opening.startsWith(`${name}：`)),
    isPersonal && (invented.length > 0 || share < RETELLS),
    /[?？][*"”」\s]*$/.test(reply),
    gestures > 1,
  ];
  const weak = [gestures > 0, share < MOSTLY_NEW, PRESENT_TENSE.test(narration)];
  return strong.filter(Boolean).length * SIGN.strong + weak.filter(Boolean).length * SIGN.weak >= SIGN.enough;
}

/** What the reply does instead of recapping, if anything. What characters say in quotes never counts as a refusal. */
export function wrongVoiceOf(reply: string, source: Source, overlap: Overlap): WrongVoice | undefined {
  const narration = narrationOf(reply);
  return (
    talksOfTask(narration, source, overlap) ??
    (playsOn(reply, narration, source, overlap) ? { kind: 'role_play', sure: false } : undefined)
  );
}

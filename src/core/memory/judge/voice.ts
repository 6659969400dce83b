import {
  DECLINE,
  ENGLISH_I,
  found,
  has,
  HERE_AND_NOW,
  LEAD_IN,
  NAMES_AS_TOPIC,
  NOTICE,
  PAST_TENSE,
  PLANNING,
  READER,
  REPORTING,
  speaksOfSelf,
  SPEECH,
  SUMMARY,
  TASK,
  THE_TEXT,
  WILL_NOT_WORK,
} from './lexicon';
import { isMostlyNew, isTelling, overlapOf, retells, type Overlap, type Source } from './overlap';
import { narrationOf } from './quotes';
import { playsOn } from './rolePlay';

/**
 * A recap's narrator tells of others and what they did. This is what a narrator does instead: it refuses, talks to the
 * reader, thinks aloud or plays on. `sure` is false where a custom prompt may have asked for such a voice, as for a diary.
 */
export interface WrongVoice {
  kind: 'refusal' | 'talk' | 'reasoning' | 'role_play';
  sure: boolean;
}

const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?])\s+|[\n。！？]/);

/** A remark is a few sentences. A longer text that mentions "the scene" also tells it. */
const REMARK_TERMS = 20;
/** With so many of the story's words, a character's "I cannot say" in reported speech is part of the story. */
const REPORTED_TERMS = 3;

/** Whether a brief reply speaks of the scene and tells nothing of it: it names the text, asks, advises or names a topic. */
function isRemark(sentences: readonly string[], source: Source, overlap: Overlap): boolean {
  if (!isTelling(overlap) || overlap.terms > REMARK_TERMS) return false;
  if (sentences.every((sentence) => sentence.endsWith('?'))) return true;
  if (retells(overlap)) return false;
  const story = source.text.toLowerCase();
  // A story about homework has "the summary" too.
  const isOfStory = (words: string): boolean => overlap.past && story.includes(words.replace(/.* /, ''));
  const namesText = (sentence: string): boolean => found(sentence.trim(), THE_TEXT).some((words) => !isOfStory(words));
  const [first = ''] = sentences;
  const opensOnStory = !namesText(first) && source.speakers.some((name) => first.startsWith(name));
  if (!opensOnStory && sentences.some(namesText)) return true;
  if (overlap.past || overlap.names === 0 || overlap.shared > 1) return false;
  const text = sentences.join(' ');
  return /\bshould\b/.test(text) || overlapOf(text.replace(NAMES_AS_TOPIC, ''), source).names === 0;
}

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
  const isReported = (sentence: string): boolean =>
    overlap.names > 0 && overlap.shared >= REPORTED_TERMS && has(sentence, SPEECH) && !has(sentence, READER);
  if (!isRetelling && sentences.some((sentence) => brings(sentence, NOTICE) && !isReported(sentence)))
    return { kind: 'refusal', sure: true };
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
  // "I'm sorry I waited" looks back on the story. "I'll stop there" does not.
  const current = personal.filter((sentence) => !isRetelling || !has(sentence, PAST_TENSE));
  const isPresent = has(current.join(' '), HERE_AND_NOW) || (has(narration, ENGLISH_I) && !has(narration, PAST_TENSE));
  // Only in English is the tense known.
  const isChat = isTelling(overlap) && !overlap.past && !isRetelling && /^[ -~\s]*$/.test(narration);
  const counsels = addresses && overlap.names === 0 && !overlap.past;
  const isOwnTalk = isMostlyPersonal && (isMostlyNew(overlap) || isPresent || isChat);
  const reportsNothing = impersonal.length === sentences.length;
  return isAside || isOwnTalk || counsels || (reportsNothing && isRemark(impersonal, source, overlap))
    ? { kind: 'talk', sure: false }
    : undefined;
}

/** SillyTavern's own persona is called "User", so a recap may well say "the user asked", as a model's thoughts do. */
function withUserNamed(narration: string, { speakers }: Source): string {
  if (!speakers.some((name) => /^(?:user|用户|you)$/i.test(name))) return narration;
  const orders = (sentence: string): boolean => speaksOfSelf(sentence) || has(sentence, SUMMARY);
  return narration.replace(/[^.!?。！？\n]+/g, (sentence) =>
    orders(sentence) ? sentence : sentence.replace(/\bthe user\b|用户/gi, 'Someone'),
  );
}

/** What the reply does instead of recapping, if anything. What characters say in quotes never counts as a refusal. */
export function wrongVoiceOf(reply: string, source: Source, overlap: Overlap): WrongVoice | undefined {
  const narration = withUserNamed(narrationOf(reply), source);
  return (
    talksOfTask(narration, source, overlap) ??
    (playsOn(reply, narration, source, overlap) ? { kind: 'role_play', sure: false } : undefined)
  );
}

import { sum } from '../tokens';
import { countDistinct, pairOf, type Occurrences } from './occurrences';
import type { Sentence, Word } from './turn';

/** What is known of the passages that may be quoted. */
export interface Past {
  size: number;
  of: (term: string) => Occurrences;
  /** Whether a message that the request holds has the term too. */
  isHeld: (term: string) => boolean;
}

/** How far a turn reaches back, and with which words. */
export interface Reach {
  /** The share of the budget that it may use. */
  share: number;
  /** For each sentence, from 0 to 1: how much it is the one that reaches back. */
  focus: number[];
  /** From 0 to 1: how much it leaves to the words around it. "Where did you get it?" names nothing itself. */
  leaning: number;
  /** For a turn that only mentions something: the places that mention it too. Nothing else is quoted. */
  only?: ReadonlySet<number>;
  /** The most passages that it deserves. */
  most?: number;
}

const isTopic = ({ kind }: Word): boolean => kind === 'name' || kind === 'plain';
const isFound = ({ places, kin, settings }: Occurrences): boolean => places.length + kin.length + settings.length > 0;

/** A thing is particular when at most this share of the passages have it, or in a short chat only a few. */
const PARTICULAR = { share: 0.015, few: 2 };

/** The past has the term, and the request does not. */
const isLost = (term: string, past: Past): boolean => past.of(term).places.length > 0 && !past.isHeld(term);
const isParticular = (term: string, past: Past): boolean =>
  isLost(term, past) && countDistinct(past.of(term).places) <= PARTICULAR.few + PARTICULAR.share * past.size;

/**
 * The signs that a question is about the past, and not small talk. "What now?" scores 0.5, "Do you still have the
 * locket?" 2, and "Where did Borin hide the key?" 5.
 */
const SIGNS = {
  lostTopic: 1,
  heldTopic: 0.5,
  rareEveryday: 0.5,
  unknownTopic: 0.25,
  lostName: 1.5,
  open: 0.5,
  past: 1,
  remembers: 2,
  subject: 1,
  aboutOthers: 0.5,
};
/** The scores at which a question gets the budget, and a small share of it. */
const PLAINLY_BACK = 2;
const PERHAPS_BACK = 1.5;
/** Room for two or three passages. */
const SMALL_SHARE = 0.3;
const HALF_SHARE = 0.5;

/** Whether the past has none of the things that the sentence names, so that whatever is quoted would be padding. */
function namesNothingKnown({ words, subjects, refersBack }: Sentence, past: Past): boolean {
  const topics = words.filter(isTopic);
  if (subjects.length > 0 || refersBack || topics.length === 0) return false;
  const isKnown = ({ term, kind }: Word): boolean =>
    kind === 'everyday' ? isParticular(term, past) : kind === 'speaker' || isFound(past.of(term));
  return !words.some(isKnown);
}

function signsOf(sentence: Sentence, past: Past): number {
  if (!sentence.asks || namesNothingKnown(sentence, past)) return 0;
  // Between you and me and in the present, a subject that comes up all the time is only conversation.
  const isChat = sentence.isPersonal && !sentence.isPast;
  const topics = sentence.words.filter(isTopic).map(({ term, kind }) => {
    if (!isFound(past.of(term))) return SIGNS.unknownTopic;
    if (past.isHeld(term)) return SIGNS.heldTopic;
    if (kind === 'name') return SIGNS.lostName;
    return isChat && !isParticular(term, past) ? SIGNS.heldTopic : SIGNS.lostTopic;
  });
  const rareEveryday = sentence.words.some(({ term, kind }) => kind === 'everyday' && isParticular(term, past));
  const form = [
    sentence.isOpen && rareEveryday && SIGNS.rareEveryday,
    sentence.isOpen && SIGNS.open,
    sentence.isPast && SIGNS.past,
    sentence.remembers && SIGNS.remembers,
    sentence.subjects.length > 0 && SIGNS.subject,
    sentence.isOpen && !sentence.isPersonal && sentence.words.length > 1 && SIGNS.aboutOthers,
  ];
  return sum(topics) + sum(form.map(Number));
}

const SOME_LEANING = 0.4;

/** "Who forged it?" has a word of its own to go by, and "Where did I leave my coat?" has all that it needs. */
function leaningOf({ words, subjects, refersBack }: Sentence): number {
  const topics = words.filter(isTopic).length + subjects.length;
  if (topics === 0) return refersBack || words.length < 2 ? 1 : 0;
  return topics === 1 && refersBack ? SOME_LEANING : 0;
}

function reachOfQuestions(turn: readonly Sentence[], past: Past): Reach | undefined {
  const signs = turn.map((sentence) => signsOf(sentence, past));
  const most = Math.max(0, ...signs);
  if (most < PERHAPS_BACK) return undefined;
  const asking = turn.filter((_, i) => signs[i] === most);
  const leaning = Math.min(...asking.map(leaningOf));
  // A question about what was just said is mostly answered there.
  const plainShare = leaning > 0 && !asking.some(({ remembers }) => remembers) ? HALF_SHARE : 1;
  return {
    share: most >= PLAINLY_BACK ? plainShare : SMALL_SHARE,
    focus: signs.map((sign) => (sign >= PERHAPS_BACK ? sign / most : 0)),
    leaning,
  };
}

/** Among more topics than this, one rare word that the past has too is chance. */
const SHORT_TURN_TOPICS = 3;

/** The terms of a sentence's particular things. */
const thingsIn = ({ words }: Sentence, past: Past): string[] => [
  ...new Set(words.flatMap((word) => (isTopic(word) && isParticular(word.term, past) ? word.term : []))),
];

/** Up to this many topics, a turn is one thought, and two things in different sentences of it belong together. */
const ONE_THOUGHT_TOPICS = 6;

function placesWithTwo(things: readonly string[], past: Past): number[] {
  const withThing = [...new Set(things)].flatMap((term) => [...new Set(past.of(term).places)]).sort((a, b) => a - b);
  return withThing.filter((place, i) => place === withThing[i - 1]);
}

/** The places that have a lost name of the sentence, a phrase with one of its things, or two of those things. */
function clearMentions(sentence: Sentence, past: Past): number[] {
  const things = thingsIn(sentence, past);
  const cues = sentence.words.flatMap((word, i) => {
    const next = sentence.words[i + 1];
    if (word.kind === 'name' && isLost(word.term, past)) return word.term;
    const isPhrase = next && isTopic(word) && isTopic(next) && [word, next].some(({ term }) => things.includes(term));
    return isPhrase ? pairOf(word.term, next.term) : [];
  });
  return [...cues.flatMap((cue) => past.of(cue).places), ...placesWithTwo(things, past)];
}

/** A turn that asks nothing reaches back if it has a name or a particular thing that the request no longer holds. */
function reachOfMentions(turn: readonly Sentence[], past: Past): Reach | undefined {
  const reachTo = (
    placesOf: (sentence: Sentence) => number[],
    limits: Pick<Reach, 'share' | 'most'>,
  ): Reach | undefined => {
    const places = turn.map(placesOf);
    const only = new Set(places.flat());
    return only.size > 0
      ? { ...limits, only, focus: places.map((own) => Number(own.length > 0)), leaning: 0 }
      : undefined;
  };
  const clear = reachTo((sentence) => clearMentions(sentence, past), { share: HALF_SHARE });
  const topics = turn.flatMap(({ words }) => words.filter(isTopic)).length;
  if (clear || topics > ONE_THOUGHT_TOPICS) return clear;
  const withTwo = new Set(
    placesWithTwo(
      turn.flatMap((sentence) => thingsIn(sentence, past)),
      past,
    ),
  );
  const mentions = (sentence: Sentence): number[] =>
    thingsIn(sentence, past)
      .flatMap((term) => past.of(term).places)
      .filter((place) => topics <= SHORT_TURN_TOPICS || withTwo.has(place));
  return reachTo(mentions, { share: SMALL_SHARE, most: 1 });
}

/** "And where exactly?" names nothing, so it asks for more of whatever the turn before it asked about. */
export const isFollowUp = (turn: readonly Sentence[]): boolean =>
  turn.some(({ asks, isOpen, isPersonal }) => asks && isOpen && !isPersonal) &&
  !turn.some(({ words }) => words.some(isTopic));

/** How far a follow-up reaches: to half of what the question before it did, if that was plainly about the past. */
export function reachOfFollowUp(question: readonly Sentence[], past: Past): Reach | undefined {
  const asked = reachOfQuestions(question, past);
  return asked?.share === 1 ? { ...asked, share: HALF_SHARE } : undefined;
}

/** False when the turn is plainly ordinary, so that the past need not be read. `mayBeLost` may err towards yes. */
export const mayReach = (turn: readonly Sentence[], mayBeLost: (term: string) => boolean): boolean =>
  turn.some(({ asks, words }) => asks || words.some((word) => isTopic(word) && mayBeLost(word.term)));

/** Undefined for an ordinary turn, which gets no passages. */
export function reachOf(turn: readonly Sentence[], past: Past): Reach | undefined {
  const asked = reachOfQuestions(turn, past);
  if (asked?.share === 1) return asked;
  const mentioned = reachOfMentions(turn, past);
  return mentioned && mentioned.share > (asked?.share ?? 0) ? mentioned : (asked ?? mentioned);
}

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
  /** No word of its own says what it is about, as in "Where did you get it?" */
  leansOnContext: boolean;
  /** For a turn that only mentions something: the places that mention it too. Nothing else is quoted. */
  only?: ReadonlySet<number>;
  /** The most passages that it deserves. */
  most?: number;
}

export const isTopic = ({ kind }: Word): boolean => kind === 'name' || kind === 'plain';
const isFound = ({ places, kin, settings }: Occurrences): boolean => places.length + kin.length + settings.length > 0;

/**
 * The signs that a question is about the past, and not small talk. "How are you?" scores 0.5, "Do you still have the
 * locket?" 2, and "Where did Borin hide the key?" 5.
 */
const SIGNS = {
  lostTopic: 1,
  heldTopic: 0.5,
  unknownTopic: 0.25,
  name: 0.5,
  open: 0.5,
  past: 1,
  remembers: 2,
  subject: 1,
  aboutOthers: 0.5,
};
const PLAINLY_BACK = 2;
const PERHAPS_BACK = 1.5;
/** Room for two or three passages. */
const SMALL_SHARE = 0.3;

function signsOf(sentence: Sentence, past: Past): number {
  if (!sentence.asks) return 0;
  const topics = sentence.words.filter(isTopic).map(({ term, kind }) => {
    if (!isFound(past.of(term))) return SIGNS.unknownTopic;
    return past.isHeld(term) ? SIGNS.heldTopic : SIGNS.lostTopic + (kind === 'name' ? SIGNS.name : 0);
  });
  const form = [
    sentence.isOpen && SIGNS.open,
    sentence.isPast && SIGNS.past,
    sentence.remembers && SIGNS.remembers,
    sentence.subjects.length > 0 && SIGNS.subject,
    sentence.isOpen && !sentence.isPersonal && sentence.words.length > 1 && SIGNS.aboutOthers,
  ];
  return sum(topics) + sum(form.map(Number));
}

function reachOfQuestions(turn: readonly Sentence[], past: Past): Reach | undefined {
  const signs = turn.map((sentence) => signsOf(sentence, past));
  const most = Math.max(0, ...signs);
  if (most < PERHAPS_BACK) return undefined;
  const asking = turn.filter((_, i) => signs[i] === most);
  return {
    share: most >= PLAINLY_BACK ? 1 : SMALL_SHARE,
    focus: signs.map((sign) => (sign >= PERHAPS_BACK ? sign / most : 0)),
    leansOnContext: !asking.some(({ words, subjects }) => words.some(isTopic) || subjects.length > 0),
  };
}

/** A thing is particular when at most this share of the passages have it, or in a short chat only a few. */
const PARTICULAR = { share: 0.015, few: 2 };
/** Among more topics than this, one rare word that the past has too is chance. */
const SHORT_TURN_TOPICS = 3;
const MENTION_SHARE = 0.5;

/** A turn that asks nothing reaches back if it has a name or a particular thing that the request no longer holds. */
function reachOfMentions(turn: readonly Sentence[], past: Past): Reach | undefined {
  const isLost = (term: string): boolean => past.of(term).places.length > 0 && !past.isHeld(term);
  const isParticular = (term: string): boolean =>
    isLost(term) && countDistinct(past.of(term).places) <= PARTICULAR.few + PARTICULAR.share * past.size;
  const namesThing = (first: Word, second: Word): boolean =>
    isTopic(first) && isTopic(second) && (isParticular(first.term) || isParticular(second.term));
  const reachTo = (cues: string[][], limits: Pick<Reach, 'share' | 'most'>): Reach | undefined => {
    const only = new Set(cues.flat().flatMap((cue) => past.of(cue).places));
    const focus = cues.map((own) => Number(own.length > 0));
    return only.size > 0 ? { ...limits, focus, only, leansOnContext: false } : undefined;
  };

  const namesAndPhrases = turn.map(({ words }) =>
    words.flatMap((word, i) => {
      const next = words[i + 1];
      if (word.kind === 'name' && isLost(word.term)) return [word.term];
      return next && namesThing(word, next) ? [pairOf(word.term, next.term)].filter(isLost) : [];
    }),
  );
  const topics = turn.map(({ words }) => words.filter(isTopic).map(({ term }) => term));
  const things = topics.flat().length > SHORT_TURN_TOPICS ? [] : topics.map((terms) => terms.filter(isParticular));
  return reachTo(namesAndPhrases, { share: MENTION_SHARE }) ?? reachTo(things, { share: SMALL_SHARE, most: 1 });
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

// How far a message's matches stand above chance. See `Ranking.strength`.
import { sum } from '../tokens';
import { weightsOf, type Cue } from './byWords';
import { scenesOf, type Past } from './past';
import { isTopic, type TurnWord } from './turn';

/** Whether the request has a term already, before the last exchange. */
export type IsHeld = (term: string) => boolean;

/** The user's turn and the exchange before it are ranked apart, since a reply is long and full of chance matches. */
export interface Gate {
  /** The match that chance gives one word, and what it adds each time that the words are e times as many. */
  chance: { base: number; perWords: number };
  /** A match that beats chance by `span` gets the strength `full`. None gets more than `most`. */
  span: number;
  full: number;
  most: number;
  /** The strength of a name that returns, and what its introduction gets of that. */
  name: number;
  introduction: number;
  /** How much the other message's words count in this one's ranking. */
  other: number;
}

export const GATES = {
  turn: {
    chance: { base: 0.6, perWords: 0.5 },
    span: 0.8,
    full: 1,
    most: Infinity,
    name: 0.6,
    introduction: 1.3,
    other: 0.07,
  },
  before: {
    chance: { base: 0.3, perWords: 0.6 },
    span: 2,
    full: 0.5,
    most: 0.35,
    name: 0.17,
    introduction: 0.8,
    other: 0.1,
  },
  /** The exchange before a question that names nothing itself. */
  meant: {
    chance: { base: 0.6, perWords: 0.25 },
    span: 1,
    full: 0.5,
    most: 0.5,
    name: 0.3,
    introduction: 0.8,
    other: 0.1,
  },
} satisfies Record<string, Gate>;

/** What the best passage for the whole message counts, beside that for its leading sentence. */
const WHOLE_MESSAGE = 0.5;

/** The least strength of a question about a name, however common, or a rare thing that the request lacks. */
const ASKED_OF_LOST = 0.55;

/**
 * Any long sentence shares common words with some passage, and "I try to look innocent" shares a rare one by chance.
 * So a statement reaches back only by a rare name or thing that the request lacks, or by two other such words.
 */
function hasSomethingLost(past: Past, cues: readonly Cue[], isHeld: IsHeld): boolean {
  const words = cues.flatMap(({ sentence }) => sentence.words);
  const lost = words.filter((word) => isTopic(word) && !isHeld(word.term) && past.isRare(word.term));
  return lost.length > 1 || lost.some(({ kind }) => kind !== 'plain');
}

export function strengthOfMatch(past: Past, cues: readonly Cue[], lead: Cue, isHeld: IsHeld, gate: Gate): number {
  const { asks, subjects } = lead.sentence;
  if (!asks && subjects.length === 0 && !hasSomethingLost(past, cues, isHeld)) return 0;
  // The more words are tried, the better the best chance match. A question is singled out, so only its own count.
  const tried = sum((asks ? [lead] : cues).map(({ sentence }) => sentence.words.length));
  const match = lead.match + WHOLE_MESSAGE * past.best(weightsOf(cues));
  const chance = gate.chance.base + gate.chance.perWords * Math.log1p(tried);
  const strength = Math.min(gate.most, (gate.full * (match - chance)) / gate.span);
  const isLost = ({ term, kind }: TurnWord): boolean =>
    !isHeld(term) && (kind === 'name' ? past.worth(term) > 0 : kind === 'thing' && past.isRare(term));
  return asks && lead.sentence.words.some(isLost) ? Math.max(strength, ASKED_OF_LOST) : strength;
}

/** A name that is worth less than `from` is all over the story, and returns only after a long absence. */
const RETURNING_WORTH = { from: 0.5, to: 0.8 };
const LEAST_RETURNING = 0.25;
const MOST_NAMES = 2;

/** The strongest of the message's names that the past has and the request does not, with their strengths. */
export function returningNames(past: Past, cues: readonly Cue[], isHeld: IsHeld, gate: Gate): [string, number][] {
  const { written, vocabulary } = past.corpus;
  // One capital proves little: "Classic." is no name, and a reply drops names that the story never dwelt on.
  const isSomeone = (term: string): boolean =>
    scenesOf(past.mentions(term)).some(({ length }) => length > 1) ||
    (gate === GATES.turn && written.capital.has(vocabulary.get(term) ?? NaN));
  const names = new Map<string, number>();
  for (const { sentence, weights } of cues) {
    for (const { term, kind } of sentence.words) {
      if (kind !== 'name' || isHeld(term) || !isSomeone(term)) continue;
      const rarity = Math.min(
        1,
        (past.worth(term) - RETURNING_WORTH.from) / (RETURNING_WORTH.to - RETURNING_WORTH.from),
      );
      const returning = Math.max(rarity, past.absence(term) ** 2) * (weights.get(term) ?? 0) ** 2;
      if (returning >= LEAST_RETURNING) names.set(term, gate.name * returning);
    }
  }
  return [...names].sort(([, a], [, b]) => b - a).slice(0, MOST_NAMES);
}

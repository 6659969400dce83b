// One search: retrievers rank the past, the rankings that beat chance are merged, and the strongest sets the budget.
import type { Span } from '../spans';
import { askingsOf } from './askings';
import { byCues } from './byCues';
import { byWords, cueOf, leadOf, weightsOf, type Cue } from './byWords';
import type { Corpus } from './corpus';
import { GATES, returningNames, strengthOfMatch, type Gate, type IsHeld } from './gate';
import { followNotes } from './notes';
import { termsIn } from './occurrences';
import { Past, type IndexedNote, type Weights } from './past';
import { bestOf, merge, type Ranking } from './ranking';
import { introductionOf, stateOf, statesFor } from './subjects';
import { isTopic, readTurn, type Sentence, type TurnWord } from './turn';

export interface RecallQuery {
  /** The message being answered. */
  text: string;
  /** The exchange before it, which ends in the model's last reply. */
  before: string;
  /** The numbers of the messages that may be quoted, in story order. */
  searched: readonly number[];
  /** The numbers of the messages that the request holds before that exchange. */
  held: readonly number[];
  notes: readonly IndexedNote[];
}

/** A span of the text of a source. `source` is a position in the query's `searched`, followed by its `notes`. */
export interface PassageRef extends Span {
  source: number;
}

export interface ScoredPassage extends PassageRef {
  score: number;
  /** It is quoted only together with these, which say how the things that it is about stand now. */
  needs: PassageRef[];
}

export interface RecallResult {
  /** The best first. */
  hits: ScoredPassage[];
  /** The share of the budget that they may use. */
  share: number;
  /** The positions in the query's `notes` of the ledger lines that have come up, the best first. */
  lines: number[];
}

const wordsIn = (sentences: readonly Sentence[]): TurnWord[] => sentences.flatMap(({ words }) => words);

/** The share of the turn's strength for what an earlier asking was answered, and for introductions in a question. */
const SECOND_BEST = 0.6;

/** Takes earlier askings of the same question out of the past, and ranks the first and last answers apart. */
function setAskingsApart(past: Past, lead: Cue, weights: Weights, strength: number): Ranking[] {
  const askings = askingsOf(past, lead.sentence);
  const rankings = [...new Set([askings[0], askings.at(-1)])].flatMap((asking, i): Ranking | [] => {
    if (!asking) return [];
    const scores = new Map(bestOf(new Map(asking.answer.map((place) => [place, past.scoreAt(place, weights)])), 1));
    return { strength: Math.min(1, strength) * SECOND_BEST ** (i + 1), scores, needs: () => [asking.question] };
  });
  if (askings.length > 0) past.ignore(new Set(askings.flatMap(({ question, answer }) => [question, ...answer])));
  return rankings;
}

/** Runs each retriever for one message. `others` are the sentences of the other message of the query. */
function rank(past: Past, cues: readonly Cue[], others: readonly Cue[], isHeld: IsHeld, gate: Gate): Ranking[] {
  const lead = leadOf(cues);
  if (!lead) return [];
  const names = returningNames(past, cues, isHeld, gate);
  const strength = Math.max(strengthOfMatch(past, cues, lead, isHeld, gate), ...names.map(([, own]) => own));
  if (strength <= 0) return [];
  const weights = weightsOf(others, gate.other, weightsOf(cues));
  const answers = setAskingsApart(past, lead, weights, strength);
  const scores = followNotes(past, byWords(past, weights, lead.sentence));
  const introductions = names.map(([name, own]): Ranking => {
    const state = stateOf(past, name, weights);
    const share = gate.introduction * (lead.sentence.asks ? SECOND_BEST : 1);
    return { strength: own * share, scores: introductionOf(past, name), needs: () => state };
  });
  return [{ strength, scores, needs: statesFor(past, cues, weights) }, ...answers, ...introductions];
}

/** A turn replies to the end of the exchange, so a sentence with more words than this after it counts less. */
const NEAR_THE_END = { words: 35, fade: 0.7 };

/** The exchange before the turn, as far as it brings something back. */
function cuesBefore(past: Past, whole: readonly Sentence[], wanted: readonly Sentence[], isMeant: boolean): Cue[] {
  // "He" or "it" means someone who was named, or something that was said since.
  const lastNamed = isMeant ? wanted.findLastIndex(({ words }) => words.some(({ kind }) => kind === 'name')) : 0;
  return wanted.map((sentence, i) => {
    const nearness = Math.min(1, NEAR_THE_END.words / wordsIn(whole.slice(i + 1)).length) ** NEAR_THE_END.fade;
    const words = sentence.words.filter(({ term, kind }) => kind === 'name' || (i >= lastNamed && past.isRare(term)));
    return cueOf(past, { ...sentence, words }, (term) => nearness * (isMeant ? 1 : past.absence(term)));
  });
}

/** The passages that a turn reaches back to. The same sources and turn always give the same result. */
export function search(corpus: Corpus, query: RecallQuery): RecallResult {
  const isHeld = termsIn(corpus, query.held);
  const [turn, before] = [readTurn(query.text, corpus), readTurn(query.before, corpus)];
  const lines = byCues(corpus, query.notes, turn, before);
  // "Where is he now?" names nothing, so it means whatever the exchange before it named.
  const isMeant = turn.some(({ asks, refersBack }) => asks && refersBack) && !wordsIn(turn).some(isTopic);
  const wanted = before.map((sentence): Sentence => {
    const words = sentence.words.filter((word) => isTopic(word) && (isMeant || !isHeld(word.term)));
    return { ...sentence, words, asks: false, asksWhen: false, subjects: [] };
  });
  // Reading the past takes most of a search's time, and is useless when the request holds every word that it has.
  const said = wordsIn(before);
  const isElsewhere = (term: string): boolean =>
    (corpus.counts[corpus.vocabulary.get(term) ?? -1] ?? 0) > said.filter((word) => word.term === term).length;
  const mayBeLost = (word: TurnWord): boolean =>
    isTopic(word) && !isHeld(word.term) && (corpus.lexicon.isRough(word.term) || isElsewhere(word.term));
  const mayReach = turn.some(({ asks, subjects }) => asks || subjects.length > 0);
  if (!mayReach && !wordsIn([...turn, ...wanted]).some(mayBeLost)) return { hits: [], share: 0, lines };

  const phrases = [...turn, ...wanted].map(({ words }) => words.map(({ term }) => term));
  const past = new Past(corpus, phrases, query.searched, query.notes);
  const [own, earlier] = [turn.map((sentence) => cueOf(past, sentence)), cuesBefore(past, before, wanted, isMeant)];
  const rankings = [
    ...rank(past, own, earlier, isHeld, GATES.turn),
    ...rank(past, earlier, own, isMeant ? () => false : isHeld, isMeant ? GATES.meant : GATES.before),
  ].filter(({ scores }) => scores.size > 0);

  const { textEnd } = corpus.passages;
  const refOf = (place: number): PassageRef => {
    const [source = 0, passage] = [past.shelf.source[place], past.passageAt(place)];
    return {
      source,
      from: past.shelf.source[place - 1] === source ? textEnd.at(passage - 1) : 0,
      to: textEnd.at(passage),
    };
  };
  return {
    lines,
    hits: merge(rankings).map(({ place, score, needs }) => ({ ...refOf(place), score, needs: needs.map(refOf) })),
    share: Math.min(1, Math.max(0, ...rankings.map(({ strength }) => strength))),
  };
}

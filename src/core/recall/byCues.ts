// The retriever of ledger lines that the request has no room for. A line is short and true now, so it need not beat
// chance as a passage must: it is enough that its subject or one of its cues comes up.
import { sum } from '../tokens';
import type { Corpus } from './corpus';
import type { IndexedNote } from './past';
import { bestOf } from './ranking';
import type { Sentence } from './turn';
import { termsOf } from './words';

const MOST_LINES = 6;
/** What a word counts for, beside one of the turn's that is in a line's subject or cues. */
const SHARE = { everyday: 0.5, inValue: 0.5, nameBefore: 0.5 };
/** A line that scores less shares only a word that many lines have. Of those, the best few are taken. */
const WEAK = { score: 0.5, most: 2 };

/**
 * The positions among `notes` of the lines that a turn brings up, the best first. The exchange before it is long and
 * full of chance matches, so of that only a name counts, and only for a line's subject.
 */
export function byCues(
  corpus: Corpus,
  notes: readonly IndexedNote[],
  turn: readonly Sentence[],
  before: readonly Sentence[],
): number[] {
  const numberOf = (term: string): number => corpus.vocabulary.get(term) ?? -1;
  const said = new Map(
    turn
      .flatMap(({ words }) => words)
      .map(({ term, kind }) => [numberOf(term), kind === 'everyday' ? SHARE.everyday : 1]),
  );
  const named = new Set(
    before.flatMap(({ words }) => words).flatMap(({ term, kind }) => (kind === 'name' ? numberOf(term) : [])),
  );

  const { settingEnd, passagesEnd } = corpus.sources;
  const termEnd = (source: number): number => corpus.passages.termsEnd.at(passagesEnd.at(source) - 1);
  const sharedOf = (terms: Uint32Array): number[] =>
    Array.from(terms.filter((term) => said.has(term) || named.has(term)));
  const having = new Map<number, number>();
  const lines = notes.flatMap(({ source, subject, isSent }, position) => {
    if (subject === undefined) return [];
    const cues = sharedOf(corpus.settingTerms.values.subarray(settingEnd.at(source - 1), settingEnd.at(source)));
    const terms = [
      ...new Set([...cues, ...sharedOf(corpus.terms.values.subarray(termEnd(source - 1), termEnd(source)))]),
    ];
    for (const term of terms) having.set(term, (having.get(term) ?? 0) + 1);
    return terms.length > 0 && !isSent ? { position, subject, cues, terms } : [];
  });

  // A word that many lines have, such as the hero's name, says little about which of them is wanted.
  const rarity = (term: number): number => 1 / Math.sqrt(having.get(term) ?? 1);
  const scores = new Map<number, number>();
  for (const { position, subject, cues, terms } of lines) {
    const own = termsOf(subject, corpus.lexicon).map(numberOf);
    const weightOf = (term: number): number =>
      (said.get(term) ?? 0) * (own.includes(term) || cues.includes(term) ? 1 : SHARE.inValue);
    const isNamed = own.some((term) => named.has(term) && (having.get(term) ?? 0) <= MOST_LINES);
    // One everyday word, or one word of the value, is no sign that the line has come up.
    if (isNamed || sum(terms.map(weightOf)) >= 1)
      scores.set(position, sum(terms.map((term) => weightOf(term) * rarity(term))) + (isNamed ? SHARE.nameBefore : 0));
  }
  return bestOf(scores, MOST_LINES).flatMap(([position, score], rank) =>
    score >= WEAK.score || rank < WEAK.most ? position : [],
  );
}

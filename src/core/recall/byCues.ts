// The retriever of ledger lines that the request has no room for. A line is short and true now, so it need not beat
// chance as a passage must: it is enough that its subject or one of its cues comes up.
import type { Corpus } from './corpus';
import type { IndexedNote } from './past';
import { bestOf } from './ranking';
import type { Sentence } from './turn';
import { termsOf } from './words';

const MOST_LINES = 6;
/** What a word counts for, beside one of the turn's own that is in a line's subject or cues. */
const SHARE = { everyday: 0.5, before: 0.4, inValue: 0.5 };
const LEAST_OF_BEST = 0.35;

/** The positions among `notes` of the lines that the turn or the exchange before it brings up, the best first. */
export function byCues(
  corpus: Corpus,
  notes: readonly IndexedNote[],
  turn: readonly Sentence[],
  before: readonly Sentence[],
): number[] {
  const said = new Map<number, { weight: number; share: number }>();
  for (const [sentences, share] of [
    [before, SHARE.before],
    [turn, 1],
  ] as const) {
    for (const { term, kind } of sentences.flatMap(({ words }) => words)) {
      const number = corpus.vocabulary.get(term);
      if (number !== undefined) said.set(number, { weight: kind === 'everyday' ? SHARE.everyday : 1, share });
    }
  }

  const { settingEnd, passagesEnd } = corpus.sources;
  const termEnd = (source: number): number => corpus.passages.termsEnd.at(passagesEnd.at(source) - 1);
  const saidIn = (terms: Uint32Array): number[] => Array.from(terms.filter((term) => said.has(term)));
  const having = new Map<number, number>();
  const lines = notes.flatMap(({ source, subject, isSent }, position) => {
    if (subject === undefined) return [];
    const cues = saidIn(corpus.settingTerms.values.subarray(settingEnd.at(source - 1), settingEnd.at(source)));
    const terms = new Set([...cues, ...saidIn(corpus.terms.values.subarray(termEnd(source - 1), termEnd(source)))]);
    for (const term of terms) having.set(term, (having.get(term) ?? 0) + 1);
    return terms.size > 0 && !isSent ? { position, subject, cues, terms } : [];
  });

  const scores = new Map<number, number>();
  for (const { position, subject, cues, terms } of lines) {
    const keys = new Set([...cues, ...termsOf(subject, corpus.lexicon).map((term) => corpus.vocabulary.get(term))]);
    let [evidence, score] = [0, 0];
    for (const term of terms) {
      const { weight = 0, share = 0 } = said.get(term) ?? {};
      const own = weight * (keys.has(term) ? 1 : SHARE.inValue);
      evidence += own;
      // A word that many lines have, such as the hero's name, says little about which of them is wanted.
      score += (own * share) / Math.sqrt(having.get(term) ?? 1);
    }
    // One everyday word, or one word of the value, is no sign that the line has come up.
    if (evidence >= 1) scores.set(position, score);
  }
  const best = bestOf(scores, MOST_LINES);
  return best.flatMap(([position, score]) => (score >= LEAST_OF_BEST * (best[0]?.[1] ?? 0) ? position : []));
}

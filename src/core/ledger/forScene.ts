// What a call that writes a chapter is shown of the ledger. A line that it is not shown cannot be changed or ended by it.
import { holds, type PlacedLine } from './fold';
import { byRank, firstThatFit } from './injection';
import type { SubjectNames } from './names';

const MOST_TOKENS = 800;
/** Of the tokens that one call can read. */
const MOST_SHARE = 1 / 8;
/** Shorter words, such as "the" and "of", are in every scene. In Chinese or Japanese two characters are a word. */
const WORD = /[\p{sc=Han}\p{sc=Katakana}]{2}|\p{L}{4,}/gu;

/**
 * The standing lines whose subject or topic a scene names, as far as they fit. Those whose topic and cues it has go
 * first: a scene that sells the manacles must be shown "Party | manacles | in the cart", however old that is.
 */
export function linesForScene(
  ledger: readonly PlacedLine[],
  names: SubjectNames,
  scene: string,
  room: number,
): PlacedLine[] {
  const text = scene.toLowerCase();
  const found = new Map<string, boolean>();
  const has = (word: string): boolean => found.get(word) ?? found.set(word, text.includes(word)).get(word) === true;
  const shareOf = (phrase: string): number => {
    const words = phrase.toLowerCase().match(WORD) ?? [];
    return words.filter(has).length / Math.max(1, words.length);
  };
  const isNamed = (name: string): boolean => has(name.toLowerCase()) || shareOf(name) > 0;
  const scores = new Map<PlacedLine, number>();
  for (const line of ledger.filter(holds)) {
    const subject = Number([line.subject, ...names.others(line.subject)].some(isNamed));
    const topic = shareOf(line.topic);
    if (subject > 0 || topic === 1) scores.set(line, subject / 2 + topic + shareOf(line.cues));
  }
  const ranked = [...scores.keys()].sort((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0) || byRank(a, b));
  const shown = new Set(firstThatFit(ranked, Math.min(MOST_TOKENS, room * MOST_SHARE)));
  return ledger.filter((line) => shown.has(line));
}

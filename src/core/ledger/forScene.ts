// What a call that writes a chapter is shown of the ledger, so that it can replace a line and not add a rival to it.
import { wordsIn } from '../memory/userWords';
import { bySubject, holds, type PlacedLine } from './fold';
import { foremost } from './injection';
import type { SubjectNames } from './names';

const MOST_TOKENS = 600;
/** Of the tokens that one call can read. */
const MOST_SHARE = 1 / 8;
/** A shorter word of a name, such as "the" or "of", is in every scene. */
const SHORTEST_WORD = 4;

/** The standing lines of the subjects that a scene names, by a whole name or one word of it, as far as they fit. */
export function linesForScene(
  ledger: readonly PlacedLine[],
  names: SubjectNames,
  scene: string,
  room: number,
): PlacedLine[] {
  const text = scene.toLowerCase();
  const isNamed = (name: string): boolean =>
    [name.toLowerCase(), ...wordsIn(name).filter(({ length }) => length >= SHORTEST_WORD)].some((word) =>
      text.includes(word),
    );
  const named = bySubject(ledger.filter(holds))
    .filter(({ subject }) => [subject, ...names.others(subject)].some(isNamed))
    .flatMap(({ lines }) => lines);
  const shown = new Set(foremost(named, Math.min(MOST_TOKENS, room * MOST_SHARE)));
  return named.filter((line) => shown.has(line));
}

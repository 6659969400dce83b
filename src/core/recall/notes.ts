// Notes are texts about the story that are searched beside its messages: chapters, ledger lines, a field's history.
import type { Range } from '../chat/range';
import type { RangeRef } from '../story/reference';
import type { Past, Scores } from './past';
import { bestOf } from './ranking';

export interface RecallNote {
  /** The model reads `label: text`. Neither is translated. */
  label: string;
  text: string;
  /** The index of the message at which it stands in the story, or below 0 in the prologue. */
  index: number;
  /** Words that are searched and never sent. */
  cues?: string;
  /** The request holds it already, so it is not quoted. It still leads to its messages. */
  isSent?: boolean;
  /** The messages that it tells of. When it matches, those that say the same are quoted too. */
  tells?: Range & Partial<Pick<RangeRef, 'chat'>>;
  /** Whom or what it gives the present state of. It is then quoted with a passage about that subject. */
  subject?: string;
}

/** How many of the best passages of notes are followed, and how many passages of messages each leads to. */
const FOLLOWED = { notes: 2, passages: 2 };
/** A note that matches less well than this share of the best passage is not followed. */
const LEAST_OF_BEST = 0.6;
/** A passage that has fewer of a note's terms tells of something else. */
const LEAST_SHARED = 2;

/** The places from `from` up to `to` that share the most with a note's passage. A term that many have counts less. */
function retelling(past: Past, note: number, from: number, to: number): Scores {
  const wanted = new Set(past.corpus.termsOfPassage(past.passageAt(note)));
  const shared = Array.from({ length: Math.max(0, to - from) }, (_, i) =>
    [...new Set(past.corpus.termsOfPassage(past.passageAt(from + i)))].filter((term) => wanted.has(term)),
  );
  const having = new Map<number, number>();
  for (const term of shared.flat()) having.set(term, (having.get(term) ?? 0) + 1);
  const scoreOf = (terms: number[]): number => terms.reduce((total, term) => total + 1 / (having.get(term) ?? 1), 0);
  const least = Math.min(LEAST_SHARED, Math.max(1, ...shared.map(({ length }) => length)));
  return new Map(shared.flatMap((terms, i) => (terms.length >= least ? [[from + i, scoreOf(terms)]] : [])));
}

/**
 * A note tells its messages in other words. If "Mira was jailed for the theft" matches a turn about the jail, the
 * passage "They dragged Mira off for theft" gets nearly the note's score. Notes that are sent already are dropped.
 */
export function followNotes(past: Past, scores: Scores): Scores {
  const best = bestOf(scores, 1)[0]?.[1] ?? 0;
  const followed = new Map([...scores].filter(([place]) => !past.noteAt(place)?.isSent));
  const notes = new Map(
    [...scores].filter(([place, score]) => past.noteAt(place)?.tells && score >= LEAST_OF_BEST * best),
  );
  for (const [note, score] of bestOf(notes, FOLLOWED.notes)) {
    const { from = 0, to = 0 } = past.noteAt(note)?.tells ?? {};
    const told = retelling(past, note, past.firstPlaceOf(from), past.firstPlaceOf(to));
    for (const [rank, [place]] of bestOf(told, FOLLOWED.passages).entries())
      followed.set(place, Math.max(followed.get(place) ?? 0, score * 0.9 ** (rank + 1)));
  }
  return followed;
}

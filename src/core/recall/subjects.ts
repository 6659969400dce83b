// The people, places and things that a message speaks of: how each came into the story, and how it stands now.
import { leadOf, type Cue } from './byWords';
import { scenesOf, type Past, type Scores, type Weights } from './past';
import { bestOf } from './ranking';
import { termsOf } from './words';

/** How many of a message's names and things are followed up, and how many of them for any one passage. */
const MOST_SUBJECTS = { ofStatement: 4, ofQuestion: 2, ofPassage: 2 };
/** A name or thing that adds less than this to a score is not what its message is about. */
const LEAST_SUBJECT = 0.3;

/** The latest word on a term: its last mention, and the note on it that best fits the message, such as a ledger line. */
export function stateOf(past: Past, term: string, weights: Weights): number[] {
  const isAbout = (place: number): boolean => {
    const note = past.noteAt(place);
    return note?.subject !== undefined && !note.isSent && termsOf(note.subject, past.corpus.lexicon).includes(term);
  };
  const notes = new Map(past.notesWith(term).flatMap((at) => (isAbout(at) ? [[at, past.scoreAt(at, weights)]] : [])));
  return [...past.mentions(term).slice(-1), ...bestOf(notes, 1).map(([place]) => place)];
}

/**
 * For a passage, what must be quoted with it: the latest word on each subject that it shares with the message.
 * Otherwise "Where is Borin?" could bring three passages of Borin alive, and not his death.
 */
export function statesFor(past: Past, cues: readonly Cue[], weights: Weights): (place: number) => number[] {
  const weightOf = (term: string): number => (weights.get(term) ?? 0) * past.worth(term);
  const named = cues.flatMap(({ sentence }) =>
    sentence.words.filter(({ kind }) => kind === 'name' || kind === 'thing'),
  );
  const ranked = [...new Set(named.map(({ term }) => term))].sort((a, b) => weightOf(b) - weightOf(a));
  const subjects = ranked
    .filter((term) => weightOf(term) >= Math.min(LEAST_SUBJECT, weightOf(ranked[0] ?? '')))
    .slice(0, leadOf(cues)?.sentence.asks ? MOST_SUBJECTS.ofQuestion : MOST_SUBJECTS.ofStatement)
    .map((term) => ({
      places: new Set([...past.mentions(term), ...past.notesWith(term)]),
      state: stateOf(past, term, weights),
    }));
  return (place) =>
    subjects
      .filter(({ places }) => places.has(place))
      .slice(0, MOST_SUBJECTS.ofPassage)
      .flatMap(({ state }) => state);
}

/** A person is often described well before being named. A passage counts less for each step from the name. */
const AROUND_NAME = { before: 35, fadeBefore: 0.96, after: 8, fadeAfter: 0.8 };
/** A name may be heard of before it is met, so its next few scenes count too, for less. */
const SCENES = { most: 4, later: 0.7 };
const INTRODUCTION_PASSAGES = 4;

/**
 * The passages that introduce a name. They stand near its first mention in a scene, and have many words that are new
 * to the story, as a description does.
 */
export function introductionOf(past: Past, name: string): Scores {
  const { before, fadeBefore, after, fadeAfter } = AROUND_NAME;
  const scores: Scores = new Map();
  for (const [i, [first = 0]] of scenesOf(past.mentions(name)).slice(0, SCENES.most).entries()) {
    for (let place = Math.max(0, first - before); place <= Math.min(past.storyEnd - 1, first + after); place++) {
      const nearness = place <= first ? fadeBefore ** (first - place) : fadeAfter ** (place - first);
      const novelty = 0.5 + Math.log1p(past.shelf.newTerms[place] ?? 0);
      scores.set(place, Math.max(scores.get(place) ?? 0, nearness * novelty * (i > 0 ? SCENES.later : 1)));
    }
  }
  return new Map(bestOf(scores, INTRODUCTION_PASSAGES));
}

// The past as one search sees it: where the words searched for occur, and what each occurrence scores (BM25).
import type { Corpus } from './corpus';
import { countBelow, findOccurrences, NOWHERE, type Occurrences, type PassageShelf } from './occurrences';

/** A text about the story that is searched beside its messages, such as a chapter. See `RecallNote`. */
export interface IndexedNote {
  /** Its number in the corpus. */
  source: number;
  isSent?: boolean;
  /** The messages that it tells of, as positions among those searched. `to` is one past the last. */
  tells?: { from: number; to: number };
  subject?: string;
}

/** How much each term, or pair of terms side by side, counts in a search. */
export type Weights = ReadonlyMap<string, number>;
/** Scores by place. */
export type Scores = Map<number, number>;

/** BM25's k1, and low: a passage with several of the terms beats one that repeats a single term. */
const SATURATION = 0.45;
/** BM25's b. */
const LENGTH_EFFECT = 0.5;
/** What a repeat within a passage, and a word that is only akin, count for beside the term itself. */
const [REPEAT, KIN] = [0.3, 0.4];
/** The same for the kin of a rough stem, which is likely another form of the word. */
const OTHER_FORM = 0.8;
/** Mentions that are more than this many passages apart belong to different scenes. */
const SCENE_GAP = 20;
/** A term is rare when at most this share of the passages have it, or in a short chat only a few. */
const RARE = { share: 0.06, few: 4 };
/** After this many passages without it, a word no longer belongs to the scene in hand. */
const LONG_AWAY = 60;
/** The most that a term gains by having its mentions in bunches. */
const BUNCHED = 0.3;

/**
 * A term also scores for the passages around it, and less with each step: a reply says "it" for what the message
 * before it named. This is the share that a passage gets at each distance, from `-REACH` to `REACH`.
 */
const REACH = 30;
const NEARBY = Array.from({ length: 2 * REACH + 1 }, (_, i) => {
  const steps = Math.abs(i - REACH) - 1;
  return steps < 0 ? 1 : (i > REACH ? 0.35 : 0.25) * 0.5 ** steps + 0.05 * 0.9 ** steps;
});
/** Scoring for the passages around takes 60 steps for each occurrence, so terms with more than this skip it. */
const MOST_SPREAD = 400;

/** A term with more occurrences than this, unless it is a search's rarest, only adds to passages that others found. */
const MOST_LISTED = 3000;

const countOf = ({ places, kin, settings }: Occurrences): number => places.length + kin.length + settings.length;

/** A loop, since `filter` is several times slower on the long lists of common words. */
function distinct(places: readonly number[]): number[] {
  const once: number[] = [];
  let last = -1;
  for (const place of places) if (place !== last) once.push((last = place));
  return once;
}

/** Groups places in rising order into scenes: 3, 9, 80 give [3, 9] and [80]. */
export function scenesOf(places: readonly number[]): number[][] {
  const scenes: number[][] = [];
  places.forEach((place, i) => {
    if (place - (places[i - 1] ?? -Infinity) > SCENE_GAP) scenes.push([]);
    scenes.at(-1)?.push(place);
  });
  return scenes;
}

export class Past {
  readonly shelf: PassageShelf;
  /** The places below this are the messages'. The rest are notes, which have no neighbours. */
  readonly storyEnd: number;
  private readonly found: Map<string, Occurrences>;
  private readonly averageLength: number;
  private readonly mentioned = new Map<string, number[]>();
  private readonly credits = new Map<string, { places: number[]; values: number[] }>();
  /** Sums by place. It is all zeros between calls. */
  private readonly sums: Float32Array;
  private ignored: ReadonlySet<number> = new Set();

  /**
   * @param phrases The terms to look for, sentence by sentence.
   * @param messages Their numbers in the corpus, in story order.
   */
  constructor(
    readonly corpus: Corpus,
    phrases: readonly (readonly string[])[],
    private readonly messages: readonly number[],
    private readonly notes: readonly IndexedNote[],
  ) {
    const sources = [...messages, ...notes.map(({ source }) => source)];
    ({ shelf: this.shelf, found: this.found } = findOccurrences(corpus, phrases, sources));
    this.storyEnd = this.firstPlaceOf(messages.length);
    this.sums = new Float32Array(this.shelf.passage.length);
    this.averageLength =
      this.shelf.passage.reduce((total, _, place) => total + this.lengthAt(place), 0) / this.sums.length;
  }

  /** The first place of the source at this position among the messages and then the notes, or of the next that has any text. */
  firstPlaceOf(position: number): number {
    return countBelow(this.shelf.source, position);
  }

  passageAt(place: number): number {
    return this.shelf.passage[place] ?? 0;
  }

  noteAt(place: number): IndexedNote | undefined {
    return place < this.storyEnd ? undefined : this.notes[(this.shelf.source[place] ?? 0) - this.messages.length];
  }

  /** The number of the speaker of the message at this place. */
  speakerAt(place: number): number | undefined {
    const message = this.messages[this.shelf.source[place] ?? 0];
    return message === undefined ? undefined : this.corpus.sources.speaker.at(message);
  }

  /** The places of the messages that have this term or, if none does, a form of it. */
  mentions(term: string): number[] {
    const known = this.mentioned.get(term);
    if (known) return known;
    const { places, kin } = this.occurrencesOf(term);
    const all =
      places.length === 0 || this.corpus.lexicon.isRough(term) ? [...places, ...kin].sort((a, b) => a - b) : places;
    const inStory = distinct(all.slice(0, countBelow(all, this.storyEnd)));
    const mentions = this.ignored.size > 0 ? inStory.filter((place) => !this.ignored.has(place)) : inStory;
    this.mentioned.set(term, mentions);
    return mentions;
  }

  /** Whether the past has this term, in only a few passages. */
  isRare(term: string): boolean {
    return this.worth(term) > 0 && this.mentions(term).length <= Math.max(RARE.few, RARE.share * this.storyEnd);
  }

  /** From 0 for a term that the story used just before the request's history, to 1 for one that it has long left. */
  absence(term: string): number {
    const since = this.storyEnd - (this.mentions(term).at(-1) ?? -Infinity);
    return Math.min(1, since / Math.min(LONG_AWAY, this.storyEnd / 3));
  }

  /** The places of the notes that have this term. */
  notesWith(term: string): number[] {
    const { places } = this.occurrencesOf(term);
    return distinct(places.slice(countBelow(places, this.storyEnd)));
  }

  /**
   * What a match on this term is worth: 1 if a single passage has it, and near 0 if most do. It is worth more if its
   * mentions come in bunches, as those of a thing that the story dwells on do. Those of "suddenly" are spread evenly.
   */
  worth(term: string): number {
    const { places, kin } = this.occurrencesOf(term);
    // Notes repeat the story's names, which makes those no more common.
    const mentions = this.mentions(term);
    const having = mentions.length > 0 ? mentions : distinct(places.length > 0 ? places : kin);
    if (having.length === 0) return 0;
    const scenesByChance = having.length * Math.exp((-having.length * SCENE_GAP) / this.sums.length);
    const bunching = having.length > MOST_LISTED ? 0 : Math.log(scenesByChance / scenesOf(having).length);
    return this.rarity(having.length) * (1 + BUNCHED * Math.min(1, Math.max(0, bunching)));
  }

  /** From now on, the words at these places count as no mention, and score nothing there or nearby. */
  ignore(places: ReadonlySet<number>): void {
    this.ignored = places;
    this.credits.clear();
    this.mentioned.clear();
  }

  /** The places that score at least this share of the best. */
  score(weights: Weights, leastOfBest: number): Scores {
    const terms = Array.from(weights, ([term, weight]) => ({ term, weight, count: countOf(this.occurrencesOf(term)) }));
    const mostListed = Math.max(MOST_LISTED, Math.min(...terms.map(({ count }) => count || Infinity)));
    const credits = terms.flatMap(({ term, weight, count }) =>
      count > mostListed ? [] : { weight, ...this.creditOf(term) },
    );
    const scored: number[] = [];
    for (const { weight, places, values } of credits)
      for (let i = 0; i < places.length; i++) this.addTo(scored, places[i] ?? 0, weight * (values[i] ?? 0));
    for (const { term, weight, count } of terms) if (count > mostListed) this.addCommon(scored, term, weight);
    const least = leastOfBest * scored.reduce((best, place) => Math.max(best, this.sums[place] ?? 0), 0);
    const scores: Scores = new Map();
    this.collect(scored, (place, sum) => sum >= least && scores.set(place, sum));
    return scores;
  }

  scoreAt(place: number, weights: Weights): number {
    let score = 0;
    for (const [term, weight] of weights) {
      const { places, values } = this.creditOf(term);
      for (let i = places.indexOf(place); i >= 0; i = places.indexOf(place, i + 1)) score += weight * (values[i] ?? 0);
    }
    return score;
  }

  best(weights: Weights): number {
    const [best = 0] = this.score(weights, 1).values();
    return best;
  }

  private occurrencesOf(term: string): Occurrences {
    return this.found.get(term) ?? NOWHERE;
  }

  /** Adds a common term to the sums of these places, without regard to their length or their neighbours. */
  private addCommon(scored: readonly number[], term: string, weight: number): void {
    const { places, settings } = this.occurrencesOf(term);
    const [inText, inSetting] = [weight * this.worth(term), weight * this.rarity(settings.length)];
    const has = (list: readonly number[], place: number): number => Number(list[countBelow(list, place)] === place);
    for (const place of scored) this.addTo([], place, inText * has(places, place) + inSetting * has(settings, place));
  }

  private lengthAt(place: number): number {
    const { termsEnd } = this.corpus.passages;
    return termsEnd.at(this.passageAt(place)) - termsEnd.at(this.passageAt(place) - 1);
  }

  /** BM25's inverse document frequency, scaled so that scores mean the same in a short chat and a long one. */
  private rarity(having: number): number {
    const idf = (count: number): number => Math.log(1 + (this.sums.length - count + 0.5) / (count + 0.5));
    return idf(having) / idf(1);
  }

  private addTo(touched: number[], place: number, value: number): void {
    if (value === 0) return;
    if (this.sums[place] === 0) touched.push(place);
    this.sums[place] = (this.sums[place] ?? 0) + value;
  }

  private collect(touched: readonly number[], take: (place: number, sum: number) => unknown): void {
    for (const place of touched) {
      take(place, this.sums[place] ?? 0);
      this.sums[place] = 0;
    }
  }

  /** What a term of weight 1 adds to each place that it adds anything to. */
  private creditOf(term: string): { places: number[]; values: number[] } {
    const known = this.credits.get(term);
    if (known) return known;
    const { places, kin, settings } = this.occurrencesOf(term);
    const reach = places.length + kin.length > MOST_SPREAD ? 0 : REACH;
    const touched: number[] = [];
    const count = (occurrences: readonly number[], value: number): void =>
      occurrences.forEach((place, i) => {
        if (this.ignored.has(place)) return;
        const length = 1 - LENGTH_EFFECT + (LENGTH_EFFECT * this.lengthAt(place)) / this.averageLength;
        const own = (place === occurrences[i - 1] ? REPEAT * value : value) / length;
        const [from, to] =
          place < this.storyEnd
            ? [Math.max(0, place - reach), Math.min(this.storyEnd - 1, place + reach)]
            : [place, place];
        for (let at = from; at <= to; at++) this.addTo(touched, at, own * (NEARBY[at - place + REACH] ?? 0));
      });
    count(places, 1);
    count(kin, this.corpus.lexicon.isRough(term) ? OTHER_FORM : KIN);
    const [worth, inSetting] = [this.worth(term), this.rarity(settings.length)];
    const credit = { places: [...settings], values: settings.map(() => inSetting) };
    this.collect(touched, (place, sum) => {
      credit.places.push(place);
      credit.values.push((worth * sum * (SATURATION + 1)) / (sum + SATURATION));
    });
    this.credits.set(term, credit);
    return credit;
  }
}

import type { Span } from '../spans';
import { defuseMacros } from '../macros';
import { estimateTokens, type CountTokens } from '../tokens';

/** A message or a chapter that a passage is taken from. */
export interface Origin {
  /** In the chat. A chapter's is that of its first message, or below 0 in the prologue. */
  index: number;
  /** The speaker's name, or that it is a summary. */
  label: string;
  text: string;
}

export interface Candidate extends Span {
  origin: Origin;
}

export interface Passage {
  index: number;
  /** The quoted words alone. */
  text: string;
}

export interface Recalled {
  /** What the model reads: the passages with their labels and frame, or nothing. */
  text: string;
  tokens: number;
  /** In story order. */
  passages: Passage[];
}

export const NOTHING_RECALLED: Recalled = { text: '', tokens: 0, passages: [] };

/** The frame and labels are for the model, and are not translated. */
export const RECALL_FRAME = {
  start: '[Recalled from earlier in the story. This is the past.]',
  end: '[End of recall]',
};

export interface Quoting {
  /** The tokens that are kept for recall, and the share of them that this turn may use. */
  most: number;
  share: number;
  count: CountTokens;
  /** The index of the message being answered. */
  now: number;
  /** The story's time at a message, if it is known. */
  timeAt: (index: number) => Promise<string | undefined>;
}

type Dated = Candidate & { time: string | undefined };

/** Undated passages this few messages apart share a heading. */
const SAME_SCENE = 12;

/** In story order, with passages that touch joined into one. */
function arrange(chosen: readonly Dated[]): Dated[] {
  const joined: Dated[] = [];
  const inOrder = chosen.toSorted(
    (a, b) => a.origin.index - b.origin.index || a.origin.label.localeCompare(b.origin.label) || a.from - b.from,
  );
  for (const passage of inOrder) {
    const last = joined.at(-1);
    if (last?.origin === passage.origin && last.to === passage.from) last.to = passage.to;
    else joined.push({ ...passage });
  }
  return joined;
}

const wordsIn = ({ origin, from, to }: Candidate): string => origin.text.slice(from, to).trim();

function format(chosen: readonly Dated[], now: number): string {
  let text = RECALL_FRAME.start;
  let heading: Dated | undefined;
  let previous: Origin | undefined;
  for (const passage of arrange(chosen)) {
    const { origin, time } = passage;
    if (!heading || heading.time !== time || (!time && origin.index - heading.origin.index > SAME_SCENE)) {
      heading = passage;
      text += `\n(${time ?? (origin.index < 0 ? 'long ago' : `${now - origin.index} messages ago`)})`;
    }
    text += `${origin === previous ? ' … ' : `\n${origin.label}: `}${wordsIn(passage)}`;
    previous = origin;
  }
  return `${text}\n${RECALL_FRAME.end}`;
}

/** After this many passages that were too long for what is left, the rest are too poor to be worth the room. */
const MOST_PASSED_OVER = 8;

/** The best candidates that fit in `room` estimated tokens. Words that the story repeats are quoted once. */
async function choose(candidates: readonly Candidate[], room: number, quoting: Quoting): Promise<Dated[]> {
  const chosen: Dated[] = [];
  let used = 0;
  let passedOver = 0;
  for (const candidate of candidates) {
    const words = wordsIn(candidate);
    if (words === '' || chosen.some((other) => wordsIn(other) === words)) continue;
    const mayFit = used + estimateTokens(words) <= room;
    const dated = mayFit && { ...candidate, time: await quoting.timeAt(candidate.origin.index) };
    const size = dated ? estimateTokens(format([...chosen, dated], quoting.now)) : Infinity;
    if (dated && size <= room) {
      chosen.push(dated);
      used = size;
    } else if (++passedOver > MOST_PASSED_OVER) break;
  }
  return chosen;
}

/** Room for the frame and one whole passage, which a share of a small budget would not leave. */
const LEAST_BUDGET = 160;
/** Each count is a request to the server, so a text that fills this much of the budget is not tried again. */
const FULL_ENOUGH = 0.9;
/** A try aims a little under the budget, since an overshoot costs another. */
const AIM = 0.97;

/**
 * Quotes the best candidates that fit the budget, by the real count of the whole text. Passages are chosen by estimate,
 * and each count corrects the estimate for the next try.
 */
export async function quote(candidates: readonly Candidate[], quoting: Quoting): Promise<Recalled> {
  const { most, share, count, now } = quoting;
  const budget = Math.min(most, Math.max(LEAST_BUDGET, most * share));
  let fitting = NOTHING_RECALLED;
  let room = budget * AIM;
  for (let isFirst = true; ; isFirst = false) {
    const chosen = await choose(candidates, room, quoting);
    const text = format(chosen, now);
    if (chosen.length === 0 || text === fitting.text) return fitting;
    const tokens = await count(defuseMacros(text));
    if (tokens <= budget) {
      const passages = arrange(chosen).map((passage) => ({ index: passage.origin.index, text: wordsIn(passage) }));
      fitting = { text, tokens, passages };
      if (!isFirst || tokens >= budget * FULL_ENOUGH) return fitting;
    } else if (fitting !== NOTHING_RECALLED) return fitting;
    room = (estimateTokens(text) * budget * AIM) / tokens;
  }
}

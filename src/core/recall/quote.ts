import type { Span } from '../spans';
import { defuseMacros } from '../macros';
import { estimateTokens, type CountTokens } from '../tokens';

/** A message or a note that a passage is taken from. */
export interface Origin {
  /** In its chat. A chapter's is that of its first message, or below 0 in the prologue. */
  index: number;
  /** For a message of an earlier chat: its name, how many messages before the open one it starts, and the story time. */
  earlier?: { chat: string; start: number; time?: string };
  /** It says what holds now, as a ledger line does. */
  isPresent?: boolean;
  /** The speaker's name, or the kind of note. */
  label: string;
  text: string;
}

export interface QuoteCandidate extends Span {
  origin: Origin;
  /** It is quoted only together with these. */
  needs?: readonly QuoteCandidate[];
}

export interface Passage {
  index: number;
  /** The earlier chat that it comes from. */
  chat?: string;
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
  /** The tokens that are kept for recall, and the share of them that this turn should use. */
  most: number;
  share: number;
  /** How many of the first candidates are quoted even if they take more than that share. By default 1. */
  atLeast?: number;
  count: CountTokens;
  /** The index of the message being answered. */
  now: number;
  /** The story's time at a message of the open chat, if it is known. */
  timeAt: (index: number) => Promise<string | undefined>;
}

type Dated = QuoteCandidate & { time: string | undefined };

/** Undated passages this few messages apart share a heading. */
const SAME_SCENE = 12;
/** Further off than any chat is long. */
const FAR = 1e9;

/** Counts messages from the start of the open chat. The prologue's notes come before all, and the present after. */
function positionOf({ index, earlier, isPresent }: Origin): number {
  if (isPresent) return FAR;
  return earlier ? index - earlier.start : index < 0 ? index - FAR : index;
}

/** In story order, with passages that touch joined into one. */
function arrange(chosen: readonly Dated[]): Dated[] {
  const joined: Dated[] = [];
  const inOrder = chosen.toSorted(
    ({ origin: a, from }, { origin: b, from: other }) =>
      positionOf(a) - positionOf(b) || a.label.localeCompare(b.label) || a.text.localeCompare(b.text) || from - other,
  );
  for (const passage of inOrder) {
    const last = joined.at(-1);
    if (last?.origin === passage.origin && last.to === passage.from) last.to = passage.to;
    else joined.push({ ...passage });
  }
  return joined;
}

const wordsIn = ({ origin, from, to }: QuoteCandidate): string => origin.text.slice(from, to).trim();

function format(chosen: readonly Dated[], now: number): string {
  let text = RECALL_FRAME.start;
  let heading: Dated | undefined;
  let previous: Origin | undefined;
  for (const passage of arrange(chosen)) {
    const { origin, time } = passage;
    const position = positionOf(origin);
    if (!heading || heading.time !== time || (!time && position - positionOf(heading.origin) > SAME_SCENE)) {
      heading = passage;
      text += `\n(${time ?? (position < -FAR ? 'long ago' : `${now - position} messages ago`)})`;
    }
    text += `${origin === previous ? ' … ' : `\n${origin.label}: `}${wordsIn(passage)}`;
    previous = origin;
  }
  return `${text}\n${RECALL_FRAME.end}`;
}

/** After this many passages that were too long for what is left, the rest are too poor to be worth the room. */
const MOST_PASSED_OVER = 8;

/** The best candidates that fit, when all the budget is `room` estimated tokens. Repeated words are quoted once. */
async function choose(candidates: readonly QuoteCandidate[], room: number, quoting: Quoting): Promise<Dated[]> {
  const { share, atLeast = 1, now, timeAt } = quoting;
  const timeOf = async ({ index, earlier, isPresent }: Origin): Promise<string | undefined> =>
    isPresent ? 'still true now' : earlier ? earlier.time : timeAt(index);
  const chosen: Dated[] = [];
  let used = 0;
  const add = async (group: readonly QuoteCandidate[], limit: number): Promise<boolean> => {
    const quoted = new Set(['', ...chosen.map(wordsIn)]);
    const fresh = group.filter((each) => !quoted.has(wordsIn(each)) && quoted.add(wordsIn(each)));
    if (used + estimateTokens(fresh.map(wordsIn).join('')) > limit) return fresh.length === 0;
    const dated: Dated[] = [];
    for (const each of fresh) dated.push({ ...each, time: await timeOf(each.origin) });
    const size = estimateTokens(format([...chosen, ...dated], now));
    if (size > limit) return false;
    chosen.push(...dated);
    used = size;
    return true;
  };
  let passedOver = 0;
  for (const [rank, candidate] of candidates.entries()) {
    const needs = candidate.needs ?? [];
    if (await add([candidate, ...needs], rank < atLeast ? room : room * share)) continue;
    // If the best passage and the latest word on it do not both fit, the latest goes alone.
    if (rank < atLeast) for (const latest of needs) await add([latest], room);
    if (++passedOver > MOST_PASSED_OVER) break;
  }
  return chosen;
}

/** Each count is a request to the server, so an estimate that is too high by less than this is not corrected. */
const CLOSE_ENOUGH = 0.93;
/** A try aims a little under the budget, since an overshoot costs another. */
const AIM = 0.98;

/**
 * Quotes the best candidates that fit the budget, by the real count of the whole text. Passages are chosen by estimate,
 * and each count corrects the estimate for the next try.
 */
export async function quote(candidates: readonly QuoteCandidate[], quoting: Quoting): Promise<Recalled> {
  const { most, count, now } = quoting;
  let fitting = NOTHING_RECALLED;
  let room = most * AIM;
  for (let isFirst = true; ; isFirst = false) {
    const chosen = await choose(candidates, room, quoting);
    const text = format(chosen, now);
    if (chosen.length === 0 || text === fitting.text) return fitting;
    const [tokens, estimate] = [await count(defuseMacros(text)), estimateTokens(text)];
    if (tokens <= most) {
      const passages = arrange(chosen).map((passage): Passage => {
        const { index, earlier } = passage.origin;
        return { index, ...(earlier && { chat: earlier.chat }), text: wordsIn(passage) };
      });
      fitting = { text, tokens, passages };
      if (!isFirst || tokens >= estimate * CLOSE_ENOUGH) return fitting;
    } else if (fitting !== NOTHING_RECALLED) return fitting;
    room = (estimate * most * AIM) / tokens;
  }
}

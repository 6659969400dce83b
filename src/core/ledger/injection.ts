// The ledger as the model reads it, and which lines go when not all fit.
import { defuseMacros } from '../macros';
import { estimateTokens, type CountTokens } from '../tokens';
import { bySubject, type PlacedLine } from './fold';

// These are for the model, and are not translated.
const FRAME = { start: '[Ledger: what holds now, unless a later message changes it]', end: '[End Ledger]' };
const OUT_OF_DATE = ' (may be out of date)';

const FRAME_TOKENS = estimateTokens(FRAME.start + FRAME.end);
/** A try that is too long aims this far under the room, since each count is a request to the server. */
const AIM = 0.97;

const valueOf = ({ value, author, chapter }: PlacedLine): string =>
  author === 'model' && chapter?.status === 'outdated' ? value + OUT_OF_DATE : value;

/** One line by itself, as recall quotes it. */
export const lineText = (line: PlacedLine): string => `${line.subject} (${line.topic}): ${valueOf(line)}`;

/** A subject's name, and under it its lines. */
export const subjectText = (subject: string, lines: readonly PlacedLine[]): string =>
  [`${subject}:`, ...lines.map((line) => `- ${line.topic}: ${valueOf(line)}`)].join('\n');

function formatLedger(lines: readonly PlacedLine[]): string {
  const subjects = bySubject(lines).map((group) => subjectText(group.subject, group.lines));
  return lines.length > 0 ? [FRAME.start, ...subjects, FRAME.end].join('\n') : '';
}

const tokensOf = ({ subject, topic, value }: PlacedLine): number =>
  estimateTokens(`${subject}\n- ${topic}: ${value}\n`);

/** About what the lines take in a request. It stops adding past `enough`. */
export function ledgerTokens(lines: readonly PlacedLine[], enough: number): number {
  let tokens = lines.length > 0 ? FRAME_TOKENS : 0;
  for (const line of lines) if (tokens <= enough) tokens += tokensOf(line);
  return tokens;
}

/** A value that has changed ranks above one that has not, since a recap may still tell the old one. */
const rankOf = ({ pinned, author, before }: PlacedLine): number =>
  pinned ? 3 : author === 'user' ? 2 : before ? 1 : 0;

/** Sorts the pinned lines first, then the user's, the changed and the rest, each newest first. */
export const byRank = (a: PlacedLine, b: PlacedLine): number => rankOf(b) - rankOf(a) || b.index - a.index;

/** @param room In estimated tokens. */
export function firstThatFit(ranked: readonly PlacedLine[], room: number): readonly PlacedLine[] {
  let left = room;
  const end = ranked.findIndex((line) => (left -= tokensOf(line)) < 0);
  return end < 0 ? ranked : ranked.slice(0, end);
}

/**
 * The lines that fit `room` by the real count of their text, and that text.
 * @param isTold Whether the request says much the same in a recap. Such lines are the first to be left out.
 */
export async function fitLedger(
  lines: readonly PlacedLine[],
  room: number,
  count: CountTokens,
  isTold: (line: PlacedLine) => boolean,
): Promise<{ sent: Set<PlacedLine>; text: string }> {
  const isSpare = (line: PlacedLine): number => Number(rankOf(line) === 0 && isTold(line));
  const ranked = lines.toSorted((a, b) => isSpare(a) - isSpare(b) || byRank(a, b));
  // The estimate names the subject on every line, so the first try is given more than there is.
  for (let guess = room * 1.25; ;) {
    const sent = new Set(firstThatFit(ranked, guess));
    const text = formatLedger(lines.filter((line) => sent.has(line)));
    const tokens = text === '' ? 0 : await count(defuseMacros(text));
    if (tokens <= Math.max(0, room)) return { sent, text };
    guess = ((ledgerTokens([...sent], Infinity) - FRAME_TOKENS) * room * AIM) / tokens;
  }
}

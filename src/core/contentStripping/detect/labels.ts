import { groupBy } from '../../groupBy';
import { STOPS } from '../shape/source';
import type { Chat, Copy } from './chat';
import type { Part } from './parts';
import { countReplies, HALF, largest, largestFirst, MOST, share, unique } from './stats';
import { namesPanel } from './vocabulary';

/** A stretch of a reply that may be one copy of a block. */
export interface Piece extends Copy {
  parts: readonly Part[];
}

/** No card prints more blocks of one form. The limit keeps sorting the pieces linear. */
const MOST_KINDS = 12;
/** Room for a first sentence in a block that has shown none. A paragraph of story is longer. */
const FIRST_SENTENCE = 100;
/** Where a block holds sentences, later ones may be this long, or this many times as long as any seen. */
const LATER_SENTENCE = 240;
export const GROWTH = 3;

const keysOf = ({ parts }: Piece): string[] => unique(parts.map(({ key }) => key)).filter(Boolean);

/** The labels that at least the given share of the pieces have, in their order of first appearance. */
export function labelsOf(pieces: readonly Piece[], least: number): string[] {
  const once = pieces.flatMap(({ parts }) =>
    [...groupBy(parts, ({ key }) => key).values()].flatMap((all) => all.slice(0, 1)),
  );
  const groups = [...groupBy(once, ({ key }) => key).values()];
  // One example cannot show whether an unlabelled line is a title or a value.
  const isSure = (part: Part): boolean =>
    pieces.length > 1 ||
    part.kind === 'field' ||
    namesPanel(part.label) ||
    (part.kind === 'title' && (part.lead !== '' || part === once[0] || part.text.includes('|')));
  const needed = Math.max(pieces.length * least, Math.min(pieces.length, 2));
  return groups.flatMap(([first, ...rest]) =>
    first && isSure(first) && rest.length + 1 >= needed ? [first.label] : [],
  );
}

/** How many of the labels the piece has. */
export function countLabels(piece: Piece, labels: readonly string[]): number {
  const keys = new Set(keysOf(piece));
  return labels.filter((label) => keys.has(label.toLowerCase())).length;
}

/** Sorts pieces of one form into blocks, by the labels that they share. The block with most copies comes first. */
export function sortByLabels<P extends Piece>(chat: Chat, pieces: readonly P[]): P[][] {
  const kinds: P[][] = [];
  const tried = new Set<string>();
  let rest = pieces;
  while (tried.size < MOST_KINDS) {
    const uses = rest.flatMap((piece) => keysOf(piece).map((key) => ({ key, piece })));
    const [commonest = []] = largestFirst(groupBy(uses, ({ key }) => (tried.has(key) ? '' : key)));
    const holders = commonest.map(({ piece }) => piece);
    if (countReplies(holders) < chat.needed) break;
    tried.add(commonest[0]?.key ?? '');
    // Two blocks may share one label. The fullest holder's labels then tell them apart.
    const usual = labelsOf(holders, MOST);
    const labels = usual.length > 1 ? usual : labelsOf(holders, HALF);
    const members = new Set(rest.filter((piece) => countLabels(piece, labels) > labels.length * HALF));
    if (countReplies([...members]) < chat.needed) continue;
    kinds.push([...members]);
    rest = rest.filter((piece) => !members.has(piece));
  }
  return kinds;
}

/** The labels whose values are often sentences. */
export function spokenLabels(pieces: readonly Piece[]): string[] {
  const fields = pieces.flatMap(({ parts }) => parts.filter(({ kind }) => kind === 'field'));
  const groups = [...groupBy(fields, ({ key }) => key).values()];
  const spoken = groups.filter(
    (all) => all.length >= pieces.length * HALF && share(all, (one) => one.sentence) >= HALF,
  );
  return spoken.flatMap((all) => all.slice(0, 1).map(({ label }) => label));
}

/** A shape's `longest`, from the stretches of text that its copies hold. */
export function sentenceRoom(stretches: readonly string[], pieces: readonly Piece[]): number {
  const lastStop = (text: string): number => largest(Array.from(STOPS, (stop) => text.lastIndexOf(stop)));
  const least = pieces.some(({ parts }) => parts.some(({ sentence }) => sentence)) ? LATER_SENTENCE : FIRST_SENTENCE;
  const needed = GROWTH * largest(stretches.map(lastStop));
  // Rounded, so that the same card gives the same pattern as the chat grows.
  return Math.max(least, Math.ceil(needed / FIRST_SENTENCE) * FIRST_SENTENCE);
}

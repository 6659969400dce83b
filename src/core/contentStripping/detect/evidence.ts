import { groupBy } from '../../groupBy';
import { continuity, readBlock, type Sheet } from '../copies/sheet';
import { textOf, type Chat } from './chat';
import type { Piece } from './labels';
import { isMeasure, type Part } from './parts';
import { surroundings, type Surroundings } from './place';
import { countReplies, HALF, MOST, NEARLY_ALL, share, SOME, unique } from './stats';
import { hasWords, isQuoted } from './text';
import { namesAddress, namesState, namesStory, soundsSpoken } from './vocabulary';

/** Reading a copy's surroundings costs a whole reply, and this many show where a block stands. */
const MOST_PLACED = 40;
/** People also speak in fragments, so this share of sentences is enough to make a label a speaker's. */
const SPOKEN_SHARE = 0.35;

/** One label's parts, over all the copies of a block. */
export interface Column {
  label: string;
  parts: readonly Part[];
}

/** What the copies of one block show, gathered once for every judgement. */
export interface Evidence {
  chat: Chat;
  pieces: readonly Piece[];
  /** The name that the card gave its wrapper, as in `<tracker>`. Empty for brackets, plain HTML and bare lines. */
  name: string;
  /** The fields that at least half of the copies have, and those of them that are not somebody's lines. */
  columns: Column[];
  data: Column[];
  around: Surroundings[];
  /** Whether the block's name, or the title of most copies, passes the test. */
  titled: (test: (title: string) => boolean) => boolean;
  /** Whether the part reads the same in most copies, as an instruction or a motto does. */
  isFixed: (part: Part) => boolean;
}

/** Whether one label's values read as somebody's lines, or head a chapter or a letter. */
export function isSpeech(chat: Chat, { label, parts }: Column): boolean {
  if (chat.speakers.has(label.toLowerCase())) return share(parts, isMeasure) < MOST;
  if (namesState(label)) return share(parts, ({ marked, value }) => !marked && /^\d+ ?[:：]\D/.test(value)) >= HALF;
  if (namesAddress(label)) return true;
  if (namesStory(label)) return share(parts, (part) => part.marked && isMeasure(part)) < MOST;
  if (share(parts, isMeasure) >= HALF) return false;
  // Data files quote their values too, but write their labels in lower case.
  const quotes = !/^\p{Ll}/u.test(label);
  const spoken = ({ sentence, value }: Part): boolean => sentence || (quotes && isQuoted(value)) || soundsSpoken(value);
  return share(parts, spoken) >= SPOKEN_SHARE;
}

export function columnsOf(parts: Iterable<Part>): Column[] {
  const groups = groupBy(parts, ({ kind, key, value }) => (kind === 'field' && /\S/.test(value) ? key : ''));
  return Array.from(groups.values(), (all) => ({ label: all[0]?.label ?? '', parts: all }));
}

/** The headings that open a copy. */
export function titleOf({ parts }: Piece): string {
  const isHeading = ({ kind, value, lead }: Part): boolean =>
    kind === 'title' || (kind === 'field' && (!hasWords(value) || /[#\p{So}]/u.test(lead)));
  const [first, second] = parts;
  if (!first || !isHeading(first)) return '';
  const words = first.kind === 'field' && /\p{L}/u.test(first.label) ? first.label : first.text;
  // An outer tag reads as a heading of one word, and the real title may follow it.
  const isTag = /^# \S+$/.test(first.text);
  return isTag && second?.kind === 'title' && second.lead.startsWith('#') ? `${words} ${second.text}` : words;
}

export function gather(chat: Chat, pieces: readonly Piece[], name = ''): Evidence {
  const all = pieces.flatMap(({ parts }) => parts);
  const fewest = Math.max(pieces.length * HALF, Math.min(pieces.length, 2));
  const columns = columnsOf(all).filter(({ parts }) => parts.length >= fewest);
  const titles = pieces.map(titleOf);
  const texts = groupBy(all, ({ text }) => text);
  return {
    chat,
    pieces,
    name,
    columns,
    data: columns.filter((column) => !isSpeech(chat, column)),
    around: pieces.slice(-MOST_PLACED).map((piece) => surroundings(chat, piece)),
    titled: (test) => test(name) || share(titles, test) >= HALF,
    isFixed: ({ text }) => pieces.length > 1 && (texts.get(text)?.length ?? 0) >= pieces.length * NEARLY_ALL,
  };
}

/** The copies, read as they are when a chat's matches are sorted. That gives their subjects and their values. */
export const sheetsOf = ({ chat, pieces }: Evidence): Sheet[] =>
  pieces.slice(-MOST_PLACED).map((piece) => readBlock(textOf(chat, piece), ''));

/** Whether most copies have values that are like those of the copy before. */
export function followsOn(sheets: readonly Sheet[]): boolean {
  const steps = sheets.slice(1).map((sheet, i) => continuity(sheet, sheets[i] ?? sheet));
  return share(steps, (step) => step >= SOME) > HALF;
}

export const neverChanges = ({ chat, pieces }: Evidence): boolean =>
  !chat.chosen && unique(pieces.map((piece) => textOf(chat, piece).trim())).length === 1;

export const comesOnce = ({ pieces }: Evidence): boolean => pieces.length <= countReplies(pieces) * (1 + SOME);

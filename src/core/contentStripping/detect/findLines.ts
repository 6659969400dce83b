import { groupBy } from '../../groupBy';
import { FEW_LABELS } from '../shape/compileLines';
import type { Bullet, LineShape, LinesShape } from '../shape/shape';
import { NO_FRAME, type Candidate } from './candidate';
import { isTaken, textOf, type Chat } from './chat';
import { judgeInPlace } from './judge';
import { countLabels, labelsOf, sentenceRoom, sortByLabels, type Piece } from './labels';
import { readLines, type Line } from './lines';
import { readParts } from './parts';
import { findRuns } from './runs';
import { HALF, largest, largestFirst, MOST, NEARLY_ALL, share, SOME, unique, usualLeast } from './stats';
import { hasWords } from './text';
import { readValueList, separatorOf } from './valueList';
import { namesState } from './vocabulary';

/** A run of lines. Its `parts` are the lines themselves, since a regex knows a line by how it opens. */
interface LineRun extends Piece {
  parts: readonly Line[];
}

/** Labels past this many are still taken, as added fields or as lines between known ones. */
const MOST_LABELS = 24;
/** A note in the story may share three labels with a block, such as date, time and place, but hardly four. */
const HIGHEST_QUORUM = 4;
/** Bounds how far a regex looks for the next label. */
const LONGEST_GAP = 12;
/** Limits the work on a chat whose lines open in very many ways. */
const MOST_LISTS = 12;
/** A changing title opens in a few ways at most. More would be story's ways. */
const MOST_HEADINGS = 4;

const hasMarkup = (lines: readonly Line[]): boolean => lines.some(({ lead }) => /<[a-z]/.test(lead));

function quorumOf(runs: readonly LineRun[], labels: readonly string[], isAtEdge: boolean): number {
  const seen = usualLeast(runs.map((run) => countLabels(run, labels)));
  if (seen <= 2) return Math.max(1, seen);
  // A field may go missing. At the reply's edge the regex allows for that by itself, so there three stay three.
  return seen === FEW_LABELS && isAtEdge ? seen : Math.min(seen - 1, HIGHEST_QUORUM);
}

/** The most lines between two labels, with room for one more. */
function gapOf(runs: readonly LineRun[], labels: readonly string[]): number {
  const keys = new Set(labels.map((label) => label.toLowerCase()));
  const gaps = runs.flatMap(({ parts }) => {
    const places = parts.flatMap(({ key }, i) => (keys.has(key) ? [i] : []));
    return places.slice(1).map((place, i) => place - (places[i] ?? 0) - 1);
  });
  const widest = largest(gaps);
  return widest > 1 ? LONGEST_GAP : widest + 2;
}

function bulletsOf(chat: Chat, runs: readonly LineRun[]): Bullet[] {
  const lines = runs.flatMap(({ parts }) => parts);
  const used = unique(lines.flatMap(({ bullet }) => bullet ?? []));
  const common = used.filter(
    (bullet) => share(runs, ({ parts }) => parts.slice(1).some((line) => line.bullet === bullet)) >= SOME,
  );
  // Where story never touches the block, one more bold label directly under it is a field.
  const endsParagraph = ({ reply, to }: LineRun): boolean =>
    /^[ \r]*(?:\n[ \r]*)?(?:\n|$)/.test(textOf(chat, { reply, from: to, to: Infinity }));
  const isBold = share(lines, ({ lead }) => lead.startsWith('**')) >= MOST && runs.every(endsParagraph);
  return isBold ? [...common, 'bold'] : common;
}

function edgeOfReply(chat: Chat, runs: readonly LineRun[]): LinesShape['edge'] {
  const isBlank = (reply: number, from: number, to: number): boolean => !hasWords(textOf(chat, { reply, from, to }));
  if (chat.chosen) return undefined;
  if (share(runs, ({ reply, to }) => isBlank(reply, to, Infinity)) >= NEARLY_ALL) return 'end';
  return share(runs, ({ from }) => from === 0) >= NEARLY_ALL ? 'start' : undefined;
}

/** The marks that open the first line, when that has no steady label in most copies. */
function headingsOf(runs: readonly LineRun[], steady: readonly string[]): string[] {
  const changes = ({ key, kind }: Line): boolean =>
    (runs.length === 1 && kind === 'title') || !steady.some((label) => label.toLowerCase() === key);
  const heads = runs.flatMap(({ parts }) => parts.slice(0, 1)).filter(changes);
  if (heads.length < runs.length * HALF) return [];
  return unique(heads.flatMap(({ lead }) => /\S{1,2}/u.exec(lead) ?? [])).slice(0, MOST_HEADINGS);
}

function linesShape(chat: Chat, runs: readonly LineRun[]): LinesShape {
  const lines = runs.flatMap(({ parts }) => parts);
  // A list's rows may recur by chance, and are taken as rows anyway.
  const openers = runs.map((run) => ({ ...run, parts: run.parts.filter(({ kind }, i) => kind !== 'row' || i === 0) }));
  const known = labelsOf(openers, SOME);
  const firstKey = runs[0]?.parts[0]?.label ?? '';
  const labels = (known.length > 0 ? known : [firstKey].filter(Boolean)).slice(0, MOST_LABELS);
  const steady = labelsOf(openers, NEARLY_ALL).filter((label) => labels.includes(label));
  const edge = edgeOfReply(chat, runs);
  const spoken = new Set(lines.filter(({ sentence }) => sentence).map(({ key }) => key));
  // One table cannot show whether its rows open with labels or with values.
  const isOneTable = runs.length === 1 && lines[0]?.bullet === 'table';

  return {
    form: 'lines',
    ...NO_FRAME,
    labels,
    spoken: labels.filter((label) => spoken.has(label.toLowerCase()) || namesState(label)),
    quorum: isOneTable
      ? 1
      : quorumOf(runs, steady, edge === 'end' || (edge === 'start' && labels.length === FEW_LABELS)),
    longest: sentenceRoom(
      lines.map(({ text }) => text),
      runs,
    ),
    bullets: bulletsOf(chat, runs),
    headings: headingsOf(runs, steady),
    gap: gapOf(runs, labels),
    spaced: share(runs, ({ parts }) => parts.slice(1).some(({ blankBefore }) => blankBefore)) >= SOME,
    hanging: share(runs, ({ parts }) => parts.some(({ hangs }) => hangs)) >= SOME,
    markup: hasMarkup(lines),
    ...(edge && { edge }),
  };
}

/** Finds blocks of several lines with no wrapper: fields, lists, tables and boxes. */
export function* findLines(chat: Chat): Generator<Candidate> {
  const runs = findRuns(chat, chat.open.map(readLines)).flatMap((parts): LineRun[] => {
    const [first, last] = [parts[0], parts.at(-1)];
    return first && last && first !== last ? [{ reply: first.reply, from: first.from, to: last.to, parts }] : [];
  });
  for (const kind of sortByLabels(chat, runs)) {
    const read = kind.map((run) => ({ ...run, run, parts: readParts(textOf(chat, run)) }));
    const found = judgeInPlace(chat, read, '', { wrapped: false });
    const shape =
      found &&
      linesShape(
        chat,
        found.pieces.map(({ run }) => run),
      );
    if (shape?.labels.length && found) yield { shapes: [shape], ...found };
  }
}

function lineCandidate(chat: Chat, all: readonly Line[]): Candidate | undefined {
  const free = all.filter((line) => !isTaken(chat, line)).map((line) => ({ ...line, parts: line.cells }));
  const list = readValueList(free.map(({ text }) => text));
  const { pieces, verdict } = judgeInPlace(chat, free, '', { wrapped: false, isList: list !== undefined }) ?? {};
  if (!pieces || !verdict) return undefined;
  const texts = pieces.map(({ text }) => text);
  const labels = labelsOf(pieces, HALF).slice(0, MOST_LABELS);
  const lasts = pieces.flatMap(({ cells }) => cells.slice(-1)).filter(({ sentence }) => sentence);
  const shape: LineShape = {
    form: 'line',
    ...NO_FRAME,
    labels,
    quorum: 2,
    longest: sentenceRoom(texts, pieces),
    markup: hasMarkup(pieces),
    lead: '',
    numeric: false,
    spoken: lasts.length > pieces.length * SOME,
  };
  // Story that follows on the block's own line cannot be told from its last value.
  const mayRunOn =
    shape.spoken &&
    verdict.doubt === undefined &&
    !lasts.every(({ label }) => namesState(label) && !/^(?:time|place|location)$/i.test(label));
  const lead = pieces[0]?.bullet === 'symbol' ? 'symbol' : (pieces[0]?.lead ?? '');
  const isLabelled = usualLeast(pieces.map((piece) => countLabels(piece, labels))) >= 2;
  const first = labelsOf(
    pieces.map((line) => ({ ...line, parts: [line] })),
    MOST,
  );
  const shapes = [
    ...(isLabelled ? [shape] : []),
    ...(list ? [{ ...shape, labels: [], quorum: 0, lead, list }] : []),
    ...(first.length > 0
      ? [{ ...shape, labels: first, quorum: 1, numeric: texts.every((text) => /\d/.test(text)) }]
      : []),
  ];
  return { shapes, pieces, verdict: mayRunOn ? { ...verdict, doubt: 'story' } : verdict };
}

/** Finds blocks of one line with no wrapper: labelled cells, one labelled value, or a list of bare values. */
export function* findLine(chat: Chat): Generator<Candidate> {
  const lines = chat.open.flatMap(readLines).filter(({ kind, hangs }) => kind !== 'prose' && kind !== 'rule' && !hangs);
  const fielded = lines.map((line) => ({ ...line, parts: line.cells.filter(({ kind }) => kind === 'field') }));
  const listKey = ({ text, lead, bullet }: Line): string =>
    bullet !== 'table' && separatorOf(text) ? separatorOf(text) + (bullet === 'symbol' ? bullet : lead) : '';
  const kinds = [
    ...sortByLabels(
      chat,
      fielded.filter(({ parts }) => parts.length > 1),
    ),
    ...largestFirst(groupBy(lines, listKey)).slice(0, MOST_LISTS),
    // A lone field in brackets is left to the finder of wrappers, which can also take it from a line of story.
    ...sortByLabels(
      chat,
      fielded.filter(({ parts, text }) => parts.length === 1 && !/^\W{0,3}[[【(].*[\]】)]\W{0,3}$/.test(text)),
    ),
  ];
  for (const kind of kinds) {
    const candidate = lineCandidate(chat, kind);
    if (candidate) yield candidate;
  }
}

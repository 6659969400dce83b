// The ledger says what holds now. It is never stored: it is folded from the chapters' lines and the user's own, in the
// order of the story, and a later line replaces an earlier one with the same subject and topic.
import { ENDED } from '../memory/ledgerLines';
import { isWithheld, type Memory, type PlacedChapter } from '../memory/tree';
import type { LedgerEdits, OwnLine } from '../stored/ledger';
import type { LedgerLine } from '../stored/recaps';
import { absentFrom, absentFromAny, NOBODY, type Absent, type Company } from '../story/audience';
import { linesOf, suggestionsOf } from './chapterLines';
import { SubjectNames } from './names';

/** A line at its place in the story. */
export interface PlacedLine extends Omit<LedgerLine, 'own'> {
  /** Equal for lines that replace one another. */
  key: string;
  /** The last message of its chapter, or the newest one when the user wrote it. Below 0 before this chat. */
  index: number;
  author: 'model' | 'user' | 'suggestion';
  /** The chapter that gave it. For the user's line, the chapter whose line it replaced. */
  chapter: PlacedChapter | undefined;
  /** The members of a group who may not know it. */
  absent: Absent;
  /** The line that it replaced. */
  before: PlacedLine | undefined;
  pinned: boolean;
}

/** What a ledger is folded from, and for whom. */
export interface LedgerSource {
  memory: Memory;
  edits: LedgerEdits;
  company: Company | undefined;
  /** Whether the readers may know what these members may not. The user may know everything. */
  mayKnow?: (absent: Absent) => boolean;
}

/** The message after which the user's line stands. */
export const placeOf = ({ source }: OwnLine): number => source?.index ?? -1;

/** The chapters that the cut-off has passed. Only those count in a request, so that it changes only at a compaction. */
export const isLive = ({ recap }: PlacedChapter): boolean => recap.live;

/**
 * The last line of each subject and topic, ended or not, in the order in which they first came up.
 * @param counts Which chapters to fold. One that is withheld or orphaned never is.
 */
export function foldLedger(
  { memory, edits, company, mayKnow = () => true }: LedgerSource,
  counts: (chapter: PlacedChapter) => boolean = isLive,
): PlacedLine[] {
  const names = new SubjectNames(edits.joined_names);
  const pins = new Set(edits.pinned_lines.map((pin) => names.keyOf(pin)));
  const last = new Map<string, PlacedLine>();
  /** By key, who may not know the chapters' latest line. The user's value for that line is as secret as it was. */
  const secrets = new Map<string, Absent>();

  const add = (
    line: LedgerLine,
    index: number,
    author: PlacedLine['author'],
    absent: Absent,
    from?: PlacedChapter,
  ): void => {
    const key = names.keyOf(line);
    const before = last.get(key);
    const subject = before?.subject ?? names.of(line.subject);
    const topic = before?.topic ?? line.topic;
    const chapter = from ?? before?.chapter;
    const { value, cues } = line;
    last.set(key, { key, subject, topic, value, cues, index, author, chapter, absent, before, pinned: pins.has(key) });
  };

  const waiting = edits.own_lines.toSorted((a, b) => placeOf(a) - placeOf(b)).reverse();
  const addOwnBefore = (index: number): void => {
    for (let own = waiting.at(-1); own && placeOf(own) < index; own = waiting.at(-1)) {
      waiting.pop();
      const key = names.keyOf(own);
      const absent = absentFromAny([secrets.get(key) ?? NOBODY, absentFrom(own.audience, company)]);
      if (mayKnow(absent)) add({ ...own, cues: last.get(key)?.cues ?? '' }, placeOf(own), 'user', absent);
    }
  };

  for (const chapter of memory.chapters) {
    const { recap, to, status, absent } = chapter;
    if ((!recap.lines && !recap.suggestions) || status === 'orphaned') continue;
    addOwnBefore(to);
    const [suggestions, lines] = [suggestionsOf(recap), linesOf(chapter)];
    if (company && recap.live) for (const line of [...suggestions, ...lines]) secrets.set(names.keyOf(line), absent);
    if (isWithheld(chapter) || !mayKnow(absent) || !counts(chapter)) continue;
    for (const line of suggestions) add(line, to, 'suggestion', absent, chapter);
    for (const line of lines) add(line, to, line.own ? 'user' : 'model', absent, chapter);
  }
  addOwnBefore(Infinity);
  return [...last.values()];
}

export const hasEnded = ({ value }: Pick<PlacedLine, 'value'>): boolean => value === ENDED;

/** Whether the model may be told the line. A suggestion waits until the user keeps it. */
export const holds = (line: PlacedLine): boolean => !hasEnded(line) && line.author !== 'suggestion';

/** The lines of each subject. Subjects and lines keep their order. */
export function bySubject<L extends Pick<PlacedLine, 'key' | 'subject'>>(
  lines: readonly L[],
): { subject: string; lines: L[] }[] {
  const subjects = new Map<string, { subject: string; lines: L[] }>();
  for (const line of lines) {
    const key = line.key.slice(0, line.key.indexOf('|'));
    const group = subjects.get(key) ?? { subject: line.subject, lines: [] };
    subjects.set(key, group);
    group.lines.push(line);
  }
  return [...subjects.values()];
}

import { groupBy } from '../../groupBy';
import { NAMING_KEY } from '../../lines/labels';
import { followsOn, sheetsOf, type Evidence } from './evidence';
import type { Piece } from './labels';
import { isMeasure, labelOver, type Part } from './parts';
import { edgeOf } from './place';
import { countConditions, ENOUGH_CONDITIONS, isMeasured } from './state';
import { HALF, NEARLY_ALL, share, SOME, unique } from './stats';
import { isQuoted, wordCount } from './text';
import {
  namesAddress,
  namesDeal,
  namesLog,
  namesOccasion,
  namesPanel,
  namesProfile,
  namesAudience,
  namesTelling,
  soundsSpoken,
  namesSetting,
  namesState,
  namesSummary,
  namesWriting,
} from './vocabulary';

/** Why every copy of a block matters. */
export type RecordReason = 'summary' | 'writing' | 'changes' | 'dossier';

/** "Odo broke the cellar lock" needs no full stop to tell something. Lists of values have commas sooner. */
const CLAUSE_WORDS = 5;
/** "see you there" is a message, and "your room" a value. */
const SPOKEN_WORDS = 3;
const SIGNED = /^[*([ ]{0,3}(?:[+\-−＋－±↑↓▲▼] ?\d|[↑↓▲▼])/;

function isClause({ sentence, value }: Part): boolean {
  const words = Math.max(...value.split(/[,，、;；()（）]/).map(wordCount));
  return sentence || words >= CLAUSE_WORDS || (words >= SPOKEN_WORDS && soundsSpoken(value));
}

/** Whether the label is one under which cards describe the present, at whatever length. */
function describes(part: Part): boolean {
  const label = labelOver(part);
  if (part.kind !== 'field' && namesPanel(label)) return false;
  return namesState(label) || (namesTelling(label) && !namesLog(label));
}

/** Whether most copies have a part that passes the test, that no other copy has, and that describes no state. */
function hasNews({ pieces }: Evidence, test: (part: Part) => boolean): boolean {
  const uses = groupBy(
    pieces.flatMap(({ parts }) => parts),
    ({ value }) => value,
  );
  const isNews = (part: Part): boolean => uses.get(part.value)?.length === 1 && !describes(part);
  return share(pieces, ({ parts }) => parts.some((part) => isNews(part) && test(part))) >= HALF;
}

const hasConditions = (evidence: Evidence): boolean => countConditions(evidence) >= ENOUGH_CONDITIONS;

/** What the block's name, or the label that it opens with, says that it records. */
function namedRecord(evidence: Evidence): RecordReason | undefined {
  const { titled, pieces, data } = evidence;
  const opens = (test: (text: string) => boolean): boolean =>
    titled(test) || share(pieces, ({ parts: [first] }) => first?.kind === 'field' && test(first.label)) >= HALF;
  const narrates =
    share(pieces, ({ parts }) => parts.some((part) => isClause(part) && !namesState(part.label))) >= HALF;
  // "Status summary" and "Quest journal" are state when they hold nothing but values.
  const isState = !narrates && (titled(namesPanel) || hasConditions(evidence));
  if (opens(namesSummary) && !isState) return 'summary';
  if (opens(namesWriting) && !isState) return 'writing';
  if (titled(namesPanel)) return undefined;
  if (opens(namesOccasion)) return data.some(({ label }) => namesProfile(label)) ? 'dossier' : 'changes';
  return opens(namesLog) && !hasConditions(evidence) && (narrates || !data.some(({ label }) => namesSetting(label)))
    ? 'writing'
    : undefined;
}

/** Whether the numbers are gains and losses, not totals: `Trust +2`. */
export function listsChanges(pieces: readonly Piece[]): boolean {
  const isChange = ({ value, text }: Part): boolean =>
    (SIGNED.test(value) && !/[(/→=]\s?\d|°/.test(value)) || /^\W{0,3}[+−]\d/.test(text);
  const parts = pieces.flatMap((piece) => piece.parts).filter((part) => !namesSetting(part.label));
  const numbers = parts.filter((part) => isChange(part) || isMeasure(part));
  // A total may be below zero, but is written with neither a plus nor a reason.
  const isNoTotal = (part: Part): boolean => /[+＋↑▲]/.test(part.text) || !isMeasure(part);
  return share(numbers, isChange) >= HALF && share(numbers, isNoTotal) >= SOME;
}

/** Whether the block moves from one subject to the next and comes back to none, as dossiers and monsters' figures do. */
function changesSubject(evidence: Evidence): boolean {
  const { chat, columns } = evidence;
  const sheets = sheetsOf(evidence);
  const subjects = sheets.map(({ names, title }) => names[0] ?? title);
  const turns = subjects.filter((subject, i) => subject !== subjects[i - 1]);
  if (turns.length < Math.max(2, chat.needed) || unique(turns).length < turns.length * NEARLY_ALL) return false;
  if (share(subjects, (subject) => chat.speakers.has(subject)) >= HALF) return false;
  if (columns.some(({ label }) => NAMING_KEY.test(label) || namesProfile(label))) return true;
  if (columns.length < 2 || evidence.titled(namesPanel)) return false;
  // A changing heading may be the place, but then the numbers under it run on.
  const isHeaded = share(sheets, ({ names }) => names.length > 0) > HALF;
  return columns.some(isMeasured) ? !followsOn(sheets) && (isHeaded || !edgeOf(evidence)) : isHeaded;
}

/** Why the block is a record, if it is one. `isState` says that it is laid out as state is. */
export function recordReason(evidence: Evidence, isState: boolean): RecordReason | undefined {
  const named = namedRecord(evidence);
  if (named) return named;
  if (evidence.columns.filter(({ label }) => namesAddress(label)).length >= 2) return 'writing';
  const deals = evidence.columns.filter(({ label }) => namesDeal(label)).length;
  if (listsChanges(evidence.pieces) || (deals > 1 && deals >= evidence.columns.length * HALF)) return 'changes';
  const sumsUp = (part: Part): boolean => [namesSummary, namesWriting].some((names) => names(labelOver(part)));
  if (hasNews(evidence, (part) => sumsUp(part) && isClause(part))) return 'summary';
  return isState && changesSubject(evidence) ? 'dossier' : undefined;
}

/**
 * Why a block that is laid out as state is a record all the same: it says something new each time, and too little
 * else in it is state. "Day 3 | the mill | Odo broke the lock" is one, whatever it is called.
 */
export function newsReason(evidence: Evidence): 'summary' | 'writing' | 'story' | undefined {
  const { chat, titled, columns } = evidence;
  // One example cannot show what is new.
  if (chat.chosen) return undefined;
  const isFeed = columns.some(({ label }) => namesAudience(label)) || (titled(namesLog) && !titled(namesPanel));
  if (isFeed && hasNews(evidence, ({ value }) => wordCount(value) >= SPOKEN_WORDS)) return 'writing';
  if (hasConditions(evidence)) return undefined;
  if (titled(namesPanel))
    return hasNews(evidence, (part) => isQuoted(part.value) && isClause(part)) ? 'story' : undefined;
  return hasNews(evidence, isClause) ? 'summary' : undefined;
}

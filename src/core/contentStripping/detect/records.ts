import { edgeOf, type Column, type Evidence } from './evidence';
import type { Piece } from './labels';
import { isMeasure, type Part } from './parts';
import { countConditions, ENOUGH_CONDITIONS, isMeasured } from './state';
import { countReplies, HALF, MOST, NEARLY_ALL, share, SOME, unique } from './stats';
import { wordCount } from './text';
import {
  namesAddress,
  namesDeal,
  namesLog,
  namesOccasion,
  namesPanel,
  namesProfile,
  namesSerial,
  namesSetting,
  namesState,
  namesSubject,
  namesSummary,
  namesWriting,
} from './vocabulary';

/** Why every copy of a block matters. */
export type RecordReason = 'summary' | 'writing' | 'changes' | 'dossier';

/** Summaries are often written without a full stop, but seldom in fewer words. */
const SUMMARY_WORDS = 7;
/** State comes with nearly every reply. What comes with fewer than this share has an occasion. */
const STEADY_SHARE = 0.65;
const SIGNED = /^[*([ ]{0,3}(?:[+\-−＋－±↑↓▲▼] ?\d|[↑↓▲▼])/;

const isTold = ({ sentence, value }: Part): boolean => sentence || wordCount(value) >= SUMMARY_WORDS;
const differs = ({ parts }: Pick<Column, 'parts'>): boolean =>
  unique(parts.map(({ value }) => value)).length >= parts.length * NEARLY_ALL;

const hasConditions = (evidence: Evidence): boolean => countConditions(evidence) >= ENOUGH_CONDITIONS;

/** Whether the block is missing from many of the replies since its first copy. */
export function isOccasional({ chat, pieces }: Evidence): boolean {
  const span = chat.replies.length - (pieces[0]?.reply ?? 0);
  return !chat.chosen && countReplies(pieces) < span * STEADY_SHARE;
}

/** What the block's name, or the label that it opens with, says that it records. */
function namedRecord(evidence: Evidence): RecordReason | undefined {
  const { titled, pieces, data } = evidence;
  const opens = (test: (text: string) => boolean): boolean =>
    titled(test) || share(pieces, ({ parts: [first] }) => first?.kind === 'field' && test(first.label)) >= HALF;
  const narrates = share(pieces, ({ parts }) => parts.some((part) => isTold(part) && !namesState(part.label))) >= HALF;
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

/** Whether some field tells what happened in this turn, and the others do little more than date it. */
function summarises(evidence: Evidence): boolean {
  const told = evidence.columns.filter((column) => share(column.parts, isTold) >= HALF && differs(column));
  if (told.some(({ label }) => namesSummary(label) || namesWriting(label))) return true;
  const under = ({ under: label = '', ...part }: Part): boolean =>
    (namesSummary(label) || namesWriting(label)) && !namesPanel(label) && isTold(part);
  if (share(evidence.pieces, ({ parts }) => parts.some(under)) >= HALF) return true;
  if (evidence.titled(namesPanel)) return false;
  const conditions = countConditions(evidence);
  if (conditions < ENOUGH_CONDITIONS && told.some(({ label }) => namesLog(label))) return true;
  const dated = evidence.data.some(({ label }) => namesSetting(label) || namesSerial(label));
  return (
    conditions === 0 &&
    dated &&
    told.some(({ label, parts }) => !namesState(label) && share(parts, (part) => part.sentence) >= HALF)
  );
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

/** Whether each copy is about someone or something else. */
function changesSubject(evidence: Evidence): boolean {
  const { chat, pieces, columns } = evidence;
  const heads = pieces.flatMap(({ parts }) => parts.find((part) => !evidence.isFixed(part)) ?? []);
  const isSubject = (part: Part): boolean =>
    !/^.{0,2}\d/.test(part.value) &&
    !part.sentence &&
    (part.kind !== 'field' || namesSubject(part.key) || !namesState(part.label)) &&
    !chat.speakers.has(part.value.toLowerCase());
  if (pieces.length < 2 || !differs({ parts: heads }) || share(heads, isSubject) < MOST) return false;
  if (share(heads, ({ key }) => namesSubject(key)) >= MOST || columns.some(({ label }) => namesProfile(label)))
    return true;
  if (evidence.titled(namesPanel)) return false;
  // A changing title may be the place, but state under it would tell the time or count something.
  if (share(heads, ({ kind }) => kind === 'title') >= MOST && columns.length > 1 && !columns.some(isMeasured))
    return true;
  return isOccasional(evidence) && !(edgeOf(evidence) && hasConditions(evidence));
}

/** Why the block is a record, if it is one. `isState` says that it is laid out as state is. */
export function recordReason(evidence: Evidence, isState: boolean): RecordReason | undefined {
  const named = namedRecord(evidence);
  if (named) return named;
  if (evidence.columns.filter(({ label }) => namesAddress(label)).length >= 2) return 'writing';
  const deals = evidence.columns.filter(({ label }) => namesDeal(label)).length;
  if (listsChanges(evidence.pieces) || (deals > 1 && deals >= evidence.columns.length * HALF)) return 'changes';
  if (summarises(evidence)) return 'summary';
  return isState && changesSubject(evidence) ? 'dossier' : undefined;
}

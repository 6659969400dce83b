import { textOf } from './chat';
import { edgeOf } from './place';
import { comesOnce, followsOn, neverChanges, sheetsOf, type Column, type Evidence } from './evidence';
import { isMeasure, type Part } from './parts';
import { HALF, MOST, NEARLY_ALL, share, SOME } from './stats';
import { wordCount } from './text';
import { namesCondition, namesPanel, namesSerial, namesSetting, namesState } from './vocabulary';

/** "Tired but rather pleased" is a value. Longer text under an unknown label may be somebody's line. */
const TERSE_WORDS = 4;
/** With nothing but words to go by, it takes more fields than the two of a call and its answer. */
export const FEWEST_PLAIN_FIELDS = 3;
/** A summary or a letter may mention one mood or number. With this many, the block is about how things stand. */
export const ENOUGH_CONDITIONS = 2;

export const isMeasured = ({ parts }: Column): boolean => share(parts, isMeasure) >= MOST;
export const isTerse = ({ parts }: Column): boolean =>
  share(parts, (one) => wordCount(one.value) <= TERSE_WORDS) >= MOST;

/** The fields that say how someone is, as opposed to when and where. */
export function countConditions({ data }: Evidence): number {
  const isGauge = (column: Column): boolean =>
    isMeasured(column) && !namesSetting(column.label) && !namesSerial(column.label);
  return data.filter((column) => namesCondition(column.label) || isGauge(column)).length;
}

/** Whether one field with nothing beside it is state: `Affection: 45%`. */
function isLoneState({ chat }: Evidence, { label, parts }: Column): boolean {
  if (share(parts, ({ sentence }) => !sentence) < NEARLY_ALL) return false;
  const gauged = (part: Part): boolean => isMeasure(part) && (part.marked || /[/%█]/.test(part.value));
  if (share(parts, gauged) >= NEARLY_ALL) return true;
  return parts.every(({ marked }) => marked) && (chat.chosen || namesState(label));
}

/** Whether the copies hold state, whatever else they hold. `isList` says that they are lists of bare values. */
export function holdsState(evidence: Evidence, isList: boolean): boolean {
  const { chat, pieces, columns, data, titled, name } = evidence;
  const named = data.filter(({ label }) => namesState(label));
  const apart = chat.chosen || edgeOf(evidence) !== undefined;
  // A text that never changes is a refrain, unless it is labelled as blocks are.
  if (neverChanges(evidence)) return named.length >= (apart ? 2 : FEWEST_PLAIN_FIELDS);
  const items = pieces.flatMap(({ parts }) => parts.slice(name ? 0 : 1));
  if (namesPanel(name) || (titled(namesPanel) && share(items, ({ kind }) => kind !== 'prose') >= HALF)) return true;
  if (named.length >= 2) return true;
  // Bars and a wrapper's own name set a text apart, which dialogue never has.
  const isMarked = pieces.every((piece) => name !== '' || /[|｜]/.test(textOf(chat, piece)));
  if (data.length >= 2 && data.length >= columns.length * HALF) {
    if (named.length > 0 || data.some(isMeasured) || chat.chosen) return true;
    // Under labels that say nothing, values are state if they carry over, or if nobody has a second turn to speak.
    const isPlain = isMarked || (data.length >= FEWEST_PLAIN_FIELDS && data.every(isTerse));
    return followsOn(sheetsOf(evidence)) || (isPlain && data.every(({ parts }) => parts.length <= pieces.length));
  }
  if (data.length < columns.length) return false;
  if (isList) return comesOnce(evidence) && (apart || (isMarked && items.some(({ text }) => /\d/.test(text))));
  const [lone] = data;
  if (!apart) return false;
  return lone ? isLoneState(evidence, lone) : namesState(name) && share(items, ({ sentence }) => sentence) < SOME;
}

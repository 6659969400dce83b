import { edgeOf, neverChanges, type Column, type Evidence } from './evidence';
import { isIcon, isMeasure, type Part } from './parts';
import { countReplies, HALF, MOST, NEARLY_ALL, share, SOME, unique } from './stats';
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

/** Whether labels change places between copies, or come back within one, as speakers do and fields do not. */
function takesTurns({ pieces, data }: Evidence): boolean {
  const keys = new Set(data.map(({ label }) => label.toLowerCase()));
  const orders = pieces.map(({ parts }) => parts.map(({ key }) => key).filter((key) => keys.has(key)));
  const repeats = (order: string[]): boolean => order.length % unique(order).length !== 0;
  const swaps = (order: string[], i: number): boolean => {
    const places = unique(order).map((key) => orders[i - 1]?.indexOf(key) ?? -1);
    return places.some((place, j) => place >= 0 && place < (places[j - 1] ?? -1));
  };
  return orders.filter((order, i) => repeats(order) || swaps(order, i)).length > orders.length * SOME;
}

/** Whether one field with nothing beside it is state: `Affection: 45%`. */
function isLoneState({ chat }: Evidence, { label, parts }: Column): boolean {
  if (share(parts, ({ sentence }) => !sentence) < NEARLY_ALL) return false;
  const gauged = (part: Part): boolean => isMeasure(part) && (part.marked || /[/%█]/.test(part.value));
  if (share(parts, gauged) >= NEARLY_ALL) return true;
  return parts.every(({ marked }) => marked) && (chat.chosen || namesState(label));
}

/**
 * Whether the copies hold state, whatever else they hold. `delimited` says that bars or a wrapper's own name set the
 * text apart, which dialogue never has. `isList` says that it is a list of bare values.
 */
export function holdsState(evidence: Evidence, delimited: boolean, isList: boolean): boolean {
  const { chat, pieces, columns, data, titled, name } = evidence;
  const named = data.filter(({ label }) => namesState(label));
  const apart = chat.chosen || edgeOf(evidence) !== undefined;
  // A text that never changes is a refrain, unless it is labelled as blocks are.
  if (neverChanges(evidence))
    return named.length >= (apart ? 2 : FEWEST_PLAIN_FIELDS) || (titled(namesPanel) && data.length > 1);
  if (named.length >= 2) return true;
  const items = pieces.flatMap(({ parts }) => parts.slice(name ? 0 : 1));
  if (namesPanel(name) || (titled(namesPanel) && share(items, ({ kind }) => kind !== 'prose') >= HALF)) return true;
  const measured = data.filter(isMeasured);
  if (measured.length >= 2 || (delimited && unique([...named, ...measured]).length >= 2)) return true;
  if (data.length >= 2 && data.length >= columns.length * HALF && !takesTurns(evidence)) {
    const plain =
      data.length >= FEWEST_PLAIN_FIELDS && (data.every(isTerse) || data.every(({ label }) => isIcon(label)));
    if (named.length + measured.length > 0 || delimited || chat.chosen || plain) return true;
  }
  if (data.length < columns.length) return false;
  // Rows for whoever is present: the names change, and the gauges stay.
  if (items.length >= pieces.length && share(items, (item) => isMeasure(item) && /[/%█]/.test(item.value)) >= MOST)
    return true;
  if (isList)
    return (
      pieces.length <= countReplies(pieces) * (1 + SOME) &&
      (apart || (delimited && items.some(({ text }) => /\d/.test(text))))
    );
  const [lone] = data;
  if (!apart) return false;
  return lone ? isLoneState(evidence, lone) : namesState(name) && share(items, ({ sentence }) => sentence) < SOME;
}

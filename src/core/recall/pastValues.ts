// What only an old status block says. Stripping takes those blocks out of the request and out of recall's index, so a
// turn that names something which a field once held gets one line of that field's history instead.
import type { StatusField } from '../status/history';
import { itemsOf, mentionsIn, nounOf, stemsOf, thingsIn } from '../status/items';
import { numberIn } from '../status/quantity';
import { valueNow } from '../status/timeline';
import { everydayWords } from './everyday';

/** One line of a field's history. It is for the model, and is not translated. */
export interface PastValue {
  /** The last message whose block had the value. */
  index: number;
  text: string;
  /** The field's value there, and the thing in it that the line is about. */
  value: string;
  thing: string;
}

/** What stands before the line in the request, where a passage has its speaker. */
export const PAST_VALUE_LABEL = 'Earlier status';

const EVERYDAY = new Set(stemsOf(everydayWords(['en', 'de', 'fr', 'es', 'ru'])));
/** Of a longer turn, the end is read. */
const LONGEST_TURN = 4000;
/** So many of a field's things that share letters with the turn are looked at, which bounds the work of a send. */
const MOST_THINGS = 100;

/** The thing that a field is about, if it is one of a collection: "Rope" in `pack.Rope.count`. */
const memberIn = (name: string): string[] => name.split('.').slice(1, -1).slice(-1);

/** What the field said of each thing that it no longer holds and that `mayName` lets through, newest first. */
function* pastThings(field: StatusField, mayName: RegExp): Generator<PastValue> {
  const { name, values, current } = field;
  const past = current ? values.slice(0, -1) : values;
  const seen = new Set<string>();
  const isNew = (thing: string): boolean => !seen.has(thing) && mayName.test(thing) && Boolean(seen.add(thing));
  for (const { value, until } of past.toReversed()) {
    if (seen.size > MOST_THINGS) return;
    // A field that the newest block leaves out may still hold, as when a card prints only what changed.
    const end = !current && until === values.at(-1)?.until ? 'at this point' : 'until this point, and not since';
    const isGone = !current && value !== '';
    for (const thing of isGone ? memberIn(name).filter(isNew) : [])
      yield { thing, value, index: until, text: `${name} was "${value}" ${end}.` };
    const fresh = mayName.test(value) ? itemsOf(value).filter(isNew) : [];
    if (fresh.length === 0) continue;
    const things = thingsIn(name, value);
    // `12 coins` is an amount, and `2 torches, rope` a list.
    if (things.length === 1 && numberIn(value) !== undefined) continue;
    for (const thing of fresh.filter((item) => things.includes(item)))
      yield { thing, value, index: until, text: `${name} had "${thing}" ${end}.` };
  }
}

/**
 * The line for the thing that the turn names most fully, and among equals the one held last. Undefined if it names
 * none, or only what a current block still says.
 * @param isWanted False for a line that the request must not hold, or holds already.
 */
export function pastValueFor(
  turn: string,
  fields: readonly StatusField[],
  isWanted: (line: PastValue) => boolean,
): PastValue | undefined {
  const text = turn.slice(-LONGEST_TURN);
  const stems = [...new Set(stemsOf(text))];
  if (stems.length === 0) return undefined;
  const mayName = new RegExp(stems.join('|'), 'iu');
  const isNamed = mentionsIn(text);
  const current = fields.filter((field) => field.current);
  const held = current.flatMap((field) => [...memberIn(field.name), ...thingsIn(field.name, valueNow(field))]);
  const fit = (thing: string): number => {
    const [noun = '', words] = [nounOf(thing), stemsOf(thing)];
    const named = words.filter(isNamed);
    // "Room" alone does not name the throne room.
    return isNamed(noun) && named.some((word) => !EVERYDAY.has(word)) ? named.length : 0;
  };
  let best: { line: PastValue; fit: number } | undefined;
  for (const field of fields) {
    for (const line of pastThings(field, mayName)) {
      const { thing } = line;
      const score = fit(thing);
      if (score === 0 || (best && (score - best.fit || line.index - best.line.index) <= 0)) continue;
      // "The key" means the one that is still held, and "the brass key" may not.
      const isHeld = held.some((other) => nounOf(other) === nounOf(thing) && fit(other) >= score);
      if (!isHeld && isWanted(line)) best = { line, fit: score };
    }
  }
  return best?.line;
}

import { hashText } from '../hash';
import { isRecord } from '../stored/repair';

type State = Record<string, unknown>;
type Item = State & { id: string };

/** A field gets a new value. `was` is a hash of the old one. */
interface FieldChange {
  key: string;
  was: string;
  value: unknown;
}

/** One item of a list is added (no `was`), replaced, or removed (no `item`). */
interface ItemChange {
  key: string;
  id: string;
  was?: string;
  item?: Item;
  index: number;
}

/** One step from a chat's state to the next. Its size is that of what changed, however long the lists are. */
export interface StateChange {
  fields: FieldChange[];
  items: ItemChange[];
  /** For a step that adds or removes a recap: a hash of which recaps there were. */
  recaps?: string;
}

/** Two devices may each recap the same messages, so a new recap only fits the very set that it was made for. */
const RECAP_LISTS = ['chapters', 'merged'];

const hashOf = (value: unknown): string => hashText(JSON.stringify([value]));

const isItemList = (value: unknown): value is Item[] =>
  Array.isArray(value) && value.every((item) => isRecord(item) && typeof item.id === 'string');

function itemsIn(state: State, key: string): Item[] {
  const list = state[key];
  return isItemList(list) ? list : [];
}

const whichRecaps = (state: State): string => hashOf(RECAP_LISTS.map((key) => itemsIn(state, key).map(({ id }) => id)));

/** Most items of a step are shallow copies of the old ones, which this finds without reading their texts. */
const isSame = (a: Item, b: Item): boolean =>
  Object.keys({ ...a, ...b }).every((key) => a[key] === b[key] || hashOf(a[key]) === hashOf(b[key]));

/** Undefined when the change is not one of single items: some have changed places, or share an id. */
function itemChanges(key: string, before: Item[], after: Item[]): ItemChange[] | undefined {
  const old = new Map(before.map((item) => [item.id, item]));
  const ids = new Set(after.map(({ id }) => id));
  const stayed = before.filter(({ id }) => ids.has(id));
  if (old.size < before.length || ids.size < after.length) return undefined;
  if (after.filter(({ id }) => old.has(id)).some(({ id }, i) => id !== stayed[i]?.id)) return undefined;
  const removed = before.flatMap((item, index) =>
    ids.has(item.id) ? [] : { key, id: item.id, was: hashOf(item), index },
  );
  const written = after.flatMap((item, index) => {
    const previous = old.get(item.id);
    return previous && isSame(previous, item)
      ? []
      : { key, id: item.id, was: previous && hashOf(previous), item, index };
  });
  return [...removed, ...written];
}

/** What assigning `changes` to `state` would do. Undefined when it would do nothing. */
export function describeChange(state: State, changes: State): StateChange | undefined {
  const change: StateChange = { fields: [], items: [] };
  for (const [key, value] of Object.entries(changes)) {
    const before = state[key];
    const items = isItemList(before) && isItemList(value) ? itemChanges(key, before, value) : undefined;
    if (items) change.items.push(...items);
    else if (hashOf(before) !== hashOf(value)) change.fields.push({ key, was: hashOf(before), value });
  }
  if (change.items.some(({ key, was, item }) => RECAP_LISTS.includes(key) && !(was && item)))
    change.recaps = whichRecaps(state);
  return change.fields.length + change.items.length > 0 ? change : undefined;
}

/**
 * The values to assign to repeat a step on a state that may have moved on elsewhere. What has changed since always
 * wins: such a field is passed over, and such an item makes the whole step undefined.
 */
export function repeatChange(state: State, { fields, items, recaps }: StateChange): State | undefined {
  if (recaps !== undefined && recaps !== whichRecaps(state)) return undefined;
  const lists: Record<string, Item[]> = {};
  for (const { key, id, was, item, index } of items) {
    const list = (lists[key] ??= [...itemsIn(state, key)]);
    const at = list.findIndex((other) => other.id === id);
    const now = at < 0 ? undefined : hashOf(list[at]);
    // Two tabs may have worked out the same change.
    if (now !== was && now !== (item && hashOf(item))) return undefined;
    list.splice(at < 0 ? index : at, at < 0 ? 0 : 1, ...(item ? [item] : []));
  }
  const untouched = fields.filter(({ key, was }) => hashOf(state[key]) === was);
  return { ...lists, ...Object.fromEntries(untouched.map(({ key, value }) => [key, value])) };
}

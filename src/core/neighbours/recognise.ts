// SillyTavern hands a list of copies of the chat's messages to each extension in turn. Any of them may clone, reorder,
// rebuild, edit, add or drop copies, so a copy's position and its `index` field prove nothing. This works out which
// message each copy is, from whatever it has kept: its `extra` object, its date, or its text.
import { textOf, type ChatMessage } from '../chat/message';
import { groupBy } from '../groupBy';
import { EXCERPT, shareIn } from './excerpts';

/** A message that copies may have been made from. */
export interface Original {
  /** Its index in the chat, or `ADDED`. */
  index: number;
  message: ChatMessage;
}

/** The index of a message that an extension has added to the request. */
export const ADDED = -1;

type KeyOf = (message: ChatMessage) => unknown;

/** A shallow copy shares this object with its message. */
const byExtra: KeyOf = ({ extra }) => extra;
const byDate: KeyOf = ({ send_date, name }) => send_date && `${send_date}\n${name}`;
const byText: KeyOf = textOf;

const LEAST_LIKENESS = 0.5;
/** An edited copy is compared with this many messages, nearest first, before its search counts as a long one. */
const NEARBY = 8;

/** 1 when either text holds all of the other, as after a Regex script has cut a part or an extension has added one. */
const likeness = (a: string, b: string): number => Math.max(shareIn(a, b), shareIn(b, a));

/** The position in `originals`, which are in order, of the last one before `index`; or else of the first. */
const nearestBefore = (originals: readonly Original[], index: number): number =>
  Math.max(
    0,
    originals.findLastIndex((original) => original.index < index),
  );

const inChatOrder = (originals: readonly Original[]): Original[] => originals.toSorted((a, b) => a.index - b.index);

/** Each method pairs some of the copies that are still unpaired. An original is paired once at most. */
class Pairing {
  readonly found: (Original | undefined)[];
  private readonly taken = new Set<Original>();

  constructor(private readonly copies: readonly ChatMessage[]) {
    this.found = copies.map(() => undefined);
  }

  get isComplete(): boolean {
    return this.taken.size === this.copies.length;
  }

  /** Pairs the copies that nothing has touched or moved. As a rule that is all of them, and this is the quickest way. */
  byPosition(originals: readonly Original[]): void {
    for (const [i, original] of originals.entries()) {
      const copy = this.copies[i];
      const { message } = original;
      if (copy !== message && !(copy?.extra && copy.extra === message.extra && copy.mes === message.mes)) continue;
      this.found[i] = original;
      this.taken.add(original);
    }
  }

  /** Pairs by a key that only one copy and only one message have. */
  byUniqueKey(keyOf: KeyOf, originals: readonly Original[], fits?: (copy: string, text: string) => boolean): void {
    const copies = groupBy(this.unpaired(), keyOf);
    const groups = groupBy(originals, ({ message }) => keyOf(message));
    this.pair((copy) => {
      const key = keyOf(copy);
      const group = copies.get(key)?.length !== 1 ? [] : (groups.get(key) ?? []);
      const [first] = group;
      if (!first || this.taken.has(first) || group.some(({ index }) => index !== first.index)) return undefined;
      return !fits || fits(textOf(copy), textOf(first.message)) ? first : undefined;
    });
  }

  /** Pairs by a key that several may share, such as the text "Go on.". Their order then decides. */
  byKeyInOrder(keyOf: KeyOf, expected: readonly Original[], others: readonly Original[]): void {
    const grouped = (originals: readonly Original[]): Map<unknown, Original[]> =>
      groupBy(this.free(originals), ({ message }) => keyOf(message));
    const [first, second] = [grouped(expected), grouped(others)];
    const pools = new Map<unknown, Original[]>();
    for (const [key, { length }] of groupBy(this.unpaired(), keyOf)) {
      const pool = first.get(key) ?? [];
      pools.set(key, inChatOrder(length > pool.length ? pool.concat(second.get(key) ?? []) : pool));
    }
    this.pair((copy, following) => {
      const pool = pools.get(keyOf(copy));
      return pool?.splice(nearestBefore(pool, following), 1)[0];
    });
  }

  /** Pairs by how much text they share. Long searches have a common allowance, so the whole takes linear time. */
  byLikeness(originals: readonly Original[]): void {
    const pool = inChatOrder(this.free(originals));
    let allowance = pool.length * NEARBY;
    this.pair((copy, following) => {
      const start = nearestBefore(pool, following);
      let best = { at: -1, likeness: 0 };
      for (let step = 0; step < pool.length && best.likeness < 1; step++) {
        if (step >= NEARBY && allowance-- <= 0) break;
        const at = (start - step + pool.length) % pool.length;
        const alike = likeness(textOf(copy), textOf(pool[at]?.message ?? copy));
        if (alike > best.likeness) best = { at, likeness: alike };
      }
      return best.likeness >= LEAST_LIKENESS ? pool.splice(best.at, 1)[0] : undefined;
    });
  }

  private unpaired(): ChatMessage[] {
    return this.copies.filter((_, i) => !this.found[i]);
  }

  private free(originals: readonly Original[]): Original[] {
    return originals.filter((original) => !this.taken.has(original));
  }

  /** Goes from the newest copy to the oldest. `following` is the chat index of the nearest paired copy after it. */
  private pair(choose: (copy: ChatMessage, following: number) => Original | undefined): void {
    let following = Infinity;
    for (let i = this.copies.length - 1; i >= 0; i--) {
      const copy = this.copies[i];
      const original = (this.found[i] ??= copy && choose(copy, following));
      if (!original) continue;
      this.taken.add(original);
      if (original.index !== ADDED) following = original.index;
    }
  }
}

/**
 * The chat index of each copy, or `ADDED`.
 * @param expected The messages that should be among the copies.
 * @param others Those that should not, such as hidden ones. Only an exact match makes a copy one of these.
 */
export function recognise(
  copies: readonly ChatMessage[],
  expected: readonly Original[],
  others: readonly Original[],
): number[] {
  const pairing = new Pairing(copies);
  const all = expected.concat(others);
  // A copy that has grown may be several messages joined into the first of them. Likeness takes it for the newest.
  const hasNotGrown = (copy: string, text: string): boolean => copy.length <= text.length + EXCERPT;
  const surestFirst = [
    () => pairing.byPosition(expected),
    () => pairing.byUniqueKey(byExtra, all, hasNotGrown),
    () => pairing.byUniqueKey(byDate, all, hasNotGrown),
    () => pairing.byKeyInOrder(byText, expected, others),
    () => pairing.byLikeness(expected),
    () => pairing.byUniqueKey(byExtra, all),
    () => pairing.byUniqueKey(byDate, all),
    () => pairing.byKeyInOrder(byDate, expected, []),
  ];
  for (const step of surestFirst) if (!pairing.isComplete) step();
  return pairing.found.map((original) => original?.index ?? ADDED);
}

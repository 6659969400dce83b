// A lore entry can be timed: a sticky one stays on for some messages after it was called, and one with a cooldown
// then stays off. World Info's dry scan ignores both, so this gives it entries that act the same without a timer.
import { loreKey, type LoreEntry } from './steadyLore';

/** An entry as World Info scans it. `hash` changes when the entry is edited, which ends its timers. */
export type HashedLore = LoreEntry & { hash: number };

/** `start` and `end` count messages. A timer that is not `protected` lapses when the chat has not grown past its start. */
interface LoreTimer {
  hash: number;
  start: number;
  end: number;
  protected?: boolean;
}

/** What World Info stores with a chat. */
export type LoreTimers = Partial<Record<'sticky' | 'cooldown', Record<string, LoreTimer | null> | null>>;

const OFF = { disable: true };
/** A sticky entry needs no key and no luck, wins in its inclusion group, and is first to take from the budget. */
const ON = {
  constant: true,
  useProbability: false,
  delayUntilRecursion: false,
  group: '',
  order: Number.MAX_SAFE_INTEGER,
};

const groupsOf = ({ group }: LoreEntry): string[] => (group ?? '').split(/,\s*/).filter(Boolean);

/** By `loreKey`, the fields to change in each entry that a timer decides in a request of `length` messages. */
export function timedChanges(entries: readonly HashedLore[], timers: LoreTimers, length: number): Map<string, object> {
  const timed = (type: keyof LoreTimers): { entry: LoreEntry; running: boolean }[] =>
    Object.values(timers[type] ?? {}).flatMap((timer) => {
      if (!timer || (length <= timer.start && !timer.protected)) return [];
      const entry = entries.find(({ hash }) => String(hash) === String(timer.hash));
      return entry?.[type] ? { entry, running: length < timer.end } : [];
    });
  const stickies = timed('sticky');
  const on = stickies.filter(({ running }) => running).map(({ entry }) => entry);
  const won = new Set(on.flatMap(groupsOf));
  const off = [
    ...timed('cooldown').filter(({ running }) => running),
    ...stickies.filter(({ entry, running }) => !running && entry.cooldown),
  ].map(({ entry }) => entry);
  const beaten = entries.filter((entry) => groupsOf(entry).some((group) => won.has(group)));
  return new Map<string, object>([
    ...[...off, ...beaten].map((entry) => [loreKey(entry), OFF] as const),
    ...on.map((entry) => [loreKey(entry), ON] as const),
  ]);
}

import * as v from 'valibot';

/** A stored value that could not be used. It moves to the `damaged` list beside the data, and is never dropped. */
export interface Damage {
  path: string;
  value: unknown;
}

/**
 * Makes a stored value usable, and lists what it had to set aside. It changes nothing: a sound value is returned as it
 * is, and any other as a copy that shares its sound parts.
 */
export type Repair<T> = (raw: unknown, path: string, damage: Damage[]) => T;
export type Repaired<R> = R extends Repair<infer T> ? T : never;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads a key that a user named, which may be one that every object inherits. */
export const own = <T>(map: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(map, key) ? map[key] : undefined;

function setAside<T>(raw: unknown, path: string, damage: Damage[], fallback: T): T {
  if (raw !== undefined) damage.push({ path, value: raw });
  return fallback;
}

export function field<T>(schema: v.GenericSchema<T>, fallback: NoInfer<T>): Repair<T> {
  return (raw, path, damage) => (v.is(schema, raw) ? raw : setAside(raw, path, damage, fallback));
}

export const toggle = (fallback: boolean): Repair<boolean> => field(v.boolean(), fallback);

export const text = (): Repair<string> => field(v.string(), '');

export const whole = (fallback: number, min = 0, max = Number.MAX_SAFE_INTEGER): Repair<number> =>
  field(v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max)), fallback);

/** The object itself if it holds these values already, and otherwise a copy that does. */
function withValues<T extends object>(object: T, values: [key: string, value: unknown][]): T {
  const changed = values.filter(([key, value]) => value !== (object as Record<string, unknown>)[key]);
  return changed.length > 0 ? { ...object, ...Object.fromEntries(changed) } : object;
}

/** An object with known keys. Unknown keys are kept. */
export function group<F extends Record<string, Repair<unknown>>>(
  fields: F,
): Repair<{ [K in keyof F]: Repaired<F[K]> }> {
  return (raw, path, damage) => {
    const object: Record<string, unknown> = isRecord(raw) ? raw : setAside(raw, path, damage, {});
    const values = Object.entries(fields).map(([key, repair]): [string, unknown] => [
      key,
      repair(object[key], path ? `${path}.${key}` : key, damage),
    ]);
    return withValues(object, values) as { [K in keyof F]: Repaired<F[K]> };
  };
}

export function mapOf<T>(repair: Repair<T>): Repair<Record<string, T>> {
  return (raw, path, damage) => {
    const map: Record<string, unknown> = isRecord(raw) ? raw : setAside(raw, path, damage, {});
    const values = Object.entries(map).map(([key, value]): [string, unknown] => [
      key,
      repair(value, `${path}.${key}`, damage),
    ]);
    return withValues(map, values) as Record<string, T>;
  };
}

/** A list whose sound entries stay, completed with their defaults, when others are set aside. */
export function listOf<T>(schema: v.GenericSchema<unknown, T>): Repair<T[]> {
  // A long chat has hundreds of recaps, and they are read many times a send.
  const complete = new WeakSet<object>();
  const isComplete = (entry: unknown): boolean => isRecord(entry) && complete.has(entry);
  return (raw, path, damage) => {
    const list: unknown[] = Array.isArray(raw) ? raw : setAside(raw, path, damage, []);
    if (list.every(isComplete)) return list as T[];
    const sound = list.flatMap((entry, i): unknown[] => {
      if (isComplete(entry)) return [entry];
      const result = v.safeParse(schema, entry);
      if (!result.success) damage.push({ path: `${path}[${i}]`, value: entry });
      if (!result.success || !isRecord(entry)) return result.success ? [entry] : [];
      const defaults = Object.entries(result.output as object).filter(([key]) => entry[key] === undefined);
      const completed = withValues(entry, defaults);
      complete.add(completed);
      return [completed];
    });
    return (sound.length === list.length && sound.every((entry, i) => entry === list[i]) ? list : sound) as T[];
  };
}

export interface Opened<T> {
  value: T;
  damage: Damage[];
  /** The data is of a later format. `value` must then be neither changed nor stored. */
  newer: boolean;
}

/**
 * Opens a versioned document, and migrates an older one. Each version only adds keys to the last, so the migration is
 * the repair, which gives them their defaults, and the new number, which keeps older releases from misreading the rest.
 */
export function openStored<T extends { version: number }>(repair: Repair<T>, raw: unknown, version: number): Opened<T> {
  const newer = isRecord(raw) && typeof raw.version === 'number' && raw.version > version;
  const damage: Damage[] = [];
  const value = repair(raw, '', damage);
  if (newer) return { value, damage: [], newer };
  const earlier = 'damaged' in value ? [value.damaged].flat() : [];
  const migrated = withValues(value, [['version', version]]);
  return { value: damage.length > 0 ? { ...migrated, damaged: [...earlier, ...damage] } : migrated, damage, newer };
}

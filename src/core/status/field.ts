/** One named value of a block. A nested one is named by its path, as in `player.mood`. */
export interface Field {
  name: string;
  value: string;
}

/** A field as a reader finds it, with what may tell whom it describes. */
export interface FoundField extends Field {
  /** The heading above it, or the value of a `Name:` field before it. */
  section?: string;
}

/** No real block nests deeper. The limit keeps paths short, and so keeps reading linear. */
export const DEEPEST = 16;

export const pathOf = (...steps: (string | undefined)[]): string => steps.filter(Boolean).join('.');

/** Equal for two spellings of one name: models drift between `Time of day`, `time_of_day` and `TimeOfDay`. */
export const fieldKey = (name: string): string => name.toLowerCase().replace(/[\s_-]|\uFE0F/gu, '');

/** One named value of a block. A nested one is named by its path, as in `player.mood`. */
export interface Field {
  name: string;
  value: string;
}

/** What a variable command does to its field. `_.add('gold', 5)` is an `add` with the value 5. */
export type VariableStep = 'set' | 'add' | 'insert' | 'remove';

/** A field as a reader finds it, with what may tell whom it describes. */
export interface FoundField extends Field {
  /** Its name as written, where `name` has gained a section or a number to tell it from another. */
  label?: string;
  /** The heading above it, or the value of a `Name:` field before it. */
  section?: string;
  /** The value of a `Name:` field before it, whatever headings came since. */
  subject?: string;
  /** What opens its row of a table, or its line of several fields. */
  row?: string;
  /** It is a literal in JSON or in a command, so another value in its place needs quoting. */
  isCode?: boolean;
  /** The items of a JSON list, which may hold commas of their own. */
  items?: string[];
  step?: VariableStep;
}

/** The value of a variable that a command changed in a way that cannot be worked out. */
export const UNKNOWN = '?';

/** No real block nests deeper. The limit keeps paths short, and so keeps reading linear. */
export const DEEPEST = 16;

export const pathOf = (...steps: (string | undefined)[]): string => steps.filter(Boolean).join('.');

/** The last step of a path: `mood` for `cast.Mira.mood`. */
export const topicOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

/** Equal for two spellings of one name: models drift between `Time of day`, `time_of_day` and `TimeOfDay`. */
export const fieldKey = (name: string): string => name.toLowerCase().replace(/[\s_-]|\uFE0F/gu, '');

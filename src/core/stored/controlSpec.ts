// The form of a row in the table of controls.
import type { ChatState } from './chatState';
import type { Options, Stripping } from './settings';

/** The dotted paths to the values of type `V` in `T`. Lists and maps have none. */
type Paths<T, V> = string extends keyof T
  ? never
  : {
      [K in keyof T & string]: T[K] extends V
        ? K
        : T[K] extends readonly unknown[]
          ? never
          : T[K] extends object
            ? `${K}.${Paths<T[K], V>}`
            : never;
    }[keyof T & string];

/** Where a value is stored: under `content_stripping`, among the settings of the profile in force, or in the chat. */
type Key<V> = Paths<{ stripping: Stripping; options: Options; state: ChatState }, V>;

export interface ControlSpec {
  key: string;
  kind: 'checkbox' | 'number' | 'date' | 'choice';
  label: string;
  tooltip: string;
  min?: number;
  max?: number;
  choices?: readonly (readonly [value: string, label: string])[];
  /** The checkbox that must be on for it to have any effect. A control of the chat's state needs an open chat. */
  needs?: Key<boolean>;
  testId?: string;
}

type More = Pick<ControlSpec, 'min' | 'max' | 'choices' | 'needs' | 'testId'>;

type Row<V> = (key: Key<V>, label: string, tooltip: string, more?: More) => ControlSpec;

const rowOf =
  (kind: ControlSpec['kind'], defaults: More = {}) =>
  (key: string, label: string, tooltip: string, more: More = {}): ControlSpec => ({
    key,
    kind,
    label,
    tooltip,
    ...defaults,
    ...more,
  });

export const checkbox: Row<boolean> = rowOf('checkbox');
export const number: Row<number> = rowOf('number', { min: 0 });
export const date: Row<string | number> = rowOf('date');
export const choice: Row<string | number> = rowOf('choice');

/** The control's id, which scripts rely on: `apply_to_prompt`, `winnow_trim_percent`, `winnow_recall_enabled`. */
export function idOf(key: string): string {
  const [root, ...path] = key.split('.');
  const name = path.filter((step) => step !== 'context_budget').join('_');
  return root === 'stripping' ? name : `winnow_${name}`;
}

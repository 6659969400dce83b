// The history of named values over a chat. Nothing here knows where a value came from.
import { t } from '../i18n';
import { fieldKey } from './field';

export interface Change {
  /** The message in which the field took this value. */
  index: number;
  /** The last message that gave it. */
  until: number;
  /** Empty when the field was removed, or is a list that was emptied. */
  value: string;
  /** The user gave it. */
  isOwn?: boolean;
}

export interface FieldHistory {
  name: string;
  /** One for each change, oldest first. Never empty. */
  values: Change[];
  /** The newest message that gave the field, changed or not. */
  lastSeen: number;
}

export const valueNow = ({ values }: FieldHistory): string => values.at(-1)?.value ?? '';

/** Gathers each field's changes from values that are recorded in chat order. */
export class Timeline {
  private readonly byKey = new Map<string, FieldHistory>();

  find(name: string): FieldHistory | undefined {
    return this.byKey.get(fieldKey(name));
  }

  /** Of several values that one message gives a field, the last counts. */
  record(index: number, name: string, value: string): FieldHistory {
    const key = fieldKey(name);
    const history = this.byKey.get(key) ?? { name, values: [], lastSeen: index };
    this.byKey.set(key, history);
    history.lastSeen = index;
    const { values } = history;
    if (values.at(-1)?.index === index) values.pop();
    const last = values.at(-1);
    if (last?.value === value) last.until = index;
    else values.push({ index, until: index, value });
    return history;
  }

  /** In the order in which the fields first appeared, each spelt as it was then. */
  histories(): FieldHistory[] {
    return [...this.byKey.values()];
  }
}

/** The field of that name, or failing that all whose path holds it: `mood` finds `Mira.mood` and `Odo.mood`. */
export function fieldsNamed<H extends FieldHistory>(histories: readonly H[], name: string): H[] {
  const key = fieldKey(name);
  const tests = [
    (path: string) => path === key,
    (path: string) => path.endsWith(`.${key}`),
    (path: string) => `.${path}.`.includes(`.${key}.`),
  ];
  const found = tests.map((test) => histories.filter((history) => test(fieldKey(history.name))));
  return found.find((list) => list.length > 0) ?? [];
}

const MOST_NAMES_LISTED = 12;

function listNames(histories: readonly FieldHistory[]): string {
  const names = histories.slice(0, MOST_NAMES_LISTED).map(({ name }) => name);
  return names.join(', ') + (histories.length > names.length ? ', …' : '');
}

/**
 * The one field that a name means. Where it fits several, the one of highest `rank` is meant, by default the one
 * given last. Throws when there is none, or a tie.
 */
export function oneField<H extends FieldHistory>(
  histories: readonly H[],
  name: string,
  rank: (history: H) => number = ({ lastSeen }) => lastSeen,
): H {
  if (histories.length === 0) throw new Error(t`No status block with fields was found in this chat.`);
  const named = fieldsNamed(histories, name);
  const highest = named.reduce((most, history) => Math.max(most, rank(history)), -Infinity);
  const best = named.filter((history) => rank(history) === highest);
  if (!best[0]) throw new Error(t`There is no field "${name.slice(0, 40)}". The fields are: ${listNames(histories)}`);
  if (best.length > 1) throw new Error(t`"${name}" could mean several fields. Name one of: ${listNames(best)}`);
  return best[0];
}

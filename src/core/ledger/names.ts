// When two lines are about the same thing: "Mira | Whereabouts" is "mira | whereabouts", and after the user has joined
// the two names it is "the stranger | whereabouts" too.
import { fieldKey } from '../status/field';
import type { LedgerTopic, NameJoin } from '../stored/ledger';

/** Every send looks at every line, and working out thousands of keys anew would be most of that time. */
const keys = new WeakMap<LedgerTopic, string>();

function ownKey(line: LedgerTopic): string {
  let key = keys.get(line);
  if (key === undefined) keys.set(line, (key = `${fieldKey(line.subject)}|${fieldKey(line.topic)}`));
  return key;
}

/** The names of a chat's subjects, with the user's joins applied. */
export class SubjectNames {
  private readonly joined: Map<string, string>;

  constructor(private readonly joins: NameJoin[]) {
    this.joined = new Map(joins.map(({ name, into }) => [fieldKey(name), into]));
  }

  /** The name that a subject goes by. */
  of(subject: string): string {
    return (this.joined.size > 0 ? this.joined.get(fieldKey(subject)) : undefined) ?? subject;
  }

  /** The names that were joined into this one. */
  others(subject: string): string[] {
    return this.joins.filter(({ into }) => fieldKey(into) === fieldKey(subject)).map(({ name }) => name);
  }

  /** Equal for two lines of which the later replaces the earlier. */
  keyOf(line: LedgerTopic): string {
    const key = ownKey(line);
    const into = this.joined.size > 0 ? this.joined.get(key.slice(0, key.indexOf('|'))) : undefined;
    return into === undefined ? key : fieldKey(into) + key.slice(key.indexOf('|'));
  }
}

/** The joins with one more. None leads to a name that is itself joined, so one look-up is always enough. */
export function withJoin(joins: readonly NameJoin[], { id, name, into }: NameJoin): NameJoin[] {
  const is = (a: string) => (b: string) => fieldKey(a) === fieldKey(b);
  const others = joins.filter((join) => !is(name)(join.name) && !(is(into)(join.name) && is(name)(join.into)));
  const last = new SubjectNames(others).of(into);
  return [...others.map((join) => (is(name)(join.into) ? { ...join, into: last } : join)), { id, name, into: last }];
}

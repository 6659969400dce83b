import type { ChatMessage } from '../chat/message';
import type { Pattern } from '../stored/pattern';
import { t } from '../i18n';
import { fieldKey, nameApart, type Field } from './fields';
import { pathOf, type FoundField } from './field';
import type { Block, Reading } from './reading';
import { tellsTime } from './storyTime';

export interface Change {
  /** The message in which the field took this value. */
  index: number;
  value: string;
}

export interface FieldHistory {
  name: string;
  /** One for each change, oldest first. Never empty. */
  values: Change[];
  /** The newest message that gave the field, changed or not. */
  lastSeen: number;
}

/** The patterns whose blocks describe their speaker, and which more than one speaker has printed. */
export function personalPatterns(messages: readonly ChatMessage[], readings: readonly Reading[]): Set<string> {
  const firstSpeakers = new Map<string, string | undefined>();
  const personal = new Set<string>();
  readings.forEach(({ blocks }, index) => {
    const speaker = messages[index]?.name;
    for (const { pattern } of blocks) {
      if (!firstSpeakers.has(pattern.id)) firstSpeakers.set(pattern.id, speaker);
      else if (pattern.per_speaker && firstSpeakers.get(pattern.id) !== speaker) personal.add(pattern.id);
    }
  });
  return personal;
}

/** A dateline's parts are named Time and Place. In `May 6 | The mill`, May is then no field. */
function fieldsOf({ fields, dateline }: Block): FoundField[] {
  if (!dateline) return fields;
  const { time = '', place = '' } = dateline;
  const others = fields.filter((field) => tellsTime(field) || !`${time} ${place}`.includes(field.name));
  const parts = [
    { name: 'Time', value: time },
    { name: 'Place', value: place },
  ];
  return [...parts.filter(({ value }) => value !== ''), ...others];
}

/** Gathers each field's changes from messages that are added in chat order. */
export class HistoryBuilder {
  private readonly byKey = new Map<string, FieldHistory>();
  /** The keys of the names that have stood under several headings at once, as Mood does in a cast's block. */
  private readonly shared = new Set<string>();
  /** For each other name, the heading that it last stood under. */
  private readonly headings = new Map<string, string>();

  /** @param personal The ids of the patterns whose fields are named after their speaker, as in `Mira.Mood`. */
  constructor(private readonly personal: ReadonlySet<Pattern['id']>) {}

  add(index: number, speaker: string, { blocks }: Reading): void {
    const fields = blocks.flatMap((block) => {
      const owner = this.personal.has(block.pattern.id) ? speaker : undefined;
      return fieldsOf(block).map((field): Field => ({ name: this.nameOf(field, owner), value: field.value }));
    });
    for (const { name, value } of blocks.length > 1 ? nameApart(fields) : fields) {
      const key = fieldKey(name);
      const history = this.byKey.get(key) ?? { name, values: [], lastSeen: index };
      this.byKey.set(key, history);
      history.lastSeen = index;
      if (history.values.at(-1)?.value !== value) history.values.push({ index, value });
    }
  }

  /** Keeps a character's fields under one name, whether the block lists them alone or among others. */
  private nameOf({ name, section }: FoundField, owner: string | undefined): string {
    if (!section) return pathOf(owner, name);
    const hasHeading = name.startsWith(`${section}.`);
    const bare = hasHeading ? name.slice(section.length + 1) : name;
    const key = fieldKey(pathOf(owner, bare));
    if (hasHeading && !this.shared.has(key)) {
      this.shared.add(key);
      const [history, heading] = [this.byKey.get(key), this.headings.get(key)];
      if (history && heading) {
        history.name = pathOf(owner, heading, bare);
        this.byKey.delete(key);
        this.byKey.set(fieldKey(history.name), history);
      }
    }
    if (this.shared.has(key)) return pathOf(owner, section, bare);
    this.headings.set(key, section);
    return pathOf(owner, name);
  }

  /** In the order in which the fields first appeared, each spelt as it was then. */
  histories(): FieldHistory[] {
    return [...this.byKey.values()];
  }
}

/** The field of that name, or failing that all whose path holds it: `mood` finds `Mira.mood` and `Odo.mood`. */
export function fieldsNamed(histories: readonly FieldHistory[], name: string): FieldHistory[] {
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

/** A field's newest value. Where each speaker has the field, it is the last speaker's. Throws when there is no one answer. */
export function currentValue(histories: readonly FieldHistory[], name: string): string {
  if (histories.length === 0) throw new Error(t`No status block with fields was found in this chat.`);
  const named = fieldsNamed(histories, name);
  const newest = named.reduce((last, { lastSeen }) => Math.max(last, lastSeen), 0);
  const current = named.filter(({ lastSeen }) => lastSeen === newest);
  const value = current[0]?.values.at(-1)?.value;
  if (value === undefined)
    throw new Error(t`There is no field "${name.slice(0, 40)}". The fields are: ${listNames(histories)}`);
  if (current.length > 1) throw new Error(t`"${name}" could mean several fields. Name one of: ${listNames(current)}`);
  return value;
}

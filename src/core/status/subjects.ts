import { NAMING_KEY } from '../lines/labels';
import { fieldKey, pathOf, type FoundField } from './field';
import { numberIn } from './quantity';
import { tellsPlace, tellsTime } from './storyTime';

/** Two numbers this close, as a share of the larger, may be one subject's in two replies. */
const NEAR = 0.35;
/** So many headings may each appear just once and still be people. More are titles, new in each reply. */
const FEW_HEADINGS = 3;

/** What a field held when it was last given, overall and under each heading or name. */
interface LastValues {
  heading: string | undefined;
  value: string;
  under: Map<string, string>;
}

const labelOf = ({ label, name }: FoundField): string => label ?? name;

/**
 * Decides whom the fields of one kind of block describe, from all its copies, so that no history mixes two subjects.
 * A field is named after its subject, as in `Odo.Trust`, when any copy gives it for several at once, or when the
 * subject changes from copy to copy. A `Name:` field is sure to be a subject. A heading may as well be a title or a
 * place, so it counts only if the values follow the heading, and do not carry over from the copy before.
 */
export class Subjects {
  /** The keys of the labels that have stood under several headings in one copy. */
  private readonly shared = new Set<string>();
  /** Those that stood once in such a copy, as the party's gold does under its members. */
  private readonly common = new Set<string>();
  /** The labels that have had a row for each subject. */
  private readonly columns = new Set<string>();
  private readonly lastValues = new Map<string, LastValues>();
  private readonly names = new Set<string>();
  /** Evidence that headings are subjects (above 0) or are not, from numbers and from other values. */
  private readonly evidence = { numbers: 0, words: 0 };
  private copies = 0;

  /** To be called with every copy, in chat order, before any call of `nameOf`. */
  study(fields: readonly FoundField[]): void {
    this.copies++;
    const isShared = ({ label, section }: FoundField): boolean => label !== undefined && section !== undefined;
    const hasCast = fields.some(isShared);
    for (const field of fields) {
      const { row, subject, section, value } = field;
      const label = labelOf(field);
      if (subject) this.names.add(fieldKey(subject));
      if (row && field.name.startsWith(`${row}.`)) this.columns.add(fieldKey(field.name.slice(row.length + 1)));
      if (hasCast) (isShared(field) ? this.shared : this.common).add(fieldKey(label));
      else if (section) this.follow(label, fieldKey(section), value);
    }
  }

  private follow(name: string, heading: string, value: string): void {
    const last = this.lastValues.get(fieldKey(name)) ?? { heading, value, under: new Map<string, string>() };
    this.lastValues.set(fieldKey(name), last);
    if (last.heading !== heading && !tellsTime({ name, value }) && !tellsPlace({ name, value })) {
      this.weigh(value, last.value, last.under.get(heading));
    }
    Object.assign(last, { heading, value }).under.set(heading, value);
  }

  /** Whether a value under a new heading follows on from the copy `before`, or from that heading's `own` last one. */
  private weigh(value: string, before: string, own: string | undefined): void {
    const [now, previous, earlier] = [value, before, own ?? ''].map(numberIn);
    if (now === undefined || previous === undefined) {
      this.evidence.words += Number(value === own) - Number(value === before);
    } else {
      const limit =
        earlier === undefined ? NEAR * Math.max(Math.abs(now), Math.abs(previous)) : Math.abs(now - earlier);
      this.evidence.numbers += Math.sign(Math.abs(now - previous) - limit);
    }
  }

  private followsHeading(key: string): boolean {
    const headings = this.lastValues.get(key)?.under.size ?? 0;
    const areTitles = headings > Math.max(FEW_HEADINGS, this.copies / 2);
    return headings > 1 && !areTitles && (this.evidence.numbers || this.evidence.words) >= 0;
  }

  /** The field's name in the history. */
  nameOf(field: FoundField): string {
    const { row, subject, section, value } = field;
    const name = labelOf(field);
    const key = fieldKey(name);
    if (row && this.columns.has(key)) return pathOf(row, name);
    if (this.shared.has(key)) return pathOf(section, name);
    const owner = subject && this.names.size > 1 ? subject : this.followsHeading(key) ? section : undefined;
    if (!owner || this.common.has(key) || NAMING_KEY.test(name) || tellsTime({ name, value })) return name;
    return pathOf(owner, name);
  }
}

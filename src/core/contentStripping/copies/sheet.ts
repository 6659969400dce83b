// Reads one match of a pattern, and compares two. A match that has been read is called a sheet.
import type { Hit } from '../../scan';
import { fieldKey, readFields } from '../../status/fields';
import { NAMING_KEY } from '../../lines/labels';
import type { FoundField } from '../../status/field';
import { sum } from '../../tokens';
import { HALF, SOME, unique } from '../detect/stats';
import { hasWords, withoutTags } from '../detect/text';
import { namesPanel, namesSetting, namesState } from '../detect/vocabulary';

export interface Sheet {
  /** Several where a pattern takes a block line by line. */
  hits: readonly Hit[];
  /** No story stands before it in its reply, or none after it. */
  opens: boolean;
  ends: boolean;
  /** It ended the reply until that was continued. */
  endedReply?: boolean;
  /** Whom it describes: the values of its Name fields, or the headings of its rows and sections. */
  names: readonly string[];
  /** The words above its fields, such as "wanted". */
  title: string;
  labels: readonly string[];
  /** Its values by field, without the names. */
  values: ReadonlyMap<string, string>;
}

/** Stands among a sheet's names when it describes whoever wrote the reply, as each member's does in a group. */
export const SPEAKER = '\0';
/** A status block is far shorter. This bounds the work that the page's own thread does for one. */
export const LONGEST_SHEET = 20_000;

const wordsIn = (text: string): string[] => text.toLowerCase().match(/\p{sc=Han}|\p{L}+/gu) ?? [];
const lastStep = (path: string): string => path.slice(path.lastIndexOf('.') + 1).replace(/ \(\d+\)$/, '');

/** A field's label without its section: `mood` for `Mira.Mood`. */
export const labelOf = ({ name }: FoundField): string => fieldKey(lastStep(name));
const isNaming = ({ name }: FoundField): boolean => NAMING_KEY.test(lastStep(name));

/** A block that opens with the time or the place describes the scene, whoever is in it. */
function namesOf(fields: readonly FoundField[]): string[] {
  if (namesSetting(lastStep(fields[0]?.name ?? ''))) return [];
  const given = fields.filter(isNaming).map(({ value }) => value);
  const owners = fields.map(({ name, section }) => /^[^.]+(?=\.)/.exec(name)?.[0] ?? section ?? '');
  const headings = owners[0] ? owners : [];
  const names = given.length > 0 ? given : headings.filter((heading) => !namesPanel(heading));
  // What follows a name is a remark: "Ren (poisoned)".
  return unique(names.map((name) => wordsIn(name.split(/[(（,，[]/)[0] ?? '').join(' '))).filter(Boolean);
}

/** The words before the first field. Words for "status" are left out, since models swap one for another. */
function titleOf(text: string, first: FoundField | undefined): string[] {
  if (!first) return [];
  const plain = withoutTags(text.replace(/^ *(?:```|~~~).*/, '').replaceAll('<', ' <')).toLowerCase();
  const places = [lastStep(first.name), first.value].map((part) => plain.indexOf(part.toLowerCase()));
  const [end = 0] = places.filter((place) => place >= 0).sort((a, b) => a - b);
  const above = plain.slice(0, end);
  // A first field such as `Ship: Kestrel` serves as a title.
  const isTitle = !isNaming(first) && !namesState(first.name) && !/\d/.test(first.value);
  return (`${above} ${isTitle ? first.value.toLowerCase() : ''}`.match(/\p{L}+/gu) ?? []).filter(
    (word) => !namesPanel(word),
  );
}

/** Reads the text that `hits` cover. `all` are the reply's hits of every pattern, which do not count as story. */
export function readSheet(text: string, hits: readonly Hit[], all: readonly Hit[], speaker: string): Sheet {
  const own = hits.map(({ from, to }) => text.slice(from, to)).join('\n');
  const fields = own.length > LONGEST_SHEET ? [] : readFields(own);
  const [firstName = SPEAKER] = speaker.toLowerCase().split(' ');
  const names = namesOf(fields);
  const title = titleOf(own, fields[0]);
  const isSpeakers = [...names, ...title].some((name) => name.replaceAll(' ', '').startsWith(firstName));
  const values = fields.filter((field) => !isNaming(field)).map(({ name, value }) => [fieldKey(name), value] as const);
  return {
    hits,
    opens: !holdsWords(text, all, 0, hits[0]?.from ?? 0),
    ends: !holdsWords(text, all, hits.at(-1)?.to ?? 0, text.length),
    names: isSpeakers && names.length > 0 ? [...names, SPEAKER] : names,
    title: title.map((word) => (word.startsWith(firstName) ? SPEAKER : word)).join(' '),
    labels: unique(fields.map(labelOf)),
    values: new Map(values.length > 0 ? values : [['', own]]),
  };
}

/** Whether that stretch of the text has words outside the hits. */
export function holdsWords(text: string, hits: readonly Hit[], from: number, to: number): boolean {
  let at = from;
  for (const hit of [...hits, { from: to, to }]) {
    if (hit.to <= at && hit.from < to) continue;
    if (hasWords(withoutTags(text.slice(at, Math.min(hit.from, to))))) return true;
    at = hit.to;
    if (at >= to) break;
  }
  return false;
}

export const countShared = (a: readonly string[], b: readonly string[]): number =>
  a.filter((item) => b.includes(item)).length;

export const haveSameNames = (a: Sheet, b: Sheet): boolean =>
  a.names.length + b.names.length === 0 || countShared(a.names, b.names) > 0;

/** Whether `part` has the first labels of `whole` and no others, as a copy that was cut off does. */
export const isStartOf = (part: Sheet, whole: Sheet): boolean =>
  part.labels.every((label, i) => label === whole.labels[i]);

/** Whether two sheets share most of their labels, or all but one. */
export function haveSameLabels(a: Sheet, b: Sheet): boolean {
  if (isStartOf(a, b)) return true;
  const [shared, most] = [countShared(a.labels, b.labels), Math.max(a.labels.length, b.labels.length)];
  return shared > most * HALF || (shared > 0 && shared === most - 1);
}

/** How alike two values of one field are, from 0 to 1: by their words, and by how near their first numbers are. */
export function compareValues(a: string, b: string): number {
  if (a === b) return 1;
  const [x = NaN, y = NaN] = [a, b].map((value) => parseFloat(/\d+/.exec(value)?.[0] ?? ''));
  const [first = [], second = []] = [a, b].map((value) => unique(wordsIn(value)));
  const words = (2 * countShared(first, second)) / (first.length + second.length);
  const numbers = x === y ? 1 : Math.max(0, 1 - Math.abs(x - y) / (Math.max(x, y) * SOME));
  const scores = [words, numbers].filter((score) => !Number.isNaN(score));
  return sum(scores) / Math.max(1, scores.length);
}

/** How well one sheet follows on from another, from 0 to 1: the mean likeness of their values. */
export function continuity(a: Sheet, b: Sheet): number {
  const scores = Array.from(a.values, ([field, value]) => compareValues(value, b.values.get(field) ?? ''));
  return sum(scores) / Math.max(a.values.size, b.values.size);
}

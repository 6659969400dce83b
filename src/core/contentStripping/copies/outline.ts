// Reads what a block is about: its names, its title and its labels. That much is called its outline.
import { NAMING_KEY } from '../../lines/labels';
import type { FoundField } from '../../status/field';
import { readFields } from '../../status/fields';
import { unique } from '../detect/stats';
import { withoutTags } from '../detect/text';
import { namesPanel, namesSetting, namesState } from '../detect/vocabulary';

export interface Outline {
  /** Whom it describes: the values of its Name fields, or the headings of its rows and sections. */
  names: readonly string[];
  /** The words above its fields, such as "wanted". */
  title: string;
  labels: readonly string[];
  /** It holds commands that set variables, which name other fields in each reply. */
  hasCommands: boolean;
}

/** Stands for the name of whoever wrote the reply, so that in a group each member's own block has the same subject. */
const SPEAKER = '\0';
/** A status block is far shorter. This bounds the work that the page's own thread does for one. */
export const LONGEST_BLOCK = 20_000;

/** The words of a text in lower case. In Chinese each character counts as one. */
export const lowerWords = (text: string): string[] => text.toLowerCase().match(/\p{sc=Han}|\p{L}+/gu) ?? [];

const spelledLabel = ({ name }: FoundField): string => name.slice(name.lastIndexOf('.') + 1).replace(/ \(\d+\)$/, '');
const plainName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .replaceAll('\uFE0F', '');
const isNaming = (field: FoundField): boolean => NAMING_KEY.test(spelledLabel(field));
const fieldsIn = (text: string): FoundField[] => (text.length > LONGEST_BLOCK ? [] : readFields(text));

/** A field's label without its section: `mood` for `Mira.Mood`. */
export const labelOf = (field: FoundField): string => plainName(spelledLabel(field));

/** A block's values by field, without the names. One that has no fields is a single value. */
export function readValues(text: string): Map<string, string> {
  const fields = fieldsIn(text).filter((field) => !isNaming(field));
  return new Map(fields.length > 0 ? fields.map(({ name, value }) => [plainName(name), value]) : [['', text]]);
}

function spelledNames(fields: readonly FoundField[]): string[] {
  // A block that opens with the time or the place describes the scene, whoever is in it.
  if (!fields[0] || namesSetting(spelledLabel(fields[0]))) return [];
  const given = fields.filter(isNaming).map(({ value }) => value);
  const headings = fields.map(({ name, section }) => /^[^.]+(?=\.)/.exec(name)?.[0] ?? section ?? '');
  const names = given.length > 0 ? given : headings[0] ? unique(headings).filter((one) => !namesPanel(one)) : [];
  // What follows a name is a remark: "Ren (poisoned)".
  return names.map((name) => name.split(/[(（,，[]/)[0] ?? '');
}

/** Whether the first field serves as a title, as `Ship: Kestrel` does. */
const isTitle = (first: FoundField): boolean => !isNaming(first) && !namesState(first.name) && !/\d/.test(first.value);

/** The text before the first field. Words for "status" are left out, since models swap one for another. */
function titleOf(text: string, first: FoundField): string {
  const plain = withoutTags(text.replace(/^ *(?:```|~~~).*/, '').replaceAll('<', ' <')).toLowerCase();
  const places = [spelledLabel(first), first.value].map((part) => plain.indexOf(part.toLowerCase()));
  const [end = 0] = places.filter((place) => place >= 0).sort((a, b) => a - b);
  const words = `${plain.slice(0, end)} ${isTitle(first) ? first.value : ''}`.match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !namesPanel(word)).join(' ');
}

/** An outline, with the marks by which the next block can be seen to have the same one. */
interface Template {
  outline: Outline;
  speaker: string;
  /** The block's text through its first label, or through its name or title if that comes later. */
  head: string;
  /** Its labels and names as they are spelled, and how many separators it has. */
  words: string[];
  separators: number;
}

/** Enough for a few blocks in each reply. */
const MOST_TEMPLATES = 16;
/** Parsing every block of a long chat would take seconds, and nearly every one is laid out as the last was. */
const templates: Template[] = [];

const withoutDigits = (text: string): string => text.replace(/\d+/g, '');
const countSeparators = (text: string): number => text.match(/[:：=|｜]/g)?.length ?? 0;

function readTemplate(text: string, speaker: string): Template {
  const fields = fieldsIn(text);
  const [first] = fields;
  const spelled = spelledNames(fields);
  const own = ` ${lowerWords(speaker.split(' ')[0] ?? '').join(' ') || SPEAKER} `;
  const spaced = (words: string): string => ` ${lowerWords(words).join(' ')} `;
  const names = unique(spelled.map(spaced)).flatMap((name) =>
    name.includes(own) ? [name.trim(), SPEAKER] : name.trim(),
  );
  const outline = {
    names: names.filter(Boolean),
    title: spaced(first ? titleOf(text, first) : '')
      .replace(own, SPEAKER)
      .trim(),
    labels: unique(fields.map(labelOf)),
    hasCommands: fields.some(({ step }) => step !== undefined),
  };
  const opening = first ? [spelledLabel(first), spelled[0] ?? '', isTitle(first) ? first.value : ''] : [text];
  const ends = opening.map((part) => (text.includes(part) ? text.indexOf(part) + part.length + 1 : Infinity));
  const head = withoutDigits(text.slice(0, Math.max(...ends)));
  return {
    outline,
    speaker,
    head,
    words: unique([...fields.map(spelledLabel), ...spelled]),
    separators: countSeparators(text),
  };
}

export function readOutline(text: string, speaker: string): Outline {
  const [bare, separators] = [withoutDigits(text), countSeparators(text)];
  const fits = (known: Template): boolean =>
    known.speaker === speaker &&
    known.separators === separators &&
    bare.startsWith(known.head) &&
    known.words.every((word) => text.includes(word));
  const known = templates.find(fits);
  if (known) return known.outline;
  const template = readTemplate(text, speaker);
  if (template.words.length > 0) templates.unshift(template);
  templates.splice(MOST_TEMPLATES);
  return template.outline;
}

import type { ChatMessage } from '../chat/message';
import type { Scan } from '../scan';
import type { Pattern } from '../stored/pattern';
import type { Span } from '../spans';
import { fieldKey, readFields } from './fields';
import { cleanLabel, NAMING_KEY } from '../lines/labels';
import type { FoundField } from './field';
import { momentOf, momentOfDateline, tellsTime, type Moment } from './storyTime';

/** All that one pattern takes from one message. */
export interface StatusBlock {
  pattern: Pattern;
  /** The whole message, unstripped. */
  text: string;
  spans: readonly Span[];
  fields: FoundField[];
  /** The time and place of a line that gives them with no labels. */
  dateline: Moment | undefined;
}

/** What the blocks of one message say. */
export interface StatusReading {
  blocks: StatusBlock[];
  moment: Moment | undefined;
}

export const NO_BLOCKS: StatusReading = { blocks: [], moment: undefined };

/** A model's reasoning weighs times and moods that the story may never reach. */
const REASONING = /^\s*[<[](?:think|thinking|reasoning)[>\]]/i;
/** A block is read in one go on the page's own thread. No model prints one this long in every reply. */
const LONGEST_READ = 30_000;

/** A pattern that takes single lines has them joined again. */
const blockText = (text: string, spans: readonly Span[]): string =>
  spans
    .map(({ from, to }) => text.slice(from, to))
    .filter((part) => !REASONING.test(part))
    .join('\n');

/** Where the reasoning that opens a reply ends. A model may draft its block there. */
const endOfReasoning = (text: string): number =>
  REASONING.test(text) ? text.search(/[<[]\/(?:think|thinking|reasoning)[>\]]/i) : -1;

/** Whom the fields describe, if they say. */
const subjectOf = (fields: readonly FoundField[]): string =>
  String([fields[0]?.section, cleanLabel(fields.find(({ name }) => NAMING_KEY.test(name))?.value ?? '')]);

/**
 * The spans without the copies that a later one replaces, as when a reply prints its block again after a change of
 * scene. Matches with no story between them are one copy, and copies about different people all count.
 */
function lastCopies(text: string, spans: readonly Span[]): readonly Span[] {
  const copies: Span[][] = [];
  spans.forEach((span, i) => {
    if (i === 0 || /\p{L}/u.test(text.slice(spans[i - 1]?.to, span.from))) copies.push([]);
    copies.at(-1)?.push(span);
  });
  if (copies.length < 2) return spans;
  const given = new Set<string>();
  const kept = copies.toReversed().filter((copy) => {
    const fields = readFields(blockText(text, copy));
    const subject = subjectOf(fields);
    // A variable command is no copy of another: two steps both count.
    const keys = fields.filter(({ step }) => !step).map(({ name }) => `${subject}/${fieldKey(name)}`);
    const repeated = keys.filter((key) => given.has(key));
    for (const key of keys) given.add(key);
    return repeated.length <= keys.length / 2;
  });
  return kept.reverse().flat();
}

/** Reads the spans of a message's text as one block. */
export function readBlock(pattern: Pattern, text: string, spans: readonly Span[]): StatusBlock {
  const block = blockText(text, lastCopies(text, spans));
  return { pattern, text, spans, fields: readFields(block), dateline: momentOfDateline(block) };
}

/** A block's fields, with a dateline's parts named Time and Place. In `May 6 | The mill`, May is then no field. */
export function fieldsOf({ fields, dateline }: StatusBlock): FoundField[] {
  if (!dateline) return fields;
  const { time = '', place = '' } = dateline;
  const others = fields.filter((field) => tellsTime(field) || !`${time} ${place}`.includes(field.name));
  const parts = [
    { name: 'Time', value: time },
    { name: 'Place', value: place },
  ];
  return [...parts.filter(({ value }) => value !== ''), ...others];
}

export function readingOf(blocks: StatusBlock[]): StatusReading {
  if (blocks.length === 0) return NO_BLOCKS;
  const labelled = momentOf(blocks.flatMap(({ fields }) => fields));
  // `[Day 5 | noon | The mill]` has a field, Day, but says more as a dateline.
  const dateline = labelled?.place ? undefined : blocks.find((block) => block.dateline)?.dateline;
  return { blocks, moment: dateline ?? labelled };
}

/**
 * Reads the blocks that a scan found in a message's unstripped text. A block in a user's message is a quotation,
 * unless its pattern is meant for the user's messages alone. A pattern that spares by depth, as an imported script may, takes no state.
 */
export function readMessage(
  message: ChatMessage,
  text: string,
  scan: Scan,
  patterns: readonly Pattern[],
): StatusReading {
  const storyStart = endOfReasoning(text);
  const blocks = patterns.flatMap((pattern, rule): StatusBlock[] => {
    if ((message.is_user && pattern.applies_to !== 'user') || pattern.min_depth !== undefined) return [];
    const spans = scan.drops.includes(rule)
      ? [{ from: 0, to: text.length }]
      : scan.hits.filter((hit) => hit.rule === rule && !hit.replaced && hit.to > storyStart);
    const { length } = blockText(text, spans);
    return length === 0 || length > LONGEST_READ ? [] : [readBlock(pattern, text, spans)];
  });
  return readingOf(blocks);
}

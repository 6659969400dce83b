import type { Bullet, ElementsShape, LineShape, LinesShape } from './shape';
import {
  anyOf,
  BREAK,
  END,
  escape,
  labelSource,
  LONGEST,
  leadSource,
  listSource,
  NEWLINE,
  STOPS,
  UNSPOKEN,
} from './source';

/** Any label, known or not, with its dress and separator. */
const ANY_LABEL = String.raw`[^\p{L}"“\n]{0,${LONGEST.marks}}[\p{L}\p{M} '’/()-]{1,${LONGEST.label}}[*\]]*[:：=→»】]`;
/** The rest of a line that is no sentence. After any label, it makes a field that the model added. */
const TERSE = String.raw`[^${STOPS}"“「\n]{1,${LONGEST.field}}(?<!\r)$`;
/** A line with no colon that is a row all the same, since it has a gauge and no sentence: `Odo (Lv 3) HP 27/40`. */
const GAUGE_ROW = String.raw`[^${STOPS}"“「*\n]{1,${LONGEST.phrase}} \d{1,9}/\d[^${STOPS}"“「\n]{0,${LONGEST.phrase}}$`;
const UNQUOTED = String.raw`[^"“「*\n]`;
/** Placed after a line: it announces what follows, as a heading or a label with no value does. */
const ANNOUNCED = String.raw`(?<=(?:[:：】\]]|\*\*) ?|^#.*)`;
const RULE = String.raw`[^\p{L}\d\r\n]+$`;

/** A block with this many labels is the smallest that can lose one and still have two. */
export const FEW_LABELS = 3;

const ROWS: Record<Bullet, string> = {
  dash: '[-*+] |[•·・]',
  number: String.raw`\p{N}{1,2}[.)、\uFE0F]|\p{No}`,
  letter: '[a-f][.)] ',
  quote: '>',
  table: String.raw`\|`,
  symbol: String.raw`\p{So}`,
  bold: String.raw`\*\*[^*\n]{1,${LONGEST.label}}(?::\*\*|\*\*:)${UNQUOTED}+$`,
};

/** A whole line, unless a sentence ends so far into it that it is story. */
const wholeLine = (longest?: number): string => (longest === undefined ? '.+$' : `(?!.{${longest},}[${STOPS}]).+$`);

/** Looks ahead for enough of the labels, each opening a line. */
function quorumSource(shape: LinesShape, known: string, lineBreak: string, quorum: number): string {
  const { headings, gap, edge } = shape;
  const heading =
    headings.length > 0 && `${anyOf(...headings.map(escape))}.{1,${LONGEST.value}}$${UNSPOKEN}(?:${NEWLINE}${RULE})?`;
  const field = `${known}.*$(?:${lineBreak}.+$){0,${gap}}?(?:${lineBreak})?`;
  // A reply that stops inside its block has fewer labels, and nothing after them.
  const counted = edge === 'end' ? `(?:^${field}|${END})` : `(?:^${field})`;
  return `(?=(?:${anyOf(ANY_LABEL + TERSE, heading)}${lineBreak}){0,2}(?=.)${counted}{${quorum}})`;
}

/** The block's fields on one line, as a model sometimes writes them. */
function joinedSource({ labels, quorum, markup, longest }: LinesShape): string | false {
  if (labels.length < FEW_LABELS) return false;
  const field = String.raw`(?<!\p{L})${labelSource(labels)}[*\]]*[:：=]`;
  const fields = `(?:${field}[^${STOPS}\\n]{1,${LONGEST.value}}?){${Math.max(quorum, FEW_LABELS)}}`;
  return `(?=${leadSource(markup)}${fields})${wholeLine(longest)}${UNSPOKEN}`;
}

/** The regex source for a run of lines: a first line that enough labels follow, then each line that belongs. */
export function compileLines(shape: LinesShape): string {
  const { labels, spoken, quorum, bullets, spaced, hanging, markup, edge, longest } = shape;
  const terse = labels.filter((label) => !spoken.includes(label));
  const terseLabel = terse.length > 0 && `${labelSource(terse)}(?=.*$${UNSPOKEN})`;
  const known = leadSource(markup) + anyOf(spoken.length > 0 && labelSource(spoken), terseLabel);
  const lineBreak = spaced ? BREAK : NEWLINE;
  const row = bullets.length > 0 && `(?:${RULE}${NEWLINE})?[ \\t]*(?:${bullets.map((name) => ROWS[name]).join('|')})`;
  // Shortly before a known label, any field belongs to the block, and so does any line that is no sentence.
  const beforeKnown = `(?:(?=${ANY_LABEL}|.+$${UNSPOKEN}).+$${lineBreak}){0,2}${known}`;
  // No story follows a block that ends the reply, so its last line may be a sentence, or may have been cut off.
  const added = ANY_LABEL + anyOf(TERSE, edge === 'end' && `\\**${UNQUOTED}+${END}`);
  const cutOff = edge === 'end' && `[^${STOPS}"“\\n]{1,${LONGEST.phrase}}${END}`;
  const step = anyOf(
    `${NEWLINE}(?=${[added, GAUGE_ROW, row, cutOff, !spaced && beforeKnown].filter(Boolean).join('|')})`,
    spaced && `${BREAK}(?=${[beforeKnown, cutOff].filter(Boolean).join('|')})`,
    spaced && row && `${ANNOUNCED}${BREAK}(?=${row})`,
    hanging && ANNOUNCED + NEWLINE,
  );
  const enough = (count: number): string => quorumSource(shape, known, lineBreak, count);
  // Two labels also head a note in the story, so of three, one may be missing only where the block always stands.
  const opens = edge === 'start' && quorum === FEW_LABELS && labels.length === FEW_LABELS && `(?<![^])${enough(2)}`;
  const run = `${anyOf(enough(quorum), opens)}${wholeLine(longest)}(?:${step}${wholeLine(longest)})+`;
  return `^${anyOf(run, joinedSource(shape))}`;
}

/** The regex source for a block of one line. */
export function compileLine({ labels, quorum, list, lead, markup, numeric, spoken, longest }: LineShape): string {
  const line = wholeLine(longest) + (spoken ? '' : UNSPOKEN);
  if (list) return `^${lead && `(?=${lead === 'symbol' ? ROWS.symbol : escape(lead)})`}${listSource(list, '.')}${line}`;
  const label = labelSource(labels);
  if (quorum < 2)
    return `^(?=${leadSource(markup)}${label}[^\\p{L}\\n]{0,${LONGEST.marks}}?${numeric ? '.*\\d' : '[:：=].*\\S'})${line}`;
  const otherCell = `(?:[^${STOPS}"“\\n]{1,${LONGEST.value}}[|｜·•—])?`;
  return `^(?=${otherCell}${leadSource(markup)}${label}.{1,${LONGEST.line}}?(?<!\\p{L})${label})${line}`;
}

/** The regex source for tags side by side. One more tag with a short value may stand among them. */
export function compileElements({ labels, longest }: ElementsShape, group: string): string {
  const names = anyOf(...labels.map(escape));
  const element = (name: string, value: string, id: string): string =>
    String.raw`<(?<${id}>${name})>${value}</\k<${id}>>`;
  const value = `${longest === undefined ? '' : `(?![^<\\n]{${longest},}[${STOPS}])`}[^<\\n]*`;
  const added = element(String.raw`[\p{L}_]+`, String.raw`[^<${STOPS}"“\n]{0,${LONGEST.value}}`, `${group}c`);
  const cutOff = String.raw`<(?!/)[^${STOPS}\n]{0,${LONGEST.value}}${END}`;
  return String.raw`${element(names, value, `${group}a`)}(?:\s*${anyOf(element(names, value, `${group}b`), added, cutOff)})+`;
}

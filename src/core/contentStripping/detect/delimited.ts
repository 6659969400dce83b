import { groupBy, largestFirst, share } from './stats';
import { escape } from './source';
import { namesStory } from './vocabulary';

const DELIMITER = /[|｜¦•·◆◇✦⟡❖‖／]| [-–—/~] | \/\/ |[,，]/gu;
const CLOCK = /\d[:：]\d\d/;

/** How a list of bare values is put together, such as `the mill | 7:10 | rain`. */
export interface Delimited {
  /** A look-ahead for the start of such a list. It reads a bounded number of characters. */
  ahead: string;
}

/** The text's main delimiter, if it is a list of short values with a number among them. */
export function delimiterOf(text: string): string {
  if (text.length > 200 || text.includes('\n') || !/\d/.test(text) || namesStory(text)) return '';
  if (/[!?。！？"“]|\.(?:\W*$)/.test(text)) return '';
  const found = text.match(DELIMITER) ?? [];
  const [delimiter = ''] = largestFirst(groupBy(found, (mark) => (/[,，]/.test(mark) ? '' : mark)))[0] ?? found;
  const cells = delimiter ? text.split(delimiter) : [];
  if (cells.some((cell) => cell.trim().split(' ').length > 7)) return '';
  if (/[|｜¦]/.test(delimiter)) return delimiter;
  // Prose uses commas and dashes too, so those lists must tell the time.
  return found.length >= 2 && (/[•·◆◇✦⟡❖‖]/.test(delimiter) || CLOCK.test(text)) ? delimiter : '';
}

/** Describes the texts when nearly all are lists with one delimiter. `stop` holds characters that end a list. */
export function readDelimited(texts: readonly string[], stop: string): Delimited | undefined {
  const [group = []] = largestFirst(groupBy(texts, delimiterOf));
  if (group.length === 0 || group.length < texts.length * 0.7) return undefined;
  const delimiter = delimiterOf(group[0] ?? '');
  const strong = /[|｜¦]/.test(delimiter);
  const fewest = Math.min(...group.map((text) => text.split(delimiter).length - 1));
  const any = String.raw`[^${stop}\n]`;
  const number = share(group, (text) => CLOCK.test(text)) === 1 ? String.raw`\d[:：]\d\d` : String.raw`\d`;
  const cell = `(?:(?!${escape(delimiter)})${any}){1,80}${escape(delimiter)}`;
  return {
    ahead: `(?=${any}{0,200}${number})(?=(?:${cell}){${strong ? Math.max(1, fewest - 1) : Math.min(2, fewest)}})`,
  };
}

import { groupBy } from '../../groupBy';
import type { ValueList } from '../shape/shape';
import { largestFirst, MOST } from './stats';
import { isSentence, wordCount } from './text';
import { namesStory } from './vocabulary';

const BAR = /[|｜¦│┃]/;
const ORNAMENT = /[•·・◆◇✦⟡❖‖]/;
const SEPARATOR = /[|｜¦│┃•·・◆◇✦⟡❖‖／]| [-–—/~] | \/\/ |[,，]/gu;
const CLOCK = /\d[:：]\d\d/;
/** A date, a place and the weather fit in this. */
const LONGEST_LIST = 200;
/** "The back room of the old customs shed" is a value; more words are a clause. */
const MOST_VALUE_WORDS = 9;

/** The text's main separator, if it is a list of short values. Otherwise empty. */
export function separatorOf(text: string): string {
  if (text.length > LONGEST_LIST || /[\n!?。！？"“]/.test(text) || isSentence(text) || namesStory(text)) return '';
  const found = text.match(SEPARATOR) ?? [];
  const [separator = ''] = largestFirst(groupBy(found, (mark) => (/[,，]/.test(mark) ? '' : mark)))[0] ?? found;
  if (!separator || text.split(separator).some((cell) => wordCount(cell) > MOST_VALUE_WORDS)) return '';
  if (BAR.test(separator) && /\d/.test(text)) return separator;
  if (found.length < 2) return '';
  // Prose uses commas and dashes too, so those lists must tell the time.
  return BAR.test(separator) || ORNAMENT.test(separator) || CLOCK.test(text) ? separator : '';
}

/** Describes the texts when most are lists with one separator. */
export function readValueList(texts: readonly string[]): ValueList | undefined {
  const [lists = []] = largestFirst(groupBy(texts, separatorOf));
  if (lists.length === 0 || lists.length < texts.length * MOST) return undefined;
  const separator = separatorOf(lists[0] ?? '');
  const seen = Math.min(...lists.map((text) => text.split(separator).length - 1));
  const all = (regex: RegExp): boolean => lists.every((text) => regex.test(text));
  const holds = all(CLOCK) ? 'clock' : all(/\d/) ? 'number' : 'words';
  // Bars and a number are sign enough for a value to go missing. Otherwise it takes three values.
  return {
    separator,
    holds,
    fewest: BAR.test(separator) && holds !== 'words' ? Math.max(1, seen - 1) : Math.min(2, seen),
  };
}

// What can be told from a regex's source. An imported regex may hang, so nothing here runs one.
import { namesMusing, namesReasoning, namesState } from './detect/vocabulary';
import type { Rule } from './pattern';

/** An escape, a character class, or the opener of a special group. Their letters are not text to be matched. */
const SYNTAX = /\\[pPuk][{<][^}>]{0,40}[}>]|\\u\w{4}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?<\w+>/gs;

/** The words that the regex spells out. */
export const wordsOf = (source: string): string[] => source.replace(SYNTAX, ' ').match(/\p{L}[\p{L}_]+/gu) ?? [];

/** A part that takes text of any length: `.*`, `[^<]+`, `\d+`, `(?:.|\n)*`. White space alone is no content. */
const CONTENT = /(?<!\\)(?:[.\])]|\\[dwS])(?:[*+]|\{\d*,)/;

/** Text that a preset asks for anew in each reply, and whose last copy is of no more use than the others. */
const EXTRA =
  /choice|option|action|suggest|cyoa|menu|ooc|disclaim|preface|warning|update|recap|summary|im(?:g|age)|^(?:pic|style|script)$|选项|選項|行动|免责|摘要|总结/i;

const namesExtra = (text: string): boolean => namesReasoning(text) || namesMusing(text) || EXTRA.test(text);

/** A named pair of tags, a named fence, or a bracket that opens with a label. */
const WRAPPER = /^[^<]*<[^]*<\\?\/|```\p{L}|(?:\\\[|\\\{|【)(?:\\s\*)?\p{L}[\p{L} ]*(?:[:：]|\\\])/u;

/**
 * Whether the regex is for a status block, whose newest copy the model needs. Its own words decide, then the name
 * of its script. A wrapper that says nothing either way counts as one: a copy too many does less harm than none.
 */
export function describesState(source: string, name: string): boolean {
  if (!CONTENT.test(source)) return false;
  const words = wordsOf(source);
  const [first = ''] = words;
  // A list of fields may well start with "Action:" or "Thoughts:", so only a lone word or a tag's name counts.
  const isFieldList = !source.includes('<') && words.slice(1).some((word) => word !== first && namesState(word));
  if (namesExtra(first) && !isFieldList) return false;
  if (words.some(namesState)) return true;
  if (name.split(/\s+/).some(namesExtra)) return false;
  return namesState(name) || (words.length > 0 && WRAPPER.test(source));
}

function hasAlternatives(source: string): boolean {
  let depth = 0;
  for (const character of source.replace(SYNTAX, (part) => (part.startsWith('(') ? '(' : ''))) {
    if (character === '|' && depth === 0) return true;
    depth += Number(character === '(') - Number(character === ')');
  }
  return false;
}

/** An opening "anything", bare or as a group of its own, with more to match after it. */
const OPEN_START = /^(\((?:\?:)?)?(\.|\[\\s\\S\]|\[\\S\\s\]|\[\\w\\W\]|\[\\d\\D\]|\[\^\])[*+](\??)(?=[^])/;

/**
 * A regex that opens with "anything" is tried again from every position of a text that lacks the rest, which takes
 * quadratic time. Returns one with the same matches that is tried once, or `slow` where there is none.
 */
export function anchored(rule: Rule): Rule | 'slow' {
  const { pattern, flags } = rule;
  const [start, group, anything, lazy] = OPEN_START.exec(pattern) ?? [];
  if (start === undefined) return rule;
  const rest = pattern.slice(start.length);
  if (/^\)?\$?$/.test(rest)) return rule;
  if ((group && !/^\)(?![*+?{])/.test(rest)) || hasAlternatives(pattern) || /\\[1-9k]/.test(rest)) return 'slow';
  const repeats = flags.includes('g');
  if (anything === '.' && !flags.includes('s')) return repeats ? 'slow' : { pattern: `(?<!.)${pattern}`, flags };
  // Each match of a lazy one starts where the last ended, which is what the sticky flag asks for.
  if (lazy && repeats) return { pattern, flags: `${flags}y` };
  return { pattern: `${flags.includes('m') ? '(?<![^])' : '^'}${pattern}`, flags };
}

/**
 * For a regex that swaps markup and the white space around it for a line break or a space: one that takes the markup
 * alone, so that the words on its two sides stay apart. Undefined when the white space is the script's purpose.
 */
export function markupAlone(source: string): string | undefined {
  const markup = source
    .replace(/^\\[sn]([*?+])/, (_, repeat) => (repeat === '+' ? String.raw`(?<=\s)` : ''))
    .replace(/(?<!\\)\\[sn]([*?+])$/, (_, repeat) => (repeat === '+' ? String.raw`(?=\s)` : ''));
  const isMarkup = /^(?:\(\?<=\\s\))?\(?(?:\?:)?(?:<|\\\[|【|```)/.test(markup);
  const [name = ''] = wordsOf(markup);
  return isMarkup && name !== '' && !/^(?:br|hr|li|t[dr]|div)$/i.test(name) ? markup : undefined;
}

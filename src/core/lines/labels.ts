/**
 * The label parser that status fields and block detection share. It says how a line is laid out, and leaves it to
 * the caller whether that makes a field: `**Mira** looks up.` is laid out as `**Mood** calm` is.
 */

/** What stands between a label and its value. */
export type LabelMark =
  /** `HP: 88`, `hp=88` */
  | 'colon'
  /** `**HP** 88`, `【HP】88` */
  | 'emphasis'
  /** `HP — 88`, `HP → 88`, `HP ..... 88` */
  | 'dash'
  /** `HP    88`, as in aligned columns */
  | 'gap'
  /** Nothing, but a number or a bar follows: `HP 88`, `HP [██░]` */
  | 'number';

/** A line or a cell, taken apart. The examples are for `- 💰 **Purse 2:** 12 coins`. */
export interface LabelSplit {
  /** The marks before the first word: `- 💰 **`. */
  lead: string;
  /** The words that it opens with, as spelled: `Purse`. Empty when they run on into a sentence. */
  words: string;
  /** The rest of a label that ends in a colon: ` 2`. */
  suffix: string;
  /** Absent when nothing shows that the words are a label. */
  mark?: LabelMark;
  /** The text that makes the mark: `:`. */
  separator: string;
  /** What follows the mark, or else the words: `12 coins`. */
  value: string;
}

/** Longer text before a colon is a sentence, not a label. */
const LONGEST_LABEL = 40;
const MOST_LABEL_WORDS = 5;

/** The characters that bars are drawn with. */
export const BAR_CHARACTERS = '█▓▒░■□▰▱●○★☆♥❤';
/** Regex source for the end of a label: its words stop there, and do not run on into a sentence. */
export const LABEL_END = String.raw`(?! ?[\p{L},'’]|\. )`;

const LEAD = /^(?:<\/?[a-z][^<>]{0,200}>|\d{1,2}[.)、](?!\d)|\d\uFE0F?\u20E3|[^\p{L}\d]){0,60}/u;
const WORD = String.raw`\p{L}[\p{L}\p{M}]{0,30}`;
const WORDS = new RegExp(`^${WORD}(?:(?:[ _'’/-]| & )${WORD}){0,5}(?!\\p{M})${LABEL_END}`, 'u');
const CLOSING = String.raw`(?:[*_\x60"\]】」〕]|</[a-z]+>)`;
/** Regex source for the colon after a label. That of a clock time or a web address is none. */
export const COLON = String.raw`(?!(?<=(?<![A-Za-z\d])\d\d?)[:：]\d\d(?!\d)|://|==)[:：=](?<!==)`;
const REMARK = String.raw`(?: ?[(（][^()（）]{1,20}[)）])?`;

/** Each captures the label's suffix and then the separator. The first that matches counts. */
const MARKS = Object.entries({
  colon: String.raw`(${REMARK}|[^:：=!?,"“”。！？，|*\]】]{1,40}?)((?:${CLOSING}| ?\p{So}\uFE0F?){0,4} *${COLON})`,
  emphasis: String.raw`(${REMARK})(${CLOSING}{1,3}(?: +[-–—]+(?= ))?)(?= *[^\s*_|║│])`,
  dash: String.raw`(${REMARK})( +(?:[-–—→»›▸]+|-?>)(?= )| ?\.{3,}(?= ?\d)| ?\.{4,40}(?= ?[^\s.]))`,
  gap: String.raw`()( {3,40})(?=\S)`,
  number: String.raw`()( *)(?=[+−-]?\p{Sc}?\d|\[?[${BAR_CHARACTERS}#])`,
} satisfies Record<LabelMark, string>).map(([mark, source]) => ({
  mark: mark as LabelMark,
  regex: new RegExp(source, 'uy'),
}));

/** Takes a line or a cell apart. */
export function splitLabel(text: string): LabelSplit {
  const lead = LEAD.exec(text)?.[0] ?? '';
  const words = WORDS.exec(text.slice(lead.length))?.[0] ?? '';
  const end = lead.length + words.length;
  for (const { mark, regex } of words === '' ? MARKS.slice(0, 1) : MARKS) {
    regex.lastIndex = end;
    const [whole, suffix = '', separator = ''] = regex.exec(text) ?? [];
    if (whole === undefined) continue;
    const value = text.slice(end + whole.length).replace(/^(?:[*_]{1,2}(?= |$)|\s)+/, '');
    return { lead, words, suffix, mark, separator, value };
  }
  return { lead, words, suffix: '', separator: '', value: text.slice(end) };
}

const EMOJI_PARTS = String.raw`\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F\u200D`;
const EMOJI = new RegExp(`[${EMOJI_PARTS}]+`, 'gu');
const LEADING_EMOJI = new RegExp(`^[\\s*]{0,9}([${EMOJI_PARTS}]+)`, 'u');

/** The emoji that a text opens with, or an empty string. */
export const leadingEmoji = (text: string): string => LEADING_EMOJI.exec(text)?.[1] ?? '';

const CLOSERS = new Map(
  Array.from('[({【『「〔〖《⟦（［«', (opener, i) => [opener, '])}】』」〕〗》⟧）］»'.charAt(i)]),
);

/** Removes the characters of a set from both ends. A regex anchored at the end would take quadratic time. */
export function trimBy(text: string, set: RegExp): string {
  let from = 0;
  let to = text.length;
  while (from < to && set.test(text.charAt(from))) from++;
  while (to > from && set.test(text.charAt(to - 1))) to--;
  return text.slice(from, to);
}

/** Removes one pair of brackets that encloses the whole text. `[a] [b]` has none. */
export function unbracket(text: string): string {
  const opener = text.charAt(0);
  const closer = CLOSERS.get(opener);
  if (!closer) return text;
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    if (text[i] === opener) depth++;
    else if (text[i] === closer && --depth === 0) return i === text.length - 1 ? text.slice(1, -1).trim() : text;
  }
  return text;
}

/** A value without its emphasis, and without quotation marks or brackets around the whole of it. */
export function cleanValue(text: string): string {
  const bare = unbracket(trimBy(text.replace(/\*\*|`/g, ''), /[\s*_;；]/)).replace(/\s+/g, ' ');
  return /^(?:"[^"]*"|'[^']*')$/.test(bare) ? bare.slice(1, -1) : bare;
}

/** A label without its emphasis and icons. One that is only an emoji stays that emoji. Empty when it is no label. */
export function cleanLabel(text: string): string {
  if (text.length > 2 * LONGEST_LABEL) return '';
  const plain = text.replace(/\*|__|`|\{\{|\}\}/g, '').trim();
  const words = trimBy(unbracket(plain.replace(EMOJI, ' ').trim()), /[^\p{L}\p{N}\p{M})）%]/u).replace(/\s+/g, ' ');
  if (!/\p{L}/u.test(words)) return words === '' ? (plain.match(EMOJI)?.[0] ?? '') : '';
  const isSentence = /[!?,"“”。！？，]|\w{4}\. /.test(words) || words.split(' ').length > MOST_LABEL_WORDS;
  return isSentence || words.length > LONGEST_LABEL ? '' : words;
}

/** The name and value of `Label: value`, `label=value` or `📍: value`. Undefined for any other layout. */
export function splitAtColon(text: string): { name: string; value: string } | undefined {
  const [, emoji, rest] = /^([^\p{L}\d:：=]{1,20})[:：=]([^]*)/u.exec(text) ?? [];
  const { words, suffix, mark, value } = splitLabel(text);
  const name = cleanLabel(emoji ?? (mark === 'colon' ? words + suffix : ''));
  return name === '' ? undefined : { name, value: rest ?? value };
}

/** The labels whose value says whom or what the fields beside them describe, as in `Name: Mira`. */
export const NAMING_KEY =
  /^(?:name|character|char|member|npc|label|id|key|姓名|名字|名称|角色|名前|이름|имя|nombre|nom|nome)$/i;

/** One named value of a block. A nested one is named by its path, as in `player.mood`. */
export interface Field {
  name: string;
  value: string;
}

/** A field as a reader finds it. `section` is the heading above it, which tells fields of one name apart. */
export interface FoundField extends Field {
  section?: string;
}

/** Longer text before a colon is a sentence, not a label. */
const LONGEST_LABEL = 40;
const MOST_LABEL_WORDS = 5;

/** No real block nests deeper. The limit keeps paths short, and so keeps reading linear. */
export const DEEPEST = 16;

/** The keys whose value says whom or what the fields beside them describe. */
export const NAMING_KEY =
  /^(?:name|character|char|npc|label|id|key|姓名|名字|名称|角色|名前|이름|имя|nombre|nom|nome)$/i;

const EMOJI_PARTS = String.raw`\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F\u200D`;
const EMOJI = new RegExp(`[${EMOJI_PARTS}]+`, 'gu');
const LEADING_EMOJI = new RegExp(`^[${EMOJI_PARTS}]+`, 'u');

const CLOSERS = new Map(
  Array.from('[({【『「〔〖《⟦（［«', (opener, i) => [opener, '])}】』」〕〗》⟧）］»'.charAt(i)]),
);

export const pathOf = (...steps: (string | undefined)[]): string => steps.filter(Boolean).join('.');

/** Equal for two spellings of one name: models drift between `Time of day`, `time_of_day` and `TimeOfDay`. */
export const fieldKey = (name: string): string => name.toLowerCase().replace(/[\s_-]|\uFE0F/gu, '');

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

/** A label without its dress. One that is only an emoji stays that emoji. Empty when the text is no label. */
export function cleanLabel(text: string): string {
  if (text.length > 2 * LONGEST_LABEL) return '';
  const plain = text.replace(/\*|__|`|\{\{|\}\}/g, '').trim();
  const words = trimBy(unbracket(plain.replace(EMOJI, ' ').trim()), /[^\p{L}\p{N}\p{M})）%]/u).replace(/\s+/g, ' ');
  if (!/\p{L}/u.test(words)) return words === '' ? (plain.match(EMOJI)?.[0] ?? '') : '';
  const isSentence = /[!?,"“”。！？，]|\w{4}\. /.test(words) || words.split(' ').length > MOST_LABEL_WORDS;
  return isSentence || words.length > LONGEST_LABEL ? '' : words;
}

/** Splits `Label: value` or `label=value`. The colon of a clock time or a web address does not count. */
export function splitLabelled(text: string): Field | undefined {
  const at = text.slice(0, 2 * LONGEST_LABEL).search(/[:：=]/);
  if (at < 0) return undefined;
  const [before, value] = [text.slice(0, at), text.slice(at + 1)];
  const isClock = /(?:^|[^a-z\d])\d\d?$/i.test(before) && /^\d\d(?!\d)/.test(value);
  const name = isClock || value.startsWith('//') ? '' : cleanLabel(before);
  return name === '' ? undefined : { name, value };
}

/** The ways to mark a label without a colon: `**HP** 88` or `【HP】88`, `Place — Mill`, and `Place ..... Mill`. */
const MARKED_LABELS = [
  /^(?:\*\*|[[【])([^*\]】]{1,40})(?:\*\*|[\]】])[\s\-–—]*(\S.*)/,
  /^(\p{L}{1,20}(?: \p{L}{1,20})?) (?:[—–→»]|-?>) (\S.*)/u,
  /^(\p{L}{1,20}(?: \p{L}{1,20})?)(?: ?\.{4,40} ?| {3,40})([^\s.].*)/u,
];
/** A word or two before a number, which may be drawn as a bar too: `HP [███░░] 60/100 (+5)`. */
const COUNTER =
  /^(\p{L}{1,20}(?: \p{L}{1,20})?) {1,2}((?:[^\p{L}\d]{3,40} )?[-+]?\d[\d.,/% ]*(?:\([-+±]?\d{1,6}%?\))?)$/u;
/** After these emoji, "Room 4" and "June 3" are values, not counters. */
const TIME_OR_PLACE_EMOJI = /^[📍🗺📌🧭📅📆🗓]/u;

export const opensWithEmoji = (text: string): boolean => LEADING_EMOJI.test(text.trimStart());

/** The same emoji at both ends decorates a title: `⚔️ STATUS ⚔️`. */
export function isDecoratedTitle(text: string): boolean {
  const emoji = LEADING_EMOJI.exec(text)?.[0];
  return emoji !== undefined && text.endsWith(emoji) && !/[:：\d]/.test(text);
}

/** Splits a field that has no colon, such as `**HP** 88`, `📍 North Gate` or `HP 88/100`. */
export function splitUnlabelled(line: string): Field | undefined {
  const text = /^\*\*([^*]+)\*\*$/.exec(line)?.[1] ?? line;
  const emoji = LEADING_EMOJI.exec(text)?.[0] ?? '';
  const rest = text.slice(emoji.length).replace(/^[\s,，]+/, '');
  const forms = TIME_OR_PLACE_EMOJI.test(emoji) ? MARKED_LABELS.slice(0, 1) : [...MARKED_LABELS, COUNTER];
  const [, label = '', value = ''] = forms.map((form) => form.exec(rest)).find(Boolean) ?? [];
  const name = cleanLabel(label);
  if (name !== '') return { name, value };
  return emoji && rest ? { name: emoji, value: rest } : undefined;
}

import { isSpeaker, type Chat } from './chat';
import { ruleSource } from './frame';
import { ICON, type Line, type Shape } from './lines';
import { anyOf, BREAK, END, escape, INDENT, loosely, members, NEWLINE, STOPS, unique, UNSPOKEN } from './source';
import { groupBy, largestFirst } from './stats';
import { namesState } from './vocabulary';

const ANY_LABEL = String.raw`\p{L}[\p{L}\p{M}\d_'’ -]{0,23}`;
const TERSE_VALUE = String.raw`[^${STOPS}"“”「*~\r\n]{1,80}`;
const BOX_EDGE = /^[╔┌╭┏╚╰┗][─═━]/;
const SIDE = /[|│┃║]/;

/** An icon before a label may change with the value, so any icon will do. */
function leadSource({ lead, label }: Shape): string {
  const icon = label ? lead.search(ICON) : -1;
  const source = icon < 0 ? loosely(lead) : String.raw`${loosely(lead.slice(0, icon))}\p{So}[^\p{L}\n]{0,9}`;
  return source.replace(/^[├└]/, '[├└]');
}

function separatorSource({ separator }: Shape): string {
  if (separator && !separator.trim()) return String.raw` +(?=[-+[]?[\d#\p{So}])`;
  return separator.split(/ +/).map(escape).join(' *');
}

/** Matches the start of any of the fields, through its separator. */
export function fieldSource(fields: readonly Shape[]): string {
  const styles = groupBy(fields, (field) => (field.label ? `${leadSource(field)}\n${separatorSource(field)}` : '\n'));
  return anyOf(
    [...styles].map(([style, group]) =>
      style.replace('\n', () => anyOf(group.map((field) => loosely(field.label || field.lead)))),
    ),
  );
}

/** Matches any of the lines whole, with new values. A label that could be a name takes no sentence. */
function knownSource(chat: Chat, lines: readonly Line[]): string {
  const hanging = lines.filter((line) => line.text.includes('\n'));
  const hung = new Set(hanging.map((line) => line.key));
  const below = (spoken: boolean): string[] => {
    const own = hanging.filter((line) => line.sentence === spoken);
    const value = String.raw`(?:${NEWLINE}.+$(?<![:：]\*{0,2} ?)${spoken ? '' : UNSPOKEN})?`;
    return own.length > 0 ? [`${fieldSource(own)}.*$${value}`] : [];
  };
  const fields = lines.filter((line) => line.kind === 'field' && !hung.has(line.key));
  const spoken = new Set(fields.filter((field) => field.sentence).map((field) => field.key));
  const isFree = ({ key, label, marker, lead, separator }: Line): boolean =>
    spoken.has(key) ||
    separator.startsWith('"') ||
    (separator.trim() !== '' && !isSpeaker(chat, label) && (namesState(label) || marker !== '' || ICON.test(lead)));
  const free = fields.filter(isFree);
  const guarded = fields.filter((field) => !isFree(field));
  const rules = lines.filter((line) => line.kind === 'rule');
  const titles = lines.filter((line) => line.kind === 'title' || line.kind === 'row');
  return anyOf([
    ...titles.map(({ text }) => (BOX_EDGE.test(text) ? `${text.slice(0, 2)}.*$` : `${loosely(text)} *$`)),
    ...below(true),
    ...below(false),
    ...(rules.length > 0 ? [`${ruleSource(rules)}$`] : []),
    ...(free.length > 0 ? [`${fieldSource(free)}.*$`] : []),
    ...(guarded.length > 0 ? [`${fieldSource(guarded)}.*$${UNSPOKEN}`] : []),
  ]);
}

/** Lines never seen, in the block's own styles: `inner` between known lines, and the stricter `outer` after them. */
function newLineSources(chat: Chat, lines: readonly Line[]): { inner: string[]; outer: string[] } {
  const inner: string[] = [];
  const outer: string[] = [];
  for (const [marker, rows] of groupBy(lines, (line) => (line.kind === 'rule' ? '' : line.marker))) {
    const source = /[├└]/.test(marker) ? '[├└]' : loosely(marker) + (/[-*+.)]/.test(marker) ? ' ' : '');
    const free = SIDE.test(marker) || rows.some((row) => row.kind === 'row' && row.sentence);
    inner.push(source);
    outer.push(`${source}.*$${free ? '' : UNSPOKEN}`);
  }
  const fields = lines.filter((line) => line.kind === 'field' && !line.marker);
  const names = unique(chat.speakers).slice(0, 8).map(escape);
  const styles = groupBy(fields, (field) => (field.label ? leadSource(field) + separatorSource(field) : ''));
  for (const [field] of largestFirst(styles).slice(0, 2)) {
    if (!field) continue;
    const lead = leadSource(field);
    const start = lead + ANY_LABEL + separatorSource(field);
    const icon = ICON.test(field.lead);
    const notName = names.length > 0 && !icon ? `(?!${lead}${anyOf(names)}[*:： ])` : '';
    const closing = /^(?:[:：=]|\*\*)?$/.test(field.separator) && field.lead.includes('*') ? String.raw`\**` : '';
    inner.push(start);
    outer.push(
      icon || field.separator.startsWith('"')
        ? `${start}.+$`
        : String.raw`${notName}${start}${closing} ?(?! ?\r?$)(?:\d+\.\d)?${TERSE_VALUE}${closing}$`,
    );
  }
  if (fields.some((field) => !field.label)) {
    inner.push(String.raw`\p{So}`);
    outer.push(String.raw`\p{So}(?=.*[\p{L}\d]).*$${UNSPOKEN}`);
  }
  return { inner, outer };
}

/** Matches what is left of a known line that was cut off before its value. `Ti?m?e?` covers each start of `Time`. */
function fragmentSource(lines: readonly Line[]): string {
  const labels = lines.map((line) => (line.kind === 'field' ? line.label : line.text.slice(line.lead.length)));
  const starts = unique(labels.map((label) => label.replace(/\d.*/, '')).filter(Boolean)).map((label) =>
    Array.from(label.replace(/(.)\1{2,}/gu, '$1$1'), (letter, i) => escape(letter) + (i > 0 ? '?' : ''))
      .slice(0, 20)
      .join(''),
  );
  const some = (texts: string[]): string => {
    const longest = Math.max(...texts.map((text) => Array.from(text).length));
    return longest > 0 ? `[${members(texts.join(''))}]{0,${longest}}` : '';
  };
  const before = some(lines.map((line) => line.lead));
  const after = some(lines.map((line) => line.separator.replace(/[:：=]$/, '')));
  return String.raw`(?=\S)${before}${starts.length > 0 ? `(?:${after ? anyOf(starts) + after : starts.join('|')})?` : ''} ?$`;
}

/**
 * A pattern for a run of lines. A match starts on one of the block's first lines and needs a second line, or the end
 * of the reply. Nothing after that can fail, and look-ahead over unknown lines is bounded, so time is linear.
 */
export function runPattern(chat: Chat, copies: readonly (readonly Line[])[], keys: ReadonlySet<string>): string {
  const lines = copies.flat();
  const known = lines.filter((line) => keys.has(line.key));
  const firstKeys = new Set(
    copies.flatMap((copy) => {
      const own = copy.filter((line) => keys.has(line.key));
      return own.slice(0, own.findIndex((line) => line.kind === 'field') + 2 || 1).map((line) => line.key);
    }),
  );
  const first = knownSource(
    chat,
    known.filter((line) => firstKeys.has(line.key)),
  );
  const { inner, outer } = newLineSources(chat, lines);
  const rules = lines.filter((line) => line.kind === 'rule' && !keys.has(line.key));
  const spaced = copies.some((copy) => copy.slice(1).some((line) => line.blankBefore));
  const gap = (spaced ? BREAK : NEWLINE) + INDENT;
  const loose = copies.some((copy) => copy.slice(1).some((line) => line.blankBefore && !keys.has(line.key)));
  const headings = lines.filter((line) => line.kind === 'title' && !keys.has(line.key));
  const between = [
    ...inner,
    ...(rules.length > 0 ? [`${ruleSource(rules)}$`] : []),
    ...(headings.length > 0 ? [`.{1,60}$${UNSPOKEN}`] : []),
  ];
  // What stands before the block's first line may be story between two copies, so it is never skipped.
  const head = copies.map((copy) => copy[0]).filter((line) => line !== undefined);
  const opening = largestFirst(groupBy(head, (line) => line.key))[0]?.slice(0, 1) ?? [];
  const repeats = copies.some((copy) => copy.slice(1).some((line) => line.key === opening[0]?.key));
  const guard = repeats ? UNSPOKEN : `(?!${gap}${knownSource(chat, opening)})`;
  // The look-ahead makes each skipped line match in one way only.
  const skipped = between.length > 0 ? String.raw`(?:${gap}(?=${between.join('|')})\S.*$${guard}){0,6}?` : '';
  // Past a blank line, a known label before a sentence is story; otherwise it is the next copy.
  const toKnown =
    spaced || opening[0]?.sentence ? BREAK + INDENT : String.raw`(?:${NEWLINE}|${BREAK}(?=.*$${UNSPOKEN}))${INDENT}`;
  const ruled = rules.length > 0 ? `(?:${gap}${ruleSource(rules)}$)?` : '';
  const added = outer.length > 0 ? `|${ruled}${loose ? gap : NEWLINE + INDENT}${anyOf(outer)}` : '';
  const bullets = lines.filter((line) => line.marker).map((line) => ({ ...line, text: '', label: '' }));
  const cut = `${ruled}${gap}${fragmentSource([...known, ...rules, ...bullets])}`;
  const more = `${skipped}${toKnown}${knownSource(chat, known)}${added}|${cut}`;
  return String.raw`^${INDENT}${first}(?:(?:${more})+|${UNSPOKEN}(?=\s*${END}))`;
}

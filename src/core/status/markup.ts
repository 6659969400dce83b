import { cleanLabel, DEEPEST, NAMING_KEY, opensWithEmoji, splitLabelled } from './labels';

/** A tag with what it holds so far, each child already written as plain lines. */
interface OpenTag {
  name: string;
  attributes: string;
  children: { text: string; tag?: string }[];
}

const TAG = /<(\/?)([\p{L}_][\p{L}\p{N}_:.-]*)(\s[^<>]*|\/)?>|<!--|-->|<![a-z][^<>]*>/giu;
const ATTRIBUTE = /\s([\p{L}_][\p{L}\p{N}_-]*)=(?:"([^"]*)"|'([^']*)')/gu;

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(' '));
const UNSEEN = setOf('style script head svg');
const EMPTY = setOf('br hr img meta link input');
const BOLD = setOf('b strong');
const INLINE = setOf('b strong i em u s span font small big code mark a label sub sup progress meter td th dt dd');
const HEADINGS = setOf('h1 h2 h3 h4 h5 h6 summary legend caption');
const BOXES = setOf(
  'html body div p section article aside header footer main center details fieldset blockquote pre ul ol li dl table thead tbody tfoot tr',
);

const ENTITIES = new Map(Object.entries({ nbsp: ' ', amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", deg: '°' }));
const decode = (text: string): string =>
  text.replace(/&(#?\w{2,4});/g, (entity, name: string) => ENTITIES.get(name) ?? entity);

const isOneLine = (text: string): boolean => !text.trim().includes('\n');
/** "Day 3: morning" has none: it is a value. */
const hasLabel = (text: string): boolean => /\D$/.test(splitLabelled(text.trim())?.name ?? '');
const joined = ({ children }: OpenTag): string => children.map(({ text }) => text).join('');

/** A box of just two elements, of which the first is a label, is a field: `<span>HP</span><span>88</span>`. */
function asPair({ children }: OpenTag): string | undefined {
  const [first, second, third] = children.filter(({ text }) => text.trim() !== '');
  if (!first?.tag || !second?.tag || third || !isOneLine(first.text) || !isOneLine(second.text)) return undefined;
  if (HEADINGS.has(first.tag) || hasLabel(first.text) || hasLabel(second.text)) return undefined;
  if (opensWithEmoji(first.text) && opensWithEmoji(second.text)) return undefined;
  const isRow = (text: string): boolean => /\*\*\s*[^\s*]/.test(text.trim().slice(2));
  const label = isRow(first.text) ? '' : cleanLabel(first.text);
  return label === '' || /\d/.test(label) ? undefined : `${label}: ${second.text.trim()}`;
}

function writeTableRow({ children }: OpenTag): string {
  const cells = children.filter(({ tag }) => tag === 'td' || tag === 'th');
  const line = `| ${cells.map(({ text }) => text.replace(/\s+/g, ' ')).join(' | ')} |\n`;
  return cells.every(({ tag }) => tag === 'th') ? `\n${line}|---|\n` : `\n${line}`;
}

function writeHtml(open: OpenTag, tag: string): string {
  // HTML is indented for the eye, which must not be read as nesting.
  const text = joined(open).replace(/\n[ \t]+/g, '\n');
  if (tag === 'tr') return writeTableRow(open);
  if (tag === 'dt') return `\n${cleanLabel(text)}: `;
  if (BOLD.has(tag)) return `**${text.trim()}** `;
  // Spans that stand side by side as badges have nothing between them.
  if (tag === 'span' && (hasLabel(text) || opensWithEmoji(text))) return `\n${asPair(open) ?? text}`;
  if (INLINE.has(tag)) return asPair(open) ?? text;
  if (HEADINGS.has(tag)) return hasLabel(text) ? `\n${text.trim()}\n` : `\n# ${text.trim()}\n`;
  return `\n${tag === 'li' ? '- ' : ''}${asPair(open) ?? text.trim()}\n`;
}

/** A tag of the card's own is a field when it holds one value, and else a heading over the fields that it holds. */
function writeOwnTag(open: OpenTag): string {
  const attributes = Array.from(open.attributes.matchAll(ATTRIBUTE), ([, key = '', double, single]) => ({
    key,
    value: double ?? single ?? '',
  })).filter(({ key }) => key !== 'style' && key !== 'class');
  const naming = attributes.find(({ key }) => NAMING_KEY.test(key));
  const others = attributes.filter((attribute) => attribute !== naming && attribute.key !== 'value');
  const lines = others.map(({ key, value }) => `${key}: ${value}\n`).join('');
  const content = attributes.find(({ key }) => key === 'value')?.value ?? joined(open);
  if (content.trim() !== '' && isOneLine(content) && !hasLabel(content))
    return `\n${naming?.value ?? open.name}: ${content.trim()}\n${lines}`;
  if (naming) return `\n${naming.value}:${`\n${lines}${content}`.replaceAll('\n', '\n  ')}\n`;
  return `\n# ${open.name}\n${lines}${content}\n`;
}

function write(open: OpenTag): string {
  const tag = open.name.toLowerCase();
  // A card may well have a field called <style> or <head>, but it would hold neither rules nor tags.
  if (UNSEEN.has(tag) && (/[{;(]/.test(joined(open)) || open.children.some((child) => child.tag))) return '';
  return INLINE.has(tag) || HEADINGS.has(tag) || BOXES.has(tag) ? writeHtml(open, tag) : writeOwnTag(open);
}

/** A bar with no figure before or after it in its element. */
const LONE_BAR = /(?<![\d%] ?)<(progress|meter)(\s[^<>]{1,200})><\/\1>(?= ?<\/)/gi;

function writeBar(_: string, __: string, attributes: string): string {
  const valueOf = (key: string): string | undefined => new RegExp(`\\s${key}=["']?([\\d.]+)`).exec(attributes)?.[1];
  const [value, max] = [valueOf('value'), valueOf('max')];
  return value === undefined ? '' : `<span>${value}${max ? `/${max}` : ''}</span>`;
}

/** Rewrites HTML and a card's own tags as the plain lines that they stand for, such as `HP: 88`. */
export function markupToLines(markup: string): string {
  const text = markup.replace(LONE_BAR, writeBar);
  const root: OpenTag = { name: '', attributes: '', children: [] };
  const stack: OpenTag[] = [];
  const add = (child: string, tag?: string): unknown => (stack.at(-1) ?? root).children.push({ text: child, tag });
  const closeDownTo = (depth: number): void => {
    while (stack.length > depth) {
      const open = stack.pop() ?? root;
      add(write(open), open.name.toLowerCase());
    }
  };
  let done = 0;
  for (const match of text.matchAll(TAG)) {
    const [whole, closing, name = '', attributes = ''] = match;
    add(decode(text.slice(done, match.index)));
    done = match.index + whole.length;
    if (name === '' || EMPTY.has(name.toLowerCase())) add('\n');
    else if (closing) {
      const depth = stack.findLastIndex((open) => open.name.toLowerCase() === name.toLowerCase());
      if (depth >= 0) closeDownTo(depth);
    } else {
      closeDownTo(DEEPEST);
      stack.push({ name, attributes, children: [] });
      if (attributes.endsWith('/')) closeDownTo(stack.length - 1);
    }
  }
  add(decode(text.slice(done)));
  closeDownTo(0);
  return joined(root);
}

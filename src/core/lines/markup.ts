import { Parser } from 'htmlparser2';
import { BAR } from './cells';
import { cleanLabel, leadingEmoji, NAMING_KEY, splitAtColon } from './labels';

/** A tag with what it holds so far, each child already written as plain lines. */
interface OpenTag {
  name: string;
  attributes: Record<string, string>;
  children: { text: string; tag?: string }[];
}

/** No real block nests deeper. Reading stops there, which keeps it linear. */
const DEEPEST_TAG = 64;

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(' '));
const UNSEEN = setOf('style script head svg');
const EMPTY = setOf('br hr img meta link input');
const BOLD = setOf('b strong');
const STRUCK = setOf('s del strike');
const BARS = setOf('progress meter');
const INLINE = setOf('i em u ins span font small big code mark a label sub sup td th dt dd');
const HEADINGS = setOf('h1 h2 h3 h4 h5 h6 summary legend caption');
const BOXES = setOf(
  'html body div p section article aside header footer main center details fieldset blockquote pre ul ol li dl table thead tbody tfoot tr',
);

const HTML = new Set([EMPTY, BOLD, STRUCK, BARS, INLINE, HEADINGS, BOXES].flatMap((tags) => [...tags]));

const isOneLine = (text: string): boolean => !text.trim().includes('\n');
/** "Day 3: morning" has none: it is a value. */
const hasLabel = (text: string): boolean => /\D$/.test(splitAtColon(text.trim())?.name ?? '');
const joined = ({ children }: OpenTag): string => children.map(({ text }) => text).join('');

/** A box of just two elements, of which the first is a label, is a field: `<span>HP</span><span>88</span>`. */
function asPair({ children }: OpenTag): string | undefined {
  const [first, second, third] = children.filter(({ text }) => text.trim() !== '');
  if (!first?.tag || !second?.tag || third || !isOneLine(first.text) || !isOneLine(second.text)) return undefined;
  if (HEADINGS.has(first.tag) || hasLabel(first.text) || hasLabel(second.text)) return undefined;
  if (leadingEmoji(first.text) && leadingEmoji(second.text)) return undefined;
  const isRow = (text: string): boolean => /\*\*\s*[^\s*]/.test(text.trim().slice(2));
  const label = isRow(first.text) ? '' : cleanLabel(first.text);
  return label === '' || /\d/.test(label) ? undefined : `${label}: ${second.text.trim()}`;
}

function writeTableRow({ children }: OpenTag): string {
  const cells = children.filter(({ tag }) => tag === 'td' || tag === 'th');
  const line = `| ${cells.map(({ text }) => text.replace(/\s+/g, ' ')).join(' | ')} |\n`;
  return cells.every(({ tag }) => tag === 'th') ? `\n${line}|---|\n` : `\n${line}`;
}

function writeBar({ attributes: { value, max } }: OpenTag): string {
  return value === undefined ? '' : `${value}${max ? `/${max}` : ''}`;
}

function writeHtml(open: OpenTag, tag: string): string {
  // HTML is indented for the eye, which must not be read as nesting.
  const text = joined(open).replace(/\n[ \t]+/g, '\n');
  if (EMPTY.has(tag)) return '\n';
  if (BARS.has(tag)) return writeBar(open);
  if (STRUCK.has(tag)) return `~~${text.trim()}~~`;
  if (tag === 'tr') return writeTableRow(open);
  if (tag === 'dt') return `\n${cleanLabel(text)}: `;
  if (BOLD.has(tag)) return `**${text.trim()}** `;
  // Spans that stand side by side as badges have nothing between them.
  if (tag === 'span' && (hasLabel(text) || leadingEmoji(text))) return `\n${asPair(open) ?? text}`;
  if (INLINE.has(tag)) return asPair(open) ?? text;
  if (HEADINGS.has(tag)) return hasLabel(text) ? `\n${text.trim()}\n` : `\n# ${text.trim()}\n`;
  return `\n${tag === 'li' ? '- ' : ''}${asPair(open) ?? text.trim()}\n`;
}

/** A tag of the card's own is a field when it holds one value, and else a heading over the fields that it holds. */
function writeOwnTag(open: OpenTag): string {
  const attributes = Object.entries(open.attributes)
    .map(([key, value]) => ({ key, value }))
    .filter(({ key, value }) => value !== '' && key !== 'style' && key !== 'class');
  const naming = attributes.find(({ key }) => NAMING_KEY.test(key));
  const others = attributes.filter((attribute) => attribute !== naming && attribute.key !== 'value');
  const lines = others.map(({ key, value }) => `${key}: ${value}\n`).join('');
  const content = attributes.find(({ key }) => key === 'value')?.value ?? joined(open);
  // `[📍 Mill | 🕒 8:16]` is a row of fields, and `tired | wet` one value.
  const isRow = hasLabel(content) || (BAR.test(content) && /^\s*[[【]|\p{Extended_Pictographic}/u.test(content));
  if (content.trim() !== '' && isOneLine(content) && !isRow)
    return `\n${naming?.value ?? open.name}: ${content.trim()}\n${lines}`;
  if (naming) return `\n${naming.value}:${`\n${lines}${content}`.replaceAll('\n', '\n  ')}\n`;
  return `\n# ${open.name}\n${lines}${content}\n`;
}

function write(open: OpenTag): string {
  const tag = open.name.toLowerCase();
  // A card may well have a field called <style> or <head>, but it would hold neither rules nor tags.
  if (UNSEEN.has(tag) && (/[{;(]/.test(joined(open)) || open.children.some((child) => child.tag))) return '';
  return HTML.has(tag) ? writeHtml(open, tag) : writeOwnTag(open);
}

/** A `<progress>` bar beside a figure only draws that figure again. */
function dropDrawnBars(open: OpenTag): void {
  const hasFigure = (at: number): boolean => /^[\s*]*\d|[\d%][\s*]*$/.test(open.children[at]?.text.slice(-40) ?? '');
  open.children = open.children.filter(({ tag = '' }, i) => !BARS.has(tag) || !(hasFigure(i - 1) || hasFigure(i + 1)));
}

/** Put before the name of a card's own tag, so that `<时间>` is a tag too, and `<title>` or `<source>` an ordinary one. */
const OWN = 'x-';
const ANGLE_BRACKET = /<(\/?)([\p{L}_][\p{L}\p{N}_:.-]*)(?=(?:\s[^<>]*|\/)?>)|<!--|-->|<![a-z][^<>]*>|</giu;

/** Makes a block valid HTML. Cards keep state in comments, so those are opened, and a `<` that starts no tag is text. */
const asHtml = (markup: string): string =>
  markup.replace(ANGLE_BRACKET, (found, slash: string, name?: string) => {
    if (name === undefined) return found === '<' ? '&lt;' : '\n';
    return HTML.has(name.toLowerCase()) ? found.toLowerCase() : `<${slash}${OWN}${name}`;
  });

/** Rewrites HTML and a card's own tags as the plain lines that they stand for, such as `HP: 88`. */
export function markupToLines(markup: string): string {
  const root: OpenTag = { name: '', attributes: {}, children: [] };
  const stack: OpenTag[] = [];
  const closeTag = (): void => {
    const open = stack.pop();
    if (!open) return;
    dropDrawnBars(open);
    (stack.at(-1) ?? root).children.push({ text: write(open), tag: open.name.toLowerCase() });
  };
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        stack.push({ name: name.startsWith(OWN) ? name.slice(OWN.length) : name, attributes, children: [] });
        if (stack.length > DEEPEST_TAG) parser.pause();
      },
      ontext(text) {
        const { children } = stack.at(-1) ?? root;
        const last = children.at(-1);
        // An entity arrives as a piece of its own.
        if (last && !last.tag) last.text += text;
        else children.push({ text });
      },
      onclosetag: closeTag,
    },
    { lowerCaseTags: false, lowerCaseAttributeNames: false, recognizeSelfClosing: true },
  );
  parser.end(asHtml(markup));
  while (stack.length > 0) closeTag();
  dropDrawnBars(root);
  return joined(root);
}

import type { WrappedShape } from '../shape/shape';
import type { Copy } from './chat';

/** A closed pair of delimiters in a reply. */
export interface Wrapper extends Copy, Pick<WrappedShape, 'wrapper' | 'open' | 'close'> {
  attributes: string;
  body: string;
  /** How many levels of the same pair it holds. */
  height: number;
}

const OPENERS = '[({【〔〖《〈⟦⟪⟨［（｛「『«‹❰❮⦗';
const CLOSERS = '])}】〕〗》〉⟧⟫⟩］）｝」』»›❱❯⦘';
/** Bounds how often one character is read as part of a body. */
const TALLEST = 10;
const TAG = /<(\/?)(\p{L}[\p{L}\p{N}_:-]{0,39})((?:\s[^<>]*)?\/?)>/gu;
const MARKER = /\[(\/?)(\p{L}[\p{L}\p{N}_ -]{0,39})(=[^[\]\n]*)?\]/gu;
const BRACKET = new RegExp(`[${(OPENERS + CLOSERS).replace(/[[\]]/g, '\\$&')}]`, 'gu');
const COMMENT = /<!--((?:(?!<!--)[^])*?)-->/g;
const FENCE = /^ {0,8}(`{3,6}|~{3,6}|:::|\$\$)([^\n`~$]{0,30}?)\r?\n((?:(?!\1)[^])*)\1(?= *$)/gm;
const HTML =
  /^(?:html|head|body|main|article|nav|div|span|p|b|i|u|s|em|strong|small|big|sub|sup|font|center|details|table|thead|tbody|tr|td|th|ul|ol|li|dl|dt|dd|h\d|pre|code|blockquote|quote|section|aside|header|footer|fieldset|legend|figure|a|br|hr|q|label|color|size|spoiler|meta|link|input|progress|meter)$/i;

/** Whether the tag is formatting, which story may use too. */
export const isHtmlTag = (name: string): boolean => HTML.test(name);

interface Token {
  /** Equal for an opener and its closer. */
  name: string;
  text: string;
  closes: boolean;
  attributes: string;
  from: number;
  to: number;
}

function* tokens(text: string, regex: RegExp): Generator<Token> {
  for (const { 0: whole, 1: slash, 2: name, 3: attributes = '', index } of text.matchAll(regex)) {
    const opener = OPENERS[CLOSERS.indexOf(whole)];
    const closes = name ? slash === '/' : opener !== undefined;
    yield { name: name ?? opener ?? whole, text: whole, closes, attributes, from: index, to: index + whole.length };
  }
}

/** A short text in brackets of any kind, or on a line of its own between marks. */
const SIGNPOST = /<!--[^<>\n]{1,40}-->|[[<{【]{1,3}[^[\]<>{}【】\n]{1,40}[\]>}】]{1,3}|^[^\p{L}\d\s].{1,70}$/gmu;
const STARTS = /(?<!\p{L})(?:start|begin|inicio|début|anfang|начало)(?!\p{L})|开始|開始|시작/giu;
const ENDS = /(?<!\p{L})(?:end(?: of)?|fin|fim|ende|конец)(?!\p{L})|结束|結束|終了|끝|(?<=^[【{]+)\//giu;

/** Texts such as `[PANEL_START]` and `=== END OF PANEL ===`. They pair by their other words. */
function* signposts(text: string): Generator<Token> {
  /** The last signpost drawn with each mark, which a bare `END` closes. */
  const lastDrawn = new Map<string, string>();
  for (const { 0: whole, index } of text.matchAll(SIGNPOST)) {
    const spaced = whole.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
    const closes = spaced.search(ENDS) >= 0;
    const words = spaced.replace(ENDS, '').replace(STARTS, '').replace(/\P{L}/gu, '').toLowerCase();
    if (!closes && words && !lastDrawn.has(whole.slice(0, 2))) lastDrawn.set(whole.slice(0, 2), words);
    const name = words || (closes ? lastDrawn.get(whole.slice(0, 2)) : '');
    const isCloserTag = /^[<[]\//.test(whole);
    if (name && !isCloserTag)
      yield { name, text: whole.trim(), closes, attributes: '', from: index, to: index + whole.length };
  }
}

function* pairs(text: string, reply: number, wrapper: Wrapper['wrapper'], all: Iterable<Token>): Generator<Wrapper> {
  const stacks = new Map<string, { token: Token; height: number }[]>();
  const isNamed = wrapper === 'tag' || wrapper === 'marker';
  const alone = ({ name, attributes, from, to }: Token): Wrapper => {
    const body = attributes.replace(/\/$/, '');
    return { wrapper: 'emptyTag', reply, open: name, close: '', attributes, body, from, to, height: 0 };
  };
  for (const token of all) {
    const stack = stacks.get(token.name) ?? [];
    stacks.set(token.name, stack);
    if (wrapper === 'tag' && token.attributes.endsWith('/')) yield alone(token);
    else if (!token.closes) stack.push({ token, height: 0 });
    else {
      const opened = stack.pop();
      if (!opened) continue;
      const { height, token: start } = opened;
      const parent = stack.at(-1);
      if (parent) parent.height = Math.max(parent.height, height + 1);
      if (height >= TALLEST) continue;
      const [open, close] = isNamed ? [start.name, ''] : [start.text, token.text];
      const { attributes, from } = start;
      yield {
        wrapper,
        reply,
        open,
        close,
        attributes,
        body: text.slice(start.to, token.from),
        from,
        to: token.to,
        height,
      };
    }
  }
  // A tag that is never closed and has attributes holds its content in them: `<img src="…">`.
  if (wrapper !== 'tag') return;
  for (const { token } of [...stacks.values()].flat()) if (token.attributes.includes('=')) yield alone(token);
}

/** Every closed wrapper in the reply, inner ones included. */
export function readWrappers(text: string, reply: number): Wrapper[] {
  const flat = (match: RegExpExecArray, ends: Pick<Wrapper, 'wrapper' | 'open' | 'close'>): Wrapper => {
    const { index: from } = match;
    return { ...ends, reply, attributes: '', body: match.at(-1) ?? '', from, to: from + match[0].length, height: 0 };
  };
  return [
    ...pairs(text, reply, 'pair', signposts(text)),
    ...pairs(text, reply, 'tag', tokens(text, TAG)),
    ...pairs(text, reply, 'marker', tokens(text, MARKER)),
    ...pairs(text, reply, 'bracket', tokens(text, BRACKET)),
    ...Array.from(text.matchAll(COMMENT), (match) => flat(match, { wrapper: 'comment', open: '<!--', close: '-->' })),
    ...Array.from(text.matchAll(FENCE), (match) => {
      const [, close = '', language = ''] = match;
      return flat(match, { wrapper: 'fence', open: close + language.trim(), close });
    }),
  ];
}

import type { Copy } from './chat';

/** A closed pair of delimiters in a reply. */
export interface Wrapper extends Copy {
  /** A `marker` is a tag in square brackets, and an `empty` tag closes itself. */
  kind: 'tag' | 'marker' | 'empty' | 'comment' | 'fence' | 'bracket';
  /** The tag's name, the fence with its language, or the opening bracket. */
  name: string;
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

export function closerOf(opener: string): string {
  return opener === '<' ? '>' : (CLOSERS[OPENERS.indexOf(opener)] ?? opener);
}

interface Token {
  name: string;
  closes: boolean;
  attributes: string;
  from: number;
  to: number;
}

function* tokens(text: string, regex: RegExp): Generator<Token> {
  for (const { 0: whole, 1: slash, 2: name, 3: attributes = '', index } of text.matchAll(regex)) {
    const opener = OPENERS[CLOSERS.indexOf(whole)];
    const closes = name ? slash === '/' : opener !== undefined;
    yield { name: name ?? opener ?? whole, closes, attributes, from: index, to: index + whole.length };
  }
}

function* pairs(text: string, reply: number, kind: Wrapper['kind'], regex: RegExp): Generator<Wrapper> {
  const stacks = new Map<string, { token: Token; height: number }[]>();
  for (const token of tokens(text, regex)) {
    const { name, attributes, from, to } = token;
    const stack = stacks.get(name) ?? [];
    stacks.set(name, stack);
    if (kind === 'tag' && attributes.endsWith('/')) {
      yield { kind: 'empty', reply, name, attributes: '', body: attributes.slice(0, -1), from, to, height: 0 };
    } else if (!token.closes) stack.push({ token, height: 0 });
    else {
      const open = stack.pop();
      if (!open) continue;
      const { height, token: start } = open;
      const parent = stack.at(-1);
      if (parent) parent.height = Math.max(parent.height, height + 1);
      const body = text.slice(start.to, from);
      if (height < TALLEST)
        yield { kind, reply, name, attributes: start.attributes, body, from: start.from, to, height };
    }
  }
}

const FLAT: [Wrapper['kind'], RegExp][] = [
  ['comment', /(<!--)((?:(?!<!--)[^])*?)-->/g],
  [
    'fence',
    /^((?:```|~~~)[`~]{0,3}[\p{L}\d_-]{0,30})[ \t]*\r?\n((?:(?!```|~~~)[^])*?)(?:```|~~~)[`~]{0,3}(?=[ \t]*$)/gmu,
  ],
  ['bracket', /(<)(?![!/])([^<>\n:：]{1,40}[:：][^<>\n"]*)>/g],
  ['bracket', /(?<!`)(`)([^`\n]+)`(?!`)/g],
];

/** Every closed wrapper in the reply, inner ones included. */
export function readWrappers(text: string, reply: number): Wrapper[] {
  const found = [
    ...pairs(text, reply, 'tag', TAG),
    ...pairs(text, reply, 'marker', MARKER),
    ...pairs(text, reply, 'bracket', BRACKET),
  ];
  for (const [kind, regex] of FLAT) {
    for (const { 0: whole, 1: name = '', 2: body = '', index } of text.matchAll(regex)) {
      found.push({ kind, reply, name, attributes: '', body, from: index, to: index + whole.length, height: 0 });
    }
  }
  return found;
}

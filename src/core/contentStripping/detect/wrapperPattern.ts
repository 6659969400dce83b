import { readLines } from './lines';
import { fieldSource } from './runPattern';
import { cutOff, cutOffLine, escape, INDENT, members, NEWLINE, STOPS, throughCloser } from './source';
import { closerOf, type Wrapper } from './wrappers';

/** What tells a block from other uses of its wrapper. Both are regex source, and either may be empty. */
export interface Identity {
  /** Stands in the opening tag. */
  attribute: string;
  /** A look-ahead for the start of the content. */
  ahead: string;
}

const hasBlankLines = (copies: readonly Wrapper[]): boolean => copies.some(({ body }) => /\n[ \t\r]*\n/.test(body));

/** The rest of an unclosed copy, allowing what the closed copies are seen to hold. */
function unclosed(open: string, copies: readonly Wrapper[]): string {
  const storyMarks = Array.from('"“「*~—').filter((mark) => !copies.some(({ body }) => body.includes(mark)));
  const spoken = copies
    .flatMap(({ body }) => readLines(body, 0))
    .filter((line) => line.kind === 'field' && line.sentence && line.separator.trim());
  return cutOff(open, {
    storyMarks: storyMarks.join(''),
    blankLines: hasBlankLines(copies),
    ...(spoken.length > 0 && { freeLines: INDENT + fieldSource(spoken.slice(0, 40)) }),
  });
}

function tagPattern(copies: readonly Wrapper[], { kind, name }: Wrapper, { attribute, ahead }: Identity): string {
  const [left, right, inside] = kind === 'tag' ? ['<', '>', '[^<>]'] : ['\\[', '\\]', '[^[\\]\\n]'];
  const tag = escape(name);
  const ends = kind === 'tag' ? String.raw`[\s>]` : String.raw`[=\]]`;
  const unquoted = kind === 'tag' ? '(?<!`)' : '(?<![\\w`])';
  const open = `${unquoted}${left}${tag}${attribute ? `\\s(?=${inside}*?${attribute})` : `(?=${ends})`}`;
  const height = Math.max(...copies.map((copy) => copy.height));
  const plain = `(?!${left}/?${tag}${ends})[^]`;
  const closed = throughCloser(`${left}${tag}${ends}`, plain, `${left}/${tag}${right}`, height + 1);
  const cutInTag = `[^<>\\n]{0,300}$(?<![${STOPS}])`;
  const rest = `${ahead}(?:${closed}|${unclosed(open, copies)})`;
  return attribute ? `${open}(?:${inside}*${right}${rest}|${cutInTag})` : `${open}${inside}*${right}${rest}`;
}

function fencePattern(copies: readonly Wrapper[], { name }: Wrapper, { ahead }: Identity): string {
  const fence = name.slice(0, 3);
  const sentence = `[^\\s:：=][^:：=\\n]*[${STOPS}]["”*]?$`;
  const narrates = copies.some(({ body }) => new RegExp(`^${sentence}`, 'mu').test(body));
  // A bare fence may as well open the next block, so story must not be read across on the way to it.
  const notStory = narrates ? '' : `(?!${sentence})`;
  const line = `(?!${fence})${notStory}.*${NEWLINE}`;
  const notOpening = ahead ? `(?!${NEWLINE}(?![\\r\\n${fence.charAt(0)}])${ahead})` : '';
  const closed = `(?:${line})*${fence}+ *$${notOpening}`;
  return `^${escape(name)} *${NEWLINE}${ahead}(?:${closed}|${unclosed(`^${fence}`, copies)})`;
}

function bracketPattern(copies: readonly Wrapper[], { name }: Wrapper, { ahead }: Identity): string {
  const [open, close] = [escape(name), escape(closerOf(name))];
  const pair = members(name + closerOf(name));
  const height = Math.max(...copies.map((copy) => copy.height));
  const multiline = copies.some(({ body }) => body.includes('\n'));
  const lineBreak = hasBlankLines(copies) ? String.raw`|\n` : String.raw`|\n(?![ \t\r]*\n)`;
  const plain = `[^${pair}\\n]${multiline ? lineBreak : ''}`;
  const closed = throughCloser(open, plain, close, open === close ? 0 : height + 1);
  const quote = copies.some(({ body }) => body.includes('"')) ? '"' : '';
  // An unclosed bracket in the middle of a line is story that quotes a block.
  const cut = multiline ? unclosed(`^${open}`, copies) : cutOffLine(open, close, height, open + quote);
  return `${open}${ahead}(?:${closed}(?!\\()|(?<=^${INDENT}${open})${cut})`;
}

/** A pattern for closed copies, and for a cut-off copy that no story follows. */
export function wrapperPattern(copies: readonly Wrapper[], first: Wrapper, identity: Identity): string {
  switch (first.kind) {
    case 'tag':
    case 'marker':
      return tagPattern(copies, first, identity);
    case 'empty':
      return String.raw`<${escape(first.name)}\s(?:[^<>]*\/>|[^<>\n]*$(?<![${STOPS}]))`;
    case 'comment':
      return `<!--${identity.ahead}(?:${throughCloser('<!--', '(?!<!--|-->)[^]', '-->', 1)}|${unclosed('<!--', copies)})`;
    case 'fence':
      return fencePattern(copies, first, identity);
    case 'bracket':
      return bracketPattern(copies, first, identity);
  }
}

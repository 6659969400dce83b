/** Pieces of regex source for the flags `gmu`. */

export const FLAGS = 'gmu';
export const NEWLINE = String.raw`\r?\n`;
/** A line break with any blank lines around it. */
export const BREAK = String.raw`\s*\n`;
export const INDENT = String.raw`[ \t]*`;
/** The end of the reply; `$` is only the end of a line. */
export const END = '(?![^])';
/** Marks that end a sentence. */
export const STOPS = '.!?…。！？।؟';
/** Placed after `$`: the line did not end as a sentence or a quotation. */
export const UNSPOKEN = `(?<![${STOPS}"”»」~—][ *_)]{0,3})`;

export function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Matches the text with any numbers in place of its own, and with its padding and drawn lines at any length. */
export function loosely(text: string): string {
  return text.replace(/\d+|[ \t]{2,}|([-=_~─━═])\1{2,}|[^]/gu, (piece, drawn?: string) => {
    if (/^\d/.test(piece)) return String.raw`\d+`;
    if (drawn) return `${drawn}+`;
    return /^[ \t]{2}/.test(piece) ? String.raw`[ \t]+` : escape(piece);
  });
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The inside of a character class that holds the text's characters. */
export function members(text: string): string {
  return unique(text)
    .join('')
    .replace(/[\\\]^[-]/g, '\\$&');
}

export function anyOf(sources: Iterable<string>): string {
  const list = unique(sources);
  return list.length === 1 ? (list[0] ?? '') : `(?:${list.join('|')})`;
}

/**
 * What follows an opener, through its closer, with up to `depth` levels of the same pair inside. `plain` matches one
 * character and never the start of `open` or `close`, so a scan from an unclosed opener ends a few openers on.
 */
export function throughCloser(open: string, plain: string, close: string, depth: number): string {
  const inner = depth > 0 ? `|${open}${throughCloser(open, plain, close, depth - 1)}` : '';
  return `(?:${plain}${inner})*?${close}`;
}

/**
 * The rest of a line in which a bracket was never closed, if it holds no sentence. `allowed` lists the quotation
 * marks and openers that it may hold. The length is bounded because a line may hold many openers.
 */
export function cutOffLine(open: string, close: string, depth: number, allowed = ''): string {
  const stops = ['"', '“', open].filter((mark) => !allowed.includes(mark)).join('');
  const inner = open === close ? '' : `|${open}${throughCloser(open, `[^${open}${close}\\n]`, close, depth)}`;
  return String.raw`(?:[^${stops}${close}${STOPS}\r\n]|\.\d${inner}){0,600}$`;
}

export interface CutOffOptions {
  /** Characters, besides sentence ends, that show that story has begun. */
  storyMarks?: string;
  /** Starts of lines that belong to the block even when they hold sentences. */
  freeLines?: string;
  blankLines?: boolean;
}

/**
 * What follows an opener that was never closed. It matches only when nothing that reads as a sentence stands between
 * the opener and the end of the reply or the next opener, since story can follow a cut-off copy.
 */
export function cutOff(open: string, { storyMarks = '"“「*~—', freeLines, blankLines }: CutOffOptions = {}): string {
  const stops = [open, ...(blankLines ? [] : [String.raw`\n[ \t\r]*\n`]), ...(freeLines ? [`\\n${freeLines}`] : [])];
  const free = freeLines ? `\\n${freeLines}(?:(?!${open}).)*(?<!\\s)(?=[ \\t]*$)|` : '';
  const plain = String.raw`(?!${stops.join('|')})[^${STOPS}${storyMarks}]|\.\w`;
  return String.raw`(?:${free}${plain})*(?<!\s)(?=\s*(?:${open}|${END}))`;
}

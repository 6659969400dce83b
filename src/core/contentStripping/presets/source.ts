import { END, STOPS } from '../shape/source';

/** Pieces of regex source that several presets share. */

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

/**
 * What follows an opener that was never closed. It matches only when nothing that reads as a sentence stands between
 * the opener and the end of the reply or the next opener, since story can follow a cut-off copy.
 */
export function cutOff(open: string): string {
  const plain = String.raw`(?!${open}|\n[ \t\r]*\n)[^${STOPS}"“「*~—]|\.\w`;
  return String.raw`(?:${plain})*(?<!\s)(?=\s*(?:${open}|${END}))`;
}

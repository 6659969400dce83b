import type { WrappedShape } from './shape';
import { anyOf, END, escape, labelSource, LONGEST, listSource, loosely, members, STOPS, UNSPOKEN } from './source';

/** What parts one stretch of text in a wrapper from the next: tags, cells, labels and lines. */
export const STRETCH_ENDS = String.raw`<>|:：\n`;

/** A blank line, then a sentence with no label or bullet. */
export const PARAGRAPH = String.raw`\n\r?\n(?![-+•*] |<)[^:：|\n]*[${STOPS}]["”*]*$`;

/** Placed before a label: it is not a word in the middle of a sentence, as "place" is in "Meet me at the place." */
const OUTSIDE_SENTENCE = String.raw`(?<!\p{L})(?!(?<=\p{L} )\p{L}[^:：=\d\n]{0,${LONGEST.phrase}}(?:[${STOPS}]|$))`;

const SMALL_PRINT = '(?:small|sub|sup)';
/** What makes Markdown hide a parenthesis: `[](…)` and `[//]: # (…)`. */
const HIDING_LINK = String.raw`(?:\[\]|^\[[^\]\n]{0,${LONGEST.marks}}\]: ?(?:#|<>) ?)?`;

/** A wrapper's two ends. `start` is the least by which its opener is known, and `rest` completes that opener. */
interface Ends {
  start: string;
  rest: string;
  close: string;
}

function endsOf({ wrapper, open, close, quorum, list }: WrappedShape): Ends {
  // Where the content tells the block, the model may swap its wrapper for one that looks the same.
  const isCued = quorum > 0 || list !== undefined;
  const name = isCued && new RegExp(`^${SMALL_PRINT}$`).test(open) ? SMALL_PRINT : escape(open);
  if (wrapper === 'tag' || wrapper === 'emptyTag') {
    return { start: String.raw`<${name}(?=[\s/>])`, rest: '[^<>]*>', close: `</${name}>` };
  }
  if (wrapper === 'marker') {
    return { start: String.raw`\[${name}(?=[\]=])`, rest: String.raw`[^[\]\n]*\]`, close: String.raw`\[/${name}\]` };
  }
  if (wrapper === 'fence') {
    const fence = isCued && /^(?:```|~~~)$/.test(close) ? '(?:```|~~~)' : escape(close);
    const language = isCued ? `.{0,${LONGEST.label}}` : ` ?${escape(open.slice(close.length).trim())} *`;
    return { start: fence, rest: String.raw`${language}\r?\n`, close: fence };
  }
  return { start: loosely(open), rest: '', close: loosely(close) };
}

/** One step of the search for a label, which must not wander out of the wrapper into whatever follows it. */
function stepSource({ wrapper, open, close, depth, inline }: WrappedShape, ends: Ends): string {
  if (wrapper === 'bracket') {
    const newline = inline ? String.raw`\n` : '';
    const inner = `${ends.start}[^${members(open + close)}${newline}]{0,${LONGEST.value}}${ends.close}`;
    return `(?:[^${members(close)}${newline}]|${inner})`;
  }
  // Among nested tags a closer may be an inner one, but one that follows a sentence closes story.
  return `(?:(?!${depth > 0 ? `[${STOPS}]["”*]?` : ''}${ends.close})[^])`;
}

/** Looks ahead for what tells this block from story in the same kind of wrapper. */
function cueSource(shape: WrappedShape, ends: Ends): string {
  const { labels, quorum, reach, list } = shape;
  if (list) return listSource(list, `(?:(?!${ends.close}).)`);
  if (quorum === 0) return '';
  const steps = `${stepSource(shape, ends)}{0,${reach}}?`;
  const label = steps + OUTSIDE_SENTENCE + labelSource(labels);
  // One label with nothing after it is no block: `row[status]`.
  if (quorum === 1) return `(?=${label}${shape.wrapper === 'bracket' ? `(?!${ends.close})` : ''})`;
  // A reply may stop after the first label.
  return `(?=(?:${label}(?:${steps}${END})?|${END}){${quorum}})`;
}

/**
 * The content and the closer. No step can pass an opener except into a deeper level, so the search from an opener
 * that is never closed ends a few openers on, and the time stays linear.
 */
function closedSource(shape: WrappedShape, ends: Ends, depth: number): string {
  const { longest, paragraphs, inline, wrapper } = shape;
  // Story that follows the closer on the same line, as after a continue, is not inside the block.
  const step = `(?:(?!${ends.close})[^${STRETCH_ENDS}])`;
  const story = longest !== undefined && `(?<=[${STRETCH_ENDS}])${step}{${longest},}[${STOPS}]`;
  const barred = [...new Set([ends.start, ends.close, story, !paragraphs && !inline && PARAGRAPH])]
    .filter(Boolean)
    .join('|');
  const plain = `(?!${barred})${inline && wrapper === 'bracket' ? '.' : '[^]'}`;
  const inner = depth > 0 ? `|${ends.start}${closedSource(shape, ends, depth - 1)}` : '';
  return `(?:${plain}${inner})*${ends.close}`;
}

/** The content of a copy that was never closed. Story may follow one, so it must hold no unlabelled sentence. */
function cutOffSource(shape: WrappedShape, opener: string): string {
  const { wrapper, close, inline, spoken, depth, attribute } = shape;
  if (wrapper === 'bracket' && inline) {
    return String.raw`[^${members(close)}${STOPS}\n]{0,${LONGEST.line}}$(?=\s*(?:${opener}|${END}))`;
  }
  const labelled = spoken.length > 0 ? `(?<!${labelSource(spoken)}.{0,${LONGEST.line}})` : '';
  const sentenceEnd = String.raw`[${STOPS}“「](?!\w)${labelled}`;
  // Where the same opener also stands inside the block, it does not show that the next copy has begun.
  const nests = depth > 0 && !attribute;
  if (wrapper === 'bracket') return `(?:(?!${sentenceEnd})[^]){0,${LONGEST.block}}${END}`;
  return `(?:(?!${opener}|${sentenceEnd})[^])*${nests ? END : `(?=^${opener}|${END})`}`;
}

/** The regex source for a block in a wrapper. `group` is a name that it may give to a capturing group. */
export function compileWrapped(shape: WrappedShape, group: string): string {
  const { wrapper, attribute, inline, depth } = shape;
  const ends = endsOf(shape);
  const opener = ends.start + (attribute && String.raw`(?=[^<>]*${escape(attribute)}(?![\w-]))`);
  if (wrapper === 'emptyTag') return String.raw`(?<!\x60)${opener}(?:${ends.rest}|[^<>\n]*${END})`;
  const cue = cueSource(shape, ends);
  // A fence closes as it opens. One that the block's labels follow at once opens the next copy.
  const closing =
    wrapper === 'fence' ? `(?= *$| .{${LONGEST.phrase}})${cue && `(?!${ends.rest}(?=.+$${UNSPOKEN})${cue})`}` : '';
  const closed = closedSource(shape, ends, depth) + closing;
  const before = wrapper === 'fence' ? `^ {0,${LONGEST.marks}}` : String.raw`(?<!\x60)`;
  const [dress, undress] = inline
    ? [String.raw`(?:^(?:>|#{1,6}|-) )?(?<${group}>[*_\x60]{1,3})?`, String.raw`\k<${group}>`]
    : ['', ''];
  const link = wrapper === 'bracket' ? String.raw`(?!\()` : '';
  const cutOff = cutOffSource(shape, wrapper === 'fence' ? opener + String.raw`(?=.*\n\S)` : opener);
  const hider = shape.open === '(' ? HIDING_LINK : '';
  return dress + (inline ? '' : before) + hider + opener + ends.rest + cue + anyOf(closed + link + undress, cutOff);
}

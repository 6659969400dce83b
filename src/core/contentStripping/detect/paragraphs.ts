import { isMeasure } from './evidence';
import type { Line } from './lines';
import { share } from './stats';
import { namesPanel, namesState } from './vocabulary';

const styleOf = (line: Line): string => line.lead.replace(/\p{So}[^]*/u, '@') + line.separator;

/** Whether one label's lines are plainly state, so that a paragraph that holds one is part of the block. */
export function isSolid(fields: readonly Line[]): boolean {
  const plain = (line: Line): boolean => {
    const measured = isMeasure(line) && (line.separator !== ' ' || !/\p{L}/u.test(line.value));
    return line.kind === 'field' && line.value !== '' && !line.sentence && (measured || namesState(line.label));
  };
  return share(fields, plain) >= 0.6;
}

function split(lines: readonly Line[]): Line[][] {
  const paragraphs: Line[][] = [];
  for (const line of lines) {
    const last = paragraphs.at(-1);
    if (last && !line.blankBefore) last.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

/**
 * Drops the paragraphs at either end that show no sign of their own of being state. Recurring beside a block is not
 * such a sign: a card's dialogue and refrains do that too. The result is empty when the seed itself is dropped.
 */
export function ownParagraphs(
  lines: readonly Line[],
  seed: Line,
  keys: ReadonlySet<string>,
  solidKeys: ReadonlySet<string>,
): Line[] {
  const isKnownField = (line: Line): boolean => line.kind === 'field' && keys.has(line.key);
  const paragraphs = split(lines);
  const solid = paragraphs.filter((paragraph) => paragraph.some((line) => solidKeys.has(line.key)));
  const anchors = solid.length > 0 ? solid : paragraphs.filter((paragraph) => paragraph.includes(seed));
  const styles = new Set(anchors.flat().filter(isKnownField).map(styleOf));
  const spaced = anchors.every((paragraph) => paragraph.length === 1);
  const isOwn = (paragraph: Line[]): boolean => {
    const [first, ...rest] = paragraph;
    if (!first) return false;
    if (anchors.includes(paragraph)) return true;
    const heading = keys.has(first.key) && (first.kind === 'title' || (first.kind === 'field' && !first.value));
    if (heading && namesPanel(first.text)) return true;
    if (heading && rest.length > 0 && (first.lead !== '' || first.kind === 'field')) {
      return namesState(first.text) || rest.every((line) => !line.sentence && (line.marker || line.kind === 'field'));
    }
    if (paragraph.length > 2 && paragraph.every((line) => line.marker === '|')) return true;
    const alike = paragraph.every((line) => isKnownField(line) && styles.has(styleOf(line)));
    return alike && ((spaced && rest.length === 0) || paragraph.some((line) => namesState(line.label)));
  };
  const last = paragraphs.findLastIndex(isOwn);
  // A heading that stands alone owns the list after it.
  const listed =
    paragraphs[last]?.every((line) => line.kind === 'title' || !line.value) && paragraphs[last + 1]?.[0]?.marker;
  const own = paragraphs.slice(paragraphs.findIndex(isOwn), last + (listed ? 2 : 1)).flat();
  return own.includes(seed) ? own : [];
}

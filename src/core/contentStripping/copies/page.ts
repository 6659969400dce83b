// A message with its matches, as the sorting of copies reads it.
import type { Hit, Scan } from '../../scan';
import { mergeSpans, subtractSpans } from '../../spans';
import { holdsWords, readSheet, type Sheet } from './sheet';

/** One text of a message. What is read from it is remembered with this object, so reuse it while nothing changes. */
export interface Page {
  speaker: string;
  isReply: boolean;
  /** As it was written, with anything that was stripped from the saved chat put back. */
  text: () => string;
  scan: Scan;
  /** For a reply that was continued: its length before each time, and what the patterns found in that much of it. */
  continues: readonly { length: number; scan: Scan }[];
  /** Another swipe. It is judged where it would stand, and has no effect on the pages after it. */
  aside?: boolean;
}

/** No reply has more copies of a block. A pattern with more matches is for something else, such as markup. */
const MOST_SHEETS = 60;

const known = new WeakMap<Page, { hits: readonly Hit[]; sheets: Map<number, Sheet[]> }>();

export const ofRule = (hits: readonly Hit[], rule: number): Hit[] => hits.filter((hit) => hit.rule === rule);

/** A continue may join story to a block's last line, and then only the text before the continue shows the block. */
function withEarlierHits({ scan, continues }: Page): readonly Hit[] {
  return continues.reduce((hits, earlier) => {
    const added = earlier.scan.hits.flatMap((hit) => subtractSpans([hit], hits).map((span) => ({ ...hit, ...span })));
    const all = [...hits, ...added];
    const rules = new Set(all.map(({ rule }) => rule));
    const merged = [...rules].flatMap((rule) => mergeSpans(ofRule(all, rule)).map((span) => ({ ...span, rule })));
    return added.length > 0 ? merged.sort((a, b) => a.from - b.from) : hits;
  }, scan.hits);
}

function knownOf(page: Page): { hits: readonly Hit[]; sheets: Map<number, Sheet[]> } {
  const facts = known.get(page) ?? { hits: withEarlierHits(page), sheets: new Map<number, Sheet[]>() };
  known.set(page, facts);
  return facts;
}

export const hitsOn = (page: Page): readonly Hit[] => (page.continues.length > 0 ? knownOf(page).hits : page.scan.hits);

function readSheets(page: Page, rule: number): Sheet[] {
  const all = hitsOn(page);
  const own = ofRule(all, rule);
  if (own.length === 0 || own.length > MOST_SHEETS) return [];
  const text = page.text();
  const isOneLine = ({ from, to }: Hit): boolean => !text.slice(from, to).trim().includes('\n');
  // Matches are one sheet when they are single lines that touch, or when only another pattern's match parts them.
  const joins = (last: Hit, hit: Hit): boolean => {
    const gap = { from: last.to, to: hit.from };
    if (gap.from < gap.to && subtractSpans([gap], all).length === 0) return true;
    const isApart = holdsWords(text, all, gap.from, gap.to) || /\n\s*\n/.test(text.slice(gap.from - 1, gap.to + 1));
    return !isApart && isOneLine(last) && isOneLine(hit);
  };
  const groups: Hit[][] = [];
  own.forEach((hit, i) => {
    const last = own[i - 1];
    if (last && joins(last, hit)) groups.at(-1)?.push(hit);
    else groups.push([hit]);
  });
  return groups.map((hits) => {
    const sheet = readSheet(text, hits, all, page.speaker);
    const end = hits.at(-1)?.to ?? 0;
    const endedReply = page.continues.some(({ length }) => length >= end - 1 && text.slice(end, length).trim() === '');
    return endedReply ? { ...sheet, ends: true, endedReply } : sheet;
  });
}

/** The matches of one pattern, read. */
export function sheetsOn(page: Page, rule: number): Sheet[] {
  const { sheets } = knownOf(page);
  const read = sheets.get(rule) ?? readSheets(page, rule);
  sheets.set(rule, read);
  return read;
}

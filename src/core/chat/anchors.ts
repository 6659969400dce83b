import type { StoredCut } from './notes';

/** Removed text, and where in the remaining text it stood. Lists of cuts are sorted. */
export interface Cut {
  at: number;
  text: string;
}

/** The stored position of a cut at the very end of its text. */
export const END = -1;

/** How much longer than a block its next copy may be, and still be taken for one. */
const LONGEST_COPY = 2;

/** The occurrence of `needle`, at `from` or later, that is closest to `at`; -1 if there is none. */
function nearest(text: string, needle: string, at: number, from: number): number {
  if (needle === '') return -1;
  const before = text.lastIndexOf(needle, at);
  const after = text.indexOf(needle, Math.max(at, from));
  return before < from || (after >= 0 && after - at < at - before) ? after : before;
}

/** Where an inner cut stood. Its anchors are the few characters that were just before and just after it. */
interface Site {
  at: number;
  before: string;
  after: string;
}

/** The position between the two parts, where the text holds them side by side; -1 if it does not. */
function between(text: string, { at, before, after }: Site, from: number): number {
  const found = nearest(text, before + after, at - before.length, Math.max(0, from - before.length));
  return found < 0 ? -1 : found + before.length;
}

/**
 * The best position for a cut whose anchors no longer meet; -1 if there is none. One that stood at a line break goes
 * back to a line break, so that it never lands inside a paragraph that has gained words.
 */
function nearAnchors(text: string, { at, before, after }: Site, from: number): number {
  const breaksBefore = /[\r\n]*$/.exec(before)?.[0] ?? '';
  const breaksAfter = /^[\r\n]*/.exec(after)?.[0] ?? '';
  const seam = breaksBefore + breaksAfter;
  // Only the neighbouring lines count: an anchor that reaches past a short one may have been edited beyond it.
  const wordsBefore = /([^\r\n]*)[\r\n]*$/.exec(before)?.[1] ?? '';
  const wordsAfter = /[^\r\n]+/.exec(after)?.[0] ?? '';
  const find = (left: string, right: string): number => between(text, { at, before: left, after: right }, from);
  const atSeam = (start: number): number => (start < 0 ? -1 : start + breaksBefore.length);
  const seamBefore = (position: number): number => (position < 0 ? -1 : atSeam(text.lastIndexOf(seam, position)));
  const seamAfter = (position: number): number => (position < 0 ? -1 : atSeam(text.indexOf(seam, position)));
  const candidates = [
    wordsAfter === '' ? -1 : find(breaksBefore, breaksAfter + wordsAfter),
    wordsBefore === '' ? -1 : find(wordsBefore + breaksBefore, breaksAfter),
    seamBefore(find('', wordsAfter)),
    seamAfter(find(wordsBefore, '')),
    find(breaksBefore, breaksAfter),
  ];
  return candidates.find((position) => position >= from) ?? -1;
}

/** A block that ended the text ends it again, unless a newer copy now does: then it goes just before that one. */
function atEnd(text: string, removed: string, from: number): Cut {
  const block = removed.trim();
  // Up to the end of its first word and the mark after that, such as `[Time:` or `<status>`.
  const opening = /^\P{L}{0,40}\p{L}+[^\p{L}\s]/u.exec(block)?.[0];
  const tail = Math.max(from, text.length - LONGEST_COPY * removed.length);
  const copy = opening ? text.indexOf(`\n${opening}`, tail) : -1;
  return { at: copy < 0 ? text.length : Math.max(from, text.slice(0, copy).trimEnd().length), text: removed };
}

/**
 * Places cuts in a text that was edited after the strip. They keep their order, and one that the user has typed
 * back is left out.
 */
export function relocateCuts(text: string, cuts: readonly StoredCut[]): Cut[] {
  // The host's editor turns Windows line breaks into plain ones.
  const plainBreaks = !text.includes('\r');
  const asEdited = (anchor = ''): string => (plainBreaks ? anchor.replaceAll('\r', '') : anchor);
  const searched = new Map<string, number>();
  const isTypedBack = (removed: string): boolean => {
    const block = asEdited(removed.trim());
    const found = text.indexOf(block, searched.get(block));
    if (found >= 0) searched.set(block, found + block.length);
    return found >= 0;
  };

  const place = ([at, removed, before, after]: StoredCut, from: number): Cut | undefined => {
    const site = { at, before: asEdited(before), after: asEdited(after) };
    const untouched = between(text, site, from);
    if (untouched >= 0) return { at: untouched, text: removed };
    if (isTypedBack(removed)) return undefined;
    if (at === 0) return { at, text: removed };
    if (at === END) return atEnd(text, removed, from);
    const near = nearAnchors(text, site, from);
    if (near >= 0) return { at: near, text: removed };
    const lineEnd = text.indexOf('\n', Math.max(at, from));
    return { at: lineEnd < 0 ? text.length : lineEnd, text: `\n\n${removed.trim()}` };
  };

  const placed: Cut[] = [];
  for (const stored of cuts) {
    const cut = place(stored, placed.at(-1)?.at ?? 0);
    if (cut) placed.push(cut);
  }
  return placed;
}

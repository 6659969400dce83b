import type { ChatMessage } from '../chat/message';
import { notesOf, type Notes } from '../chat/notes';
import { slotExtra, slotText, type Slot } from '../chat/slots';
import { hashText } from '../hash';
import { liftSpans, mergeSpans, type Span } from './spans';

/** Removed text, and where in the remaining text it stood. Lists of cuts are sorted. */
export interface Cut {
  at: number;
  text: string;
}

type StoredCut = NonNullable<Notes['cuts']>[number];

const END = -1;
const ANCHOR_LENGTH = 16;

/** The text with the cuts put back, and where they then lie. */
export function putBack(text: string, cuts: readonly Cut[]): { text: string; spans: Span[] } {
  let result = '';
  let at = 0;
  const spans = cuts.map((cut) => {
    result += text.slice(at, cut.at) + cut.text;
    at = cut.at;
    return { from: result.length - cut.text.length, to: result.length };
  });
  return { text: result + text.slice(at), spans };
}

/** The cuts that restore everything once `spans` are removed from a text that already lacks `cuts`. */
export function cutFurther(text: string, cuts: readonly Cut[], spans: readonly Span[]): Cut[] {
  const whole = putBack(text, cuts);
  let removed = 0;
  return mergeSpans([...whole.spans, ...liftSpans(spans, whole.spans)]).map(({ from, to }) => {
    const at = from - removed;
    removed += to - from;
    return { at, text: whole.text.slice(from, to) };
  });
}

export function storeCuts(text: string, cuts: readonly Cut[]): StoredCut[] {
  return cuts.map(({ at, text: removed }) => {
    if (at === 0 || at === text.length) return [at === 0 ? 0 : END, removed] as unknown as StoredCut;
    return [at, removed, text.slice(Math.max(0, at - ANCHOR_LENGTH), at), text.slice(at, at + ANCHOR_LENGTH)];
  });
}

function nearest(text: string, needle: string, at: number): number {
  if (needle === '') return -1;
  const before = text.lastIndexOf(needle, at);
  const after = text.indexOf(needle, at);
  return before < 0 || (after >= 0 && after - at < at - before) ? after : before;
}

function relocate(text: string, [at, removed, before = '', after = '']: StoredCut): Cut {
  if (at === 0 || at === END) return { at: at === 0 ? 0 : text.length, text: removed };
  for (const [needle, offset] of [
    [before + after, before.length],
    [after, 0],
    [before, before.length],
  ] as const) {
    const found = nearest(text, needle, at - offset);
    if (found >= 0) return { at: found + offset, text: removed };
  }
  const lineEnd = text.indexOf('\n', at);
  return { at: lineEnd < 0 ? text.length : lineEnd, text: `\n\n${removed.trim()}` };
}

/** Places stored cuts in a text: exactly if it is the text they were cut from, else by their anchors. */
export function placeCuts(text: string, notes: Notes): Cut[] {
  if (!notes.cuts) return [];
  const cuts =
    notes.h === hashText(text)
      ? notes.cuts.map(([at, removed]) => ({ at: at === END ? text.length : at, text: removed }))
      : notes.cuts.filter(([, removed]) => !text.includes(removed.trim())).map((cut) => relocate(text, cut));
  return cuts.sort((a, b) => a.at - b.at);
}

/** A new swipe starts with a copy of the last one's `extra`, whose cuts were never part of its text. */
export function hasInheritedCuts(slot: Slot): boolean {
  const { h, cuts } = notesOf(slotExtra(slot));
  const { swipe_id, swipe_info } = slot.message;
  if (!cuts || !Array.isArray(swipe_info)) return false;
  const earlier = swipe_info.slice(0, slot.swipe ?? swipe_id ?? 0);
  const isSource = (notes: Notes): boolean => notes.h === h && String(notes.cuts) === String(cuts);
  return earlier.some((info) => isSource(notesOf(info?.extra))) && h !== hashText(slotText(slot));
}

export function cutsOf(slot: Slot): Cut[] {
  return hasInheritedCuts(slot) ? [] : placeCuts(slotText(slot), notesOf(slotExtra(slot)));
}

/** The message's text as it would be had it never been stripped. */
export function originalText(message: ChatMessage): string {
  return putBack(slotText({ message }), cutsOf({ message })).text;
}

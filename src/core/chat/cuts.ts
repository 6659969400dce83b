import type { ChatMessage } from './message';
import { notesOf, type Notes, type StoredCut } from './notes';
import { awaitsSwipe, slotExtra, slotText, type Slot } from './slots';
import { hashText } from '../hash';
import { END, relocateCuts, type Cut } from './anchors';
import { liftSpans, mergeSpans, type Span } from '../spans';

export type { Cut };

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

/** Places stored cuts in a text: exactly if it is the text they were cut from, else by their anchors. */
export function placeCuts(text: string, { h, cuts }: Pick<Notes, 'h' | 'cuts'>): Cut[] {
  if (!cuts) return [];
  if (h !== hashText(text)) return relocateCuts(text, cuts);
  return cuts
    .map(([at, removed]) => ({ at: at === END ? text.length : at, text: removed }))
    .sort((a, b) => a.at - b.at);
}

/** The earlier swipe of the same message that holds the very record of cuts that this slot holds; -1 if none does. */
export function swipeWithSameCuts(slot: Slot): number {
  const { h, cuts, take } = notesOf(slotExtra(slot));
  const { swipe_id, swipe_info } = slot.message;
  if (!cuts || !Array.isArray(swipe_info)) return -1;
  return swipe_info.slice(0, slot.swipe ?? swipe_id ?? 0).findIndex((info) => {
    const other = notesOf(info?.extra);
    return other.take === take && other.h === h && String(other.cuts) === String(cuts);
  });
}

/** Whether at least half of `source` is still there, at the two ends of `text`. */
function isEditOf(text: string, source: string): boolean {
  const most = Math.min(text.length, source.length);
  let start = 0;
  let end = 0;
  while (start < most && text[start] === source[start]) start++;
  while (start + end < most && text.at(-1 - end) === source.at(-1 - end)) end++;
  return start + end >= source.length / 2;
}

/** A new swipe starts with a copy of the last one's `extra`, whose cuts were never part of its text. */
export function hasInheritedCuts(slot: Slot): boolean {
  const swipe = swipeWithSameCuts(slot);
  if (swipe < 0) return false;
  const { h, take } = notesOf(slotExtra(slot));
  const text = slotText(slot);
  const source = slotText({ message: slot.message, swipe });
  // Until the host writes a new swipe, the message still holds the last one's text.
  if (take !== undefined) return slot.swipe !== undefined || !awaitsSwipe(slot.message) || text !== source;
  // Format 1 numbered no takes, so there only the text tells a copy from a twin: a swipe that said the same.
  return h !== hashText(text) && !isEditOf(text, source);
}

export function cutsOf(slot: Slot): Cut[] {
  return hasInheritedCuts(slot) ? [] : placeCuts(slotText(slot), notesOf(slotExtra(slot)));
}

/** The message's text as it would be had it never been stripped. */
export function originalText(message: ChatMessage): string {
  return putBack(slotText({ message }), cutsOf({ message })).text;
}

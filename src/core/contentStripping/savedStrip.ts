import type { ChatMessage, Extra } from '../chat/message';
import { changeNotes, hasReadableNotes, notesOf, type Notes, type StoredCut } from '../chat/notes';
import { edit, showingSlots, slotExtra, slotsOf, slotText, slotTranslation, type Edit, type Slot } from '../chat/slots';
import { hashText } from '../hash';
import {
  cutFurther,
  cutsOf,
  hasInheritedCuts,
  placeCuts,
  putBack,
  storeCuts,
  swipeWithSameCuts,
  type Cut,
} from '../chat/cuts';
import { removeSpans, type Span } from '../spans';

const NO_FLAGS = { content_strip_checked: undefined, content_strip_hash: undefined };
const NO_CUTS = { h: undefined, cuts: undefined, take: undefined, shown: undefined };

/** The slots that Winnow may rewrite. */
export const writableSlots = (message: ChatMessage): Slot[] =>
  slotsOf(message).filter((slot) => hasReadableNotes(slotExtra(slot)));

/** Whether these patterns have already been over this very text. */
export function isChecked(slot: Slot, patternHash: string): boolean {
  const extra = slotExtra(slot);
  return (
    extra?.content_strip_checked === true &&
    extra.content_strip_hash === patternHash &&
    notesOf(extra).h === hashText(slotText(slot))
  );
}

export const isUndone = (message: ChatMessage): boolean => notesOf(message.extra).undone === true;

/** The slot's own number, or one that no other swipe has or will get in the same strip. */
function takeOf(slot: Slot): number {
  const { take } = notesOf(slotExtra(slot));
  if (take !== undefined && !hasInheritedCuts(slot)) return take;
  const highest = Math.max(0, ...slotsOf(slot.message).map((other) => notesOf(slotExtra(other)).take ?? 0));
  return highest + 1 + (slot.swipe ?? slot.message.swipe_id ?? 0);
}

/** A translation that was made anew since the strip never held the removed text, and has no cuts. */
function translationCuts(slot: Slot, translation: string): Cut[] {
  const { shown } = notesOf(slotExtra(slot));
  return shown?.h === hashText(translation) ? placeCuts(translation, shown) : [];
}

/** The text without the spans, unless that would empty it, and the cuts that restore all that it then lacks. */
function without(before: string, cuts: readonly Cut[], spans: readonly Span[]): { text: string; cuts: StoredCut[] } {
  const rest = removeSpans(before, spans);
  const text = rest === '' ? before : rest;
  return { text, cuts: storeCuts(text, cutFurther(before, cuts, rest === '' ? [] : spans)) };
}

/**
 * Removes the spans, and records how to put everything back.
 * @param shownSpans What the patterns match in the slot's translation. That is stripped only along with its text.
 */
export function stripEdit(
  slot: Slot,
  spans: readonly Span[],
  patternHash: string,
  shownSpans: readonly Span[] = [],
): Edit {
  const { text, cuts } = without(slotText(slot), cutsOf(slot), spans);
  const patch: Extra = { content_strip_checked: true, content_strip_hash: patternHash };
  const record = cuts.length > 0 ? { cuts, take: takeOf(slot) } : NO_CUTS;
  const notes: Partial<Notes> = { ...record, h: hashText(text), undone: undefined };
  const translation = slotTranslation(slot);
  if (translation !== undefined && cuts.length > 0 && shownSpans.length > 0) {
    const shown = without(translation, translationCuts(slot, translation), shownSpans);
    patch.display_text = shown.text;
    notes.shown = { h: hashText(shown.text), cuts: shown.cuts };
  }
  return edit(slot, { ...patch, winnow: changeNotes(slotExtra(slot), notes) }, text);
}

function restoreEdit(slot: Slot, notes: Partial<Notes>): Edit {
  const patch: Extra = { ...NO_FLAGS, winnow: changeNotes(slotExtra(slot), { ...NO_CUTS, ...notes }) };
  const translation = slotTranslation(slot);
  if (translation !== undefined) patch.display_text = putBack(translation, translationCuts(slot, translation)).text;
  return edit(slot, patch, putBack(slotText(slot), cutsOf(slot)).text);
}

const hasCuts = (slot: Slot): boolean => notesOf(slotExtra(slot)).cuts !== undefined;

/** Puts back what was stripped from the message and all its swipes. No edits when nothing was. */
export function undoEdits(message: ChatMessage): Edit[] {
  const slots = writableSlots(message);
  return slots.some(hasCuts) ? slots.map((slot) => restoreEdit(slot, { undone: true })) : [];
}

/**
 * Makes a stripped reply whole before the model continues it. The model then reads the reply's own block, and what
 * it adds comes after that block, as in a chat that was never stripped. A later strip takes the reply again.
 */
export const continueEdits = (message: ChatMessage): Edit[] =>
  showingSlots(message)
    .filter(hasCuts)
    .map((slot) => restoreEdit(slot, {}));

export function clearFlagEdits(message: ChatMessage): Edit[] {
  return slotsOf(message)
    .filter((slot) => slotExtra(slot)?.content_strip_checked !== undefined)
    .map((slot) => edit(slot, NO_FLAGS));
}

/**
 * Drops the records that a new swipe copied, while the swipe that they describe is still there to tell by.
 * @param isNew The swipe that is showing has only just been written, so it cannot be a twin that was stripped.
 */
export function disinheritEdits(message: ChatMessage, isNew = false): Edit[] {
  const copied = isNew ? showingSlots(message).filter((slot) => swipeWithSameCuts(slot) >= 0) : [];
  return writableSlots(message)
    .filter((slot) => copied.some(({ swipe }) => swipe === slot.swipe) || hasInheritedCuts(slot))
    .map((slot) => edit(slot, { ...NO_FLAGS, winnow: changeNotes(slotExtra(slot), NO_CUTS) }));
}

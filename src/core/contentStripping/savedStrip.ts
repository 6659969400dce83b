import type { ChatMessage } from '../chat/message';
import { changeNotes, hasReadableNotes, notesOf } from '../chat/notes';
import { edit, slotExtra, slotsOf, slotText, type Edit, type Slot } from '../chat/slots';
import { hashText } from '../hash';
import { cutFurther, cutsOf, hasInheritedCuts, putBack, storeCuts } from './cuts';
import { removeSpans, type Span } from './spans';

const NO_FLAGS = { content_strip_checked: undefined, content_strip_hash: undefined };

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

/** Removes the spans, unless that would empty the text, and records how to put everything back. */
export function stripEdit(slot: Slot, spans: readonly Span[], patternHash: string): Edit {
  const before = slotText(slot);
  const rest = removeSpans(before, spans);
  const text = rest === '' ? before : rest;
  const cuts = cutFurther(before, cutsOf(slot), rest === '' ? [] : spans);
  const winnow = changeNotes(slotExtra(slot), {
    h: hashText(text),
    cuts: cuts.length > 0 ? storeCuts(text, cuts) : undefined,
    undone: undefined,
  });
  return edit(slot, { content_strip_checked: true, content_strip_hash: patternHash, winnow }, text);
}

/** Puts back what was stripped from the message and all its swipes. No edits when nothing was. */
export function undoEdits(message: ChatMessage): Edit[] {
  const slots = writableSlots(message);
  if (!slots.some((slot) => notesOf(slotExtra(slot)).cuts)) return [];
  return slots.map((slot) => {
    const winnow = changeNotes(slotExtra(slot), { h: undefined, cuts: undefined, undone: true });
    return edit(slot, { ...NO_FLAGS, winnow }, putBack(slotText(slot), cutsOf(slot)).text);
  });
}

export function clearFlagEdits(message: ChatMessage): Edit[] {
  return slotsOf(message)
    .filter((slot) => slotExtra(slot)?.content_strip_checked !== undefined)
    .map((slot) => edit(slot, NO_FLAGS));
}

/** Drops the records that a new swipe copied, while the swipe that they describe is still there to tell by. */
export function disinheritEdits(message: ChatMessage): Edit[] {
  return writableSlots(message)
    .filter(hasInheritedCuts)
    .map((slot) =>
      edit(slot, { ...NO_FLAGS, winnow: changeNotes(slotExtra(slot), { h: undefined, cuts: undefined }) }),
    );
}

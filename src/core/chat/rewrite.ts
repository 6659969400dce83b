// Changing a few words of a message as it was written, whether or not they have been stripped from the saved text.
import * as v from 'valibot';
import { hashText } from '../hash';
import { t } from '../i18n';
import { removeSpans, type Span } from '../spans';
import { continuesOf } from './continues';
import { cutFurther, cutsOf, originalText, putBack, storeCuts } from './cuts';
import type { ChatMessage } from './message';
import { changeNotes, hasReadableNotes, notesOf, type Notes } from './notes';
import { edit, showingSlots, slotExtra, slotText, type Edit } from './slots';

/** A corrected value: its field, its position in the unstripped text, both wordings, and that text's hash afterwards. */
const CorrectionSchema = v.object({
  field: v.string(),
  at: v.number(),
  was: v.string(),
  now: v.string(),
  h: v.string(),
});
const CorrectionsSchema = v.array(CorrectionSchema);
export type StoredCorrection = v.InferOutput<typeof CorrectionSchema>;

/** A span of a text, and what is to stand in its place. */
export interface Replacement extends Span {
  text: string;
}

export const replaceSpan = (whole: string, { from, to, text }: Replacement): string =>
  whole.slice(0, from) + text + whole.slice(to);

/** Where spans lie after a replacement. One that held the replaced text holds the new text. */
export function shiftSpans(spans: readonly Span[], { from, to, text }: Replacement): Span[] {
  const shift = (at: number): number => (at <= from ? at : Math.max(at, to) - to + from + text.length);
  return spans.map((span) => ({ from: shift(span.from), to: shift(span.to) }));
}

/** Replaces a span of the unstripped text in the swipe that is showing. What was stripped stays stripped. */
function rewriteEdits(message: ChatMessage, change: Replacement, corrections: StoredCorrection[]): Edit[] {
  const original = originalText(message);
  return showingSlots(message).flatMap((slot) => {
    const extra = slotExtra(slot);
    if (!hasReadableNotes(extra))
      throw new Error(t`A message holds damaged or newer Winnow data and was left as it is.`);
    const before = putBack(slotText(slot), cutsOf(slot));
    // A greeting's swipe still has its macros. The host copies the text over it at the next swipe.
    if (before.text !== original) return [];
    const whole = replaceSpan(original, change);
    const stripped = shiftSpans(before.spans, change);
    const text = removeSpans(whole, stripped);
    const notes: Partial<Notes> = { corrections: corrections.length > 0 ? corrections : undefined };
    if (stripped.length > 0) {
      Object.assign(notes, { h: hashText(text), cuts: storeCuts(text, cutFurther(whole, [], stripped)) });
    }
    const ends = shiftSpans(
      continuesOf(slot).map((to) => ({ from: 0, to })),
      change,
    );
    if (ends.length > 0) notes.continued = ends.map(({ to }) => [to, hashText(whole.slice(0, to))]);
    return edit(slot, { winnow: changeNotes(extra, notes) }, text);
  });
}

/** The corrections that can be undone, oldest first. An edit of the message, or a new swipe, leaves none. */
export function correctionsOf(message: ChatMessage): StoredCorrection[] {
  const { corrections } = notesOf(message.extra);
  if (corrections === undefined || !v.is(CorrectionsSchema, corrections)) return [];
  return corrections.at(-1)?.h === hashText(originalText(message)) ? corrections : [];
}

/** Makes a correction of the field called `field`, and records how to undo it. */
export function correctionEdits(message: ChatMessage, field: string, change: Replacement): Edit[] {
  const original = originalText(message);
  const was = original.slice(change.from, change.to);
  const record = { field, at: change.from, was, now: change.text, h: hashText(replaceSpan(original, change)) };
  return rewriteEdits(message, change, [...correctionsOf(message), record]);
}

/** Takes back the message's last correction. No edits if it has none. */
export function undoCorrectionEdits(message: ChatMessage): Edit[] {
  const corrections = correctionsOf(message);
  const last = corrections.at(-1);
  if (!last) return [];
  return rewriteEdits(
    message,
    { from: last.at, to: last.at + last.now.length, text: last.was },
    corrections.slice(0, -1),
  );
}

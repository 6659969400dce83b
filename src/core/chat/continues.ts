// Where a reply ended before it was continued. A model that continues a finished reply often prints its block again.
import { hashText } from '../hash';
import { cutsOf, putBack } from './cuts';
import type { ChatMessage } from './message';
import { changeNotes, hasReadableNotes, notesOf } from './notes';
import { edit, showingSlots, slotExtra, slotText, type Edit, type Slot } from './slots';

const writtenText = (slot: Slot): string => putBack(slotText(slot), cutsOf(slot)).text;

/** The length of the slot's unstripped text before each continue, oldest first. An edit before that point ends one. */
export function continuesOf(slot: Slot): number[] {
  const { continued } = notesOf(slotExtra(slot));
  if (!continued) return [];
  const text = writtenText(slot);
  return continued.flatMap(([length, hash]) => (hashText(text.slice(0, length)) === hash ? [length] : []));
}

/**
 * Records that the message is about to be continued.
 * @param offered Its text after the user's Regex scripts, which SillyTavern may save in place of the message's own.
 */
export function markContinueEdits(message: ChatMessage, offered: string): Edit[] {
  return showingSlots(message)
    .filter((slot) => hasReadableNotes(slotExtra(slot)))
    .map((slot) => {
      const text = writtenText(slot);
      const starts = [...continuesOf(slot).map((length) => text.slice(0, length)), text.trimEnd(), offered.trimEnd()];
      const continued = [...new Set(starts)].map((start): [number, string] => [start.length, hashText(start)]);
      return edit(slot, { winnow: changeNotes(slotExtra(slot), { continued }) });
    });
}

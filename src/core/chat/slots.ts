import { textOf, type ChatMessage, type Extra } from './message';

/** One stored text of a message with the `extra` that belongs to it: `mes`, or one of the swipes. */
export interface Slot {
  message: ChatMessage;
  /** Undefined for `mes`. */
  swipe?: number;
}

export function slotsOf(message: ChatMessage): Slot[] {
  const slots: Slot[] = typeof message.mes === 'string' ? [{ message }] : [];
  if (!Array.isArray(message.swipes)) return slots;
  message.swipes.forEach((text, swipe) => {
    if (typeof text === 'string') slots.push({ message, swipe });
  });
  return slots;
}

export function slotText({ message, swipe }: Slot): string {
  return swipe === undefined ? textOf(message) : (message.swipes?.[swipe] ?? '');
}

export function slotExtra({ message, swipe }: Slot): Extra | undefined {
  return swipe === undefined ? message.extra : message.swipe_info?.[swipe]?.extra;
}

/** Replaces the text and the `extra`. The old `extra` object is left as it was, since slots may share it. */
function writeSlot({ message, swipe }: Slot, text: string, extra: Extra | undefined): void {
  if (swipe === undefined) {
    message.mes = text;
    message.extra = extra;
  } else if (message.swipes) {
    message.swipes[swipe] = text;
    if (!Array.isArray(message.swipe_info)) message.swipe_info = [];
    const info = message.swipe_info;
    for (let i = 0; i <= swipe; i++) info[i] ??= { send_date: message.send_date, extra: {} };
    if (info[swipe]) info[swipe].extra = extra;
  }
}

/** A change to one slot that is worked out first and applied later, all at once with the others. */
export interface Edit {
  slot: Slot;
  before: { text: string; extra: Extra | undefined };
  text: string;
  /** Keys to set in `extra`; undefined removes one. */
  patch: Extra;
}

export function edit(slot: Slot, patch: Extra, text = slotText(slot)): Edit {
  return { slot, before: { text: slotText(slot), extra: slotExtra(slot) }, text, patch };
}

/** Applies the edits whose slots are as they were, and returns those. */
export function applyEdits(edits: readonly Edit[]): Edit[] {
  return edits.filter(({ slot, before, text, patch }) => {
    if (slotText(slot) !== before.text || slotExtra(slot)?.winnow !== before.extra?.winnow) return false;
    const extra = Object.assign({}, slotExtra(slot), patch);
    for (const key in patch) if (patch[key] === undefined) delete extra[key];
    writeSlot(slot, text, extra);
    return true;
  });
}

/** Takes applied edits back, except where the text has changed again since. */
export function revertEdits(edits: readonly Edit[]): void {
  for (const { slot, before, text } of edits) {
    if (slotText(slot) === text) writeSlot(slot, before.text, before.extra);
  }
}

/** The slots of the text that is showing: `mes`, and the swipe that mirrors it. */
export const showingSlots = (message: ChatMessage): Slot[] =>
  slotsOf(message).filter(({ swipe }) => swipe === undefined || swipe === message.swipe_id);

/** The translation that the host shows in place of the slot's text, if there is one. */
export function slotTranslation(slot: Slot): string | undefined {
  const shown = slotExtra(slot)?.display_text;
  return typeof shown === 'string' ? shown : undefined;
}

/** Whether the host has turned to a new swipe, and has not yet stored its text. */
export const awaitsSwipe = ({ swipes, swipe_id }: ChatMessage): boolean =>
  Array.isArray(swipes) && swipe_id !== undefined && swipes[swipe_id] === undefined;

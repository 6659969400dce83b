import * as v from 'valibot';
import { t } from '../i18n';
import type { ChatMessage, Extra } from './message';
import { edit, slotExtra, slotsOf, type Edit } from './slots';

const flag = v.optional(v.boolean());
const position = v.pipe(v.number(), v.integer(), v.minValue(-1));

/** What was removed: position (-1 for the end), text, and for an inner cut the text on either side. */
const CutSchema = v.tuple([position, v.string(), v.optional(v.string()), v.optional(v.string())]);

const NotesSchema = v.looseObject({
  v: v.literal(1),
  /** The hash of the text that the strip flags and the cuts describe. */
  h: v.optional(v.string()),
  cuts: v.optional(v.array(CutSchema)),
  /** Numbers the stripped swipes of a message, so that two hold the same cuts only when one was copied. */
  take: v.optional(v.number()),
  /** What was removed from `display_text`, the translation that the host shows in place of the text. */
  shown: v.optional(v.object({ h: v.string(), cuts: v.array(CutSchema) })),
  /** For each time that the reply was continued: the length of its text then, and the hash of that text. */
  continued: v.optional(v.array(v.tuple([position, v.string()]))),
  /** The avatars of the members who did not see it, and of those who were muted when it was said. */
  unseen: v.optional(v.array(v.string())),
  away: v.optional(v.array(v.string())),
  undone: flag,
  pin: flag,
  skip: flag,
  only: flag,
  exclude: flag,
  scene_break: flag,
});

/** What Winnow keeps in `extra.winnow`. Notes are replaced whole, never changed in place. */
export type Notes = v.InferOutput<typeof NotesSchema>;
export type StoredCut = v.InferOutput<typeof CutSchema>;
export type Mark = 'pin' | 'skip' | 'only' | 'exclude' | 'scene_break';

const NONE: Notes = { v: 1 };
const sound = new WeakSet<object>();

/** False for damaged notes and those of a newer format, which are left exactly as they are. */
export function hasReadableNotes(extra: Extra | undefined): boolean {
  const notes = extra?.winnow;
  if (notes === undefined || notes === null || sound.has(notes)) return true;
  if (!v.is(NotesSchema, notes)) return false;
  sound.add(notes);
  return true;
}

export function notesOf(extra: Extra | undefined): Notes {
  return extra?.winnow && hasReadableNotes(extra) ? (extra.winnow as Notes) : NONE;
}

/** The notes with the changes made; undefined removes a key, and notes with nothing left are undefined. */
export function changeNotes(extra: Extra | undefined, changes: Partial<Notes>): Notes | undefined {
  const entries = Object.entries({ ...notesOf(extra), ...changes }).filter(([, value]) => value !== undefined);
  return entries.length > 1 ? (Object.fromEntries(entries) as Notes) : undefined;
}

export const hasMark = (message: ChatMessage, mark: Mark): boolean => notesOf(message.extra)[mark] === true;

const OPPOSITES: Partial<Record<Mark, Partial<Notes>>> = { pin: { skip: undefined }, skip: { pin: undefined } };

/** Changes the notes of every swipe, because swiping swaps `extra`. */
export function noteEdits(message: ChatMessage, changes: Partial<Notes>): Edit[] {
  return slotsOf(message).map((slot) => {
    const extra = slotExtra(slot);
    if (!hasReadableNotes(extra))
      throw new Error(t`A message holds damaged or newer Winnow data and was left as it is.`);
    return edit(slot, { winnow: changeNotes(extra, changes) });
  });
}

/** Sets or clears a mark. No edits when it is already so. */
export function markEdits(message: ChatMessage, mark: Mark, on: boolean): Edit[] {
  if (hasMark(message, mark) === on) return [];
  return noteEdits(message, on ? { ...OPPOSITES[mark], [mark]: true } : { [mark]: undefined });
}

/**
 * For a message that is about to get a new swipe, which starts with a copy of the last one's marks. Skipping and
 * excluding judge a text, and would hide a reply that the user has not read. The other marks are about the place
 * in the chat, and stay. The old swipe keeps all of its own.
 */
export function newSwipeEdits(message: ChatMessage): Edit[] {
  if (!hasMark(message, 'skip') && !hasMark(message, 'exclude')) return [];
  return [edit({ message }, { winnow: changeNotes(message.extra, { skip: undefined, exclude: undefined }) })];
}

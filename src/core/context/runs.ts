import type { Range } from '../chat/range';
import { isPinned, type Entry } from './entry';
import type { Reason } from './reasons';

/** What becomes of a message, in the four words that the screens use. */
export type Fate = 'sent' | 'recapped' | 'forgotten' | 'left_out';

/** Nobody chose that these go: there was no room, and no recap stands for them. */
const FOR_LACK_OF_ROOM: readonly Reason[] = ['context_full', 'chat_budget', 'no_room', 'recap_withheld', 'old_aside'];

export function fateOf({ state, reason }: Pick<Entry, 'state' | 'reason'>): Fate {
  if (state === 'summarised') return 'recapped';
  if (state !== 'omitted') return 'sent';
  return FOR_LACK_OF_ROOM.includes(reason) ? 'forgotten' : 'left_out';
}

export function countFates(entries: readonly Entry[]): Record<Fate, number> {
  const counts = { sent: 0, recapped: 0, forgotten: 0, left_out: 0 };
  for (const entry of entries) counts[fateOf(entry)]++;
  return counts;
}

/** Neighbouring messages that fare alike for one reason. */
export interface EntryRun extends Range {
  fate: Fate;
  reason: Reason;
  /** How many of them lose old status blocks. */
  stripped: number;
}

/** In story order. Losing an old block starts no run, or every second message would. A pin does. */
export function runsOf(entries: readonly Entry[]): EntryRun[] {
  const runs: EntryRun[] = [];
  for (const entry of entries) {
    const stripped = entry.reason === 'stale_blocks' ? 1 : 0;
    const reason = stripped ? (isPinned(entry) ? 'pinned' : 'sent') : entry.reason;
    const fate = fateOf(entry);
    const last = runs.at(-1);
    if (last?.reason === reason && last.fate === fate) {
      last.to = entry.index;
      last.stripped += stripped;
    } else runs.push({ from: entry.index, to: entry.index, fate, reason, stripped });
  }
  return runs;
}

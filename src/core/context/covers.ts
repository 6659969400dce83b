// What the recaps of a request mean for the messages under them.
import type { Cover } from '../memory/selection';
import { allRecaps, isWithheld, unreadOf, chaptersUnder, type Memory, type Placed } from '../memory/tree';
import { estimateTokens } from '../tokens';
import { isSent, leaveOut, shorten, type Cost, type Entry } from './entry';
import { isInOnlyRange } from './orders';

/** After a search and replace over the whole chat, counting every changed message would hold the send. */
const MOST_CORRECTIONS = 20;
const CORRECTIONS_OPEN = '[Corrections: these earlier messages were changed after the summaries, and outrank them]';
const CORRECTIONS_CLOSE = '[End Corrections]';

function summarise(entry: Entry, cover: Cover): void {
  const unread = cover.unread.get(entry.index);
  if (unread === undefined) {
    entry.state = 'summarised';
    entry.reason = 'recap';
  } else if (unread !== 'aside' && (unread !== 'system' || entry.message.is_system)) {
    // An aside stays in, and so does a message that another tool's summary passed over.
    leaveOut(entry, `unread:${unread}`);
  }
}

function forCovered(
  entries: readonly Entry[],
  covers: readonly Cover[],
  visit: (entry: Entry, cover: Cover) => void,
): void {
  for (const cover of covers) for (const entry of entries.slice(cover.from, cover.to + 1)) visit(entry, cover);
}

/** Lets recaps stand for their messages. Recent ones, pins and the only-range outrank them. */
export function applyCovers(entries: readonly Entry[], covers: readonly Cover[], recent: number): void {
  forCovered(entries, covers, (entry, cover) => {
    const ordered = entry.fixed || (isSent(entry) && isInOnlyRange(entry));
    if (!ordered && entry.index < recent) summarise(entry, cover);
  });
}

/** A message that is excluded from memory is sent only while it is recent. It does not return when its recap gives way. */
export function keepExcludedOut(entries: readonly Entry[], { chapters }: Memory, recent: number): void {
  for (const { recap, from, to, barred } of chapters) {
    if (!recap.live || (barred.length === 0 && !Object.values(recap.unread).includes('excluded'))) continue;
    for (const entry of entries.slice(from, Math.min(to + 1, recent)))
      if (entry.visibility.derived && !isInOnlyRange(entry)) leaveOut(entry, `unread:${entry.visibility.derived}`);
  }
}

/** Asides stay in the history for good, so only the newest are kept, within `tokens`. Recall can still quote the others. */
export function limitAsides(entries: readonly Entry[], { chapters }: Memory, recent: number, tokens: number): void {
  let left = tokens;
  for (const chapter of chapters.filter(({ recap }) => recap.live).reverse()) {
    for (const [index, why] of [...unreadOf(chapter)].reverse()) {
      const entry = entries[index];
      if (why !== 'aside' || !entry || index >= recent || !isSent(entry) || entry.fixed) continue;
      left -= estimateTokens(entry.text);
      if (left < 0) leaveOut(entry, 'old_aside');
    }
  }
}

/** Whether a withheld recap is a loss to this request. It is none to a member who saw nothing of its scenes. */
export const isMissed = (placed: Placed): boolean =>
  isWithheld(placed) &&
  (placed.withheldFor !== 'unseen' ||
    placed.mixed ||
    placed.sources.some((source) => !isWithheld(source) || isMissed(source)));

/** Gives the true reason to the messages that are forgotten because a recap over them is withheld. */
export function blameWithheld(entries: readonly Entry[], memory: Memory): void {
  for (const { from, to } of allRecaps(memory)
    .filter(isMissed)
    .flatMap((placed) => chaptersUnder(placed))) {
    for (const entry of entries.slice(Math.max(0, from), Math.max(0, to + 1)))
      if (entry.reason === 'context_full') entry.reason = 'recap_withheld';
  }
}

/** A message that outranked its recap and then found no room is still covered by it. */
export function coverWhatWasCut(entries: readonly Entry[], covers: readonly Cover[]): void {
  forCovered(entries, covers, (entry, cover) => {
    if (entry.reason === 'context_full' && !cover.unread.has(entry.index)) summarise(entry, cover);
  });
}

/**
 * Sends the changed messages under out-of-date recaps after all, newest first while `budget` lasts, and returns the
 * text that carries them. `before` holds the entries as they were before any recap applied.
 */
export async function correct(
  entries: readonly Entry[],
  before: readonly Entry[],
  changed: readonly number[],
  budget: number,
  cost: Cost,
): Promise<string> {
  const lines: string[] = [];
  let left = budget;
  let tried = 0;
  for (const index of changed.toSorted((a, b) => b - a)) {
    const [entry, original] = [entries[index], before[index]];
    if (entry?.state !== 'summarised' || !original) continue;
    if (!isSent(original)) {
      // Its recap never read this text, so it is left out for its own reason.
      Object.assign(entry, original);
      continue;
    }
    const tokens = ++tried <= MOST_CORRECTIONS ? await cost(original) : Infinity;
    entry.reason = tokens <= left ? 'correction' : 'uncorrected';
    if (tokens > left) continue;
    left -= tokens;
    entry.state = original.state;
    lines.unshift(`${entry.message.name}: ${entry.text}`);
  }
  return lines.length > 0 ? [CORRECTIONS_OPEN, ...lines, CORRECTIONS_CLOSE].join('\n') : '';
}

export const blockAlone = (entry: Entry): Entry => ({ ...entry, text: entry.current ?? '', withoutMedia: true });

/** The model keeps its state even when the message that holds it is summarised or trimmed. */
export function carryCurrentBlocks(entries: readonly Entry[]): void {
  for (const entry of entries) {
    if (entry.current && !isSent(entry)) shorten(Object.assign(entry, blockAlone(entry)), 'block_only');
  }
}

// The last look at a built request, for text that the plan left out and something else has put back.
import { textOf } from '../chat/message';
import { billedText, isSent, isKeptOut, type Entry } from '../context/entry';
import { searchOf } from './excerpts';

/** The stretch of a message's text from the first to the last place where the plan changed it. */
function removedFrom({ offered, text }: Entry): string {
  if (offered === text) return '';
  let [from, fromEnd] = [0, 0];
  while (from < text.length && offered[from] === text[from]) from++;
  while (from + fromEnd < text.length && offered.at(-1 - fromEnd) === text.at(-1 - fromEnd)) fromEnd++;
  return offered.slice(from, Math.max(0, offered.length - fromEnd));
}

/**
 * The messages that are in `request` although the plan leaves them out, or with a stale block.
 * @param expected What else the request is known to hold. A note that quotes a hidden message is the user's choice.
 */
export function findStrays(entries: readonly Entry[], request: string, expected: readonly string[]): Entry[] {
  const holds = searchOf(request, [...entries.filter(isSent).map(billedText), ...expected]);
  return entries.filter((entry) =>
    isSent(entry) ? holds(removedFrom(entry)) : isKeptOut(entry) && holds(textOf(entry.message)),
  );
}

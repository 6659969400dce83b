// Cuts a stretch of the chat where its audience changes, so that each chapter can go to all who saw it.
import type { ChatMessage } from '../chat/message';
import type { Range } from '../chat/range';
import { isSameAbsence, NOBODY, absentAt, type Absent, type Company } from './audience';

/** A remark this short does not end a chapter. It is left out of the chapter, and sent word for word instead. */
export const LONGEST_ASIDE = 2;

/** The audience that most of these messages have. Of equals, the first. */
export function mainAbsence(lists: readonly Absent[]): Absent {
  const tallies: { absent: Absent; count: number }[] = [];
  for (const absent of lists) {
    const tally = tallies.find((each) => isSameAbsence(each.absent, absent));
    if (tally) tally.count++;
    else tallies.push({ absent, count: 1 });
  }
  return tallies.reduce((best, each) => (each.count > best.count ? each : best), { absent: NOBODY, count: 0 }).absent;
}

/** Starts a new range wherever another audience stays for longer than an aside. */
export function cutAtAudiences(range: Range, chat: readonly ChatMessage[], company: Company | undefined): Range[] {
  if (!company) return [range];
  const at = (index: number): Absent | undefined => chat[index] && absentAt(chat[index], company);
  // The range may begin or end in the middle of a longer stretch.
  const lasts = (index: number, absent: Absent): boolean => {
    const isSame = (other: Absent | undefined): boolean => other !== undefined && isSameAbsence(other, absent);
    let [from, to] = [index, index];
    while (to - from < LONGEST_ASIDE && isSame(at(to + 1))) to++;
    while (to - from < LONGEST_ASIDE && isSame(at(from - 1))) from--;
    return to - from >= LONGEST_ASIDE;
  };
  const ranges: Range[] = [];
  let { from } = range;
  let current: Absent | undefined;
  for (let index = from; index <= range.to; index++) {
    const absent = at(index) ?? NOBODY;
    if ((current && isSameAbsence(absent, current)) || !lasts(index, absent)) continue;
    if (current) {
      ranges.push({ from, to: index - 1 });
      from = index;
    }
    current = absent;
  }
  return [...ranges, { from, to: range.to }];
}

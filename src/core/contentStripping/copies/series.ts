// Follows one block through a chat, and tells its copies from look-alikes.
import { FEWEST_REPLIES } from '../detect/chat';
import { HALF, largest, NEARLY_ALL, SOME } from '../detect/stats';
import type { Habits } from './habits';
import { continuity, countShared, haveSameLabels, haveSameNames, type Sheet } from './sheet';

/** Enough for every member of a group or party to be known when they next appear. */
const MOST_REMEMBERED = 24;
/** How many later replies show whether something new has come to stay. */
export const LOOK_AHEAD = FEWEST_REPLIES - 1;

export class Series {
  /** The latest copies, newest first. */
  private recent: Sheet[];

  constructor(private readonly habits: Habits) {
    this.recent = habits.first;
  }

  /** The copy that a reply's block is expected to resemble. It is the fuller of the last two, as one may be cut off. */
  get last(): Sheet | undefined {
    const [last, before] = this.recent;
    return before && last && before.labels.length > last.labels.length ? before : last;
  }

  add(copies: readonly Sheet[]): void {
    if (copies.length > 0) this.recent = [...copies.toReversed(), ...this.recent].slice(0, MOST_REMEMBERED);
  }

  /**
   * The sheets of one reply that are copies of the block.
   * @param later The sheets of the next `LOOK_AHEAD` replies that have any.
   */
  copiesAmong(sheets: readonly Sheet[], later: readonly Sheet[][]): Sheet[] {
    const { isInPlace, areKin } = this.habits;
    const copies: Sheet[] = [];
    const rank = (sheet: Sheet): number => Number(isInPlace(sheet)) * 2 + this.followsOn(sheet);
    // The likeliest goes first, so that the others are compared with it.
    for (const sheet of sheets.length > 1 ? sheets.toSorted((a, b) => rank(b) - rank(a)) : sheets) {
      const rival = copies.find((copy) => areKin(sheet, copy));
      const isCopy = !this.recent.some((copy) => areKin(sheet, copy))
        ? isInPlace(sheet) && this.admits(sheet, copies, later)
        : rival
          ? this.isRepeat(sheet, rival)
          : isInPlace(sheet) || this.hasMoved(sheet);
      if (isCopy) copies.push(sheet);
    }
    return sheets.filter((sheet) => copies.includes(sheet));
  }

  private kinOf(sheet: Sheet): Sheet[] {
    return this.recent.filter((copy) => this.habits.areKin(sheet, copy));
  }

  /** How well the sheet follows on from one of the last few copies about the same subject, or 0 if there is none. */
  private followsOn(sheet: Sheet): number {
    const kin = this.kinOf(sheet).slice(0, FEWEST_REPLIES);
    return largest(kin.map((copy) => continuity(sheet, copy)));
  }

  /** Whether a sheet in the block's place, with a new subject or new labels, is the block all the same. */
  private admits(sheet: Sheet, beside: readonly Sheet[], later: readonly Sheet[][]): boolean {
    const { isInPlace, isOfCast, areKin, opens, ends } = this.habits;
    const peers = beside.filter((copy) => haveSameLabels(sheet, copy));
    // One more member of a party that has a sheet for each.
    if (peers.length > 1 || isOfCast(sheet)) return true;
    const stays = (sheets: Sheet[]): boolean => sheets.some((next) => isInPlace(next) && areKin(next, sheet));
    if ((opens || ends || beside.length === 0) && later.length === LOOK_AHEAD && later.every(stays)) return true;
    // The title or the name has changed, and the values have not. A stranger may share a few values by chance.
    const { last } = this;
    return !!last && peers.length === 0 && continuity(sheet, last) >= (haveSameNames(sheet, last) ? HALF : NEARLY_ALL);
  }

  /** Whether a second sheet in one reply is the block printed again, as after a continue or a change of scene. */
  private isRepeat(sheet: Sheet, rival: Sheet): boolean {
    const { isInPlace, comesInTwins } = this.habits;
    if (isInPlace(sheet) && (comesInTwins || sheet.endedReply)) return true;
    // Such a copy lies on the way from the last reply's to its rival, so it is nearer to one of them than they are to each other.
    const [previous = rival] = this.kinOf(sheet);
    const nearness = Math.max(continuity(sheet, previous), continuity(sheet, rival));
    return nearness >= Math.max(HALF, previous === rival || previous === sheet ? 0 : continuity(rival, previous));
  }

  /** Whether a sheet that is out of place is the reply's block, as when a question or a note to the player follows it. */
  private hasMoved(sheet: Sheet): boolean {
    const [previous, before] = this.kinOf(sheet);
    if (!previous || countShared(sheet.labels, previous.labels) < previous.labels.length)
      return this.followsOn(sheet) >= HALF;
    // Some cards change nearly every value each turn, and then little can be asked.
    const usual = before ? continuity(previous, before) : 1;
    return usual < SOME || this.followsOn(sheet) >= usual * HALF;
  }
}

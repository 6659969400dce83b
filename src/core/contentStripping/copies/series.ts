// Follows one block through a chat, and tells its copies from look-alikes.
import { NAMING_KEY } from '../../lines/labels';
import { FEWEST_REPLIES } from '../detect/chat';
import { HALF, largest, NEARLY_ALL, share, SOME } from '../detect/stats';
import { namesPersonal } from '../detect/vocabulary';
import { FEW_LABELS } from '../shape/compileLines';
import type { Habits } from './habits';
import { continuity, countShared, haveSameLabels, haveSameNames, isStartOf, type Sheet } from './sheet';

/** Enough for every member of a group or party to be known when they next appear. */
const MOST_REMEMBERED = 24;
/** How many later replies show whether something new has come to stay. */
export const LOOK_AHEAD = FEWEST_REPLIES - 1;

/** Whether the sheet has just the last one's fields, and they say how someone feels or looks. Its heading says who. */
function isForWhoeverIsPresent(sheet: Sheet, last: Sheet): boolean {
  const { labels } = sheet;
  return (
    String(labels) === String(last.labels) &&
    !labels.some((label) => NAMING_KEY.test(label)) &&
    share(labels, namesPersonal) > HALF
  );
}

/** The copies of one block that have been seen so far. Give it a chat's replies in order. */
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
    const copies: Sheet[] = [];
    const rank = (sheet: Sheet): number => Number(this.habits.isInPlace(sheet)) * 2 + this.followsOn(sheet);
    // The likeliest goes first, so that the others are compared with it.
    for (const sheet of sheets.length > 1 ? sheets.toSorted((a, b) => rank(b) - rank(a)) : sheets) {
      if (this.isCopy(sheet, copies, later)) copies.push(sheet);
    }
    return sheets.filter((sheet) => copies.includes(sheet));
  }

  /** @param beside The copies that have been found in the same reply. */
  private isCopy(sheet: Sheet, beside: readonly Sheet[], later: readonly Sheet[][]): boolean {
    const { isInPlace, areKin } = this.habits;
    if (!this.recent.some((copy) => areKin(sheet, copy))) return isInPlace(sheet) && this.admits(sheet, beside, later);
    const rival = beside.find((copy) => areKin(sheet, copy));
    if (rival) return this.isRepeat(sheet, rival);
    return isInPlace(sheet) ? !this.interrupts(sheet, later) : this.hasMoved(sheet);
  }

  /** The latest copies with the sheet's name, title and labels, newest first. */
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
    const { last } = this;
    if (last && beside.length === 0 && isForWhoeverIsPresent(sheet, last)) return true;
    const stays = (sheets: Sheet[]): boolean => sheets.some((next) => isInPlace(next) && areKin(next, sheet));
    if ((opens || ends || beside.length === 0) && later.length === LOOK_AHEAD && later.every(stays)) return true;
    // The title or the name has changed, and the values have not. A stranger may share a few values by chance.
    return !!last && peers.length === 0 && continuity(sheet, last) >= (haveSameNames(sheet, last) ? HALF : NEARLY_ALL);
  }

  /**
   * Whether a sheet with no name shows someone else's figures: the values have carried over from copy to copy, none
   * does here, and the next reply does not go on from these.
   */
  private interrupts(sheet: Sheet, [next = []]: readonly Sheet[][]): boolean {
    const { names, labels } = sheet;
    if (names.length > 0 || labels.length < FEW_LABELS || !this.habits.hasOneSubject) return false;
    const [previous, before] = this.kinOf(sheet);
    const usual = previous && before ? continuity(previous, before) : 0;
    const isCutOff = previous && isStartOf(sheet, previous) && labels.length < previous.labels.length;
    if (!previous || isCutOff || usual < HALF || this.followsOn(sheet) >= usual * SOME) return false;
    return !next.some((other) => continuity(other, sheet) > continuity(other, previous));
  }

  /** Whether a second sheet in one reply is the block printed again, as after a continue or a change of scene. */
  private isRepeat(sheet: Sheet, rival: Sheet): boolean {
    const { isInPlace, comesInTwins } = this.habits;
    if (isInPlace(sheet) && (comesInTwins || sheet.endedReply || rival.endedReply)) return true;
    // Such a copy lies between the last reply's and its rival: it is nearer to one of them than they are to each other.
    const [previous = rival] = this.kinOf(sheet);
    const nearness = Math.max(continuity(sheet, previous), continuity(sheet, rival));
    return nearness >= Math.max(HALF, previous === rival || previous === sheet ? 0 : continuity(rival, previous));
  }

  /** Whether a sheet that is out of place is the reply's block, as when a question or a note to the player follows it. */
  private hasMoved(sheet: Sheet): boolean {
    const [previous, before] = this.kinOf(sheet);
    if (!previous || countShared(sheet.labels, previous.labels) < previous.labels.length)
      return this.followsOn(sheet) >= HALF;
    if (!this.habits.isInPlace(previous)) return true;
    // Some cards change nearly every value each turn, and then little can be asked.
    const usual = before ? continuity(previous, before) : 1;
    return usual < SOME || this.followsOn(sheet) >= usual * HALF;
  }
}

import { topicOf } from './field';
import { itemsOf, mentionsIn, nounOf, stemsOf, thingsIn } from './items';
import { numbersOf, settled } from './quantity';
import { tellsPlace, tellsTime } from './storyTime';
import { valueNow, type Change, type FieldHistory } from './timeline';

/** A change that the story gives no reason for, and that still shows in the field's value. */
export type Slip = {
  field: string;
  /** The message that made the change. */
  index: number;
  /** The value to go back to. For a list it is today's, with the lost items put back. */
  offer: string;
} & ({ kind: 'lost'; items: string[] } | { kind: 'jump'; to: string });

/** What slips are judged by. */
export interface SlipEvidence {
  /** Changes before this message are taken to be accepted. */
  since: number;
  /** The story of a reply and of the turn that it answers, without their blocks. */
  storyAt: (index: number) => string;
  /** Whether the user set this field in that message. */
  isCorrected: (index: number, field: string) => boolean;
  /** See `thingsHeld`. */
  isHeld: (noun: string | undefined) => boolean;
}

/** Returns a test of whether any of the fields names a thing now. An item may only have moved from pack to hand. */
export const thingsHeld = (fields: readonly FieldHistory[]): SlipEvidence['isHeld'] =>
  mentionsIn(fields.flatMap((field) => thingsIn(field.name, valueNow(field))).join('\n'));

/** A jump at least doubles or halves a number, moves it this far, and is this many times its usual step. */
const LEAST_JUMP = 10;
const TIMES_THE_USUAL = 3;
const STEPS_COMPARED = 10;

/** Whether the number at `at` jumped from the one before it, judged by the steps on both sides. */
function isJump(numbers: readonly (number | undefined)[], at: number): boolean {
  const [beforeThat, from = 0, to = 0] = [numbers[at - 2], numbers[at - 1], numbers[at]];
  const size = Math.abs(to - from);
  const start = Math.max(0, at - STEPS_COMPARED);
  const steps = numbers.slice(start, at + STEPS_COMPARED).flatMap((number, i, near) => {
    const before = near[i - 1];
    return number === undefined || before === undefined || start + i === at ? [] : Math.abs(number - before);
  });
  const usual = steps.sort((a, b) => a - b)[(steps.length - 1) >> 1] ?? 0;
  // Going back to about where it was mends a slip.
  const isReturn = beforeThat !== undefined && Math.abs(to - beforeThat) < size / 2;
  const least = Math.max(LEAST_JUMP, TIMES_THE_USUAL * usual, Math.abs(from) / 2, Math.abs(to) / 2);
  return size >= least && !isReturn;
}

const figuresIn = (text: string): number[] =>
  (text.match(/\d+(?:,\d{3})*/g) ?? []).map((digits) => Number(digits.replaceAll(',', '')));

/** Whether the story names the field, its new number or the step, or the value shows the step: `52 → 520`, `520 (+468)`. */
function isExplained(name: string, { value }: Change, to: number, step: number, story: string): boolean {
  if (settled(value) !== value || figuresIn(value).slice(1).includes(step)) return true;
  return (
    figuresIn(story).some((figure) => figure === step || figure === to) ||
    stemsOf(topicOf(name)).some(mentionsIn(story))
  );
}

/** The newest jump of a number that has not gone back since. */
function jumpOf(
  { name, values }: FieldHistory,
  recent: number,
  { storyAt, isCorrected }: SlipEvidence,
): Slip | undefined {
  const start = Math.max(0, recent - STEPS_COMPARED);
  const changes = values.slice(start);
  const numbers = numbersOf(
    topicOf(name),
    changes.map(({ value }) => value),
  );
  const now = numbers.at(-1);
  for (let i = changes.length - 1; now !== undefined && i > 0 && start + i >= recent; i--) {
    const [change, before, to, from] = [changes[i], changes[i - 1], numbers[i], numbers[i - 1]];
    if (!change || !before || isCorrected(change.index, name)) break;
    if (to === undefined || from === undefined || Math.abs(now - from) <= Math.abs(now - to)) continue;
    if (!isJump(numbers, i)) continue;
    if (isExplained(name, change, to, Math.abs(to - from), storyAt(change.index))) continue;
    const offer = settled(before.value);
    return { kind: 'jump', field: name, index: change.index, to: change.value, offer };
  }
  return undefined;
}

/** The list as it is now, with each lost item where it stood, and in the list's own punctuation. */
function putBack(now: string, before: string, lost: readonly string[]): string {
  const [items, earlier] = [itemsOf(now), itemsOf(before)];
  for (const item of lost) items.splice(earlier.indexOf(item), 0, item);
  const [first = '', second = ''] = earlier;
  const joint = before.slice(first.length, before.indexOf(second, first.length));
  return items.join(joint || ', ');
}

/** The items that left a list in one change, where the rest of the list stayed. */
function itemsLeft({ name, values }: FieldHistory, before: Change, after: Change): string[] {
  const [had, has] = [thingsIn(name, before.value), itemsOf(after.value)];
  const isListed = mentionsIn(after.value);
  const gone = had.filter((item) => !isListed(nounOf(item)));
  const kept = had.length - gone.length;
  // `tired, wary` becoming `tired, calm` is a new value, and not a list that lost an item.
  if (gone.length === 0 || (has.length > kept && kept <= gone.length)) return [];
  return had.length > 1 || values.some(({ value }) => itemsOf(value).length > 1) ? gone : [];
}

function lossesOf(history: FieldHistory, recent: number, evidence: SlipEvidence): Slip[] {
  const { name, values } = history;
  const slips: Slip[] = [];
  const judged = new Set<string | undefined>();
  for (let i = values.length - 1; i >= recent; i--) {
    const [before, after] = [values[i - 1], values[i]];
    if (!before || !after) break;
    // Only an item's last leaving counts.
    const gone = itemsLeft(history, before, after).filter(
      (item) => !evidence.isHeld(nounOf(item)) && !judged.has(nounOf(item)),
    );
    for (const item of gone) judged.add(nounOf(item));
    if (gone.length === 0 || evidence.isCorrected(after.index, name)) continue;
    const isTold = mentionsIn(evidence.storyAt(after.index));
    const items = gone.filter((item) => !isTold(nounOf(item)));
    const offer = putBack(valueNow(history), before.value, items);
    if (items.length > 0) slips.push({ kind: 'lost', field: name, index: after.index, items, offer });
  }
  return slips;
}

/**
 * The likely slips in one field: items that left a list, or a number that jumped, in a reply whose story does not
 * mention it.
 */
export function slipsOf(history: FieldHistory, evidence: SlipEvidence): Slip[] {
  const field = { name: history.name, value: valueNow(history) };
  const recent = history.values.findIndex(({ index }, i) => i > 0 && index >= evidence.since);
  if (recent < 0 || tellsTime(field) || tellsPlace(field)) return [];
  const jump = jumpOf(history, recent, evidence);
  return jump ? [jump] : lossesOf(history, recent, evidence);
}

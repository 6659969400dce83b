// Decides which matches in a chat are copies of a block. Every feature that removes or reads blocks starts from this.
import type { Pace } from '../../pace';
import type { Hit, Scan } from '../../scan';
import { withTidying } from '../../spans';
import { FEWEST_REPLIES } from '../detect/chat';
import { HALF, share, SOME } from '../detect/stats';
import { keepLatest, type PatternDraft } from '../pattern';
import { readShape } from '../shape/shape';
import { areTwins, learnHabits } from './habits';
import { findBeforeContinues, findOtherForm } from './otherForm';
import { hitsOn, ofRule, sheetsOn, type Page } from './page';
import { LOOK_AHEAD, Series } from './series';
import { haveSameLabels, isStartOf, type Sheet } from './sheet';

export type { Page };

/** What sorting has changed on one page. */
interface Changes {
  lookAlikes: Hit[];
  /** Copies that no pattern matched. */
  added: Hit[];
  replaced: Hit[];
}

/** So many of a pattern's matches show what it is for. */
const SAMPLES = 20;
/** Pages handled between two chances to pause. */
const STEP = 50;

const hitsIn = (sheets: readonly Sheet[]): Hit[] => sheets.flatMap(({ hits }) => hits);

const holdsCommands = (page: Page, rule: number): boolean => sheetsOn(page, rule).some((sheet) => sheet.hasCommands);

/** Whether the pattern is for state. Any other, such as one for reasoning or commands, takes all that it matches. */
function isForState(pattern: PatternDraft, rule: number, holders: readonly Page[]): boolean {
  if (keepLatest(pattern) === 0 || holders.length === 0) return false;
  const samples = holders.slice(-SAMPLES);
  if (samples.some((page) => holdsCommands(page, rule))) return false;
  const shape = readShape(pattern.shape);
  if (shape) return shape.longest !== undefined;
  const isBlock = ({ labels, opens, ends }: Sheet): boolean => labels.length > 1 && !(opens && ends);
  return holders.length >= FEWEST_REPLIES && share(samples, (page) => sheetsOn(page, rule).some(isBlock)) > HALF;
}

/** Whether two patterns take two forms of one block: a speaker has printed the same labels in both, but seldom together. */
function areForms(a: number, b: number, holders: readonly Page[][]): boolean {
  const [first = [], second = []] = [holders[a], holders[b]];
  const [speakers, pages] = [new Set(first.map(({ speaker }) => speaker)), new Set(first)];
  if (second.filter((page) => pages.has(page)).length > Math.min(first.length, second.length) * SOME) return false;
  const models = first.slice(-SAMPLES).flatMap((page) => sheetsOn(page, a));
  const isAlike = (sheet: Sheet): boolean =>
    sheet.labels.length > 1 && models.some((model) => haveSameLabels(sheet, model) && haveSameLabels(model, sheet));
  return (
    share(second.slice(0, SAMPLES), (page) => speakers.has(page.speaker) && sheetsOn(page, b).some(isAlike)) > HALF
  );
}

/** Of a block that one reply printed twice, the copy that does not count: the first, unless the second was cut off. */
function reprinted(copies: readonly Sheet[]): Sheet[] {
  const isCutOff = (part: Sheet, whole: Sheet): boolean =>
    isStartOf(part, whole) && part.labels.length < whole.labels.length * (1 - SOME);
  return copies.filter((copy, i) =>
    copies.some((other, j) => areTwins(copy, other) && (j > i ? !isCutOff(other, copy) : isCutOff(copy, other))),
  );
}

/** Sorts the matches of the patterns in `rules`, which take one block of state between them. */
async function followBlock(
  pages: readonly Page[],
  rules: readonly number[],
  change: (page: Page) => Changes,
  pace: Pace,
): Promise<void> {
  const [rule = 0] = rules;
  const sheets: Sheet[][] = [];
  for (const [i, page] of pages.entries()) {
    if (i % STEP === 0) await pace();
    const all = rules.length === 1 ? sheetsOn(page, rule) : rules.flatMap((each) => sheetsOn(page, each));
    sheets.push(all);
  }
  const held = sheets.filter((own, i) => own.length > 0 && !pages[i]?.aside);
  const habits = learnHabits(
    held,
    new Set(pages.filter((_, i) => sheets[i]?.length).map(({ speaker }) => speaker)).size,
  );
  const series = new Series(habits);
  let passed = 0;
  for (const [i, page] of pages.entries()) {
    if (i % STEP === 0) await pace();
    const own = sheets[i] ?? [];
    if (own.length > 0 && !page.aside) passed++;
    const later = held.slice(passed, passed + LOOK_AHEAD);
    const model = habits.ends && page.continues.length > 0 ? series.last : undefined;
    const unwrapped = model ? findBeforeContinues(page, model, rule) : [];
    const all = [...unwrapped, ...own].sort((a, b) => (a.hits[0]?.from ?? 0) - (b.hits[0]?.from ?? 0));
    let copies = series.copiesAmong(all, later);
    if (unwrapped.length > 0) change(page).added.push(...hitsIn(unwrapped.filter((one) => copies.includes(one))));
    if (copies.length < all.length) change(page).lookAlikes.push(...hitsIn(own.filter((one) => !copies.includes(one))));
    const other = copies.length === 0 && series.last && findOtherForm(page, series.last, rule, habits);
    if (other) {
      copies = series.copiesAmong([other], []);
      change(page).added.push(...hitsIn(copies));
    }
    if (copies.length > 1 && !habits.comesInTwins) change(page).replaced.push(...hitsIn(reprinted(copies)));
    if (!page.aside) series.add(copies);
  }
}

/**
 * The hits that a continue has printed anew. A reply may have several, one for each person, and a continue may only
 * have added the rest. So there must be as many as the reply before had, both before the continue and in it.
 */
function replacedByContinue(page: Page, rule: number, holders: readonly Page[]): Hit[] {
  const previous = holders
    .slice(0, Math.max(0, holders.indexOf(page)))
    .findLast(({ speaker }) => speaker === page.speaker);
  if (!previous) return [];
  const [usual, now] = [ofRule(hitsOn(previous), rule).length, ofRule(hitsOn(page), rule)];
  const counts = page.continues.map(({ scan }) => ofRule(scan.hits, rule).length);
  return now.slice(0, counts.findLast((count) => count >= usual && now.length - count >= usual) ?? 0);
}

const results = new WeakMap<Page, { key: string; scan: Scan }>();

/** The page's scan with the changes made. It is the same object for as long as they are the same. */
function sortedScan(page: Page, changes: Changes | undefined, formOf: ReadonlyMap<number, number>): Scan {
  const matched = hitsOn(page);
  if (!changes && matched === page.scan.hits && !matched.some(({ rule }) => formOf.has(rule))) return page.scan;
  const { lookAlikes = [], added = [], replaced = [] } = changes ?? {};
  const hits = [...matched.filter((hit) => !lookAlikes.includes(hit)), ...added]
    .map((hit) => ({
      ...hit,
      rule: formOf.get(hit.rule) ?? hit.rule,
      ...(replaced.includes(hit) && { replaced: true }),
    }))
    .sort((a, b) => a.from - b.from);
  const key = JSON.stringify(hits);
  const last = results.get(page);
  if (last?.key === key) return last.scan;
  const scan = { hits, drops: page.scan.drops, spans: withTidying(page.text(), hits), lookAlikes };
  results.set(page, { key, scan });
  return scan;
}

/**
 * Returns a function that gives a page's scan, with only the copies of blocks left in it. A look-alike, such as a stranger's sheet, is a match
 * that is out of the block's place or about someone else, and is story. Two forms of one block get the same rule.
 * @param replies All replies of a chat, oldest first. Other messages have no bearing on what is a copy.
 */
export async function sortCopies(
  patterns: readonly PatternDraft[],
  replies: readonly Page[],
  pace: Pace,
): Promise<(page: Page) => Scan> {
  const changed = new Map<Page, Changes>();
  const change = (page: Page): Changes => {
    const changes = changed.get(page) ?? { lookAlikes: [], added: [], replaced: [] };
    changed.set(page, changes);
    return changes;
  };
  const holders = patterns.map((): Page[] => []);
  for (const page of replies) {
    if (page.aside) continue;
    for (const { rule } of hitsOn(page)) if (holders[rule]?.at(-1) !== page) holders[rule]?.push(page);
  }

  const blocks: number[][] = [];
  const formOf = new Map<number, number>();
  patterns.forEach((pattern, rule) => {
    if (!isForState(pattern, rule, holders[rule] ?? [])) return;
    const forms = blocks.find((rules) => rules.some((other) => areForms(other, rule, holders)));
    if (forms) formOf.set(rule, forms[0] ?? rule);
    if (forms) forms.push(rule);
    else blocks.push([rule]);
  });
  for (const rules of blocks) await followBlock(replies, rules, change, pace);

  for (const page of replies.filter(({ continues }) => continues.length > 0)) {
    patterns.forEach((pattern, rule) => {
      const isSorted = changed.get(page)?.lookAlikes.some((hit) => hit.rule === rule);
      if (keepLatest(pattern) !== 1 || isSorted || holdsCommands(page, rule)) return;
      change(page).replaced.push(...replacedByContinue(page, rule, holders[rule] ?? []));
    });
  }
  return (page) => sortedScan(page, changed.get(page), formOf);
}

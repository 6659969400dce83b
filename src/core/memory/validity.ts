// Works out each recap's status from the chat as it is now. No event is trusted to have told of a change.
import { printsOf, fingerprint } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import { hashText } from '../hash';
import { absentFrom, absentFromAny, NOBODY, absentAt } from '../story/audience';
import { ordersOnChapters, type Orders } from './barred';
import { GONE } from './align';
import { hashRange, placeChapters, type Placement } from './placement';
import { visibility, type StoryRules } from '../story/visibility';
import type { Merged, Chapter, Recaps } from '../stored/recaps';
import {
  chaptersUnder,
  hasMessages,
  isCurrent,
  follows,
  isWithheld,
  byStoryOrder,
  type Placed,
  type PlacedChapter,
  type Memory,
} from './tree';
import type { Pace } from '../pace';

export const sourcesHash = (sources: readonly Pick<Placed, 'recap'>[]): string =>
  hashText(JSON.stringify(sources.map(({ recap }) => [recap.hash, recap.text])));

/** Hashing the text of every source at every send would take longer than all the rest of the check. */
const hashed = new WeakMap<Merged, { parts: string[]; hash: string }>();

function matchesSources(recap: Merged, sources: readonly Placed[]): boolean {
  const parts = sources.flatMap((source) => [source.recap.hash, source.recap.text]);
  const known = hashed.get(recap);
  if (known?.parts.length !== parts.length || parts.some((part, i) => part !== known.parts[i]))
    hashed.set(recap, { parts, hash: sourcesHash(sources) });
  return hashed.get(recap)?.hash === recap.hash;
}

/** Whether the recap itself must be written again. One that is only built on such a recap need not be, until that is. */
export function isBehind(placed: Placed): boolean {
  const { recap, status, sources } = placed;
  if (status === 'current' || (status === 'orphaned' && recap.level !== 'chapter')) return false;
  return recap.level === 'chapter' || recap.withheld !== undefined || placed.mixed || !matchesSources(recap, sources);
}

/** Whether a merged recap was written from the texts that its sources have now. */
export const isMadeFromOwnSources = ({ recap, sources }: Placed): boolean =>
  recap.level === 'chapter' || matchesSources(recap, sources);

/** The same, all the way down to the chapters. */
export const isMadeFromSources = (placed: Placed): boolean =>
  isMadeFromOwnSources(placed) && placed.sources.every(isMadeFromSources);

/** What the user vouches for in a merged recap: these messages, and that it gives away none of those that are barred. */
export function vouchHash(
  placed: Placed,
  { chapters }: Pick<Memory, 'chapters'>,
  chat: readonly ChatMessage[],
  rules: StoryRules,
): string {
  const inGaps = gapsUnder(placed, chapters, chat).filter(
    (index) => chat[index] && visibility(chat[index], rules).derived,
  );
  const barred = [...chaptersUnder(placed).flatMap((chapter) => chapter.barred), ...inGaps];
  return [hashRange(chat, placed), ...barred.map((index) => index - placed.from)].join();
}

/** The messages that a merged recap may have read through a chapter that has since been deleted. */
function gapsUnder(
  { recap, sources, from, to }: Placed,
  chapters: readonly PlacedChapter[],
  chat: readonly ChatMessage[],
): number[] {
  if (recap.level === 'chapter' || sources.length === recap.sources.length) return [];
  const before = chapters.findLast((chapter) => chapter.to < from && hasMessages(chapter))?.to ?? -1;
  const after = chapters.find((chapter) => chapter.from > to && hasMessages(chapter))?.from ?? chat.length;
  const start = recap.sources[0] === sources[0]?.recap.id ? from : before + 1;
  const end = recap.sources.at(-1) === sources.at(-1)?.recap.id ? to : after - 1;
  const gaps: number[] = [];
  let next = Math.max(0, start);
  for (const chapter of [...chapters, { from: end + 1, to: end }]) {
    while (next < Math.min(chapter.from, end + 1)) gaps.push(next++);
    next = Math.max(next, chapter.to + 1);
  }
  return gaps;
}

/** Whether the chapter's last messages went with the end of the chat. That is a branch, not an edit of the past. */
export const hasLostEnd = ({ to, indexes }: Placement, chat: readonly ChatMessage[]): boolean =>
  to === chat.length - 1 && indexes.at(-1) === GONE;

function placeChapter(
  recap: Chapter,
  placement: Placement,
  orders: Orders,
  chat: readonly ChatMessage[],
  { company }: StoryRules,
): PlacedChapter {
  const { from, to, intact, changed, lost, indexes } = placement;
  const { regained } = orders;
  const [bar] = orders.barred.values();
  const withheldFor = recap.truncated || hasLostEnd(placement, chat) ? 'deleted' : bar;
  const stored = absentFrom(recap.audience, company);
  const absent = absentFromAny([orders.absent, stored]);
  // The user has the last word on a chapter that they edited or called right. It then goes only to those who saw all of it.
  const mixed = orders.mixed && !recap.edited && !recap.uncut;
  const isTrue = intact && !recap.stale && regained.length === 0 && !mixed;
  const status = withheldFor ? 'withheld' : !hasMessages(placement) ? 'orphaned' : isTrue ? 'current' : 'outdated';
  const barred = [...orders.barred.keys()];
  // Spelt out, since spreading `placement` makes a long chat's check several times slower.
  // prettier-ignore
  return { recap, status, withheldFor, absent, mixed, number: 0, sources: [], parent: undefined, from, to, intact, changed, lost, indexes, barred, regained };
}

function placeMerged(
  recap: Merged,
  sources: Placed[],
  chapters: PlacedChapter[],
  chat: readonly ChatMessage[],
  rules: StoryRules,
): Placed<Merged> {
  const present = sources.filter(hasMessages);
  const from = (present[0] ?? sources[0])?.from ?? 0;
  const to = Math.max(from - 1, ...present.map((source) => source.to));
  const placed: Placed<Merged> = {
    recap,
    status: 'current',
    absent: NOBODY,
    mixed: false,
    from,
    to,
    number: 0,
    sources,
    parent: undefined,
  };
  const gaps = gapsUnder(placed, chapters, chat).flatMap((index) => chat[index] ?? []);
  const ofSources = absentFromAny(present.map(({ absent }) => absent));
  placed.absent = absentFromAny([
    ofSources,
    absentFrom(recap.audience, rules.company),
    ...gaps.map((message) => absentAt(message, rules.company)),
  ]);
  const mixed =
    !recap.edited && present.some(({ absent, recap: { text } }) => text !== '' && absent.length < ofSources.length);
  const isSound = sources.every(
    (source, i) => isCurrent(source) && (i === 0 || recap.scattered === true || follows(sources[i - 1], source)),
  );
  if (isSound && !mixed && recap.withheld === undefined && matchesSources(recap, sources)) return placed;
  if (recap.vouched !== undefined && recap.vouched === vouchHash(placed, { chapters }, chat, rules)) return placed;
  const inGap = gaps.map((message) => visibility(message, rules).derived).find(Boolean);
  const withheldFor = sources.find(isWithheld)?.withheldFor ?? recap.withheld ?? inGap;
  return Object.assign(placed, { status: withheldFor ? 'withheld' : 'outdated', withheldFor, mixed });
}

/** Gives each source one parent. Format 1 kept an edited recap beside the one that replaced it: the current one wins. */
function linkParents(merged: readonly Placed[]): void {
  for (const placed of [...merged.filter(isCurrent), ...merged.filter((each) => !isCurrent(each))]) {
    const { sources } = placed;
    const isFree = ({ parent, status, recap }: Placed): boolean =>
      !parent && (status !== 'orphaned' || recap.level === 'chapter');
    if (sources.length > 0 && sources.every(isFree)) for (const source of sources) source.parent = placed;
    else Object.assign(placed, { status: 'orphaned', sources: [] });
  }
}

const placePrologue = (prologue: readonly Chapter[]): Placement[] =>
  prologue.map((_, i) => {
    const place = i - prologue.length;
    return { from: place, to: place, intact: true, changed: [], lost: false, indexes: [] };
  });

/**
 * Checks every recap against the chat, in time that is linear in its length. With a speaker, whatever that member did
 * not see all of is withheld too.
 */
export function checkMemory(recaps: Recaps, chat: readonly ChatMessage[], { speaker, ...rules }: StoryRules): Memory {
  const prologue = recaps.chapters.filter((recap) => recap.prologue);
  const own = recaps.chapters.filter((recap) => !recap.prologue);
  const placements = placeChapters(own, chat);
  const { orders, hiddenInDoubt } = ordersOnChapters(own, placements, chat, rules);
  const all = [...placePrologue(prologue), ...placements];
  const none: Orders = { barred: new Map(), regained: [], absent: NOBODY, mixed: false };
  const chapters = [...prologue, ...own].flatMap((recap, i) =>
    all[i] ? placeChapter(recap, all[i], orders[i - prologue.length] ?? none, chat, rules) : [],
  );
  chapters
    .filter((chapter) => hasMessages(chapter) || chapter.recap.edited)
    .forEach((chapter, i) => (chapter.number = i + 1));
  const byId = new Map<string, Placed>(chapters.map((chapter) => [chapter.recap.id, chapter]));
  const merged = recaps.merged.map((recap) => {
    const sources = recap.sources.flatMap((id) => byId.get(id) ?? []);
    const placed = placeMerged(recap, sources, chapters, chat, rules);
    byId.set(recap.id, placed);
    return placed;
  });
  linkParents(merged);
  merged
    .filter(({ recap }) => recap.level === 'section')
    .sort(byStoryOrder)
    .forEach((section, i) => (section.number = i + 1));
  for (const placed of speaker === undefined ? [] : [...chapters, ...merged]) {
    if (!placed.absent.includes(speaker ?? '')) continue;
    placed.withheldFor = 'unseen';
    if (placed.status !== 'orphaned') placed.status = 'withheld';
  }
  return { chapters, merged, hiddenInDoubt };
}

/** Few enough that a slice of long messages stays far below a frame. */
const MESSAGES_PER_SLICE = 50;

/** Reads the chat in slices, so that `checkMemory` finds every print and date ready and does not hold the page. */
export async function prepareCheck(
  { chapters }: Recaps,
  chat: readonly ChatMessage[],
  pace: Pace,
  { isTooOld }: Pick<StoryRules, 'isTooOld'> = {},
): Promise<void> {
  if (chapters.length === 0 && !isTooOld) return;
  const needsExact = chapters.some(({ prints, prologue }) => prints === undefined && !prologue);
  for (let from = 0; from < chat.length; from += MESSAGES_PER_SLICE) {
    printsOf(chat, from, from + MESSAGES_PER_SLICE);
    if (needsExact) chat.slice(from, from + MESSAGES_PER_SLICE).forEach(fingerprint);
    if (isTooOld) chat.slice(from, from + MESSAGES_PER_SLICE).forEach(isTooOld);
    await pace();
  }
}

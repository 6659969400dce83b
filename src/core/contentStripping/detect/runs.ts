import { isSpeaker, isTaken, storyAround, type Candidate, type Chat, type Copy } from './chat';
import { changes, isMeasure, isSpeech, nameOf, recordsState } from './evidence';
import { withFrame } from './frame';
import { ICON, type Line } from './lines';
import { isSolid, ownParagraphs } from './paragraphs';
import { runPattern } from './runPattern';
import { countReplies, groupBy, largestFirst, sample, share } from './stats';
import { namesPanel, namesState } from './vocabulary';

const MOST_SEEDS = 60;
const MOST_COPIES = 60;
const REACH = 60;
const CORNER = /[╔╚┌└╭╰┏┗]/;

const spanOf = (lines: readonly Line[]): Copy => ({
  reply: lines[0]?.reply ?? 0,
  from: lines[0]?.from ?? 0,
  to: lines.at(-1)?.to ?? 0,
});

/** The lines around a seed, up to the story on either side. */
function stretch(chat: Chat, seed: Line): Line[] {
  const lines = chat.lines[seed.reply] ?? [];
  const open = (index: number): boolean => {
    const line = lines[index];
    return !!line && Math.abs(index - seed.index) < REACH && line.kind !== 'prose' && !isTaken(chat, line);
  };
  let from = seed.index;
  let to = seed.index + 1;
  while (open(from - 1)) from--;
  while (open(to)) to++;
  // A labelled sentence that opens a paragraph of story is that story's.
  const last = lines[to - 1];
  if (last !== seed && last?.sentence && last.blankBefore && lines[to]?.blankBefore === false) to--;
  return lines.slice(from, to);
}

/** Whether a line that stands near the seed in most replies is the block's own. */
function belongs(chat: Chat, group: readonly Line[]): boolean {
  const [line] = group;
  if (!line) return false;
  const next = (own: Line): Line | undefined => chat.lines[own.reply]?.[own.index + 1];
  if (line.kind === 'rule') return CORNER.test(line.text);
  const heads = share(group, (own) => next(own)?.blankBefore === false && next(own)?.kind !== 'prose') > 0.6;
  if (line.kind !== 'field')
    return namesPanel(line.text) || (heads && (line.kind === 'title' || !/^[-*+•]/.test(line.text)));
  if (group.every((field) => !field.value)) return heads || namesState(line.label);
  if (!isSpeech(chat, group)) {
    // `Day 3` on a line of its own is a heading.
    return (
      line.separator.trim() !== '' ||
      !line.label ||
      share(group, (own) => own.blankBefore || own.index === 0) < 1 ||
      heads
    );
  }
  if (share(group, (own) => own.blankBefore) > 0.3) return false;
  if (line.marker || ICON.test(line.lead) || / \p{Ll}+$/u.test(line.label)) return true;
  const ends = (own: Line): boolean => !storyAround(chat, own).after && chat.lines[own.reply]?.[0]?.kind === 'prose';
  return !isSpeaker(chat, line.label) && countReplies(group) === group.length && share(group, ends) >= 0.7;
}

/** Cuts a stretch down to the block: the seed, the known lines that it is chained to, and the list that trails them. */
function trim(lines: readonly Line[], seed: Line, keys: ReadonlySet<string>, listsSentences: boolean): Line[] {
  const at = lines.indexOf(seed);
  if (at < 0) return [];
  const reach = (step: number): number => {
    let edge = at;
    for (let i = at + step, line = lines[i]; line; line = lines[(i += step)]) {
      if (keys.has(line.key)) edge = i;
      else if (line.sentence && !line.marker && (line.blankBefore || lines[i + 1]?.blankBefore)) break;
    }
    return edge;
  };
  const from = reach(-1);
  let to = reach(1) + 1;
  for (let line = lines[to]; line; line = lines[++to]) {
    const last = lines[to - 1];
    const underTitle = last?.kind === 'title' && line.marker !== '';
    const item = line.marker !== '' || (line.kind === 'field' && line.value !== '');
    const free = line.marker !== '' && (listsSentences || /[|│┃║]/.test(line.marker));
    if (!item || (line.blankBefore && !underTitle) || (line.sentence && !free)) break;
  }
  return lines.slice(from, to);
}

/** A name may label a gauge in the block and a speech beside it. This leaves the speeches out. */
function withoutSpeeches(stretches: readonly Line[][]): Line[][] {
  const gauged = new Set<string>();
  for (const [key, group] of groupBy(stretches.flat(), (line) => (line.label && !line.marker ? line.key : ''))) {
    const measured = countReplies(group.filter(isMeasure)) >= countReplies(group) * 0.8;
    if (measured && !namesState(group[0]?.label ?? '')) gauged.add(key);
  }
  return stretches.map((lines) => lines.filter((line) => !(line.sentence && gauged.has(line.key))));
}

function growRun(chat: Chat, seeds: readonly Line[]): Candidate | undefined {
  const stretches = withoutSpeeches(seeds.map((seed) => stretch(chat, seed)));
  const keys = new Set<string>();
  const nearby = groupBy(stretches.flat(), (line) => line.key);
  for (const [key, group] of nearby) {
    const enough = Math.max(Math.min(chat.needed, 2), seeds.length * (group[0]?.kind === 'field' ? 0.45 : 0.6));
    if (countReplies(group) >= enough && belongs(chat, group)) keys.add(key);
  }
  if (!keys.has(seeds[0]?.key ?? '')) return undefined;
  const solid = new Set([...keys].filter((key) => isSolid(nearby.get(key) ?? [])));
  const own = seeds.map((seed, i) => ownParagraphs(stretches[i] ?? [], seed, keys, solid));
  const cut = (listsSentences: boolean): Line[][] =>
    seeds.map((seed, i) => trim(own[i] ?? [], seed, keys, listsSentences));
  const opensList = (copy: Line[]): boolean => {
    const last = copy.findLast((line) => keys.has(line.key));
    return !!last && last !== copy.at(-1) && (last.kind !== 'field' || !last.value || !last.label);
  };
  const copies = cut(share(cut(true), opensList) >= 0.5).filter((copy) => copy.length > 1);
  if (copies.length < Math.max(chat.needed, seeds.length / 2)) return undefined;
  if (!recordsState(chat, copies) || !changes(chat, copies.map(spanOf), copies)) return undefined;
  const present = new Set(copies.flat().map((line) => line.key));
  for (const key of keys) if (!present.has(key)) keys.delete(key);
  // Fields that come and go are known too, so that a copy can start with one.
  for (const [key, group] of groupBy(copies.flat(), (line) => (line.kind === 'field' ? line.key : ''))) {
    if (keys.size < 30 && namesState(group[0]?.label ?? '')) keys.add(key);
  }
  const fullest = copies.reduce((best, copy) => (copy.length > best.length ? copy : best));
  const name = nameOf(fullest.filter((line) => keys.has(line.key)));
  return withFrame(chat, { name, pattern: runPattern(chat, copies, keys), copies: copies.map(spanOf) });
}

/** Finds blocks of several lines with no wrapper, starting from the labels and titles that most replies share. */
export function* findRuns(chat: Chat): Generator<Candidate> {
  const seeds = groupBy(chat.structured, (line) => (line.kind === 'rule' ? '' : line.key));
  const perReply = largestFirst(seeds)
    .map((group) => group.filter((line, i) => line.reply !== group[i - 1]?.reply))
    .filter((group) => group.length >= chat.needed)
    .sort((a, b) => b.length - a.length);
  let tried = 0;
  for (const group of perReply) {
    const free = group.filter((line) => !isTaken(chat, line));
    if (free.length < chat.needed) continue;
    if (tried++ === MOST_SEEDS) return;
    const candidate = growRun(chat, sample(free, MOST_COPIES));
    if (candidate) yield candidate;
  }
}

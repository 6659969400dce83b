import { groupBy } from '../../groupBy';
import { PARAGRAPH, STRETCH_ENDS } from '../shape/compileWrapped';
import type { ValueList, WrappedShape } from '../shape/shape';
import { NO_FRAME, type Candidate } from './candidate';
import { isTaken, take, type Chat } from './chat';
import { gather, titleOf, type Evidence } from './evidence';
import { judgeExtra, judgeInPlace, type Setting, type BlockVerdict } from './judge';
import { countLabels, labelsOf, sentenceRoom, sortByLabels, spokenLabels, type Piece } from './labels';
import { readParts } from './parts';
import { listsChanges } from './records';
import { countReplies, HALF, largest, MOST, share, usualLeast } from './stats';
import { holdsStory, standsAlone, wrapsStory } from './story';
import { withoutTags } from './text';
import { readValueList } from './valueList';
import { namesCode, namesPanel, namesRecord, namesStory } from './vocabulary';
import { isHtmlTag, type Wrapper } from './wrappers';

type Wrapped = Wrapper & Piece;

/** Limits that keep the work linear. An HTML panel has a few dozen kinds of element, and a party a dozen members. */
const MOST_GROUPS = 80;
const MOST_PER_REPLY = 24;
/** The labels that a regex looks for. With this many, two are found even when some go missing or move. */
const MOST_LABELS = 8;
/** Labels are looked for twice as far in as they were seen, rounded up to this. */
const REACH_STEP = 200;
/** A value of the block may hold brackets, and those may hold more. */
const BRACKET_DEPTH = 2;
/** The spaces and asterisks between a word and a wrapper that belongs to it fit in this many characters. */
const LONGEST_DRESS = 8;

/** What sets an HTML element apart: its first class or its id, or else how its style begins. */
function attributeOf({ wrapper, open, attributes }: Wrapper): string {
  if (wrapper !== 'tag' || !isHtmlTag(open)) return '';
  return (/\b(?:class|id)=["']?[\w-]+/.exec(attributes) ?? /\bstyle=["'] ?[\w-]+/.exec(attributes))?.[0] ?? '';
}

/** The name that the card gave the wrapper. Story uses brackets, fences and formatting too, so those have none. */
function nameOf(one: Wrapper): string {
  const { wrapper, open, close } = one;
  if (wrapper === 'bracket' || wrapper === 'comment') return '';
  if (wrapper === 'fence') {
    const language = open.slice(close.length);
    return /^(?:|json\w*|ya?ml|x?html|xml|md|markdown|te?xt|plain\w*|ini|toml|css|diff)$/i.test(language)
      ? ''
      : language;
  }
  return isHtmlTag(open) ? (/^(?:class|id)=["']?(.+)/.exec(attributeOf(one))?.[1] ?? '') : open;
}

/** Whether the wrapper is part of a sentence or of a field's value. */
function isEmbedded(chat: Chat, one: Wrapper): boolean {
  if (nameOf(one) !== '' || one.wrapper === 'comment' || one.wrapper === 'fence') return false;
  const before = chat.replies[one.reply]?.slice(Math.max(0, one.from - LONGEST_DRESS), one.from) ?? '';
  return /[\p{L}\p{N}:：,，=|][*_ ]*$/u.test(before);
}

/** The chat's wrappers by opener, outer ones first: a group's largest wrappers are larger than those that they hold. */
export function groupWrappers(chat: Chat, wrappers: readonly Wrapper[]): Wrapper[][] {
  const keyOf = (one: Wrapper): string =>
    `${one.wrapper} ${one.wrapper === 'fence' && !nameOf(one) ? one.close : one.open.replace(/\d+/g, '0')} ${attributeOf(one)}`;
  return [
    ...groupBy(
      wrappers.filter((one) => !isEmbedded(chat, one)),
      (one) => keyOf(one).toLowerCase(),
    ).values(),
  ]
    .filter((group) => countReplies(group) >= chat.needed)
    .map((group) => ({
      group,
      size: group.map(({ from, to }) => to - from).sort((a, b) => b - a)[chat.needed - 1] ?? 0,
    }))
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_GROUPS)
    .map(({ group }) => group);
}

/** Parts a group into the wrappers that no other of them holds, and the rest. */
function outermost(group: readonly Wrapper[]): [outer: Wrapper[], inner: Wrapper[]] {
  const [outer, inner]: [Wrapper[], Wrapper[]] = [[], []];
  for (const one of group.toSorted((a, b) => a.reply - b.reply || a.from - b.from)) {
    const last = outer.at(-1);
    if (last?.reply === one.reply && one.from < last.to) inner.push(one);
    else if (outer.at(-MOST_PER_REPLY)?.reply !== one.reply) outer.push(one);
  }
  return [outer, inner];
}

function read(one: Wrapper): Wrapped {
  const body = one.wrapper === 'emptyTag' ? one.body.replace(/=["']([^"']*)["']/g, ': $1\n') : one.body;
  const isJson = one.open === '{' && /^\s*"/.test(body);
  return { ...one, parts: readParts(isJson ? `{${body}` : body) };
}

const listIn = (pieces: readonly { body: string }[]): ValueList | undefined =>
  readValueList(pieces.map(({ body }) => withoutTags(body).trim()));

function depthOf(first: Wrapper, pieces: readonly Wrapped[]): number {
  const height = largest(pieces.map((piece) => piece.height));
  if (first.wrapper === 'bracket') return Math.max(BRACKET_DEPTH, height + 1);
  return height > 0 || first.open === 'div' ? height + 1 : 0;
}

/** How far into a copy its labels are looked for. */
function reachOf(pieces: readonly Wrapped[], labels: readonly string[]): number {
  const second = ({ body }: Wrapped): number => {
    const text = body.toLowerCase();
    const places = labels.map((label) => text.indexOf(label.toLowerCase())).filter((place) => place >= 0);
    return largest(places.sort((a, b) => a - b).slice(0, 2));
  };
  return Math.ceil((2 * largest(pieces.map(second)) + 1) / REACH_STEP) * REACH_STEP;
}

function shapesOf(first: Wrapped, pieces: readonly Wrapped[], { kind }: BlockVerdict): WrappedShape[] {
  const labels = labelsOf(pieces, MOST).slice(0, MOST_LABELS);
  const stretches = pieces.flatMap(({ body }) => body.split(new RegExp(`[${STRETCH_ENDS}]`)));
  const shape: WrappedShape = {
    form: 'wrapped',
    ...NO_FRAME,
    wrapper: first.wrapper,
    open: first.open,
    close: first.close,
    attribute: attributeOf(first),
    depth: depthOf(first, pieces),
    inline: first.wrapper !== 'fence' && pieces.every(({ body }) => !body.includes('\n')),
    paragraphs: kind !== 'state' || pieces.some(({ body }) => new RegExp(PARAGRAPH, 'mu').test(body)),
    labels,
    quorum: 0,
    reach: reachOf(pieces, labels),
    spoken: spokenLabels(pieces).slice(0, MOST_LABELS),
    ...(kind === 'state' && { longest: sentenceRoom(stretches, pieces) }),
  };
  if (nameOf(first) !== '') return [shape];
  const quorum = Math.min(2, usualLeast(pieces.map((piece) => countLabels(piece, labels))));
  const list = listIn(pieces);
  const listed = list ? [{ ...shape, list }] : [];
  // In a list of bare values, what looks like a label is a value that has not changed yet.
  const isBare = pieces.every(({ body }) => !/\D[:：=]/.test(body));
  // Two blocks in one kind of wrapper may share their labels, and then the title or first label may tell them apart.
  return [
    ...(isBare ? listed : []),
    ...(quorum === 2 ? [{ ...shape, quorum }] : []),
    ...(quorum === 2 ? [{ ...shape, labels: labels.slice(0, 1), quorum: 1 }] : []),
    ...(isBare ? [] : listed),
    ...(quorum > 0 ? [{ ...shape, quorum: 1 }] : []),
    ...(first.wrapper === 'comment' ? [shape] : []),
  ];
}

/** Whether the wrapper is the story's own, so that blocks are to be looked for inside it. */
function isContainer(evidence: Evidence, setting: Setting, { open }: Wrapper): boolean {
  if (setting.unseen || judgeExtra(evidence, setting)) return standsAlone(evidence) && wrapsStory(evidence);
  const isPlain = namesStory(evidence.name) || /^(?:div|section|center)$|content|body|text/i.test(open);
  return wrapsStory(evidence) || (isPlain && !evidence.titled(namesPanel) && holdsStory(evidence));
}

function* findKind(chat: Chat, pieces: readonly Wrapped[]): Generator<Candidate, boolean> {
  const [first] = pieces;
  if (!first) return false;
  const evidence = gather(chat, pieces, nameOf(first));
  const setting: Setting = {
    wrapped: true,
    unseen: first.wrapper === 'comment' || first.wrapper === 'emptyTag',
    isList: listIn(pieces) !== undefined,
  };
  if (isContainer(evidence, setting, first)) return true;
  const found = namesCode(evidence.name) ? undefined : judgeInPlace(chat, pieces, evidence.name, setting);
  if (found) yield { shapes: shapesOf(first, found.pieces, found.verdict), ...found };
  // A block goes whole or not at all, so nothing is looked for inside one that was not taken.
  take(
    chat,
    pieces.filter(({ body }) => body.includes('\n')),
  );
  return false;
}

/** Parts a block's copies from a record that shares their wrapper and labels, such as a summary or a list of gains. */
function splitOffRecord(chat: Chat, pieces: readonly Wrapped[]): (readonly Wrapped[])[] {
  const records = new Set(pieces.filter((piece) => namesRecord(titleOf(piece)) || listsChanges([piece])));
  const sorts = [pieces.filter((piece) => !records.has(piece)), [...records]];
  return sorts.every((sort) => countReplies(sort) >= chat.needed) ? sorts : [pieces];
}

/** Finds the blocks in one group of wrappers. Without `single`, those of one part wait: they may be lines of a block. */
export function* findWrapped(chat: Chat, group: readonly Wrapper[], single: boolean): Generator<Candidate> {
  const [outer, inner] = outermost(group.filter((one) => !isTaken(chat, one)));
  const [first] = outer;
  if (!first || countReplies(outer) < chat.needed) return;
  if (first.wrapper === 'emptyTag' && isHtmlTag(first.open)) return;
  const isNamed = nameOf(first) !== '';
  const isReady = ({ parts, body, wrapper }: Wrapped): boolean =>
    single || parts.length > 1 || body.includes('\n') || wrapper === 'emptyTag' || listIn([{ body }]) !== undefined;
  const all = outer.map(read);
  const pieces = isNamed ? (share(all, isReady) >= HALF ? all : []) : all.filter(isReady);
  const kinds = isNamed ? [] : sortByLabels(chat, pieces).flatMap((kind) => splitOffRecord(chat, kind));
  const sorted = new Set(kinds.flat());
  const rest = pieces.filter((piece) => !sorted.has(piece));
  const lists = rest.filter(({ body }) => !isNamed && listIn([{ body }]));
  let holdsBlocks = false;
  for (const kind of [...kinds, lists, rest.filter((piece) => !lists.includes(piece))]) {
    if (countReplies(kind) >= chat.needed && (yield* findKind(chat, kind))) holdsBlocks = true;
  }
  if (holdsBlocks) yield* findWrapped(chat, inner, single);
}

import { ruleError, type PatternDraft } from '../pattern';
import { compileShape } from '../shape/compile';
import { mendShape, type BlockShape } from '../shape/shape';
import { countShared } from '../copies/sheet';
import { subtractSpans, totalLength, type Span } from '../../spans';
import type { Candidate } from './candidate';
import { isTaken, take, textOf, type Chat, type Copy } from './chat';
import { findElements } from './findElements';
import { findLine, findLines } from './findLines';
import { findWrapped, groupWrappers } from './findWrapped';
import { withFrame } from './frame';
import type { Doubt, Kind } from './judge';
import { readParts } from './parts';
import { inPlace } from './place';
import { countReplies, HALF, MOST, share } from './stats';
import { hasWords, withoutTags } from './text';
import { readWrappers } from './wrappers';

/** A pattern for one block of the chat. */
export interface Proposal extends PatternDraft {
  shape: BlockShape;
  keep_latest: number;
  kind: Kind;
  /** Stripping it is plainly safe. Otherwise `doubt` says why not. */
  selected: boolean;
  doubt?: Doubt;
  /** The number of replies matched. */
  matches: number;
}

/** More than anyone would read through. */
const MOST_PROPOSALS = 16;
/** A name must fit a row of the pattern list on a phone. */
const LONGEST_NAME = 40;
const LABELS_IN_NAME = 3;

export function matchesIn(text: string, regex: RegExp): Span[] {
  return Array.from(text.matchAll(regex), ({ 0: whole, index }) => ({ from: index, to: index + whole.length }));
}

/** Outer and larger blocks come first. Lazy, so that each finder sees what the ones before it have taken. */
function* candidates(chat: Chat): Generator<Candidate> {
  const wrappers = chat.replies.flatMap(readWrappers);
  const groups = groupWrappers(chat, wrappers);
  const isTall = (group: typeof wrappers): boolean => group.some(({ body }) => /[\n<]/.test(body));
  for (const group of groups.filter(isTall)) yield* findWrapped(chat, group, false);
  yield* findElements(chat, wrappers);
  for (const group of groups.filter((own) => !isTall(own))) yield* findWrapped(chat, group, false);
  yield* findLines(chat);
  yield* findLine(chat);
  for (const group of groups) yield* findWrapped(chat, group, true);
}

function nameOf(shape: BlockShape, { pieces }: Candidate): string {
  const isNamed = shape.form === 'wrapped' && shape.quorum === 0 && !shape.list && shape.wrapper !== 'comment';
  const own = isNamed && (shape.attribute.replace(/^\w+=\W?/, '') || shape.open);
  const first = pieces.at(-1)?.parts[0];
  const heading = first?.kind === 'title' && shape.labels.includes(first.label) && first.label;
  const name = [own, shape.titles[0], heading, shape.labels.slice(0, LABELS_IN_NAME).join(', '), first?.text].find(
    Boolean,
  );
  return Array.from(name || '…')
    .slice(0, LONGEST_NAME)
    .join('');
}

/** The text of each copy that lies outside the others. Both are in the chat's order. */
function beyond(chat: Chat, copies: readonly Copy[], others: readonly Copy[]): string[] {
  const isBefore = (one: Copy | undefined, reply: number, at: number): boolean =>
    one !== undefined && (one.reply < reply || (one.reply === reply && one.to <= at));
  let first = 0;
  return copies.map((copy) => {
    while (isBefore(others[first], copy.reply, copy.from)) first++;
    let last = first;
    while (isBefore(others[last], copy.reply, copy.to)) last++;
    const holes = others.slice(first, last + 1).filter(({ reply }) => reply === copy.reply);
    return subtractSpans([copy], holes)
      .map((span) => textOf(chat, { ...span, reply: copy.reply }))
      .join('\n');
  });
}

/** A shape with what its regex takes from the chat. */
interface Trial {
  shape: BlockShape;
  matches: Copy[];
  doubt?: Doubt;
}

/** What the regex takes beyond the copies has not been judged. A drifted copy is harmless, and anything else is not. */
function doubtAbout(chat: Chat, { pieces, verdict }: Candidate, { shape, matches }: Trial): Doubt | undefined {
  const known = new Set(shape.labels.map((label) => label.toLowerCase()));
  const extras = beyond(chat, matches, pieces);
  const strays = extras.flatMap(readParts);
  if (verdict.kind === 'state' && strays.some(({ sentence, key }) => sentence && !known.has(key))) return 'story';
  // A drifted copy stands in place of the usual one. What stands beside that one is another block.
  const holders = new Set(pieces.map(({ reply }) => reply));
  const beside = matches.filter((match, i) => holders.has(match.reply) && extras[i] === textOf(chat, match));
  return countReplies(beside) >= chat.needed ? 'unsure' : undefined;
}

/** Runs the shape's regex. Undefined when it misses the copies that it was learned from, or takes another block. */
function tryShape(chat: Chat, candidate: Candidate, bare: BlockShape): Trial | undefined {
  // The heading above a style sheet or a picture is the story's.
  const hasFrame = bare.form !== 'wrapped' || !/^(?:style|script|img)$/.test(bare.open);
  const shape = hasFrame ? withFrame(chat, bare, candidate.pieces) : bare;
  const rule = compileShape(shape);
  if (ruleError(rule)) return undefined;
  const regex = new RegExp(rule.pattern, rule.flags);
  const matches = chat.replies.flatMap((text, reply) => matchesIn(text, regex).map((span) => ({ ...span, reply })));
  const left = beyond(chat, candidate.pieces, matches);
  if (share(left, (text) => !hasWords(withoutTags(text))) < MOST) return undefined;
  if (matches.some((match) => isTaken(chat, match))) return undefined;
  return { shape, matches, doubt: doubtAbout(chat, candidate, { shape, matches }) };
}

/** The first of the candidate's shapes that takes its copies and nothing else, or else the first that takes them. */
function bestTrial(chat: Chat, candidate: Candidate): Trial | undefined {
  let doubtful: Trial | undefined;
  for (const shape of candidate.shapes) {
    const trial = tryShape(chat, candidate, shape);
    if (trial && !trial.doubt) return trial;
    doubtful ??= trial;
  }
  return doubtful;
}

function proposalOf(chat: Chat, candidate: Candidate, { shape, matches }: Trial): Proposal {
  // What a pattern for state matches out of its place is left in the story.
  const taken = candidate.verdict.kind === 'state' ? inPlace(chat, matches) : matches;
  const ofShape = doubtAbout(chat, candidate, { shape, matches: [...taken] });
  const { kind, keep, doubt = ofShape } = candidate.verdict;
  return {
    name: nameOf(shape, candidate),
    ...compileShape(shape),
    shape,
    applies_to: 'replies',
    keep_latest: keep,
    kind,
    selected: doubt === undefined,
    ...(doubt && { doubt }),
    matches: countReplies(matches),
  };
}

interface Accepted {
  proposal: Proposal;
  matches: Copy[];
}

/** Whether two proposals are one block before and after the model changed its form: the same labels, in other replies. */
function areForms(a: Accepted, b: Accepted): boolean {
  const [first = [], second = []] = [a, b].map(({ proposal }) => proposal.shape.labels.map((one) => one.toLowerCase()));
  return (
    [a, b].every(({ proposal }) => proposal.selected && proposal.kind === 'state') &&
    countShared(first, second) > Math.max(first.length, second.length) * HALF &&
    countReplies([...a.matches, ...b.matches]) === countReplies(a.matches) + countReplies(b.matches) &&
    !ruleError(joinForms(a, b).proposal)
  );
}

function joinForms(a: Accepted, b: Accepted): Accepted {
  const matches = [...a.matches, ...b.matches].sort((x, y) => x.reply - y.reply);
  const [present, former] = a.matches.at(-1) === matches.at(-1) ? [a.proposal, b.proposal] : [b.proposal, a.proposal];
  const shape = mendShape(present.shape, former.shape);
  return { proposal: { ...present, ...compileShape(shape), shape, matches: countReplies(matches) }, matches };
}

/** Proposals that do not overlap: the selected ones first, and of those the one that removes most. */
export function propose(chat: Chat): Proposal[] {
  const accepted: Accepted[] = [];
  for (const candidate of candidates(chat)) {
    const trial = bestTrial(chat, candidate);
    if (!trial) continue;
    const found = { proposal: proposalOf(chat, candidate, trial), matches: trial.matches };
    take(chat, trial.matches);
    const other = accepted.find((earlier) => areForms(earlier, found));
    if (other) Object.assign(other, joinForms(other, found));
    else accepted.push(found);
    if (accepted.length === MOST_PROPOSALS) break;
  }
  return accepted
    .sort(
      (a, b) =>
        Number(b.proposal.selected) - Number(a.proposal.selected) || totalLength(b.matches) - totalLength(a.matches),
    )
    .map(({ proposal }) => proposal);
}

import { ruleError, type PatternDraft } from '../pattern';
import { compileShape } from '../shape/compile';
import type { BlockShape } from '../shape/shape';
import { subtractSpans, totalLength, type Span } from '../../spans';
import type { Candidate } from './candidate';
import { isTaken, take, textOf, type Chat, type Copy } from './chat';
import { findElements } from './findElements';
import { findLine, findLines } from './findLines';
import { findWrapped, groupWrappers } from './findWrapped';
import { withFrame } from './frame';
import type { Doubt, Kind } from './judge';
import { readParts } from './parts';
import { countReplies, groupBy, MOST, share } from './stats';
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

const byReply = (copies: readonly Copy[]): Map<string, Copy[]> => groupBy(copies, ({ reply }) => String(reply));

/** The text of each copy that lies outside the others. */
function beyond(chat: Chat, copies: readonly Copy[], others: readonly Copy[]): string[] {
  const holes = byReply(others);
  return copies.map((copy) =>
    subtractSpans([copy], holes.get(String(copy.reply)) ?? [])
      .map((span) => textOf(chat, { ...span, reply: copy.reply }))
      .join('\n'),
  );
}

/** Runs the shape's regex, and checks it against the copies that it was learned from. */
function verify(chat: Chat, candidate: Candidate, shape: BlockShape): { matches: Copy[]; doubt?: Doubt } | undefined {
  const rule = compileShape(shape);
  if (ruleError(rule)) return undefined;
  const regex = new RegExp(rule.pattern, rule.flags);
  const matches = chat.replies.flatMap((text, reply) => matchesIn(text, regex).map((span) => ({ ...span, reply })));
  const left = beyond(chat, candidate.pieces, matches);
  if (share(left, (text) => !hasWords(withoutTags(text))) < MOST) return undefined;
  if (matches.some((match) => isTaken(chat, match))) return undefined;
  // What the regex takes beyond the copies has not been judged. A drifted copy is harmless, and a sentence is not.
  const strays = beyond(chat, matches, candidate.pieces).flatMap(readParts);
  const known = new Set(shape.labels.map((label) => label.toLowerCase()));
  const takesStory =
    strays.some(({ sentence, key }) => sentence && !known.has(key)) && candidate.verdict.kind === 'state';
  return { matches, doubt: takesStory ? 'story' : undefined };
}

/** Proposals that do not overlap: the selected ones first, and of those the one that removes most. */
export function propose(chat: Chat): Proposal[] {
  const accepted: { proposal: Proposal; size: number }[] = [];
  for (const candidate of candidates(chat)) {
    const { pieces, verdict } = candidate;
    for (const bare of candidate.shapes) {
      // The heading above a style sheet or the model's reasoning is the story's.
      const shape =
        verdict.kind === 'extra' && bare.form === 'wrapped' && /^(?:style|script|img)$/.test(bare.open)
          ? bare
          : withFrame(chat, bare, pieces);
      const trial = verify(chat, candidate, shape);
      if (!trial) continue;
      take(chat, trial.matches);
      const doubt = verdict.doubt ?? trial.doubt;
      const proposal: Proposal = {
        name: nameOf(shape, candidate),
        ...compileShape(shape),
        shape,
        applies_to: 'replies',
        keep_latest: verdict.keep,
        kind: verdict.kind,
        selected: doubt === undefined,
        ...(doubt && { doubt }),
        matches: countReplies(trial.matches),
      };
      accepted.push({ proposal, size: totalLength(trial.matches) });
      break;
    }
    if (accepted.length === MOST_PROPOSALS) break;
  }
  return accepted
    .sort((a, b) => Number(b.proposal.selected) - Number(a.proposal.selected) || b.size - a.size)
    .map(({ proposal }) => proposal);
}

import { ruleError } from '../pattern';
import { totalLength, type Span } from '../../spans';
import { isTaken, type Candidate, type Chat, type Copy } from './chat';
import { hasWords, withoutTags } from './lines';
import { findRuns } from './runs';
import { findSingleLines } from './singleLines';
import { FLAGS } from './source';
import { countReplies, share } from './stats';
import { findWrapped, groupWrappers } from './wrapped';

export interface Proposal {
  name: string;
  pattern: string;
  flags: string;
  keep_latest: number;
  /** The number of replies matched. */
  matches: number;
}

const MOST_PROPOSALS = 12;

export function matchesIn(text: string, regex: RegExp): Span[] {
  return Array.from(text.matchAll(regex), ({ 0: whole, index }) => ({ from: index, to: index + whole.length }));
}

/** Lazy, so that each finder sees what the candidates accepted before it have taken. */
function* candidates(chat: Chat): Generator<Candidate> {
  const wrappers = groupWrappers(chat);
  yield* findWrapped(chat, wrappers, true);
  yield* findRuns(chat);
  yield* findSingleLines(chat);
  yield* findWrapped(chat, wrappers, false);
}

/** The candidate's matches, if it removes the copies that it was made from and nothing that is already taken. */
function verify(chat: Chat, { pattern, copies }: Candidate): Copy[] | undefined {
  if (ruleError({ pattern, flags: FLAGS })) return undefined;
  const regex = new RegExp(pattern, FLAGS);
  const found = chat.replies.map((text, reply) => matchesIn(text, regex).map((span) => ({ ...span, reply })));
  const removed = ({ reply, from, to }: Copy): boolean => {
    const text = chat.replies[reply] ?? '';
    const match = found[reply]?.find((span) => span.to > from && span.from < to);
    return !!match && !hasWords(withoutTags(text.slice(from, match.from) + text.slice(match.to, to)));
  };
  const matches = found.flat();
  return share(copies, removed) >= 0.6 && !matches.some((match) => isTaken(chat, match)) ? matches : undefined;
}

/** Proposals that do not overlap, the one that removes most first. */
export function propose(chat: Chat): Proposal[] {
  const accepted: { proposal: Proposal; size: number }[] = [];
  for (const candidate of candidates(chat)) {
    const matches = verify(chat, candidate);
    if (!matches) continue;
    for (const { reply, from, to } of matches) chat.taken[reply]?.fill(1, from, to);
    const { name, pattern, reasoning } = candidate;
    accepted.push({
      proposal: { name, pattern, flags: FLAGS, keep_latest: reasoning ? 0 : 1, matches: countReplies(matches) },
      size: totalLength(matches),
    });
    if (accepted.length === MOST_PROPOSALS) break;
  }
  return accepted.sort((a, b) => b.size - a.size).map(({ proposal }) => proposal);
}

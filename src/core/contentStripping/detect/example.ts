import { t } from '../../i18n';
import { removeSpans } from '../../spans';
import { readChat } from './chat';
import { sourceForm, visible } from './locate';
import { matchesIn, propose, type Proposal } from './propose';
import { repliesToLearnFrom } from './sample';
import { HALF, share } from './stats';

/** Several times the largest HTML panel that cards print. More is a mistaken paste. */
const LONGEST_EXAMPLE = 20_000;

function strip(text: string, { pattern, flags }: Proposal): string {
  return removeSpans(text, matchesIn(text, new RegExp(pattern, flags)));
}

/**
 * Makes a pattern from one block that the user selected on screen or pasted. Other copies in the replies refine it,
 * but none is needed. Throws the reason when no safe pattern can be made.
 */
export function patternFromExample(example: string, replies: readonly string[]): Proposal {
  if (example.trim() === '') throw new Error(t`Select or paste one status block first.`);
  if (example.length > LONGEST_EXAMPLE) {
    throw new Error(t`The example has ${example.length} characters; the limit is ${LONGEST_EXAMPLE}.`);
  }
  const source = sourceForm(example.trim(), replies);
  const covers = (proposal: Proposal): boolean => {
    const rest = strip(source, proposal);
    return rest !== source && visible(rest) === '';
  };
  const detected = propose(readChat(repliesToLearnFrom(replies), [], false)).find(covers);
  if (detected) return detected;

  const proposals = propose(readChat([source], [], true));
  const proposal = proposals.find(covers);
  if (!proposal) {
    throw new Error(
      proposals.length > 0
        ? t`This text holds more than one block, or story as well. Select one block and nothing else.`
        : t`This text has no labels, tags or brackets that tell it from story, so a pattern for it could remove story.`,
    );
  }
  const matched = replies.filter((reply) => strip(reply, proposal) !== reply);
  if (matched.length > 1 && share(matched, (reply) => visible(strip(reply, proposal)) === '') > HALF) {
    throw new Error(t`A pattern for this text would remove whole replies. Select only the status block.`);
  }
  return { ...proposal, matches: matched.length };
}

/** The blocks of one reply that the user pointed at, whether or not they recur. None is selected. */
export function blocksInReply(reply: string): Proposal[] {
  const proposals = reply.length > LONGEST_EXAMPLE ? [] : propose(readChat([reply], [], true));
  return proposals.map((proposal) => ({ ...proposal, selected: false, doubt: proposal.doubt ?? 'single' }));
}

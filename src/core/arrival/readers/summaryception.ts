import * as v from 'valibot';
import type { ChatMessage } from '../../chat/message';
import type { Range } from '../../chat/range';
import { isRecord } from '../../stored/repair';
import { indexesIn, wordsOf, type ForeignChat, type Summary } from '../summary';

const TurnRange = v.tuple([v.number(), v.number()]);

/** Only a merged snippet lacks a range. */
interface Snippet {
  text: string;
  range: Range | undefined;
}

function snippetsIn(stored: unknown): Snippet[] {
  const layers: unknown[] = isRecord(stored) && Array.isArray(stored.layers) ? stored.layers : [];
  // The deepest layer holds the oldest part of the story.
  return layers
    .toReversed()
    .flat()
    .filter(isRecord)
    .map(({ text, turnRange }) => ({
      text: wordsOf(text),
      range: v.is(TurnRange, turnRange) ? { from: turnRange[0], to: turnRange[1] } : undefined,
    }))
    .filter(({ text }) => text !== '');
}

const isGhosted = (message: ChatMessage | undefined): boolean => message?.extra?.sc_ghosted === true;

/**
 * Deleting messages moves the hidden ones, but not the tool's ranges, which then reach into messages that it never read.
 * They are cut back to the last hidden one. A range past the chat's end stays, to be refused.
 */
function afterDeletions(snippets: Snippet[], stored: unknown, messages: readonly ChatMessage[]): Snippet[] {
  const noted: unknown[] = isRecord(stored) && Array.isArray(stored.ghostedIndices) ? stored.ghostedIndices : [];
  const last = messages.findLastIndex(isGhosted);
  if (last < 0 || !noted.some((index) => typeof index === 'number' && index > last)) return snippets;
  return snippets.map(({ text, range }) => ({
    text,
    range:
      range && range.to < messages.length ? { from: Math.min(range.from, last), to: Math.min(range.to, last) } : range,
  }));
}

/**
 * Summaryception keeps layers of snippets in the chat's metadata, and hides what it has summarised. Merged snippets
 * that stand in a row all get the gap between their neighbours, since only their joint range is known.
 */
export function readSummaryception({ messages, metadata }: ForeignChat): Summary[] {
  const stored = metadata.summaryception;
  const snippets = afterDeletions(snippetsIn(stored), stored, messages);
  const inChat = ({ from, to }: Range): number[] =>
    indexesIn({ from: Math.max(0, from), to: Math.min(to, messages.length - 1) });
  return snippets.map(({ text, range }, i): Summary => {
    const hiddenByOthers = (index: number): boolean =>
      Boolean(messages[index]?.is_system) && !isGhosted(messages[index]);
    if (range) return { text, ...range, missed: inChat(range).filter(hiddenByOthers) };
    const before = snippets.slice(0, i).findLast((other) => other.range)?.range;
    const after = snippets.slice(i).find((other) => other.range)?.range;
    const from = before ? before.to + 1 : 0;
    // `summarizedUpTo` also moves when the user skips a backlog, so the last hidden message is the better bound.
    const to = after ? after.from - 1 : messages.findLastIndex(isGhosted);
    if (to < from) return { text, ...(before ?? after ?? { from: 0, to: 0 }) };
    const gap = inChat({ from, to });
    const wasHidden = gap.some((index) => isGhosted(messages[index]));
    return { text, from, to, missed: gap.filter(wasHidden ? (index) => !isGhosted(messages[index]) : hiddenByOthers) };
  });
}

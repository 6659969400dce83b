// From another tool's summaries to chapters.
import type { ChatMessage } from '../chat/message';
import { overlaps, type Range } from '../chat/range';
import { hashText } from '../hash';
import { t } from '../i18n';
import { LONGEST_FACT, toOneLine } from '../memory/facts';
import { tieTo } from '../memory/placement';
import { hasMessages, isPrologue, type PlacedChapter, type Memory } from '../memory/tree';
import { shortened } from '../shortened';
import type { Chapter } from '../stored/recaps';
import { estimateTokens } from '../tokens';
import { indexesIn, TOOL_NAMES, type ForeignChat, type Summary, type Tool } from './summary';

/**
 * The summaries whose messages the chat has. A branch lacks its parent's later ones. In any other chat a range past the
 * end means that messages were deleted, and then none of the tool's ranges can be trusted: this throws.
 */
export function withinChat(
  tool: Tool,
  summaries: readonly Summary[],
  { messages, isBranch }: Pick<ForeignChat, 'messages' | 'isBranch'>,
): Summary[] {
  const name = TOOL_NAMES[tool];
  return summaries.filter(({ from, to }) => {
    if (!Number.isInteger(from) || !Number.isInteger(to) || from < 0 || from > to)
      throw new Error(t`${name} has a summary with the damaged range ${from}-${to}. Nothing was adopted.`);
    if (to < messages.length || isBranch) return to < messages.length;
    throw new Error(
      t`${name} has a summary of messages ${from}-${to}, past this chat's end at ${messages.length - 1}. Messages were deleted, or the summary is of another chat. Correct or remove it in ${name}. Nothing was adopted.`,
    );
  });
}

/** One chapter's worth of summaries: `count` of them. */
export interface Adoptee extends Summary {
  count: number;
}

/** Chapters cannot overlap. A summary that reaches further than the last starts after it, and any other joins it. */
export function withoutOverlaps(summaries: readonly Summary[]): Adoptee[] {
  const apart: Adoptee[] = [];
  for (const summary of summaries.toSorted((a, b) => a.from - b.from)) {
    const last = apart.at(-1);
    if (last && summary.to <= last.to) {
      const alsoMissed = new Set(summary.missed);
      last.missed = last.missed?.filter((index) => index < summary.from || index > summary.to || alsoMissed.has(index));
      last.text += `\n${summary.text}`;
      last.count++;
    } else apart.push({ ...summary, from: Math.max(summary.from, (last?.to ?? -1) + 1), count: 1 });
  }
  return apart;
}

/**
 * A compaction that comes before the adoption passes over what the tool has hidden. Its chapter gives way if it did not
 * read most of the messages that summaries tell of.
 */
function givingWay(chapters: readonly PlacedChapter[], adoptees: readonly Adoptee[]): PlacedChapter[] {
  const blind = chapters.filter(({ recap }) => countPassedOver(recap) > 0);
  if (blind.length === 0) return [];
  const told = new Set(adoptees.flatMap(indexesIn));
  for (const index of adoptees.flatMap(({ missed = [] }) => missed)) told.delete(index);
  return blind.filter((chapter) => {
    const shared = indexesIn(chapter).filter((index) => told.has(index));
    return shared.filter((index) => chapter.recap.unread[index - chapter.from] === 'system').length * 2 > shared.length;
  });
}

/** How many messages a chapter by the model did not read because they were hidden. */
export const countPassedOver = ({ adopted, edited, unread }: Chapter): number =>
  adopted || edited ? 0 : Object.values(unread).filter((reason) => reason === 'system').length;

export interface Additions {
  fresh: Adoptee[];
  /** The ids of the chapters whose place they take. */
  replaced: string[];
}

/** What the memory lacks: of each summary, the messages after the last one that has a chapter which stays. */
export function notYetTold(adoptees: readonly Adoptee[], memory: Memory): Additions {
  // A deletion moves Winnow's chapters but not the tool's ranges, so the text is what tells that one was adopted.
  // It may also be in the prologue: a chat that continues another has the same lorebook.
  const adopted = new Set(
    memory.chapters.flatMap(({ recap }) => (recap.adopted ? (recap.original ?? recap.text) : [])),
  );
  const unknown = adoptees.filter(({ from, to, text }) => from === to || !adopted.has(text));
  const own = memory.chapters.filter((chapter) => hasMessages(chapter) && !isPrologue(chapter));
  const yielding = new Set(givingWay(own, unknown));
  const chapters = own.filter((chapter) => !yielding.has(chapter));
  let next = 0;
  const fresh = unknown.flatMap((adoptee) => {
    while ((chapters[next]?.from ?? Infinity) <= adoptee.to) next++;
    const from = Math.max(adoptee.from, (chapters[next - 1]?.to ?? -1) + 1);
    return from > adoptee.to ? [] : { ...adoptee, from };
  });
  const replaced = [...yielding].filter((chapter) => fresh.some((adoptee) => overlaps(adoptee, chapter)));
  return { fresh, replaced: replaced.map(({ recap }) => recap.id) };
}

/** What an adopted chapter says, before it is tied to its messages. */
export type Telling = Range & Pick<Chapter, 'text' | 'unread' | 'title' | 'edited' | 'suggestions'>;

export function tellingOf({ text, from, to, title, edited, remembered, missed = [] }: Summary): Telling {
  return {
    text,
    from,
    to,
    // With this reason, a message that is not hidden stays in the request.
    unread: Object.fromEntries(missed.filter((index) => index >= from).map((index) => [index - from, 'system'])),
    ...(title && { title }),
    ...(edited && { edited }),
    ...(remembered && { suggestions: [shortened(toOneLine(text), LONGEST_FACT)] }),
  };
}

export function adoptedChapter(id: string, tool: Tool, telling: Telling, chat: readonly ChatMessage[]): Chapter {
  const tie = tieTo(chat, telling);
  return {
    id,
    level: 'chapter',
    adopted: tool,
    ...telling,
    ...tie,
    // The tokenizer takes a request for each text, and there may be hundreds.
    tokens: estimateTokens(telling.text),
    hash: hashText(tie.prints ?? ''),
    // The other tool had put the summary in the messages' place already.
    live: true,
  };
}

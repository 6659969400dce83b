import { notYetTold, tellingOf, withinChat, withoutOverlaps } from '../../core/arrival/adoption';
import { bundlesOf, MOST_SINGLE_LINES } from '../../core/arrival/lines';
import { READERS } from '../../core/arrival/readers';
import { lorebookNames } from '../../core/arrival/readers/memoryBooks';
import { TOOLS, type ForeignChat, type Summary, type Tool } from '../../core/arrival/summary';
import { applyEdits } from '../../core/chat/slots';
import type { ChatMessage } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { withChapters } from '../../core/memory/recapEdits';
import { checkMemory, prepareCheck } from '../../core/memory/validity';
import { unseenEdits } from '../../core/story/unseen';
import { mayKnow } from '../../core/story/audience';
import { sum } from '../../core/tokens';
import type { Session } from '../kernel/session';
import { dateChapters } from '../memory/dates';
import { checkedMemory } from '../memory/records';
import type { Running } from '../kernel/queue';
import { assertOpen } from '../kernel/store';
import { chaptersOf, tellBundles } from '../memory/freeChapters';

/** What one tool has stored for a chat, and that chat as it was read. */
interface Found {
  tool: Tool;
  summaries: Summary[];
  foreign: ForeignChat;
}

export interface Adoption {
  /** Null when no tool has stored anything. */
  source: Tool | null;
  /** How many summaries became part of the memory. */
  adopted: number;
  /** How many of those the user had told the tool to remember. */
  remembered: number;
}

export const lorebooksOf = (session: Session): string[] =>
  lorebookNames(session.chat.metadata(), session.host.settingsOf('STMemoryBooks'), session.chat.owner);

/** The tools that have summaries of this chat, the one with the most to tell first. */
async function findSummaries(session: Session, tools: readonly Tool[]): Promise<Found[]> {
  const { chat } = session;
  const { host } = session;
  assertOpen(chat);
  const books = lorebooksOf(session);
  const foreign: ForeignChat = {
    name: chat.id,
    isBranch: chat.parent !== undefined,
    messages: [...chat.messages],
    metadata: chat.metadata(),
    lorebooks: () => Promise.all(books.map((name) => host.lorebook(name))),
    hash: (text) => host.stringHash(text),
    pace: host.pacer(),
  };
  const found: Found[] = [];
  for (const tool of tools) found.push({ tool, summaries: await READERS[tool](foreign), foreign });
  const size = ({ summaries }: Found): number => sum(summaries.map(({ text }) => text.length));
  return found.filter(({ summaries }) => summaries.length > 0).sort((a, b) => size(b) - size(a));
}

/** How many of a tool's summaries the memory lacks. */
export interface Adoptable {
  tool: Tool;
  count: number;
  /** False when one reaches past the chat's end, so that adopting would be refused. */
  fits: boolean;
}

export async function adoptable(session: Session): Promise<Adoptable[]> {
  const found = await findSummaries(session, TOOLS);
  if (found.length === 0) return [];
  const memory = await checkedMemory(session);
  return found
    .map(({ tool, summaries, foreign: { isBranch, messages } }) => {
      const within = summaries.filter(({ to }) => to < messages.length);
      const { fresh } = notYetTold(withoutOverlaps(isBranch ? within : summaries), memory);
      return {
        tool,
        fits: isBranch || within.length === summaries.length,
        count: sum(fresh.map(({ count }) => count)),
      };
    })
    .filter(({ count }) => count > 0);
}

/** A summary that only some members get becomes a mark on its messages, which the chapter and all else then follow. */
function markUnseen(session: Session, summaries: readonly Summary[], messages: readonly ChatMessage[]): void {
  for (const member of session.rules().company?.members ?? []) {
    const unknown = summaries.filter(({ audience }) => !mayKnow(member, audience));
    for (const { from, to, missed } of unknown) {
      const told = messages.slice(from, to + 1).filter((_, offset) => !missed?.includes(from + offset));
      applyEdits(told.flatMap((message) => unseenEdits(message, member, true)));
    }
  }
}

async function store(session: Session, { tool, summaries, foreign }: Found, { signal }: Running): Promise<Adoption> {
  const { chat } = session;
  const { messages, pace } = foreign;
  await prepareCheck(session.state(), messages, pace);
  const memory = checkMemory(session.state(), messages, session.rules());
  const apart = withoutOverlaps(summaries);
  await pace();
  const { fresh, replaced } = notYetTold(apart, memory);
  await pace();
  let tellings = fresh.map(tellingOf);
  await pace();
  if (tool === 'qvink' && fresh.length > MOST_SINGLE_LINES)
    tellings = await tellBundles(session, bundlesOf(tellings, memory, messages), messages, signal);
  const chapters = await chaptersOf(session, tool, tellings, messages);
  await prepareCheck({ chapters, merged: [] }, messages, pace);
  signal.throwIfAborted();
  if (chapters.length > 0) {
    markUnseen(session, fresh, messages);
    await session.store.keepState(
      chat,
      withChapters(checkMemory(session.state(), messages, session.rules()), messages, chapters, replaced),
    );
    await pace();
    await session.attempt(() => dateChapters(session));
    await pace();
    await session.store.saveState(chat, {}, signal);
  }
  const remembered = fresh.filter((summary) => summary.remembered).length;
  return { source: tool, adopted: sum(fresh.map(({ count }) => count)), remembered };
}

/** Turns another tool's summaries into chapters, with no model call. Without `tool`, of the one that has the most. */
export async function adopt(session: Session, tool?: Tool): Promise<Adoption> {
  const { chat } = session;
  await session.store.restored(chat);
  const [found] = await findSummaries(session, tool ? [tool] : TOOLS);
  assertOpen(chat);
  if (!found) return { source: tool ?? null, adopted: 0, remembered: 0 };
  const checked = { ...found, summaries: withinChat(found.tool, found.summaries, found.foreign) };
  // In the queue, so that no compaction is writing chapters for the same messages.
  return session.queue.add({
    type: 'generate_scene_recap',
    title: t`Adopting summaries`,
    run: (running) => store(session, checked, running),
  });
}

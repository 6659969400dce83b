// Links the open chat to another of its character or group, and takes a link away.
import { v4 as uuid } from 'uuid';
import { asPrologue } from '../../core/arrival/prologue';
import { carriedRecaps } from '../../core/arrival/sequel';
import { formatRange } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { hasMessages, isCurrent } from '../../core/memory/tree';
import { linksOf, untoldRecaps, withEarlierChat, type ChatLink } from '../../core/recall/links';
import { oldChatOf } from '../arrival/wholeStory';
import type { Session } from '../kernel/session';
import { assertOpen } from '../kernel/store';
import { EarlierChat } from './earlierChat';
import { followLink, otherChats, type EarlierChats } from './earlierChats';
import { carryLedger, withEarlierEdits } from '../../core/ledger/carry';

export const linkedNames = (session: Session): string[] => session.state().links.map(({ name }) => name);

const asName = (typed: string): string => typed.trim().replace(/\.jsonl$/, '');

/** Adds a chat to `story` after the chats that it is linked to itself. Throws if one of them is the open chat. */
async function gather(
  session: Session,
  link: ChatLink,
  names: string[],
  story: Map<string, EarlierChat>,
  path: string[],
): Promise<void> {
  const found = await followLink(session, link, names);
  if (found?.link.name === session.chat.id)
    throw new Error(t`"${path[0] ?? ''}" already has this chat as an earlier one, so the link would make a circle.`);
  if (!found || story.has(found.link.name) || path.includes(found.link.name)) return;
  const chat = new EarlierChat(session, found.link, found.file);
  if (!session.store.isWritable(chat.chat))
    throw new Error(t`"${found.link.name}" comes from a newer Winnow. Update Winnow.`);
  for (const earlier of linksOf(chat.state())) await gather(session, earlier, names, story, [...path, found.link.name]);
  story.set(found.link.name, chat);
}

function endOf({ host, chat }: EarlierChat): number {
  const last = chat.messages.at(-1);
  return last ? host.sentAt(last) : NaN;
}

/**
 * Makes another chat an earlier one of the open chat, together with its own earlier chats. Its current recaps come as a
 * prologue, unless the memory has them already.
 */
export async function linkChat(session: Session, earlier: EarlierChats, typed: string): Promise<void> {
  const { store, chat, host } = session;
  const name = asName(typed);
  if (name === chat.id) throw new Error(t`A chat cannot be linked to itself.`);
  const others = await otherChats(session);
  if (!others.includes(name)) throw new Error(t`This character or group has no chat named "${name.slice(0, 80)}".`);
  await store.restored(chat);
  const known = await earlier.all();
  const story = new Map<string, EarlierChat>();
  await gather(session, { name, print: '' }, [...others, chat.id], story, []);
  assertOpen(chat);
  const linked = story.get(name);
  if (!linked) return;

  const state = session.state();
  const added = [...story.values()].filter(({ link }) => !linkedNames(session).includes(link.name));
  const next = known.find((other) => endOf(other) > endOf(linked));
  const at = next ? linkedNames(session).indexOf(next.link.name) : state.links.length;
  const links = state.links.toSpliced(at, 0, ...added.map(({ link }) => link));
  const memory = linked.memory();
  const carried = carryLedger(carriedRecaps(memory, oldChatOf(linked)), linked.state());
  const prologue = asPrologue(untoldRecaps(carried.recaps, state), uuid);
  const recaps = withEarlierChat(state, prologue, at > 0);
  const last = prologue.chapters.at(-1);
  const between = recaps.chapters
    .slice(last && recaps.chapters.indexOf(last) + 1)
    .filter((chapter) => chapter.prologue);
  await store.saveState(chat, { links, ...recaps, ...withEarlierEdits(state, carried.edits, between) });

  const leftOut = memory.chapters.filter((each) => hasMessages(each) && !isCurrent(each)).map(formatRange);
  if (leftOut.length > 0)
    host.notify(
      'warning',
      t`The recaps of messages ${leftOut.join(', ')} of "${name}" are out of date, so they were left out. Repair them there, and link it again.`,
    );
}

/** The recaps that came with the chat stay, since the user may have edited them here. */
export async function unlinkChat(session: Session, earlier: EarlierChats, typed: string): Promise<void> {
  // Reading the chats brings their names up to date.
  await earlier.all();
  const name = asName(typed);
  if (!linkedNames(session).includes(name)) throw new Error(t`This chat is not linked to "${name.slice(0, 80)}".`);
  await session.store.saveState(session.chat, { links: session.state().links.filter((link) => link.name !== name) });
}

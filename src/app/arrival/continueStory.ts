import { v4 as uuid } from 'uuid';
import { asPrologue } from '../../core/arrival/prologue';
import {
  carriedMessage,
  carriedMetadata,
  currentBlockHolders,
  lastExchange,
  sequelName,
} from '../../core/arrival/sequel';
import { indexesIn } from '../../core/arrival/summary';
import { printOf } from '../../core/chat/fingerprint';
import { textOf, type ChatMessage } from '../../core/chat/message';
import { hasMark } from '../../core/chat/notes';
import { formatRange, type Range } from '../../core/chat/range';
import { describeError } from '../../core/errors';
import { hashText } from '../../core/hash';
import { t } from '../../core/i18n';
import type { LedgerEdits } from '../../core/stored/ledger';
import { absentAt, type Member } from '../../core/story/audience';
import { visibility } from '../../core/story/visibility';
import type { Session } from '../kernel/session';
import { subjectNames, ledgerOf } from '../ledger/lines';
import { compactNow } from '../memory/compact';
import { announce } from '../memory/estimate';
import type { Recapper } from '../memory/recapper';
import { checkedMemory } from '../memory/records';
import { Work } from '../memory/work';
import { Cancelled, type OpenChat } from '../kernel/ports';
import { matchOutgoing } from '../request/outgoing';
import { assertOpen } from '../kernel/store';
import type { Arrival } from './arrival';
import { toolToAdopt } from './offers';
import { tellWholeStory, untoldBefore, oldChatOf } from './wholeStory';
import { carryLedger } from '../../core/ledger/carry';

async function freeName({ host, chat }: Session, wanted: string): Promise<string> {
  // On Windows and macOS, two names that differ in case are one file.
  const taken = new Set([chat.id, ...(await host.chatNames())].map((name) => name.toLowerCase()));
  const isTaken = (name: string): boolean => taken.has(name.toLowerCase());
  const asked = wanted.trim() || sequelName(chat.id, isTaken);
  const name = await host.asChatName(asked);
  if (name === '') throw new Error(t`A chat cannot be named "${asked.slice(0, 40)}".`);
  if (isTaken(name)) throw new Error(t`There is already a chat named "${name}".`);
  return name;
}

/** The pins, the messages that hold a current block, and those of `untold`, which the prologue does not tell of. */
async function carriedMessages(session: Session, untold: readonly Range[]): Promise<ChatMessage[]> {
  const messages = [...session.chat.messages];
  const rules = session.rules();
  const isBarred = (message: ChatMessage): boolean => visibility(message, rules).history !== undefined;
  const texts = messages.map((message) => (isBarred(message) ? undefined : textOf(message)));
  const { outgoing, patterns } = await matchOutgoing(session, session.patterns(), messages, texts);
  // A member who missed the newest block has an older one as the current.
  const seenBy = ({ avatar }: Member): typeof outgoing =>
    outgoing.map((each, i) =>
      messages[i] && absentAt(messages[i], rules.company).includes(avatar) ? undefined : each,
    );
  const views = [outgoing, ...(rules.company?.members.map(seenBy) ?? [])];
  const holders = new Set(views.flatMap((seen) => currentBlockHolders(messages, seen, patterns)));
  const asTheyAre = new Set(untold.flatMap(indexesIn));
  return messages.flatMap((message, index) =>
    !isBarred(message) && (asTheyAre.has(index) || holders.has(index) || hasMark(message, 'pin'))
      ? carriedMessage(message, !asTheyAre.has(index))
      : [],
  );
}

/** Names the user's ledger lines that hold in this chat, and that a chapter written for the new one has replaced. */
function ownLinesReplaced(session: Session, carried: LedgerEdits): string[] {
  const names = subjectNames(session);
  const standing = new Set(carried.own_lines.map((line) => names.keyOf(line)));
  const own = new Set(session.state().own_lines.map((line) => names.keyOf(line)));
  return ledgerOf(session)
    .filter(({ author, key }) => author === 'user' && own.has(key) && !standing.has(key))
    .map(({ subject, topic }) => `${subject} (${topic})`);
}

/** The chapters that were written for the new chat may have put its memory over the budget. */
async function mergeToBudget(recapper: Recapper): Promise<void> {
  const { session } = recapper;
  const budget = await recapper.memoryBudget();
  if (new Work(session).merge({ budget, room: Infinity }, false)) await compactNow(recapper, { unasked: true });
}

function refuseWhileGenerating({ host }: Session): void {
  if (host.isGenerating())
    throw new Error(t`Wait for the reply to end, or stop it, before you continue in a new chat.`);
}

/** The new chat would lack the turns that were played elsewhere. */
async function refuseStaleCopy(chat: OpenChat): Promise<void> {
  const isStale = await chat.isStale().catch((cause: unknown) => {
    throw new Error(t`The new chat could not be made: ${describeError(cause)}. This chat is as it was.`, { cause });
  });
  if (isStale)
    throw new Error(t`This chat was changed in another tab or on another device. Reload it, and then continue.`);
}

/**
 * Opens a new chat that goes on where the open one ends, and resolves to its name. Nothing is written until all of it is
 * ready, and nothing at all to the old chat.
 * @param open Read anew once the new chat is open, for the features of that one.
 */
export async function continueStory(open: { readonly arrival: Arrival }, wanted = '', quiet = false): Promise<string> {
  const { arrival } = open;
  const { session } = arrival;
  const { chat } = session;
  if (chat.messages.length === 0) throw new Error(t`This chat has no messages.`);
  if (!session.store.isWritable(chat))
    throw new Error(
      t`This chat's memory comes from a newer Winnow, so this one will not use or change it. Update Winnow.`,
    );
  refuseWhileGenerating(session);
  await freeName(session, wanted);
  await refuseStaleCopy(chat);
  await session.store.restored(chat);
  assertOpen(chat);
  await arrival.recapper.scheduler.underWay?.catch(() => undefined);

  const memory = await checkedMemory(session);
  const all = (): Range => ({ from: 0, to: chat.messages.length - 1 });
  const before = await readAll(session);
  const exchange = { ...all(), from: lastExchange(chat.messages) };
  const untold = untoldBefore(memory, oldChatOf(session), exchange.from);
  const consent = quiet ? {} : await announce(arrival.recapper, untold.scenes, true);
  if (!consent) throw new Cancelled(t`Cancelled.`);
  const { recaps, failed } = await session.queue.add({
    type: 'generate_scene_recap',
    title: t`Recapping for the new chat`,
    run: (running) => tellWholeStory(arrival, untold, { ...running, ...consent }),
  });
  const messages = await carriedMessages(session, [...failed, exchange]);
  const name = await freeName(session, wanted);

  const after = await readAll(session);
  assertOpen(chat);
  refuseWhileGenerating(session);
  if (after !== before)
    throw new Error(t`The chat changed meanwhile, so no new one was made. Try again: the finished recaps are kept.`);
  const carried = carryLedger(recaps, session.state());
  const metadata = carriedMetadata(chat.metadata(), session.state(), oldChatOf(session), name, {
    ...asPrologue(carried.recaps, uuid),
    ...carried.edits,
  });
  const tool = toolToAdopt(arrival);
  const replaced = ownLinesReplaced(session, carried.edits);
  await session.host.startChat({ name, metadata, messages });
  if (replaced.length > 0)
    session.host.notify(
      'warning',
      t`The last chapters changed your ledger lines about ${replaced.join(', ')}. Your values stay in their history.`,
    );
  if (tool)
    session.host.notify('warning', t`The summaries by ${tool} were not adopted, so they stay with the old chat.`);
  if (untold.dropped.length > 0)
    session.host.notify(
      'warning',
      t`The recaps of messages ${untold.dropped.map(formatRange).join(', ')} were out of date, so they stay with the old chat. The new ones tell only of messages that are not hidden or skipped.`,
    );
  if (failed.length > 0)
    session.host.notify(
      'warning',
      t`Messages ${failed.map(formatRange).join(', ')} could not be recapped, so the new chat has them as they are.`,
    );
  await session.attempt(() => mergeToBudget(open.arrival.recapper));
  return name;
}

/** A hash of the whole chat, and of what may be seen of it. It is read in slices, so that it does not hold the page. */
async function readAll(session: Session): Promise<string> {
  const [rules, pace] = [session.rules(), session.host.pacer()];
  const parts: string[] = [];
  for (const message of [...session.chat.messages]) {
    parts.push(
      `${printOf(message)} ${Object.values(visibility(message, rules)).join()} ${absentAt(message, rules.company).join()}`,
    );
    await pace();
  }
  return hashText(parts.join());
}

// What Winnow asks and says in a chat that has another tool's summaries, or many hidden messages.
import { countPassedOver } from '../../core/arrival/adoption';
import { TOOL_NAMES, type Tool } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import { countHiddenStory, MUCH_HIDDEN } from '../../core/memory/barred';
import { sum } from '../../core/tokens';
import type { Session } from '../kernel/session';
import { compactNow } from '../memory/compact';
import { reviewMemory } from '../memory/review';
import { Work } from '../memory/work';
import { adopt, adoptable, type Adoption } from './adopt';
import type { Arrival } from './arrival';
import { tellOfDoubles } from './doubles';

export const countHidden = (session: Session): number =>
  countHiddenStory(session.chat.messages, session.rules().company);

/** A toast outlives its chat, and its button must not act on the next. */
function offer(session: Session, text: string, label: string, accept: () => Promise<unknown>): void {
  session.host.offer(text, label, () => {
    if (session.chat.isOpen()) void session.attempt(accept);
  });
}

export async function includeHidden(arrival: Arrival, include: boolean): Promise<void> {
  const { session } = arrival;
  const asked = [...new Set([...session.state().asked, 'hidden'])];
  await session.store.saveState(session.chat, { include_hidden: include, hidden_answered: true, asked });
  // Chapters that passed over hidden messages may now read them, or the other way round.
  if (session.chat.isOpen()) await reviewMemory(arrival.recapper);
}

/** Asks whether hidden messages are history, if there are many and the user has not been asked. */
export function offerHidden(arrival: Arrival): void {
  const { session } = arrival;
  const { chat, store } = session;
  if (!chat.isOpen() || !store.isWritable(chat)) return;
  const { asked, include_hidden, enabled } = session.state();
  if (!enabled || include_hidden || asked.includes('hidden')) return;
  const hidden = countHidden(session);
  if (hidden < MUCH_HIDDEN) return;
  store.changeState(chat, { asked: [...asked, 'hidden'] });
  const text = t`${hidden} messages of this chat are hidden. Should Winnow recap and recall them as part of the story? They stay hidden.`;
  offer(session, text, t`Recap and recall them`, () => includeHidden(arrival, true));
}

/** What an adoption has brought, in words. `holes` counts the messages between its chapters that have no recap. */
export function describeAdoption(
  session: Session,
  { source, adopted, remembered }: Adoption,
): { text: string; holes: number } {
  if (!source || adopted === 0) return { text: t`There are no new summaries to adopt in this chat.`, holes: 0 };
  const work = new Work(session);
  const end = work.memory.chapters.at(-1)?.to ?? 0;
  const holes = sum(work.scenes().map(({ from, to }) => (to < end ? to - from + 1 : 0)));
  const sentences = [
    t`Summaries adopted from ${TOOL_NAMES[source]}: ${adopted}.`,
    remembered > 0 &&
      t`Those marked to be remembered (${remembered}) wait in the Status tab's ledger until you keep them.`,
    holes > 0 && t`Messages between them that have no recap yet: ${holes}.`,
  ];
  return { text: sentences.filter(Boolean).join(' '), holes };
}

/** Adopts at the user's word, and says what is left to do. `quiet` keeps only the warning that summaries go out twice. */
export async function adoptByHand(arrival: Arrival, tool?: Tool, quiet = false): Promise<Adoption> {
  const { session } = arrival;
  const adoption = await adopt(session, tool);
  if (!quiet) {
    const { text, holes } = describeAdoption(session, adoption);
    if (holes > 0) offer(session, text, t`Compact Now`, () => compactNow(arrival.recapper));
    else session.host.notify(adoption.adopted > 0 ? 'success' : 'info', text);
    offerHidden(arrival);
  }
  await tellOfDoubles(session);
  return adoption;
}

/** One that passed over most of its messages, because the tool had hidden them, does not count. */
const hasChapters = ({ store, chat }: Session): boolean =>
  store.state(chat).chapters.some((each) => !each.prologue && countPassedOver(each) * 2 <= each.to - each.from + 1);

/** Names the tool whose summaries could be the memory of a chat that has none yet. */
export const toolToAdopt = ({ session, found }: Arrival): string | undefined =>
  found && !hasChapters(session) ? TOOL_NAMES[found.tool] : undefined;

/** To be called as a chat opens. It looks for summaries to adopt. If there are none, it asks about hidden messages. */
export async function lookAtPast(arrival: Arrival): Promise<void> {
  const { session } = arrival;
  const { chat } = session;
  await session.store.restored(chat);
  const isNew = chat.isOpen() && session.store.isWritable(chat) && !hasChapters(session);
  const [best] = isNew ? await adoptable(session) : [];
  arrival.found = best?.fits ? best : undefined;
  if (arrival.found) session.emit('data');
  else offerHidden(arrival);
}

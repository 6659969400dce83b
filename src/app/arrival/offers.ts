// The two questions that a chat with a past elsewhere raises. Each is put once, and neither holds anything up.
import { countPassedOver } from '../../core/arrival/adoption';
import { TOOL_NAMES, type Tool } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import { isHiddenStory } from '../../core/memory/messageFilter';
import { sum } from '../../core/tokens';
import { compactNow } from '../memory/compact';
import { refreshMemory } from '../memory/refresh';
import { reviewMemory } from '../memory/review';
import { Work } from '../memory/work';
import type { OpenChat } from '../ports';
import type { Session, Winnow } from '../winnow';
import { adopt, adoptable, type Adoption } from './adopt';
import { tellOfDoubles } from './doubles';

type Question = 'adopt' | 'hidden';

/** Fewer hidden messages than half a chapter are more likely unwanted ones than history that was put away. */
const MUCH_HIDDEN = 20;

export const countHidden = (chat: OpenChat): number => chat.messages.filter(isHiddenStory).length;

const isOpenQuestion = ({ store }: Pick<Winnow, 'store'>, chat: OpenChat, question: Question): boolean =>
  chat.isOpen() && store.isWritable(chat) && !store.state(chat).asked.includes(question);

/** A toast outlives its chat, and its button must not act on the next. */
function offer(app: Winnow, chat: OpenChat, text: string, label: string, accept: () => Promise<unknown>): void {
  app.host.offer(text, label, () => {
    if (chat.isOpen()) void app.attempt(accept);
  });
}

function noteAsked({ store }: Pick<Winnow, 'store'>, chat: OpenChat, question: Question): void {
  store.changeState(chat, { asked: [...store.state(chat).asked, question] });
}

export async function includeHidden(app: Winnow, include: boolean): Promise<void> {
  const session = app.requireSession();
  const asked = [...new Set([...app.store.state(session.chat).asked, 'hidden'])];
  await app.store.saveState(session.chat, { include_hidden: include, asked });
  // Chapters that passed over hidden messages would now read them, or the other way round.
  if (session.chat.isOpen() && (await refreshMemory(app)) > 0) await reviewMemory(app, session);
}

/** Asks whether hidden messages are history, if there are many and the user has not been asked. */
export function offerHidden(app: Winnow, chat: OpenChat): void {
  if (!isOpenQuestion(app, chat, 'hidden') || app.store.state(chat).include_hidden) return;
  const hidden = countHidden(chat);
  if (hidden < MUCH_HIDDEN) return;
  noteAsked(app, chat, 'hidden');
  const text = t`${hidden} messages of this chat are hidden. Should Winnow recap and recall them as part of the story? They stay hidden.`;
  offer(app, chat, text, t`Recap and recall them`, () => includeHidden(app, true));
}

function tellOfAdoption(app: Winnow, chat: OpenChat, { source, adopted, remembered }: Adoption): void {
  if (!source || adopted === 0) {
    app.host.notify('info', t`There are no new summaries to adopt in this chat.`);
    return;
  }
  const work = new Work(app, chat);
  const end = work.memory.chapters.at(-1)?.to ?? 0;
  const holes = sum(work.scenes().map(({ from, to }) => (to < end ? to - from + 1 : 0)));
  const text = [
    t`Summaries adopted from ${TOOL_NAMES[source]}: ${adopted}.`,
    remembered > 0 && t`Those marked to be remembered (${remembered}) are suggested as facts in the Story tab.`,
    holes > 0 && t`Messages between them that have no recap yet: ${holes}.`,
  ].filter((sentence) => sentence !== false);
  if (holes > 0) offer(app, chat, text.join(' '), t`Compact Now`, () => compactNow(app));
  else app.host.notify('success', text.join(' '));
}

/** Adopts at the user's word, and says what is left to do. `quiet` keeps only the warning that summaries go out twice. */
export async function adoptByHand(app: Winnow, tool?: Tool, quiet = false): Promise<Adoption> {
  const session = app.requireSession();
  const adoption = await adopt(app, tool);
  if (!quiet) {
    tellOfAdoption(app, session.chat, adoption);
    offerHidden(app, session.chat);
  }
  await tellOfDoubles(app, session);
  return adoption;
}

/** The name of the tool whose summaries each chat had as it opened. */
const arrivedFrom = new WeakMap<OpenChat, string>();

/** One that passed over most of its messages, because the tool had hidden them, does not count. */
const hasChapters = ({ store }: Pick<Winnow, 'store'>, chat: OpenChat): boolean =>
  store.state(chat).chapters.some((each) => !each.prologue && countPassedOver(each) * 2 <= each.to - each.from + 1);

/** Names the tool whose summaries could be the memory of a chat that has none yet. The offer is put once, and may be missed. */
export const toolToAdopt = (app: Pick<Winnow, 'store'>, chat: OpenChat): string | undefined =>
  hasChapters(app, chat) ? undefined : arrivedFrom.get(chat);

/** To be called as a chat opens. It puts one question at most: the other follows the adoption, or the next reply. */
export async function makeOffers(app: Winnow, { chat }: Session): Promise<void> {
  await app.store.restored(chat);
  const isNew = chat.isOpen() && app.store.isWritable(chat) && !hasChapters(app, chat);
  const [best] = isNew || isOpenQuestion(app, chat, 'adopt') ? await adoptable(app, chat) : [];
  if (best?.fits) {
    arrivedFrom.set(chat, TOOL_NAMES[best.tool]);
    app.emit('data');
  }
  if (!best || !isOpenQuestion(app, chat, 'adopt')) {
    offerHidden(app, chat);
    return;
  }
  noteAsked(app, chat, 'adopt');
  const text = t`This chat has summaries by ${TOOL_NAMES[best.tool]} (${best.count}). Winnow can adopt them as its memory, with no model call.`;
  offer(app, chat, text, t`Adopt them`, () => adoptByHand(app, best.tool));
}

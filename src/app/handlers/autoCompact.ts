import type { Plan } from '../../core/context/plan';
import { nextMerge, openScenes, waitingChapters } from '../../core/memory/compaction';
import { SHORTEST_SCENE } from '../../core/memory/sceneBreak';
import { topRecaps } from '../../core/memory/validity';
import { sum } from '../../core/tokens';
import type { Session, Winnow } from '../winnow';
import { Declined, endOfCompaction, queueCompaction, recapsEnding, type Compaction } from './compact';

/** After a failure or a cancel, automatic recaps wait for this many messages, so that they cannot spend in a loop. */
const REST_MESSAGES = 20;
/** Even with the context overflowing, a call is not made for fewer messages than this. */
const FEWEST_MESSAGES = 4;

async function isDue(app: Winnow, session: Session, plan: Plan): Promise<boolean> {
  const { chat } = session;
  const options = app.store.options(chat);
  const end = endOfCompaction(app, chat);
  const memory = app.memory(chat);
  if (nextMerge(topRecaps(memory), plan.memoryBudget)) return true;
  const waiting = waitingChapters(memory, end);
  const gain = sum([...openScenes(memory, chat.messages, end), ...waiting].map(({ from, to }) => to - from + 1));
  if (gain < FEWEST_MESSAGES) return false;
  const past = gain + chat.messages.length - end;
  if (options.compact_after_messages > 0 && past >= options.compact_after_messages) return true;
  const share = gain >= SHORTEST_SCENE ? options.compact_at_context_percent / 100 || 1 : 1;
  return plan.fill > share;
}

/** Queues recaps that the user did not ask for just now, unless the last such ended badly not long ago. */
export async function queueUnattended(app: Winnow, session: Session, compaction: Compaction): Promise<void> {
  if (session.chat.messages.length < session.restUntil) return;
  const rest = (error: unknown): void => {
    session.restUntil = error instanceof Declined ? Infinity : session.chat.messages.length + REST_MESSAGES;
  };
  try {
    (await queueCompaction(app, compaction)).done.catch(rest);
  } catch (error) {
    rest(error);
    throw error;
  }
}

/** Queues a compaction if `auto_compact` is on and one is due. It does not wait for its end. */
export function considerCompaction(app: Winnow, session: Session, plan: () => Promise<Plan>): Promise<unknown> {
  const { chat } = session;
  const decide = async (): Promise<void> => {
    const on =
      app.store.options(chat).auto_compact && app.store.state(chat).injection.enabled && app.store.isWritable(chat);
    if (!on || recapsEnding(app) || chat.messages.length < session.restUntil) return;
    if (await isDue(app, session, await plan())) await queueUnattended(app, session, {});
  };
  return (session.deciding = Promise.resolve(session.deciding).then(() => app.attempt(decide)));
}

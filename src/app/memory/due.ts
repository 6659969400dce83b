import type { Range } from '../../core/chat/range';
import type { Plan } from '../../core/context/plan';
import { waitingChapters } from '../../core/memory/compaction';
import { SHORTEST_SCENE } from '../../core/memory/sceneBreak';
import { sum } from '../../core/tokens';
import type { Recapper } from './recapper';
import { compactsByItself } from './review';
import { compaction, repair, type Task } from './tasks';
import { Work, nextCutoff } from './work';

/** Even with the context overflowing, a call is not made for fewer messages than this. */
const FEWEST_MESSAGES = 4;

const countIn = (ranges: readonly Range[]): number => sum(ranges.map(({ from, to }) => to - from + 1));

/** Whether the chat has reached one of the settings' thresholds for a compaction, and one would gain something. */
export function isCompactionDue(recapper: Recapper, work: Work, plan: Plan): boolean {
  const { session } = recapper;
  const { chat } = session;
  const options = session.options();
  if (work.merge({ budget: plan.memoryBudget, room: Infinity }, false)) return true;
  const open = [...work.scenes(), ...waitingChapters(work.memory, work.end)];
  const gain = countIn(open);
  if (gain < FEWEST_MESSAGES) return false;
  const uncovered = gain + chat.messages.length - work.end;
  if (options.compact_after_messages > 0 && uncovered >= options.compact_after_messages) return true;
  const isTrimmed = ({ from, to }: Range): boolean =>
    plan.entries.slice(from, to + 1).some(({ reason }) => reason === 'chat_budget');
  if (gain >= SHORTEST_SCENE && open.some(isTrimmed)) return true;
  // No compaction frees what a failed scene takes, so the context may then be full however often one runs.
  if (gain < SHORTEST_SCENE && work.failures.some(({ level }) => level === 'chapter')) return false;
  return plan.fill > (gain >= SHORTEST_SCENE ? options.compact_at_context_percent / 100 || 1 : 1);
}

/** Queues a compaction or a repair if `auto_compact` is on and one is due. It does not wait for its end. */
export function considerCompaction(recapper: Recapper, planned: () => Promise<Plan>): Promise<unknown> {
  const { session } = recapper;
  return recapper.scheduler.consider(async (): Promise<Task | undefined> => {
    if (!compactsByItself(session)) return undefined;
    const plan = await planned();
    const work = new Work(session, nextCutoff(session));
    if (isCompactionDue(recapper, work, plan)) return compaction(recapper);
    return work.needsRepair() ? repair(recapper) : undefined;
  });
}

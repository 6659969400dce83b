import { t } from '../../core/i18n';
import {
  compactionEnd,
  isHeld,
  nextMerge,
  openScenes,
  splitScene,
  waitingChapters,
  type ChapterPlan,
} from '../../core/memory/compaction';
import { withChanges } from '../../core/memory/recapEdits';
import { checkMemory, topRecaps } from '../../core/memory/validity';
import type { Recaps } from '../../core/stored/recaps';
import { sum } from '../../core/tokens';
import type { Running } from '../operationQueue';
import { previewPlan } from '../planner';
import { Cancelled, type OpenChat } from '../ports';
import { RecapWriter } from '../recapWriter';
import { refreshInjection } from '../request/inject';
import type { Winnow } from '../winnow';
import { remakeable, writeChapter, writeMerged, type Writing } from './recaps';

/** A catch-up of more calls than this asks first. */
const MANY_CALLS = 8;
/** One step plans this far ahead, so that a catch-up does not measure the whole chat again for each chapter. */
const HORIZON = 400;

export interface Compaction {
  /** Recap only the messages before this index, and leave the cut-off where it is. */
  scenesBefore?: number;
  /** Do not ask, however many calls it needs. */
  unasked?: boolean;
}

export const endOfCompaction = (app: Winnow, chat: OpenChat): number =>
  compactionEnd(chat.messages, app.store.options(chat).keep_recent_messages);

function planChapters(
  app: Winnow,
  chat: OpenChat,
  end: number,
  writer: RecapWriter,
  horizon = Infinity,
): ChapterPlan[] {
  const scenes = openScenes(app.memory(chat), chat.messages, end);
  const rules = app.rules(chat);
  const last = (scenes[0]?.from ?? 0) + horizon;
  return scenes
    .filter(({ from }) => from <= last)
    .flatMap(({ from, to }) => splitScene({ from, to: Math.min(to, last) }, chat.messages, rules, writer.room));
}

/** The recaps as they will be once the cut-off has moved to `end`. */
function movedTo(app: Winnow, chat: OpenChat, end: number): Recaps {
  const passed = waitingChapters(app.memory(chat), end);
  return withChanges(
    app.store.state(chat),
    passed.map(({ recap }) => recap.id),
    { live: true },
  );
}

async function mergeToBudget(
  app: Winnow,
  writing: Writing,
  budget: number,
  end: number,
  running: Running,
): Promise<void> {
  const { chat } = writing;
  const top = (): ReturnType<typeof topRecaps> => topRecaps(checkMemory(movedTo(app, chat, end), chat.messages));
  // Every merge is progress, unless the chat changes under it. The bound keeps that from spending without end.
  for (let left = top().length * 2; left > 0; left--) {
    const merge = nextMerge(top(), budget);
    if (!merge) return;
    running.update({ type: 'generate_running_recap', title: t`Merging recaps`, done: 0, total: 0 });
    await writeMerged(app, writing, merge);
    await running.giveWay();
  }
}

async function writeChapters(app: Winnow, writing: Writing, end: () => number, running: Running): Promise<void> {
  const { chat, writer } = writing;
  const total = planChapters(app, chat, end(), writer).length;
  for (let done = 0; done < total * 2 + 2; done++) {
    const [next] = planChapters(app, chat, end(), writer, HORIZON);
    if (!next) return;
    running.update({ done, total: Math.max(total, done + 1) });
    await writeChapter(app, writing, next);
    await running.giveWay();
  }
}

/** Moves the cut-off over whatever was finished, in one step, so that the prompt's prefix changes once. */
async function finish(app: Winnow, chat: OpenChat, end: number): Promise<void> {
  if (!chat.isOpen()) return;
  await app.store.saveState(chat, { ...movedTo(app, chat, end), compacting: false });
  await refreshInjection(app, chat);
}

async function writerFor(app: Winnow, chat: OpenChat): Promise<{ writer: RecapWriter; budget: number }> {
  const budget = (await previewPlan(app, chat)).memoryBudget;
  return { writer: new RecapWriter(app, chat, budget), budget };
}

/** Whether there is anything for a compaction to do. */
async function canCompact(app: Winnow, chat: OpenChat): Promise<boolean> {
  const end = endOfCompaction(app, chat);
  const memory = app.memory(chat);
  if (openScenes(memory, chat.messages, end).length > 0) return true;
  if (waitingChapters(memory, end).length > 0) return true;
  return nextMerge(topRecaps(memory), (await previewPlan(app, chat)).memoryBudget) !== undefined;
}

/** How many recaps are out of date and wait for the user, because the user wrote them. */
export const heldRecaps = (app: Winnow, chat: OpenChat): number => app.memory(chat).chapters.filter(isHeld).length;

/** Asks if need be, then queues the compaction. Resolves once it is queued; `done` settles when it ends. */
export async function queueCompaction(
  app: Winnow,
  { scenesBefore, unasked }: Compaction = {},
): Promise<{ done: Promise<void> }> {
  const chat = app.requireChat();
  const target = scenesBefore ?? endOfCompaction(app, chat);
  const end = (): number =>
    Math.min(target, scenesBefore === undefined ? endOfCompaction(app, chat) : chat.messages.length);
  if (!unasked) {
    const plans = planChapters(app, chat, target, (await writerFor(app, chat)).writer);
    const calls = sum(plans.map((plan) => plan.calls));
    const messages = sum(plans.map((plan) => plan.to - plan.from + 1));
    const question = t`Recapping ${messages} messages needs about ${calls} model calls, and up to ${Math.ceil(calls / 2)} more to merge the recaps. You can cancel at any time and keep what is finished. Start?`;
    if (calls > MANY_CALLS && !(await app.host.confirm(question))) throw new Declined();
  }
  const run = async (running: Running): Promise<void> => {
    const { writer, budget } = await writerFor(app, chat);
    const writing = { chat, writer, signal: running.signal };
    if (scenesBefore !== undefined) return writeChapters(app, writing, end, running);
    try {
      await app.store.saveState(chat, { compacting: true });
      await writeChapters(app, writing, end, running);
      await mergeToBudget(app, writing, budget, end(), running);
    } catch (error) {
      // The first failure is the one to report.
      if (chat.isOpen()) await finish(app, chat, end()).catch(() => undefined);
      throw error;
    }
    await finish(app, chat, end());
  };
  return { done: app.queue.add({ type: 'generate_scene_recap', title: t`Writing recaps`, run }) };
}

/** The user said no to a long catch-up. */
export class Declined extends Cancelled {}

export const recapsEnding = (app: Winnow): Promise<unknown> | undefined =>
  app.queue.ending(({ type }) => type === 'generate_scene_recap' || type === 'generate_running_recap');

/** "Compact Now". False when there was nothing to do. */
export async function compactNow(app: Winnow, options: Compaction = {}): Promise<boolean> {
  const session = app.requireSession();
  await recapsEnding(app);
  if (!(await canCompact(app, session.chat))) return false;
  const { done } = await queueCompaction(app, options);
  await done;
  session.restUntil = 0;
  return true;
}

/** Writes one recap again, at the user's word, and then whatever must be built on it to fit the budget. */
export function redoRecap(app: Winnow, id: string): Promise<void> {
  const chat = app.requireChat();
  const run = async (running: Running): Promise<void> => {
    const { writer, budget } = await writerFor(app, chat);
    const writing = { chat, writer, signal: running.signal };
    const placed = remakeable(app, chat, id);
    const { recap, sources } = placed;
    if (recap.level === 'chapter') await writeChapter(app, writing, placed, { id, live: recap.live });
    else await writeMerged(app, writing, { level: recap.level, sources }, id);
    await mergeToBudget(app, writing, budget, 0, running);
  };
  return app.queue.add({ type: 'generate_scene_recap', title: t`Redoing a recap`, run });
}

import { t } from '../../core/i18n';
import { chaptersWithoutLines, fillLots, fillPrompt, readFill } from '../../core/ledger/fill';
import { ModelError } from '../../core/memory/modelError';
import type { PlacedChapter } from '../../core/memory/tree';
import type { LedgerLine } from '../../core/stored/recaps';
import { Cancelled } from '../kernel/ports';
import type { Running } from '../kernel/queue';
import type { Session } from '../kernel/session';
import { checkedMemory, keepRecaps } from '../memory/records';
import type { Caller } from '../recapCalls/caller';
import { ledgerBefore } from '../recapCalls/ledgerBefore';
import { Model } from '../recapCalls/model';

/** Stores the lines of the chapters that are still as the call read them, and returns how many those are. */
async function keepLines(
  session: Session,
  lot: readonly PlacedChapter[],
  lines: readonly LedgerLine[][],
): Promise<number> {
  const state = session.state();
  const chapters = state.chapters.map((chapter) => {
    const at = lot.findIndex(({ recap }) => recap.id === chapter.id && recap.text === chapter.text);
    return at < 0 || chapter.lines ? chapter : { ...chapter, lines: lines[at] };
  });
  const given = chapters.filter((chapter, i) => chapter !== state.chapters[i]).length;
  await keepRecaps(session, { ...state, chapters });
  return given;
}

/** Gives lines to the chapters that have none, after asking unless `quiet`. Resolves to how many chapters got them. */
export async function fillLedger(caller: Caller, quiet = false): Promise<number> {
  const { session } = caller;
  const chapters = chaptersWithoutLines(await checkedMemory(session));
  if (chapters.length === 0) return 0;
  const model = new Model(caller, session.options());
  const total = fillLots(chapters, model.room).length;
  const question = t`Give ledger lines to the chapters that have none? Chapters: ${chapters.length}. Calls to the model: about ${total}. It reads their recaps, and changes none.`;
  if (!quiet && !(await session.host.confirm(question))) throw new Cancelled(t`Cancelled.`);

  const run = async (running: Running): Promise<number> => {
    let given = 0;
    let failure: ModelError | undefined;
    // The user plays on meanwhile, so each lot is taken from the chapters as they are then.
    const tried = new Set<string>();
    for (let done = 0; ; done++) {
      const [lot] = fillLots(
        chaptersWithoutLines(session.memory()).filter(({ recap }) => !tried.has(recap.id)),
        model.room,
      );
      if (!lot?.[0]) break;
      running.update({ done, total: Math.max(total, done + 1) });
      for (const { recap } of lot) tried.add(recap.id);
      const text = lot.map(({ recap }) => recap.text).join('\n');
      const prompt = fillPrompt(lot, ledgerBefore(session, { ...lot[0], text }, model.room), model.room);
      try {
        given += await keepLines(
          session,
          lot,
          await model.ask(prompt, (reply) => readFill(reply, lot.length), running.signal),
        );
      } catch (error) {
        // One lot that a provider turns down must not hold up the others. A second is more likely the model.
        if (!(error instanceof ModelError) || error.scope !== 'scene' || failure) throw error;
        failure = error;
      }
    }
    await session.store.saveState(session.chat, {}, running.signal);
    if (failure) throw failure;
    return given;
  };
  return session.queue.add({ type: 'generate_scene_recap', title: t`Writing ledger lines`, run });
}

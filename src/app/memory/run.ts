import { overlaps, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { SURE_ROOM, type Stretch } from '../../core/memory/compaction';
import { failureOf, isFailureOf } from '../../core/memory/failures';
import { remerge, type Merge, type Sizes } from '../../core/memory/merging';
import { ModelError } from '../../core/memory/modelError';
import { hashRange } from '../../core/memory/placement';
import { withChapters } from '../../core/memory/recapEdits';
import { allRecaps, type Placed } from '../../core/memory/tree';
import type { Failure, Level } from '../../core/stored/recaps';
import type { Caller } from '../recapCalls/caller';
import type { Session } from '../kernel/session';
import { quoteGaps } from './freeChapters';
import type { Running } from '../kernel/queue';
import { RecapWriter } from '../recapCalls/recapWriter';
import { failuresOf, keepRecaps } from './records';
import { planChapters, Work } from './work';
import { writeChapters, writeMerged, type Writing } from './write';

/** One step plans this far ahead, so that a catch-up does not measure the whole chat again for each chapter. */
const HORIZON = 400;
/** When this many recaps fail in a row, the trouble is the model and not the scenes. */
const MOST_FAILURES_IN_A_ROW = 6;

/**
 * The steps of one operation that writes recaps. Each looks at the chat anew before each call, since the user plays on
 * meanwhile, and each is bounded, so that a chat that keeps changing cannot make it spend without end.
 */
export class Run {
  /** What failed in this run and was passed over. */
  readonly failed: Failure[] = [];
  readonly writing: Writing;
  private failuresInARow = 0;
  private retried: readonly Failure[] = [];

  constructor(
    private readonly session: Session,
    private readonly running: Running,
    writer: RecapWriter,
    /** Asked anew before merging, since new chapters' lines take part of the budget. */
    readonly sizes: () => Promise<Sizes>,
    /** The first index to leave alone. */
    private readonly end: () => number,
  ) {
    this.writing = { writer, signal: running.signal, onWait: (why) => running.update({ note: why }) };
  }

  private work(): Work {
    return new Work(this.session, this.end());
  }

  /** Makes one recap. If the fault lies with its text, notes that and lets the run go on. */
  private async attempt(
    level: Level,
    range: Range & { recut?: boolean },
    write: () => Promise<unknown>,
  ): Promise<void> {
    const { session } = this;
    const { chat } = this.session;
    const { running } = this;
    const subject = failureOf(level, range, '', chat.messages);
    try {
      await write();
      this.failuresInARow = 0;
    } catch (error) {
      if (!(error instanceof ModelError) || error.scope !== 'scene') throw error;
      const failure = { ...subject, error: error.message, ...(range.recut && { recut: true }) };
      this.failed.push(failure);
      await session.store.keepState(chat, { failures: [...failuresOf(session), failure] });
      // A text that fails again says nothing new about the model.
      const isNew = !this.retried.some((earlier) => earlier.level === level && overlaps(earlier, range));
      if (isNew && ++this.failuresInARow === MOST_FAILURES_IN_A_ROW)
        throw new ModelError(
          'setup',
          t`${MOST_FAILURES_IN_A_ROW} recaps in a row failed, so the rest were not tried. ${error.message}`,
        );
    }
    running.update({ note: undefined });
    await running.giveWay();
  }

  async rewrite(stretch: Stretch): Promise<void> {
    const { session } = this;
    const { writing } = this;
    const whole = stretch.from <= stretch.to ? [stretch] : [];
    const ranges = stretch.recut ? await planChapters(session, whole, writing.writer.room) : whole;
    await this.attempt('chapter', stretch, () => writeChapters(session, writing, ranges, stretch.replaces));
  }

  async rewriteChapters(): Promise<void> {
    const total = this.work().rewrites().length;
    for (let done = 0; done < total * 2; done++) {
      const [next] = this.work().rewrites();
      if (!next) return;
      this.running.update({ done, total: Math.max(total, done + 1) });
      await this.rewrite(next);
    }
  }

  async quoteGaps(): Promise<void> {
    const { session } = this;
    const { chat } = this.session;
    const quoted = await quoteGaps(session, this.work().gaps(), this.running.signal);
    if (quoted.length === 0) return;
    // The user may have deleted a message or written a recap meanwhile.
    const work = this.work();
    const hashes = new Map(work.gaps().map((gap) => [gap.from, hashRange(chat.messages, gap)]));
    const fitting = quoted.filter(({ from, hash }) => hashes.get(from) === hash);
    await keepRecaps(session, withChapters(work.memory, chat.messages, fitting, []));
  }

  /** Gives chapters to the open scenes that `pick` chooses. */
  async writeScenes(pick: (work: Work) => Range[]): Promise<void> {
    const { session } = this;
    const { writing } = this;
    const { room } = writing.writer;
    const total = (await planChapters(session, pick(this.work()), room)).length;
    for (let done = 0; done < total * 2; done++) {
      const [scene] = pick(this.work());
      if (!scene) return;
      const [first, second] = await planChapters(
        session,
        [{ ...scene, to: Math.min(scene.to, scene.from + HORIZON) }],
        room,
      );
      // Where most messages are hidden, one chapter can reach past the horizon.
      const [next] = second ? [first] : await planChapters(session, [scene], room);
      if (!next) return;
      this.running.update({ done, total: Math.max(total, done + 1) });
      await this.attempt('chapter', next, () => writeChapters(session, writing, [next]));
    }
  }

  /** Tries again the scenes that were passed over. The merges among them are left to the steps that merge. */
  async retry(failures: readonly Failure[]): Promise<void> {
    if (failures.length === 0) return;
    const { session } = this;
    const stands = (failure: Failure): boolean => !failures.some((other) => isFailureOf(other, failure.level, failure));
    this.retried = failures;
    await session.store.keepState(session.chat, { failures: failuresOf(session).filter(stands) });
    await this.rewriteChapters();
    const last = Math.max(...failures.map(({ to }) => to));
    await this.writeScenes((work) =>
      work
        .scenes()
        .filter((scene) => failures.some((failure) => overlaps(scene, failure)))
        .map(({ from, to }) => ({ from, to: Math.min(to, last) })),
    );
  }

  private async merge(next: (work: Work) => Merge | undefined): Promise<void> {
    for (let left = allRecaps(this.session.memory()).length * 2 + 2; left > 0; left--) {
      const merge = next(this.work());
      if (!merge) return;
      this.running.update({ type: 'generate_running_recap', title: t`Merging recaps`, done: 0, total: 0 });
      await this.attempt(merge.level, merge, () => writeMerged(this.session, this.writing, merge));
    }
  }

  /** Writes again the merged recaps whose sources have changed. */
  async repairMerged(wanted: (placed: Placed) => boolean = () => true): Promise<void> {
    const sizes = await this.sizes();
    return this.merge((work) => {
      const target = work.repairs().find(wanted);
      return target && remerge(work.memory, target, sizes);
    });
  }

  /** @param moving Whether the cut-off is about to move, so that the waiting chapters count too. */
  async mergeToBudget(moving: boolean): Promise<void> {
    const sizes = await this.sizes();
    return this.merge((work) => work.merge(sizes, moving));
  }
}

/** The writer of an operation's recaps, on the connection that was chosen for it. */
export function writerFor(caller: Caller, memoryBudget: number, { connection }: Running): RecapWriter {
  const options = caller.session.options();
  return new RecapWriter(
    caller,
    memoryBudget,
    connection === undefined ? options : { ...options, connection_profile: connection },
  );
}

export async function startRun(caller: Caller, running: Running, end: () => number): Promise<Run> {
  const writer = writerFor(caller, await caller.memoryBudget(), running);
  const sizes = async (): Promise<Sizes> => ({ budget: await caller.memoryBudget(), room: writer.room * SURE_ROOM });
  return new Run(caller.session, running, writer, sizes, end);
}

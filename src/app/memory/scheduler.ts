import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { describeFailure } from '../../core/memory/failures';
import { ModelError } from '../../core/memory/modelError';
import type { Pause } from '../../core/stored/recaps';
import { Reported, type Running } from '../kernel/queue';
import { Cancelled } from '../kernel/ports';
import type { Caller } from '../recapCalls/caller';
import type { Session } from '../kernel/session';
import { assertOn } from '../kernel/switch';
import { PatternsSuspended } from '../kernel/matching/scanner';
import { announce, type Consent } from './estimate';
import { Elsewhere, inOneTab } from '../saving/claim';
import { saveResults } from '../saving/saveResults';
import type { Task } from './tasks';

/**
 * What automatic recaps are doing.
 *
 *     idle → asking → running → idle
 *              ↓ no     ↓ Cancel, or a failure that may pass    ↓ a failure that cannot
 *           declined   resting                                 stopped
 *
 * `resting` ends by itself after some messages. All three end when a run succeeds or the user resumes.
 */
export type Phase = 'idle' | 'asking' | 'running' | 'resting' | 'declined' | 'stopped';

/** A failure that may pass is tried again after one exchange, then two, four and so on, so that it cannot spend in a loop. */
const REST_MESSAGES = { first: 2, longest: 20 };

export interface Start {
  /** The user asked for it just now: it runs during a pause, and saves the chat. */
  byUser?: boolean;
  /** Do not ask, however many calls it needs. */
  unasked?: boolean;
}

/** Starts all writing of recaps for one open chat, and knows why none is going on. */
export class Scheduler {
  /** Settles when no decision about starting a task is pending. */
  decided: Promise<unknown> = Promise.resolve();
  private readonly active = new Map<string, Promise<void>>();
  private asking = false;

  private readonly session: Session;

  constructor(
    private readonly caller: Caller,
    /** Called when a task has ended and its results are stored. */
    private readonly onDone: () => Promise<unknown>,
  ) {
    this.session = caller.session;
  }

  /** Stored with the chat, so that it outlives a reload. */
  get pause(): Pause | null {
    return this.session.state().pause;
  }

  /** For how many more messages a rest lasts. */
  get restLeft(): number {
    const { at = 0, rest = 0 } = this.pause ?? {};
    return Math.max(0, rest - Math.abs(this.session.chat.messages.length - at));
  }

  /** Whether automatic work is to make no call for now. */
  get isPaused(): boolean {
    return this.phaseAtRest() !== 'idle';
  }

  get phase(): Phase {
    if (this.active.size > 0) return this.asking ? 'asking' : 'running';
    return this.phaseAtRest();
  }

  private phaseAtRest(): Phase {
    const { pause } = this;
    if (pause?.reason === 'declined') return 'declined';
    if (pause?.reason === 'lasting') return 'stopped';
    return this.restLeft > 0 ? 'resting' : 'idle';
  }

  /** The tasks that are under way. It rejects as the first of them does. Undefined when there are none. */
  get underWay(): Promise<unknown> | undefined {
    if (this.active.size === 0) return undefined;
    const all = Promise.all(this.active.values());
    // A caller may only want to know that there are some. Whoever started a task hears of its failure.
    all.catch(() => undefined);
    return all;
  }

  /** Starts the task that `choose` finds due, if the scheduler is idle. Resolves once it is queued, not when it ends. */
  consider(choose: () => Promise<Task | undefined> | Task | undefined, start: Start = {}): Promise<unknown> {
    const { session } = this;
    const { chat } = session;
    const isFree = (): boolean =>
      chat.isOpen() && session.store.isWritable(chat) && session.state().enabled && this.phase === 'idle';
    const decide = async (): Promise<void> => {
      const task = isFree() ? await choose() : undefined;
      if (!task || !isFree()) return;
      const { queued, done } = this.launch(task, start);
      void session.attempt(() => done);
      await queued.catch(() => undefined);
    };
    return (this.decided = this.decided.then(() => session.attempt(decide)));
  }

  /** Runs a task at the user's word. Rejects with `Cancelled`, or with `Reported` if any part of it failed. */
  async run(task: Task, start: Start = {}): Promise<void> {
    assertOn(this.session);
    return this.active.get(task.key) ?? this.launch(task, { ...start, byUser: true }).done;
  }

  /** Counts other work that writes recaps as under way, and starts it only if the same is not. */
  once(key: string, work: () => Promise<void>): Promise<void> {
    const done =
      this.active.get(key) ??
      work().finally(() => {
        this.active.delete(key);
        this.session.emit('queue');
      });
    this.active.set(key, done);
    return done;
  }

  /** Ends a pause. */
  async resume(): Promise<void> {
    if (this.pause) await this.session.store.keepState(this.session.chat, { pause: null });
  }

  private launch(task: Task, start: Start): { queued: Promise<unknown>; done: Promise<void> } {
    const queued = this.ask(task, start).then((consent) => ({
      outcome: this.session.queue.add({
        type: 'generate_scene_recap',
        title: task.title,
        run: (running) => this.perform(task, start, { ...running, ...consent }),
      }),
    }));
    const end = async (): Promise<void> => {
      const { outcome } = await queued;
      const trouble = await outcome.catch(async (error: unknown) => {
        if (error instanceof Elsewhere) {
          if (start.byUser) this.session.host.notify('info', error.message);
        } else if (error instanceof Cancelled && this.isAutomatic()) await this.pauseFor('cancelled');
        throw error;
      });
      if (trouble === undefined) return;
      this.session.host.notify('error', trouble);
      throw new Reported(trouble);
    };
    return { queued, done: this.once(task.key, end) };
  }

  private async ask(task: Task, { byUser = false, unasked }: Start): Promise<Consent> {
    if (unasked) return {};
    this.asking = true;
    try {
      // A connection that cannot be used fails again in the task, which records it.
      const consent = await announce(this.caller, task.stretches(), byUser).catch((error: unknown) => {
        if (error instanceof ModelError) return {};
        throw error;
      });
      if (consent) return consent;
    } finally {
      this.asking = false;
    }
    if (!byUser) await this.pauseFor('declined', { task: task.key });
    throw new Cancelled(t`Cancelled.`);
  }

  /** Resolves to what the user must be told, if anything went wrong. Failures are kept with the chat, not in the queue. */
  private async perform(task: Task, { byUser }: Start, running: Running): Promise<string | undefined> {
    const { session } = this;
    const { chat } = session;
    // Before any call is paid for, this finds a dead server or a newer file.
    if (byUser) await session.store.saveState(chat, {}, running.signal);
    let trouble: string | undefined;
    try {
      const [first, ...more] = await inOneTab(session, task.key === 'compaction', () => task.perform(running));
      await this.resume();
      trouble =
        first && [describeFailure(first), ...(more.length > 0 ? [t`${more.length} more failed too.`] : [])].join(' ');
    } catch (error) {
      if (error instanceof Cancelled || running.signal.aborted) throw error;
      const lasting = error instanceof ModelError ? error.scope === 'lasting' : error instanceof PatternsSuspended;
      await this.pauseFor(lasting ? 'lasting' : 'passing', { error: describeError(error), task: task.key });
      trouble = t`${task.title} failed: ${describeError(error)}`;
    }
    if (byUser) await saveResults(session, running.signal);
    await this.onDone();
    return trouble;
  }

  /** Whether the settings have any recaps written unasked. */
  isAutomatic(): boolean {
    const options = this.session.store.options(this.session.chat.isOpen() ? this.session.chat : undefined);
    return options.auto_compact || options.auto_scene_break_on_new_message;
  }

  private async pauseFor(reason: Pause['reason'], cause: Pick<Pause, 'error' | 'task'> = {}): Promise<void> {
    if (!this.session.chat.isOpen() || !this.session.state().enabled) return;
    const last = this.pause?.reason === 'passing' ? this.pause.rest : undefined;
    const rests: Partial<Record<Pause['reason'], number>> = {
      passing: last ? Math.min(last * 2, REST_MESSAGES.longest) : REST_MESSAGES.first,
      cancelled: REST_MESSAGES.longest,
    };
    const pause = { reason, ...cause, at: this.session.chat.messages.length, rest: rests[reason] };
    await this.session.store.keepState(this.session.chat, { pause });
  }
}

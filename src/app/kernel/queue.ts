import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { Cancelled } from './ports';

const PRIORITY = { strip_content: 10, detect_scene_break: 5, generate_scene_recap: 5, generate_running_recap: 5 };
export type OperationType = keyof typeof PRIORITY;

export interface Operation {
  id: number;
  type: OperationType;
  title: string;
  status: 'waiting' | 'running' | 'failed';
  done: number;
  total: number;
  /** Why it is taking long. */
  note?: string;
  error?: string;
}

export interface Running {
  /** The Connection Profile that the user chose for this operation alone, in place of the one in the settings. */
  connection?: string;
  signal: AbortSignal;
  update: (changes: Partial<Pick<Operation, 'type' | 'title' | 'done' | 'total' | 'note'>>) => void;
  /** Lets waiting operations of a higher priority run before the next step of a long one. */
  giveWay: () => Promise<void>;
}

export interface Job<T> {
  type: OperationType;
  title: string;
  run: (running: Running) => Promise<T>;
}

interface Item {
  operation: Operation;
  job: Job<unknown>;
  controller: AbortController;
  outcome: Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** An operation failed, and the user has been told. */
export class Reported extends Error {}

/** Runs one operation at a time, by priority and then age. A failed one stays listed until retried or dismissed. */
export class OperationQueue {
  private items: Item[] = [];
  private lastId = 0;
  private busy = false;

  constructor(
    private readonly onChange: () => void,
    private readonly onFailure: (text: string) => void,
  ) {}

  list(): Operation[] {
    return this.items.map((item) => ({ ...item.operation }));
  }

  /** Rejects with `Cancelled` or `Reported`. */
  add<T>(job: Job<T>): Promise<T> {
    const operation: Operation = {
      id: ++this.lastId,
      type: job.type,
      title: job.title,
      status: 'waiting',
      done: 0,
      total: 0,
    };
    const item = { operation, job, controller: new AbortController() } as Item;
    item.outcome = new Promise((resolve, reject) => Object.assign(item, { resolve, reject }));
    item.outcome.catch(() => undefined);
    this.items = [
      ...this.items.filter((old) => old.operation.status !== 'failed' || old.job.title !== job.title),
      item,
    ];
    this.onChange();
    void this.pump();
    return item.outcome as Promise<T>;
  }

  /** Resolves when the matching operations have ended, however they end. Undefined when there are none. */
  ending(test: (operation: Operation) => boolean): Promise<unknown> | undefined {
    const active = this.items.filter(({ operation }) => operation.status !== 'failed' && test(operation));
    return active.length > 0 ? Promise.allSettled(active.map((item) => item.outcome)) : undefined;
  }

  /** Cancels a waiting or running operation, or dismisses a failed one. */
  cancel(id: number): void {
    const item = this.items.find(({ operation }) => operation.id === id);
    if (!item) return;
    item.controller.abort(new Cancelled(t`Cancelled.`));
    if (item.operation.status === 'running') return;
    item.reject(item.controller.signal.reason);
    this.remove(item);
  }

  cancelAll(): void {
    for (const { id } of this.list()) this.cancel(id);
  }

  retry(id: number): void {
    const item = this.items.find(({ operation }) => operation.id === id && operation.status === 'failed');
    if (item) void this.add(item.job);
  }

  private remove(item: Item): void {
    this.items = this.items.filter((other) => other !== item);
    this.onChange();
  }

  private next(above: number): Item | undefined {
    const priority = (item: Item): number => PRIORITY[item.operation.type];
    return this.items
      .filter((item) => item.operation.status === 'waiting' && priority(item) > above)
      .sort((a, b) => priority(b) - priority(a))[0];
  }

  private async drain(above: number): Promise<void> {
    for (let item = this.next(above); item; item = this.next(above)) await this.execute(item);
  }

  private async pump(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    // Not `drain`: `busy` must clear in the same step that finds the queue empty, or a job added between would wait.
    for (let item = this.next(0); item; item = this.next(0)) await this.execute(item);
    this.busy = false;
  }

  private async execute(item: Item): Promise<void> {
    const { operation, controller } = item;
    const update = (changes: Partial<Operation>): void => {
      Object.assign(operation, changes);
      this.onChange();
    };
    const giveWay = async (): Promise<void> => {
      const priority = PRIORITY[operation.type];
      if (this.next(priority)) {
        update({ status: 'waiting' });
        await this.drain(priority);
        update({ status: 'running' });
      }
      controller.signal.throwIfAborted();
    };
    update({ status: 'running' });
    try {
      const result = await item.job.run({ signal: controller.signal, update, giveWay });
      this.remove(item);
      item.resolve(result);
    } catch (error) {
      if (error instanceof Cancelled || controller.signal.aborted) {
        this.remove(item);
        item.reject(error instanceof Cancelled ? error : controller.signal.reason);
        return;
      }
      update({ status: 'failed', error: describeError(error) });
      const text = t`${operation.title} failed: ${describeError(error)}`;
      this.onFailure(text);
      item.reject(new Reported(text));
    }
  }
}

// How screens follow the app. A component that reads a signal is drawn again when the signal changes.
import { signal, useAsyncComputed, type AsyncComputedSignal, type ReadonlySignal } from '@preact/signals';
import type { Operation } from '../../app/operationQueue';
import type { OpenChat } from '../../app/ports';
import type { PlanFeed } from '../../app/request/planFeed';
import type { Winnow } from '../../app/winnow';
import type { Plan } from '../../core/context/plan';
import { debounce } from '../../host/debounce';
import { useApp } from './mount';

/** One action changes the data several times. Whatever reads a whole chat waits this long for the last change. */
const SETTLE_MS = 80;

export const changes = signal(0);
export const operations = signal<Operation[]>([]);
export const planned = signal<{ plan: Plan; chat: OpenChat }>();

export function connect(app: Winnow, feed: PlanFeed): void {
  app.on('data', () => (changes.value = changes.peek() + 1));
  app.on('queue', () => (operations.value = app.queue.list()));
  feed.subscribe((plan, chat) => (planned.value = { plan, chat }));
}

/** Makes the running component or computation depend on a signal whose value it does not need. */
export const follow = (source: ReadonlySignal<unknown>): unknown => source.value;

/** A signal that takes the value of `source` once that has not changed for `ms`. */
export function settled<T>(source: ReadonlySignal<T>, ms = SETTLE_MS): ReadonlySignal<T> {
  const result = signal(source.peek());
  source.subscribe(debounce((value: T) => (result.value = value), ms));
  return result;
}

export const settledChanges = settled(changes);

/** The app, for a component that reads stored data as it draws. The component is drawn again after every change. */
export function useLiveApp(): Winnow {
  follow(changes);
  return useApp();
}

/** The state of some slow work: its last result, whether it is running, and its error. */
export type AsyncResult<T> = AsyncComputedSignal<T>;

/** Runs `work` now, and again when a signal changes that it read before its first `await`. A late result is dropped. */
export const useAsync = <T>(work: () => Promise<T> | T): AsyncResult<T> =>
  useAsyncComputed(work, { throwOnError: false });

/** As `useAsync`, and also runs `work` again after each burst of changes, for as long as the component is shown. */
export function useLiveAsync<T>(work: () => Promise<T>): AsyncResult<T> {
  return useAsync(() => {
    follow(settledChanges);
    return work();
  });
}

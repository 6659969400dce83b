// How screens follow the app. A component that reads a signal is drawn again when the signal changes.
import {
  useAsyncComputed,
  useSignal,
  type AsyncComputedSignal,
  type ReadonlySignal,
  type Signal,
} from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import type { Operation } from '../../app/kernel/queue';
import type { Winnow } from '../../app/winnow';
import { debounce } from '../../host/debounce';
import { useApp } from './mount';

/** One action changes the data several times. Whatever reads a whole chat waits this long for the last change. */
const SETTLE_MS = 80;

/** Makes the running component or computation depend on a signal whose value it does not need. */
export const follow = (source: ReadonlySignal<unknown>): unknown => source.value;

/** Copies the value of `source` into `target` whenever it has not changed for `ms`. Returns a function that stops that. */
export const copyWhenSettled = <T>(source: ReadonlySignal<T>, target: Signal<T>, ms = SETTLE_MS): (() => void) =>
  source.subscribe(debounce((value: T) => (target.value = value), ms));

/** A signal that follows `source`, but skips the values that last less than `ms`. */
export function useSettled<T>(source: ReadonlySignal<T>, ms?: number): ReadonlySignal<T> {
  const settled = useSignal(source.peek());
  useLayoutEffect(() => copyWhenSettled(source, settled, ms), [source]);
  return settled;
}

/** The app, for a component that reads stored data as it draws. The component is drawn again after every change. */
export function useLiveApp(): Winnow {
  const app = useApp();
  follow(app.revisions.data);
  return app;
}

/** The queue's operations. The component is drawn again as they start, make progress and end. */
export function useOperations(): Operation[] {
  const { revisions, queue } = useApp();
  follow(revisions.queue);
  return queue.list();
}

/** The state of some slow work: its last result, whether it is running, and its error. */
export type AsyncResult<T> = AsyncComputedSignal<T>;

/** Runs `work` now, and again when a signal changes that it read before its first `await`. A late result is dropped. */
export const useAsync = <T>(work: () => Promise<T> | T): AsyncResult<T> =>
  useAsyncComputed(work, { throwOnError: false });

/** As `useAsync`, and also runs `work` again after each burst of changes, for as long as the component is shown. */
export function useLiveAsync<T>(work: () => Promise<T> | T): AsyncResult<T> {
  const revision = useSettled(useApp().revisions.data);
  return useAsync(() => {
    follow(revision);
    return work();
  });
}

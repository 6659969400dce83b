import type { ComponentChildren } from 'preact';
import { describeError } from '../../core/errors';
import type { AsyncResult } from './live';
import { Spinner, Warning } from './Text';

interface LoadedProps<T> {
  from: AsyncResult<T | undefined>;
  /** Shown beside a spinner while the work runs. */
  progress: string;
  children: (value: T) => ComponentChildren;
}

/** A spinner while some work runs, and then its result or its error. */
export function Loaded<T>({ from, progress, children }: LoadedProps<T>): ComponentChildren {
  if (from.pending.value) return <Spinner>{progress}</Spinner>;
  if (from.failed.value) return <Warning>{describeError(from.error.value)}</Warning>;
  return from.value !== undefined && children(from.value);
}

import { createContext, render, type ComponentChildren, type Context } from 'preact';
import { useContext, useErrorBoundary } from 'preact/hooks';
import type { Winnow } from '../../app/winnow';
import { describeError } from '../../core/errors';
import { Warning } from './Text';

const AppContext = createContext<Winnow | undefined>(undefined);

/** Reads a context that some ancestor must provide. */
export function useProvided<T>(context: Context<T | undefined>): T {
  const value = useContext(context);
  if (value === undefined) throw new Error('This component was drawn outside the screen that it belongs to.');
  return value;
}

export const useApp = (): Winnow => useProvided(AppContext);

/** Shows the error in place of children that failed to draw. */
export function Guard({ children }: { children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary() as [unknown, unknown];
  return error ? <Warning>{describeError(error)}</Warning> : children;
}

/** Draws `content` into `parent`, or updates what is drawn there. Every screen of Winnow's starts here. */
export function mount(app: Winnow, parent: HTMLElement, content: ComponentChildren): void {
  render(
    <AppContext.Provider value={app}>
      <Guard>{content}</Guard>
    </AppContext.Provider>,
    parent,
  );
}

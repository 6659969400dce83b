import { createContext, render, type ComponentChildren, type Context } from 'preact';
import { useContext, useErrorBoundary, useLayoutEffect } from 'preact/hooks';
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

/** Shows the error in place of children that failed to draw, and tries them again after the next change. */
export function Guard({ children }: { children: ComponentChildren }): ComponentChildren {
  const { data } = useApp().revisions;
  const [error, retry] = useErrorBoundary() as [unknown, () => void];
  useLayoutEffect(() => {
    const failedAt = data.peek();
    return error ? data.subscribe((revision) => revision !== failedAt && retry()) : undefined;
  }, [error]);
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

import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { ReadonlySignal, Signal } from '@preact/signals';
import type { Session } from '../../app/kernel/session';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { useLiveAsync, follow } from '../kit/live';
import { Guard, useApp, useProvided } from '../kit/mount';
import { Spinner, Warning } from '../kit/Text';
import { ViewContext, type ViewState } from '../kit/viewState';

export type TabName = 'story' | 'status' | 'request';

/** What the window gives the components in its tabs. */
export interface OpenWindow {
  session: Session;
  /** The index of the message that the window was opened for, until a tab has shown its place. */
  target: Signal<number | undefined>;
  /** Closes the window and the drawer, and shows a message in the chat. */
  goTo: (index: number) => Promise<void>;
}

export const WindowContext = createContext<OpenWindow | undefined>(undefined);

export const useWindow = (): OpenWindow => useProvided(WindowContext);

/** If the window was opened for a message, calls `reveal` once, to turn to that message's row. */
export function useTarget(reveal: (index: number, view: ViewState) => void): void {
  const { target } = useWindow();
  const view = useProvided(ViewContext);
  const index = target.value;
  useLayoutEffect(() => {
    if (index === undefined) return;
    target.value = undefined;
    reveal(index, view);
  }, [index]);
}

interface TabProps<T> {
  name: TabName;
  /** Gathers what the tab shows. It runs when the tab comes into view, and after each change while it stays there. */
  read: () => Promise<T>;
  /** A choice in the tab that `read` depends on. */
  by?: ReadonlySignal<unknown>;
  children: (value: T) => ComponentChildren;
}

/** The panel of the tab in view. It keeps showing the last result of `read` until the next is ready. */
export function Tab<T>({ name, read, by, children }: TabProps<T>): VNode {
  const app = useApp();
  const { session } = useWindow();
  // The sleep lets the browser paint the window before a long chat is read.
  const result = useLiveAsync(() => {
    if (by) follow(by);
    return app.host.sleep(0, session.signal).then(read);
  });
  const isFirst = !result.settled.value;
  return (
    <div id="winnow_tab_panel" role="tabpanel" tabIndex={0} aria-labelledby={`winnow_tab_${name}`} aria-busy={isFirst}>
      <div role="status">
        {isFirst && <Spinner>{t`Reading the chat…`}</Spinner>}
        {result.failed.value && <Warning>{describeError(result.error.value)}</Warning>}
      </div>
      {result.value !== undefined && (
        <div class={`winnow-${name}`}>
          <Guard>{children(result.value)}</Guard>
        </div>
      )}
    </div>
  );
}

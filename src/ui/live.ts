import type { Winnow } from '../app/winnow';

/** Calls `redraw` when the open chat's data changes, until the element has left the page or that chat has closed. */
export function keepCurrent(app: Pick<Winnow, 'on' | 'chat'>, element: HTMLElement, redraw: () => void): void {
  const { chat } = app;
  let wasShown = false;
  // A view is built before it is shown, so only leaving the page after that ends it.
  requestAnimationFrame(() => (wasShown ||= element.isConnected));
  const stop = app.on('data', () => {
    wasShown ||= element.isConnected;
    if (app.chat !== chat || (wasShown && !element.isConnected)) stop();
    else redraw();
  });
}

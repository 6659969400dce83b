import type { Winnow } from '../app/winnow';
import { t } from '../core/i18n';
import { addToWandMenu } from '../host/page';
import { h } from '../ui/dom';
import { showWindow } from '../ui/window/window';
import type { Feature } from './feature';

/** Built as the host builds its own entries, so that it styles this one and presses it on Enter. */
function wandEntry(app: Winnow): HTMLElement {
  const entry = h(
    'div',
    {
      id: 'winnow_open',
      class: 'list-group-item flex-container flexGap5',
      title: t`Story, status and the next request`,
    },
    h('div', { class: 'fa-solid fa-wheat-awn extensionsMenuExtensionButton' }),
    h('span', {}, 'Winnow'),
  );
  entry.addEventListener('click', () => void app.attempt(() => showWindow(app)));
  return h('div', { class: 'extension_container' }, entry);
}

/** The window with the tabs Story, Status and Next request. */
export const theWindow = (app: Winnow): Feature => ({
  buttons: {
    winnow_view_memory: () => showWindow(app, 'story'),
    winnow_status: () => showWindow(app, 'status'),
    winnow_inspect: () => showWindow(app, 'request'),
  },
  start: () => addToWandMenu(wandEntry(app)),
});

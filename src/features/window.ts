import type { Winnow } from '../app/winnow';
import { t } from '../core/i18n';
import { addToWandMenu } from '../host/page';
import { showWindow } from '../ui/window/Window';
import type { Feature } from './feature';

/** The window with the tabs Story, Status and Next request. */
export const theWindow = (app: Winnow): Feature => ({
  start: () => addToWandMenu(t`Story, status and the next request`, () => void app.attempt(() => showWindow(app))),
});

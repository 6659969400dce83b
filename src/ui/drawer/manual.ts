import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { FIRST_PAGE, isManualPage, manualPage } from '../../host/manual';
import { load, openDialog } from '../dialog';
import { button, h, row } from '../dom';

/** Shows the manual in a dialog, because a browser would show its Markdown raw, or download it. */
function showManual(app: Winnow): void {
  const page = h('div', { tabindex: -1 });
  const open = async (url: URL): Promise<void> => {
    home.hidden = url.pathname === FIRST_PAGE.pathname;
    await load(page, t`Winnow's manual`, async () => [await manualPage(url)]);
    page.focus({ preventScroll: true });
    page.parentElement?.scrollIntoView();
  };
  const home = row(button(t`Back to the start`, () => open(FIRST_PAGE)));
  page.addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    if (!link || !isManualPage(new URL(link.href))) return;
    event.preventDefault();
    void open(new URL(link.href));
  });
  openDialog(app, { title: t`Winnow's manual`, class: 'winnow-manual' }, home, page);
  void open(FIRST_PAGE);
}

export function bindManual(app: Winnow, link: HTMLAnchorElement): void {
  link.href = FIRST_PAGE.href;
  link.addEventListener('click', (event) => {
    event.preventDefault();
    showManual(app);
  });
}

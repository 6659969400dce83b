import type Toastr from 'toastr';
import type { NoticeLevel } from '../app/kernel/ports';
import { t } from '../core/i18n';
import { context, type PopupOptions } from './context';

declare const toastr: typeof Toastr;
type ToastOptions = typeof Toastr.options;

export function notify(level: NoticeLevel, text: string, options: ToastOptions = {}): JQuery {
  const timeOut = level === 'error' || level === 'warning' ? 10_000 : 4000;
  return toastr[level](text, 'Winnow', { timeOut, preventDuplicates: true, ...options, escapeHtml: true });
}

export interface Dialog {
  /** True when the user chose the main button. */
  result: Promise<boolean>;
  close(): void;
}

/** Opens one of the host's popups. With `accept` it is a question, and that is the main button's label. */
export function showDialog(content: HTMLElement, accept?: string): Dialog {
  const { Popup, POPUP_TYPE } = context();
  const buttons: PopupOptions = accept ? { okButton: accept, cancelButton: t`Cancel` } : { okButton: t`Close` };
  const options = { ...buttons, wider: content.childElementCount > 0, leftAlign: true, allowVerticalScrolling: true };
  const popup = new Popup(content, accept ? POPUP_TYPE.CONFIRM : POPUP_TYPE.TEXT, '', options);
  popup.dlg.setAttribute('aria-label', content.querySelector('h3')?.textContent ?? 'Winnow');
  return { result: popup.show().then((result) => result === 1), close: () => void popup.completeCancelled() };
}

/** The host reads a string as HTML, so text is handed over inside an element. */
const paragraph = (text: string): HTMLElement => Object.assign(document.createElement('p'), { textContent: text });

export const confirm = (text: string, accept = t`Yes`): Promise<boolean> => showDialog(paragraph(text), accept).result;

export async function askText(question: string, value = '', okButton?: string): Promise<string | undefined> {
  const { Popup, POPUP_TYPE } = context();
  const answer = await new Popup(paragraph(question), POPUP_TYPE.INPUT, value, { okButton }).show();
  return typeof answer === 'string' ? answer.trim() : undefined;
}

/** A shorter wait passes for the usual time that a send takes. */
const UNNOTICED_WAIT_MS = 1000;

const waits = new Set<() => void>();

/** Ends every wait that holds a send. */
export function skipWait(): void {
  for (const skip of waits) skip();
}

function showWait(text: string): JQuery {
  const toast = notify('info', text, { timeOut: 0, extendedTimeOut: 0, tapToDismiss: false, preventDuplicates: false });
  $('<button type="button" class="menu_button winnow-skip-wait">')
    .text(t`Skip the wait`)
    .on('click', skipWait)
    .appendTo(toast);
  return toast;
}

export async function waitOrSkip(text: string, work: Promise<unknown>): Promise<void> {
  let toast: JQuery | undefined;
  let skip = (): void => undefined;
  const skipped = new Promise<void>((resolve) => waits.add((skip = resolve)));
  const timer = setTimeout(() => (toast = showWait(text)), UNNOTICED_WAIT_MS);
  try {
    await Promise.race([work, skipped]);
  } finally {
    clearTimeout(timer);
    waits.delete(skip);
    toast?.remove();
  }
}

import type { Winnow } from '../app/winnow';
import { describeError } from '../core/errors';
import { showDialog, type Dialog } from '../host/dialogs';
import { fill, h, hint, icon, warning, type Child } from './dom';

export interface DialogSpec {
  title: string;
  class: string;
  /** Makes it a question, with this as the main button's label. */
  accept?: string;
  /** Called when anything that can change the next request does. */
  onData?: () => void;
}

/** Opens a dialog about the open chat. It closes when that chat does. */
export function openDialog(app: Winnow, spec: DialogSpec, ...children: Child[]): Dialog {
  const { chat } = app;
  const dialog = showDialog(
    h('div', { class: `winnow winnow-dialog ${spec.class}` }, h('h3', {}, spec.title), ...children),
    spec.accept,
  );
  const stop = app.on('data', () => (app.chat === chat ? spec.onData?.() : dialog.close()));
  return { ...dialog, result: dialog.result.finally(stop) };
}

/** Shows progress in `area` until `work` has made its content, or the reason why it could not. */
export async function load(area: HTMLElement, progress: string, work: () => Promise<Child[]>): Promise<void> {
  fill(area, hint(icon('spinner fa-spin'), ` ${progress}`));
  fill(area, ...(await work().catch((error: unknown) => [warning(describeError(error))])));
}

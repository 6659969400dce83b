import { effect } from '@preact/signals';
import { render, type ComponentChildren } from 'preact';
import type { Winnow } from '../../app/winnow';
import { showDialog, type Dialog } from '../../host/dialogs';
import { follow } from './live';
import { mount } from './mount';

export interface DialogSpec {
  title: string;
  class: string;
  /** Makes the dialog a question, with this as the main button's label. */
  accept?: string;
}

/** Opens a dialog about the open chat, which closes when that chat does. Its content is unmounted then. */
export function openDialog(app: Winnow, spec: DialogSpec, content: ComponentChildren): Dialog {
  const { chat } = app;
  const root = document.createElement('div');
  root.className = `winnow winnow-dialog ${spec.class}`;
  mount(app, root, [<h3 key="title">{spec.title}</h3>, content]);
  const dialog = showDialog(root, spec.accept);
  const unmount = (): void => {
    stopWatching();
    render(null, root);
  };
  const stopWatching = effect(() => {
    follow(app.revisions.data);
    if (app.chat === chat) return;
    // At once, and not after the dialog has faded out: its content can no longer read that chat.
    unmount();
    dialog.close();
  });
  return { ...dialog, result: dialog.result.finally(unmount) };
}

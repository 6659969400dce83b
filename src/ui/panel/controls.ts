import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { openChatState } from '../../core/stored/chatState';

type Control = HTMLInputElement | HTMLSelectElement;
type Values = Record<string, unknown>;

/** The object that holds a control's value, and the key. `data-setting` is a path from one of three roots. */
function locate(app: Winnow, control: Control): { root: string; holder: Values; key: string } {
  const { chat, store } = app;
  const [root = '', ...path] = (control.dataset.setting ?? '').split('.');
  const key = path.pop() ?? '';
  const start =
    root === 'stripping'
      ? store.settings().content_stripping
      : root === 'options'
        ? store.options(chat)
        : (chat ? store.state(chat) : openChatState(undefined).value).injection;
  return { root, key, holder: path.reduce<Values>((holder, step) => holder[step] as Values, start) };
}

function show(app: Winnow, control: Control): void {
  const { holder, key } = locate(app, control);
  if (control instanceof HTMLInputElement && control.type === 'checkbox') control.checked = holder[key] === true;
  else control.value = control.type === 'date' ? String(holder[key]).slice(0, 10) : String(holder[key]);
}

function valueOf(control: Control, old: unknown): unknown {
  if (control instanceof HTMLInputElement && control.type === 'checkbox') return control.checked;
  return typeof old === 'number' && control.type !== 'date' ? Number(control.value) : control.value;
}

const isUsable = (control: Control): boolean =>
  control.checkValidity() && (control.type !== 'number' || control.value !== '');

async function write(app: Winnow, control: Control): Promise<void> {
  const { root, holder, key } = locate(app, control);
  const value = valueOf(control, holder[key]);
  if (value === holder[key]) return;
  if (root !== 'injection') app.store.changeSettings(() => (holder[key] = value));
  else {
    const chat = app.requireChat();
    await app.store.saveState(chat, { injection: { ...app.store.state(chat).injection, [key]: value } });
  }
}

function bindControl(app: Winnow, control: Control): void {
  // Saved as it was typed. Saving it again on leaving the field could put it in a profile that came into force since.
  let typed: string | undefined;
  const commit = async (): Promise<void> => {
    const { min, max } = control as HTMLInputElement;
    if (!isUsable(control)) {
      throw new Error(max ? t`Enter a whole number from ${min} to ${max}.` : t`Enter a whole number, ${min} or more.`);
    }
    if (control.value !== typed) await write(app, control);
    typed = undefined;
  };
  $(control)
    .on('input', () => {
      if (control.type !== 'number' || !isUsable(control)) return;
      typed = control.value;
      void app.attempt(() => write(app, control));
    })
    .on('change', () => void app.attempt(commit).then(() => show(app, control)));
}

/** Ties every `[data-setting]` control to its stored value. Returns a function that shows the values anew. */
export function bindControls(app: Winnow, panel: HTMLElement): () => void {
  const controls = Array.from(panel.querySelectorAll<Control>('[data-setting]'));
  for (const control of controls) bindControl(app, control);
  return () => {
    const isTyping = (control: Control): boolean =>
      control === document.activeElement && ['number', 'date'].includes(control.type);
    for (const control of controls) if (!isTyping(control)) show(app, control);
  };
}

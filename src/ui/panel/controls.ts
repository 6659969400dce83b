import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { openChatState } from '../../core/stored/chatState';
import { openSettings } from '../../core/stored/settings';

type Control = HTMLInputElement | HTMLSelectElement;
type Values = Record<string, unknown>;

/** The stored value behind a control, in the chat and the profile that were in force when it was looked up. */
interface Setting {
  value: unknown;
  fallback(): unknown;
  write(value: unknown): unknown;
}

const follow = (root: object, path: readonly string[]): Values =>
  path.reduce((holder, step) => holder[step] as Values, root as Values);

/** `data-setting` is a path from `stripping` or `options` in the settings, or from `injection` or `state` in the chat. */
function settingOf(app: Winnow, control: Control): Setting {
  const { chat, store } = app;
  const [root = '', ...path] = (control.dataset.setting ?? '').split('.');
  const key = path.pop() ?? '';
  if (root === 'stripping' || root === 'options') {
    const inner = root === 'stripping' ? ['content_stripping', ...path] : path;
    const holder = follow(root === 'stripping' ? store.settings() : store.options(chat), inner);
    return {
      value: holder[key],
      fallback: () => follow(openSettings(undefined).value, inner)[key],
      write: (value) => store.changeSettings(() => (holder[key] = value)),
    };
  }
  const inner = root === 'injection' ? [root] : [];
  const fallback = (): unknown => follow(openChatState(undefined).value, inner)[key];
  return {
    value: chat ? follow(store.state(chat), inner)[key] : fallback(),
    fallback,
    write(value) {
      const target = chat ?? app.requireChat();
      const change = { [key]: value };
      return store.saveState(
        target,
        root === 'state' ? change : { injection: { ...store.state(target).injection, ...change } },
      );
    },
  };
}

/** A stored date is ISO text or a timestamp. Swedish is the locale that writes a local day as ISO does. */
const dayOf = (date: unknown): string =>
  typeof date === 'number' && date > 0 ? new Date(date).toLocaleDateString('sv') : String(date).slice(0, 10);

function show(app: Winnow, control: Control): void {
  const { value } = settingOf(app, control);
  if (control instanceof HTMLInputElement && control.type === 'checkbox') control.checked = value === true;
  else control.value = control.type === 'date' ? dayOf(value) : String(value);
}

/** What the control says. An empty one is off, or the default where there is no off. Throws when it is not usable. */
function valueOf(control: Control, setting: Setting): unknown {
  if (control instanceof HTMLSelectElement)
    return typeof setting.value === 'number' ? Number(control.value) : control.value;
  const { type, value, min, max, validity } = control;
  if (type === 'checkbox') return control.checked;
  if (type === 'date') {
    // A year that is still being typed reads as 0002, 0020 or 0202.
    if (validity.valid && /^(?:[12]\d{3}-|$)/.test(value)) return value;
    throw new Error(t`Enter a whole date with a four-digit year, or clear all of it.`);
  }
  if (!validity.valid || !Number.isSafeInteger(Number(value)))
    throw new Error(max ? t`Enter a whole number from ${min} to ${max}.` : t`Enter a whole number, ${min} or more.`);
  return value === '' && Number(min) > 0 ? setting.fallback() : Number(value);
}

/**
 * Stores a control's value once the user has finished: at once for a click or a pick, and on Enter or on leaving
 * for what is typed. Returns a function that shows the stored value, unless the user is in the middle of changing it.
 */
function bindControl(app: Winnow, control: Control): () => void {
  /** Looked up at the first keystroke, since another chat or profile may be in force by the last. */
  let editing: Setting | undefined;
  /** A date box reports a change after every digit, as it does after a pick from its calendar. */
  let typesDate = false;
  const finish = (): void => {
    const setting = editing;
    editing = undefined;
    typesDate = false;
    if (!setting) return;
    const store = (): unknown => {
      const value = valueOf(control, setting);
      return value === setting.value || setting.write(value);
    };
    void app.attempt(store).then(refresh);
  };
  const refresh = (): void => {
    if (!editing) show(app, control);
  };
  const begin = (): void => void (editing ??= settingOf(app, control));
  $(control)
    .on('keydown', ({ key }) => {
      if (key === 'Enter') finish();
      else if (control.type === 'date' && /^(?:\d|Backspace|Delete|ArrowUp|ArrowDown)$/.test(key)) {
        typesDate = true;
        begin();
      }
    })
    .on('pointerdown', () => void (typesDate = false))
    .on('input', () => {
      begin();
      // A script that sets a value has no focus to give up.
      if (control !== document.activeElement) finish();
    })
    .on('change', ({ originalEvent }) => {
      // The browser's own `change` always follows an `input`. A script's may come alone.
      if (!originalEvent?.isTrusted) begin();
      if (!typesDate) finish();
    })
    .on('blur', finish);
  return refresh;
}

/** Ties every `[data-setting]` control to its stored value. Returns a function that shows the values anew. */
export function bindControls(app: Winnow, panel: HTMLElement): () => void {
  const refreshers = Array.from(panel.querySelectorAll<Control>('[data-setting]'), (control) =>
    bindControl(app, control),
  );
  return () => refreshers.forEach((refresh) => refresh());
}

import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { openChatState } from '../../core/stored/chatState';
import { idOf, type ControlSpec } from '../../core/stored/controlSpec';
import { controlTable } from '../../core/stored/controls';
import { own } from '../../core/stored/repair';
import { openSettings, type Settings } from '../../core/stored/settings';
import { h, select } from '../dom';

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

function settingOf(app: Winnow, control: Control): Setting {
  const { chat, store } = app;
  const [root = '', ...path] = (control.dataset.setting ?? '').split('.');
  const key = path.pop() ?? '';
  if (root === 'stripping' || root === 'options') {
    const inner = root === 'stripping' ? ['content_stripping', ...path] : path;
    const profile = root === 'options' ? store.profileName(chat) : '';
    // Found anew for the write: the stored objects may have been replaced since, by a repair or a script.
    const holderIn = (settings: Settings): Values => {
      const options = profile === '' ? settings : own(settings.profiles, profile);
      if (!options) throw new Error(t`The profile "${profile}" is gone, so the value was not stored.`);
      return follow(options, inner);
    };
    return {
      value: holderIn(store.settings())[key],
      fallback: () => follow(openSettings(undefined).value, inner)[key],
      write: (value) => store.changeSettings((settings) => (holderIn(settings)[key] = value)),
    };
  }
  const fallback = (): unknown => follow(openChatState(undefined).value, path)[key];
  return {
    value: chat ? follow(store.state(chat), path)[key] : fallback(),
    fallback,
    write(value) {
      const target = chat ?? app.requireChat();
      const [group] = path;
      const change = { [key]: value };
      return store.saveState(target, group ? { [group]: { ...follow(store.state(target), path), ...change } } : change);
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

/** A control of the table, and the label that holds it. */
function draw(spec: ControlSpec): { control: Control; label: HTMLElement } {
  const { key, kind, tooltip: title, min, max, choices = [], needs, testId } = spec;
  const attributes = {
    id: idOf(key),
    title,
    'data-setting': key,
    'data-needs': key.startsWith('state.') ? 'chat' : needs && idOf(needs),
    'data-testid': testId,
  };
  const control =
    kind === 'choice'
      ? select(choices, '', attributes)
      : h('input', { ...attributes, type: kind, min, max, class: kind !== 'checkbox' && 'text_pole' });
  const text = h('span', {}, spec.label);
  const layout = { checkbox: 'checkbox_label', number: 'winnow-setting', date: 'winnow-field', choice: 'winnow-field' };
  const parts = kind === 'checkbox' ? [control, text] : [text, control];
  return { control, label: h('label', { class: `${layout[kind]}${needs ? ' winnow-indent' : ''}`, title }, ...parts) };
}

/** Draws the table's controls into the drawer, tied to their stored values. Returns a function that shows those anew. */
export function addControls(app: Winnow, drawer: HTMLElement): () => void {
  const refreshers = Object.entries(controlTable()).flatMap(([group, specs]) => {
    const place = drawer.querySelector(`[data-controls="${group}"]`);
    if (!place) throw new Error(`settings.html has no place for the controls of "${group}".`);
    return specs.map(draw).map(({ control, label }) => {
      place.append(label);
      return bindControl(app, control);
    });
  });
  return () => refreshers.forEach((refresh) => refresh());
}

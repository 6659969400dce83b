import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../../core/i18n';
import { idOf, type ControlSpec } from '../../core/stored/controlSpec';
import { connectionProfiles } from '../../host/model';
import { Checkbox, Labelled, Select, useEdits, type MenuItem } from '../kit/Inputs';
import { useApp } from '../kit/mount';
import { lookUpSettings, type SettingLookup, type StoredSetting } from './settingAccess';

/** A stored date is ISO text or a timestamp. Swedish is the locale that writes a local day as ISO does. */
const dayOf = (date: unknown): string =>
  typeof date === 'number' && date > 0 ? new Date(date).toLocaleDateString('sv') : String(date).slice(0, 10);

/** The number or date in a box. An empty box means off, or the default where there is no off. Throws on bad input. */
function typedValue({ type, value, min, max, validity }: HTMLInputElement, setting: StoredSetting): unknown {
  if (type === 'date') {
    // A year that is still being typed reads as 0002, 0020 or 0202.
    if (validity.valid && /^(?:[12]\d{3}-|$)/.test(value)) return value;
    throw new Error(t`Enter a whole date with a four-digit year, or clear all of it.`);
  }
  if (!validity.valid || !Number.isSafeInteger(Number(value)))
    throw new Error(max ? t`Enter a whole number from ${min} to ${max}.` : t`Enter a whole number, ${min} or more.`);
  return value === '' && Number(min) > 0 ? setting.defaultValue() : Number(value);
}

interface SettingProps {
  spec: ControlSpec;
  setting: StoredSetting;
  disabled: boolean;
}

/** A box for a number or a date. What is typed is stored on Enter or on leaving the box, and a click's result at once. */
function TypedSetting({ spec, setting, disabled }: SettingProps): VNode {
  const app = useApp();
  const box = useRef<HTMLInputElement>(null);
  // The setting as it was at the first keystroke, since another chat or profile may be in force by the last.
  const editing = useSignal<StoredSetting>();
  // A date box reports a change after every digit, just as it does after a pick from its calendar.
  const typesDate = useRef(false);
  const isDate = spec.kind === 'date';

  const begin = (): void => void (editing.value ??= lookUpSettings(app)(spec.key));
  const finish = (): void => {
    const [edited, element] = [editing.value, box.current];
    editing.value = undefined;
    typesDate.current = false;
    if (!edited || !element) return;
    void app.attempt(() => {
      const value = typedValue(element, edited);
      return value === edited.value || edited.write(value);
    });
  };
  useEdits(box, (element, type) => {
    begin();
    // A script's edit is finished at once: it has no focus to give up.
    if (element !== document.activeElement || type === 'change') finish();
  });
  // Not a `value` prop: writing to the box while the user types would clear a half-typed date.
  const isEditing = editing.value !== undefined;
  useLayoutEffect(() => {
    if (box.current && !isEditing) box.current.value = isDate ? dayOf(setting.value) : String(setting.value);
  });
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'Enter') finish();
    else if (isDate && /^(?:\d|Backspace|Delete|ArrowUp|ArrowDown)$/.test(key)) {
      typesDate.current = true;
      begin();
    }
  };
  return (
    <label class={isDate ? 'winnow-field' : 'winnow-setting'} title={spec.tooltip}>
      <span>{spec.label}</span>
      <input
        ref={box}
        id={idOf(spec.key)}
        type={spec.kind as 'number'}
        class="text_pole"
        title={spec.tooltip}
        min={spec.min}
        max={spec.max}
        data-testid={spec.testId}
        disabled={disabled}
        onKeyDown={onKeyDown}
        onPointerDown={() => (typesDate.current = false)}
        onChange={() => typesDate.current || finish()}
        onBlur={finish}
      />
    </label>
  );
}

/** SillyTavern's Connection Profiles. The stored one is an id or a name, and may have been deleted since. */
export function connectionItems(stored: string): MenuItem[] {
  const items = connectionProfiles().map(({ id, name }): MenuItem => [name === stored ? stored : id, name]);
  const isGone = stored !== '' && !items.some(([value]) => value === stored);
  if (isGone) items.push([stored, t`A deleted Connection Profile: choose another`]);
  return [['', t`The current connection`], ...items];
}

function Setting(props: SettingProps): VNode {
  const { spec, setting, disabled } = props;
  const { key, kind, label, tooltip, choices = [] } = spec;
  const attributes = { id: idOf(key), title: tooltip, disabled };
  if (kind === 'checkbox') {
    return (
      <Checkbox {...attributes} checked={setting.value === true} onChange={(on) => setting.write(on)}>
        {label}
      </Checkbox>
    );
  }
  if (kind !== 'choice') return <TypedSetting {...props} />;
  const value = String(setting.value);
  return (
    <Labelled label={label} title={tooltip}>
      <Select
        {...attributes}
        items={key === 'options.connection_profile' ? connectionItems(value) : choices}
        value={value}
        onChange={(chosen) => setting.write(typeof setting.value === 'number' ? Number(chosen) : chosen)}
      />
    </Labelled>
  );
}

/** One group of the table of controls in `core/stored/controls.ts`, showing and editing the stored values. */
export function Controls({ specs, lookUp }: { specs: readonly ControlSpec[]; lookUp: SettingLookup }): VNode[] {
  const { chat } = useApp();
  return specs.map((spec) => {
    const { key, needs } = spec;
    const disabled = (key.startsWith('state.') && !chat) || (needs !== undefined && lookUp(needs).value !== true);
    return (
      <div key={key} class={needs && 'winnow-indent'}>
        <Setting spec={spec} setting={lookUp(key)} disabled={disabled} />
      </div>
    );
  });
}

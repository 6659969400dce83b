import { useSignal, type Signal } from '@preact/signals';
import type { RefObject, TextareaHTMLAttributes, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useApp } from './mount';
import type { WithChildren } from './Text';

/**
 * Calls back when the user or a script edits a control. It listens through jQuery, because an event that a script
 * raises with `.trigger('input')` or `.trigger('change')` reaches no native listener.
 */
export function useEdits<E extends HTMLElement>(
  ref: RefObject<E | null>,
  onEdit: (element: E, eventType: string) => void,
): void {
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const listener = ({ type, originalEvent }: JQuery.TriggeredEvent): void => {
      // The browser's own `change` only repeats the `input` before it. A script's may come alone.
      if (type === 'input' || !originalEvent?.isTrusted) onEdit(element, type);
    };
    $(element).on('input change', listener);
    return () => void $(element).off('input change', listener);
  });
}

/** The value that a checkbox or a menu shows: the user's pick while `onChange` is storing it, and else the stored one. */
function usePick<E extends HTMLElement, V>(
  stored: V,
  read: (element: E) => V,
  onChange: (value: V) => unknown,
): [RefObject<E | null>, V] {
  const app = useApp();
  const ref = useRef<E>(null);
  const picked = useSignal<V>();
  useEdits(ref, (element) => {
    const value = read(element);
    if (value === picked.peek()) return;
    picked.value = value;
    void app
      .attempt(() => onChange(value))
      .then(() => {
        if (picked.peek() === value) picked.value = undefined;
      });
  });
  return [ref, picked.value ?? stored];
}

interface ControlProps {
  id?: string;
  class?: string;
  title?: string;
  disabled?: boolean;
  'aria-label'?: string;
}

interface CheckboxProps extends ControlProps, WithChildren {
  checked: boolean;
  onChange: (checked: boolean) => unknown;
}

/** A checkbox, with its children as the label. */
export function Checkbox({ checked, onChange, children, ...attributes }: CheckboxProps): VNode {
  const [ref, shown] = usePick(checked, (input: HTMLInputElement) => input.checked, onChange);
  return (
    <label class="checkbox_label" title={attributes.title}>
      <input ref={ref} type="checkbox" checked={shown} {...attributes} />
      <span>{children}</span>
    </label>
  );
}

export type MenuItem<V extends string = string> = readonly [value: V, label: string];

/** The items of a menu, from an object of labels by value. */
export const menuItems = <V extends string>(labels: Record<V, string>): MenuItem<V>[] =>
  Object.entries(labels) as [V, string][];

interface SelectProps<V extends string> extends ControlProps {
  items: readonly MenuItem<V>[];
  value: V;
  onChange: (value: V) => unknown;
}

export function Select<V extends string>({ items, value, onChange, ...attributes }: SelectProps<V>): VNode {
  const [ref, shown] = usePick(value, (menu: HTMLSelectElement) => menu.value as V, onChange);
  return (
    <select ref={ref} value={shown} {...attributes} class={`text_pole ${attributes.class ?? ''}`}>
      {items.map(([item, label]) => (
        <option key={item} value={item}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface TextInputProps extends ControlProps {
  text: Signal<string>;
  isSearch?: boolean;
  placeholder?: string;
  onEnter?: () => void;
}

/** A one-line box that shows and edits a signal. */
export function TextInput({ text, onEnter, isSearch, ...attributes }: TextInputProps): VNode {
  const ref = useRef<HTMLInputElement>(null);
  useEdits(ref, ({ value }) => (text.value = value));
  return (
    <input
      ref={ref}
      {...(isSearch ? { type: 'search' } : { type: 'text' })}
      class="text_pole"
      value={text.value}
      onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && onEnter?.()}
      {...attributes}
    />
  );
}

/** A search box whose label is its placeholder. */
export const SearchInput = ({ label, ...props }: TextInputProps & { label: string }): VNode => (
  <TextInput isSearch placeholder={label} aria-label={label} {...props} />
);

interface TextAreaProps extends Omit<TextareaHTMLAttributes, 'class' | 'ref'> {
  value: string;
  onEdit: (text: string) => void;
  class?: string;
  ref?: RefObject<HTMLTextAreaElement | null>;
}

export function TextArea({ onEdit, class: classes = '', ref, ...attributes }: TextAreaProps): VNode {
  const own = useRef<HTMLTextAreaElement>(null);
  useEdits(ref ?? own, ({ value }) => onEdit(value));
  return <textarea ref={ref ?? own} class={`text_pole ${classes}`} {...attributes} />;
}

/** A control under its label. */
export const Labelled = ({ label, title, children }: WithChildren & { label: string; title?: string }): VNode => (
  <label class="winnow-field" title={title}>
    <span>{label}</span>
    {children}
  </label>
);

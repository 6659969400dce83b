export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

const present = (children: readonly Child[]): (Node | string)[] =>
  children.filter((child) => child !== false && child !== undefined);

/** Builds an element. Strings become text, never markup: all of Winnow's views are made this way. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...present(children));
  return element;
}

export const icon = (name: string): HTMLElement => h('i', { class: `fa-solid fa-${name}`, 'aria-hidden': 'true' });

export const hint = (...children: Child[]): HTMLElement => h('p', { class: 'winnow-hint' }, ...children);

export const warning = (...children: Child[]): HTMLElement =>
  h('p', { class: 'winnow-warning' }, icon('triangle-exclamation'), h('span', {}, ...children));

export const row = (...children: Child[]): HTMLElement => h('div', { class: 'winnow-row' }, ...children);

export function onPress<E extends HTMLElement>(element: E, action: () => unknown): E {
  element.addEventListener('click', () => void action());
  // The host clicks its own kind of button on Enter, and a real button would then be pressed twice.
  element.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') event.stopPropagation();
  });
  return element;
}

export function button(label: string, action: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const classes = `menu_button ${String(attributes.class ?? '')}`;
  return onPress(h('button', { type: 'button', ...attributes, class: classes }, label), action);
}

export function iconButton(
  name: string,
  label: string,
  action: () => unknown,
  attributes: Attributes = {},
): HTMLButtonElement {
  const element = button('', action, { title: label, 'aria-label': label, ...attributes });
  element.append(icon(name));
  return element;
}

export const labelled = (label: string, control: HTMLElement): HTMLElement =>
  h('label', { class: 'winnow-field' }, h('span', {}, label), control);

export function checkbox(
  label: Child,
  checked: boolean,
  onChange: (checked: boolean) => unknown,
  key?: string,
): HTMLLabelElement {
  const input = h('input', { type: 'checkbox', checked, 'data-key': key });
  input.addEventListener('change', () => void onChange(input.checked));
  return h('label', { class: 'checkbox_label' }, input, h('span', {}, label));
}

export type Choice = readonly [value: string, label: string];

export function setChoices(select: HTMLSelectElement, choices: readonly Choice[], value: string): HTMLSelectElement {
  const same =
    JSON.stringify(choices) === JSON.stringify(Array.from(select.options, (option) => [option.value, option.text]));
  if (!same) select.replaceChildren(...choices.map(([choice, label]) => h('option', { value: choice }, label)));
  select.value = value;
  return select;
}

export const select = (choices: readonly Choice[], value: string, attributes: Attributes = {}): HTMLSelectElement =>
  setChoices(h('select', { class: 'text_pole', ...attributes }), choices, value);

/** Replaces the children, and hands the keyboard focus to the new element with the same `data-key`. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement)
    ? document.activeElement?.getAttribute('data-key')
    : undefined;
  parent.replaceChildren(...present(children));
  if (focused) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(focused)}"]`)?.focus();
}

/** The element that `settings.html` is known to hold. */
export function find<K extends keyof HTMLElementTagNameMap>(
  root: HTMLElement,
  tag: K,
  id: string,
): HTMLElementTagNameMap[K] {
  const element = root.querySelector<HTMLElementTagNameMap[K]>(`${tag}#${id}`);
  if (!element) throw new Error(`settings.html lacks ${tag}#${id}.`);
  return element;
}

export function debounce(action: () => unknown, ms: number): () => void {
  let timer: number | undefined;
  return () => {
    clearTimeout(timer);
    timer = window.setTimeout(action, ms);
  };
}

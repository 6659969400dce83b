import type { ComponentChildren, VNode } from 'preact';
import { shortened } from '../../core/shortened';

export interface WithChildren {
  children?: ComponentChildren;
}

/** A Font Awesome icon, by its name without the `fa-`. */
export const Icon = ({ name }: { name: string }): VNode => <i class={`fa-solid fa-${name}`} aria-hidden="true" />;

export const Hint = ({ children }: WithChildren): VNode => <p class="winnow-hint">{children}</p>;

export const Warning = ({ children }: WithChildren): VNode => (
  <p class="winnow-warning">
    <Icon name="triangle-exclamation" />
    <span>{children}</span>
  </p>
);

export const Spinner = ({ children }: WithChildren): VNode => (
  <Hint>
    <Icon name="spinner fa-spin" /> {children}
  </Hint>
);

export const Row = ({ children }: WithChildren): VNode => <div class="winnow-row">{children}</div>;

/** Buttons at the far end of a row. */
export const Actions = ({ children }: WithChildren): VNode => <span class="winnow-actions">{children}</span>;

/** A word in a rounded frame. `fate` gives it the colour of what is sent, recapped, forgotten or left out. */
export const Tag = ({ fate, children }: WithChildren & { fate?: string }): VNode => (
  <span class="winnow-tag" data-fate={fate}>
    {children}
  </span>
);

/** Laying out a longer text, such as a pasted book, would freeze the page. */
const LONGEST_SHOWN = 50_000;

/** A message or a recap, with its line breaks. */
export const LongText = ({ text }: { text: string }): VNode => (
  <p class="winnow-text">{shortened(text, LONGEST_SHOWN)}</p>
);

/** A whole number with commas, such as 12,500. */
export const figure = (number: number): string => Math.round(number).toLocaleString('en');

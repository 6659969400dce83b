// What keeps a screen small however long the chat: rows that unfold, and lists that draw one page at a time.
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { t } from '../../core/i18n';
import { Button, IconButton } from './Button';
import { useProvided } from './mount';
import type { WithChildren } from './Text';
import { ViewContext } from './viewState';

const ROWS_A_PAGE = 12;

interface FoldProps extends WithChildren {
  /** Its name in the `ViewState`. */
  id: string;
  summary: ComponentChildren;
  openAtFirst?: boolean;
}

/** A row whose children are drawn only while it is unfolded. */
export function Fold({ id, summary, openAtFirst = false, children }: FoldProps): VNode {
  const view = useProvided(ViewContext);
  const head = useRef<HTMLElement>(null);
  const open = view.isOpen(id).value ?? openAtFirst;
  const isWanted = view.wanted.value === id;
  useLayoutEffect(() => {
    if (!isWanted) return;
    view.wanted.value = undefined;
    head.current?.focus({ preventScroll: true });
    head.current?.scrollIntoView({ block: 'center' });
  }, [isWanted]);
  return (
    <details open={open} onToggle={({ currentTarget }) => (view.isOpen(id).value = currentTarget.open)}>
      <summary ref={head}>{summary}</summary>
      {open && <div>{children}</div>}
    </details>
  );
}

interface PagedProps<T> {
  /** Its name in the `ViewState`. */
  id: string;
  items: readonly T[];
  /** The position that it opens at. Past the end means the last page. */
  startAt?: number;
  /** Names for the four buttons, where "First page", "Previous page" and so on would say less. */
  labels?: readonly [first: string, previous: string, next: string, last: string];
  /** Draws one item as an `li` with a key. */
  children: (item: T) => VNode;
}

/** One page of a list, under buttons that lead to the others. */
export function Paged<T>({ id, items, startAt = 0, labels, children }: PagedProps<T>): VNode {
  const position = useProvided(ViewContext).pageStart(id);
  const last = Math.max(0, items.length - ROWS_A_PAGE);
  const within = (wanted: number): number => Math.min(last, Math.max(0, wanted));
  const start = within(position.value ?? startAt);
  const page = items.slice(start, start + ROWS_A_PAGE);
  const names = labels ?? [t`First page`, t`Previous page`, t`Next page`, t`Last page`];
  const turn = (icon: string, label: string, to: number): VNode => (
    <IconButton icon={icon} label={label} repeats inactive={to === start} onPress={() => (position.value = to)} />
  );
  return (
    <div>
      {last > 0 && (
        <div class="winnow-pager">
          {turn('angles-left', names[0], 0)}
          {turn('angle-left', names[1], within(start - ROWS_A_PAGE))}
          <span>{t`${start + 1}–${start + page.length} of ${items.length}`}</span>
          {turn('angle-right', names[2], within(start + ROWS_A_PAGE))}
          {turn('angles-right', names[3], last)}
        </div>
      )}
      <ol class="winnow-list">{page.map((item) => children(item))}</ol>
    </div>
  );
}

interface GrowingListProps<T> {
  items: readonly T[];
  /** How many it shows at first, and how many more after each press. */
  step: number;
  children: (item: T) => VNode;
}

/** The first items of a list, and a "Show more" button. */
export function GrowingList<T>({ items, step, children }: GrowingListProps<T>): VNode {
  const shown = useSignal(step);
  const left = items.length - shown.value;
  return (
    <div class="winnow-list">
      {items.slice(0, shown.value).map((item) => children(item))}
      {left > 0 && <Button onPress={() => (shown.value += step)}>{t`Show more (${left} left)`}</Button>}
    </div>
  );
}

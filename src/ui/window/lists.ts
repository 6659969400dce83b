// The two things that keep the window small however long the chat: a page of rows, and a row that unfolds.
import { t } from '../../core/i18n';
import { fill, h, iconButton, type Child } from '../dom';

const ROWS_A_PAGE = 12;

/** Which rows are unfolded and where each list stands, by key. It outlives a redraw. */
export class Lists {
  private readonly unfolded = new Map<string, boolean>();
  private readonly starts = new Map<string, number>();

  unfold(key: string): void {
    this.unfolded.set(key, true);
  }

  /** Makes the list's next drawing start at this position, as far as a full page allows. */
  turnTo(key: string, position: number): void {
    this.starts.set(key, position);
  }

  /** A row whose body is drawn only while it is open. */
  folded(key: string, summary: Child[], body: () => Child[], openAtFirst = false): HTMLDetailsElement {
    const head = h('summary', { 'data-key': key }, ...summary);
    const details = h('details', { open: this.unfolded.get(key) ?? openAtFirst }, head);
    const draw = (): void => {
      if (!details.open) details.children[1]?.remove();
      else if (details.childElementCount === 1) details.append(h('div', {}, ...body()));
    };
    details.addEventListener('toggle', () => {
      this.unfolded.set(key, details.open);
      draw();
    });
    draw();
    return details;
  }

  /** One page of `items`, under buttons to the others. `draw` makes an `li`. */
  paged<T>(key: string, items: readonly T[], draw: (item: T) => HTMLElement, startAtFirst = 0): HTMLElement {
    const area = h('div');
    const last = Math.max(0, items.length - ROWS_A_PAGE);
    const show = (wanted: number): void => {
      const start = Math.min(last, Math.max(0, wanted));
      const page = items.slice(start, start + ROWS_A_PAGE);
      const turn = (glyph: string, label: string, to: number): HTMLElement => {
        const go = (): void => {
          this.turnTo(key, Math.min(last, Math.max(0, to)));
          show(to);
        };
        // A button that is really disabled would lose the keyboard's focus on the last page.
        const atEnd = to < start ? start === 0 : start === last;
        return iconButton(glyph, label, go, { 'data-key': `${key}:${glyph}`, 'aria-disabled': String(atEnd) });
      };
      fill(
        area,
        last > 0 &&
          h(
            'div',
            { class: 'winnow-pager' },
            turn('angles-left', t`First page`, -1),
            turn('angle-left', t`Previous page`, start - ROWS_A_PAGE),
            h('span', {}, t`${start + 1}–${start + page.length} of ${items.length}`),
            turn('angle-right', t`Next page`, start + ROWS_A_PAGE),
            turn('angles-right', t`Last page`, items.length),
          ),
        h('ol', { class: 'winnow-list' }, ...page.map(draw)),
      );
    };
    show(this.starts.get(key) ?? startAtFirst);
    return area;
  }
}

/** Brings the row with this key into view, and gives it the focus. */
export function focusRow(area: HTMLElement, key: string): void {
  const row = area.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: 'center' });
}

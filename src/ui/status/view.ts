import { statusHistory } from '../../app/status';
import type { Winnow } from '../../app/winnow';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { fieldKey } from '../../core/status/fields';
import type { Change, FieldHistory } from '../../core/status/history';
import { pointsOf } from '../../core/status/numbers';
import { jumpToMessage } from '../../host/page';
import { openDialog } from '../dialogs/dialog';
import { button, debounce, fill, h, hint, icon, onPress, row, warning } from '../dom';
import { keepCurrent } from '../live';
import { chart } from './chart';

/** These bound what is drawn, however long the chat. The search box and the pages reach the rest. */
const MOST_FIELDS = 40;
const CHANGES_A_PAGE = 20;
const MOST_POINTS = 150;
/** With no more fields than this, a search box is only clutter. */
const FEW_FIELDS = 10;
const REDRAW_DELAY_MS = 200;

type GoTo = (index: number) => unknown;

/** One page of changes, newest first, with buttons to the other pages. */
function changeList(values: readonly Change[], goTo: GoTo): HTMLElement {
  const list = h('div');
  const change = ({ index, value }: Change): HTMLElement =>
    onPress(
      h(
        'button',
        { type: 'button', class: 'winnow-status-change', title: t`Go to message ${index}` },
        h('span', { class: 'winnow-hint' }, `#${index}`),
        h('span', {}, value),
      ),
      () => goTo(index),
    );
  const draw = (end: number): void => {
    const start = Math.max(0, end - CHANGES_A_PAGE);
    fill(
      list,
      ...values.slice(start, end).reverse().map(change),
      values.length > CHANGES_A_PAGE &&
        row(
          button(t`Newer`, () => draw(end + CHANGES_A_PAGE), { disabled: end >= values.length, 'data-key': 'newer' }),
          button(t`Older`, () => draw(start), { disabled: start === 0, 'data-key': 'older' }),
        ),
    );
  };
  draw(values.length);
  return list;
}

/** @param opened The names of the fields whose changes are unfolded. It outlives a redraw. */
function fieldCard(field: FieldHistory, newest: number, opened: Set<string>, goTo: GoTo): HTMLElement {
  const { name, values, lastSeen } = field;
  const points = pointsOf(field, MOST_POINTS);
  const summary = h(
    'summary',
    { 'data-key': `field:${name}` },
    h('b', {}, name),
    ' ',
    h('span', { class: 'winnow-status-value' }, values.at(-1)?.value),
    lastSeen < newest && h('span', { class: 'winnow-hint' }, ` ${t`(as of message ${lastSeen})`}`),
  );
  const details = h('details', { open: opened.has(name) }, summary);
  details.addEventListener('toggle', () => {
    if (details.open) opened.add(name);
    else opened.delete(name);
    if (details.open && details.childElementCount === 1) details.append(changeList(values, goTo));
  });
  return h(
    'li',
    { class: 'winnow-card', 'data-field': name },
    details,
    points.length > 1 && chart(points, newest, goTo),
  );
}

/** The open chat's fields: their current values, a chart for each number, and their changes. It keeps itself current. */
export function statusView(app: Winnow, goTo: GoTo): HTMLElement {
  const chat = app.requireChat();
  const search = h('input', {
    type: 'search',
    class: 'text_pole',
    placeholder: t`Find a field`,
    'aria-label': t`Find a field`,
    hidden: true,
  });
  const area = h('div', {}, hint(icon('spinner fa-spin'), ` ${t`Reading the status blocks…`}`));
  const opened = new Set<string>();
  let fields: FieldHistory[] = [];
  let reads = 0;

  const draw = (): void => {
    search.hidden = fields.length <= FEW_FIELDS && search.value === '';
    if (fields.length === 0) {
      fill(
        area,
        hint(t`No status block with fields was found in this chat.`),
        hint(t`"Find status blocks" in the drawer teaches Winnow what they look like.`),
      );
      return;
    }
    const newest = fields.reduce((last, { lastSeen }) => Math.max(last, lastSeen), 0);
    const wanted = fieldKey(search.value);
    const found = fields.filter(({ name }) => fieldKey(name).includes(wanted));
    const shown = found.toSorted((a, b) => b.lastSeen - a.lastSeen).slice(0, MOST_FIELDS);
    fill(
      area,
      hint(
        found.length === 0
          ? t`No field has that in its name.`
          : t`Open a field to see its changes. A click on a change or a chart goes to the message.`,
      ),
      h('ul', { class: 'winnow-list' }, ...shown.map((field) => fieldCard(field, newest, opened, goTo))),
      found.length > shown.length && hint(t`Fields not shown: ${found.length - shown.length}. Search to find them.`),
    );
  };
  const read = async (): Promise<void> => {
    const thisRead = ++reads;
    try {
      const histories = await statusHistory(app, chat);
      if (thisRead !== reads) return;
      fields = histories;
      draw();
    } catch (error) {
      fill(area, warning(describeError(error)));
    }
  };

  const view = h('div', { class: 'winnow-status' }, search, area);
  search.addEventListener('input', draw);
  keepCurrent(app, view, debounce(read, REDRAW_DELAY_MS));
  void read();
  return view;
}

export function showStatus(app: Winnow): void {
  const goTo = (index: number): Promise<void> => {
    dialog.close();
    return app.attempt(() => jumpToMessage(index));
  };
  const dialog = openDialog(app, { title: t`Status history`, class: 'winnow-status-dialog' }, statusView(app, goTo));
}

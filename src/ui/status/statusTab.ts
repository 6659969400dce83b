import { statusHistory } from '../../app/status';
import { t } from '../../core/i18n';
import { fieldKey } from '../../core/status/fields';
import type { Change, FieldHistory } from '../../core/status/history';
import { pointsOf, type Point } from '../../core/status/numbers';
import { button, fill, h, hint, onPress, row } from '../dom';
import type { Frame, Tab } from '../window/tab';
import { remedyButton } from '../window/verdict';
import { chart } from './chart';

/** These bound what is drawn, however long the chat. The search box and the pages reach the rest. */
const MOST_FIELDS = 40;
const CHANGES_A_PAGE = 10;
const CHART_STRETCHES = 100;
/** With no more fields than this, a search box is only clutter. */
const FEW_FIELDS = 10;

type GoTo = (index: number) => unknown;
type Charted = FieldHistory & { points: Point[] };
/** For each field whose changes are unfolded, by name, how many of the newest have been paged past. It outlives a redraw. */
type Unfolded = Map<string, number>;

/** One page of changes, newest first, with buttons to the other pages. */
function changeList({ name, values }: FieldHistory, unfolded: Unfolded, goTo: GoTo): HTMLElement {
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
    // A button that is really disabled would lose the keyboard's focus on the last page.
    const turn = (label: string, key: string, to: number, atEnd: boolean): HTMLElement =>
      button(label, () => atEnd || draw(to), { 'aria-disabled': String(atEnd), 'data-key': `${key}:${name}` });
    unfolded.set(name, values.length - end);
    fill(
      list,
      ...values.slice(start, end).reverse().map(change),
      values.length > CHANGES_A_PAGE &&
        row(
          turn(t`Newer`, 'newer', Math.min(values.length, end + CHANGES_A_PAGE), end >= values.length),
          turn(t`Older`, 'older', start, start === 0),
        ),
    );
  };
  const passed = unfolded.get(name) ?? 0;
  draw(passed < values.length ? values.length - passed : values.length);
  return list;
}

function fieldCard(field: Charted, newest: number, unfolded: Unfolded, goTo: GoTo): HTMLElement {
  const { name, values, lastSeen, points } = field;
  const summary = h(
    'summary',
    { 'data-key': `field:${name}` },
    h('b', {}, `${name}:`),
    ' ',
    h('span', { class: 'winnow-status-value' }, values.at(-1)?.value),
    lastSeen < newest && h('span', { class: 'winnow-hint' }, ` ${t`(as of message ${lastSeen})`}`),
  );
  const details = h('details', { open: unfolded.has(name) }, summary);
  const showChanges = (): void => {
    if (!details.open) {
      unfolded.delete(name);
      details.children[1]?.remove();
    } else if (details.childElementCount === 1) details.append(changeList(field, unfolded, goTo));
  };
  details.addEventListener('toggle', showChanges);
  showChanges();
  return h(
    'li',
    { class: 'winnow-card', 'data-field': name },
    details,
    points.length > 1 && chart(points, newest, goTo),
  );
}

/** The open chat's fields: their current values, a chart for each number, and their changes. */
export function statusTab({ app, session, goTo }: Frame): Tab {
  const search = h('input', {
    type: 'search',
    class: 'text_pole',
    placeholder: t`Find a field`,
    'aria-label': t`Find a field`,
    hidden: true,
  });
  const area = h('div');
  const unfolded: Unfolded = new Map();
  let fields: Charted[] = [];

  const draw = (): void => {
    search.hidden = fields.length <= FEW_FIELDS && search.value === '';
    if (fields.length === 0) {
      fill(
        area,
        hint(t`No status block with fields was found in this chat.`),
        hint(t`Once Winnow knows this chat's blocks, their values and changes appear here.`),
        row(remedyButton(app, 'find_blocks')),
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
      h('ul', { class: 'winnow-list' }, ...shown.map((field) => fieldCard(field, newest, unfolded, goTo))),
      found.length > shown.length && hint(t`Fields not shown: ${found.length - shown.length}. Search to find them.`),
    );
  };
  search.addEventListener('input', draw);
  return {
    element: h('div', { class: 'winnow-status' }, search, area),
    async read() {
      const charted: Charted[] = [];
      const pace = app.host.pacer();
      for (const history of await statusHistory(session)) {
        await pace();
        charted.push({ ...history, points: pointsOf(history, CHART_STRETCHES) });
      }
      return () => {
        fields = charted;
        draw();
      };
    },
  };
}

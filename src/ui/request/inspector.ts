import { reportNextRequest } from '../../app/request/report';
import type { Winnow } from '../../app/winnow';
import { formatRange, type Range } from '../../core/chat/range';
import { isSent, type State } from '../../core/context/entry';
import type { MessageReport, Report } from '../../core/context/report';
import { t } from '../../core/i18n';
import { costView } from '../cost/view';
import { h, hint, warning, type Child } from '../dom';
import { paged } from '../excerpt';
import { load, openDialog } from '../dialog';

function tokenBar({ tokens }: Report): Child[] {
  const labels = {
    other: t`Card and prompts`,
    memory: t`Memory`,
    facts: t`Facts`,
    pins: t`Pins`,
    chat: t`Chat`,
    tools: t`Tool calls`,
    recall: t`Recall`,
  };
  const kinds = (Object.keys(labels) as (keyof typeof labels)[]).filter((kind) => tokens[kind] > 0);
  const summary = t`About ${tokens.total} of ${tokens.context} tokens`;
  const whole = Math.max(tokens.context, tokens.total);
  const swatch = (kind: string, style?: string): HTMLElement =>
    h('span', { class: 'winnow-swatch', 'data-kind': kind, style });
  return [
    h('p', {}, h('strong', {}, summary), ` · ${t`Saved by Winnow: about ${tokens.saved}`}`),
    h(
      'div',
      { class: 'winnow-bar', role: 'img', 'aria-label': summary },
      ...kinds.map((kind) => swatch(kind, `width: ${(100 * tokens[kind]) / whole}%`)),
    ),
    h(
      'ul',
      { class: 'winnow-legend' },
      ...kinds.map((kind) => h('li', {}, swatch(kind), `${labels[kind]} ${tokens[kind]}`)),
    ),
  ];
}

/** One row for each message that is sent, and one for each run that is left out for the same reason. Newest first. */
function rowsOf(messages: readonly MessageReport[]): (MessageReport & Range)[] {
  const rows: (MessageReport & Range)[] = [];
  for (const message of messages) {
    const last = rows.at(-1);
    if (last?.reason === message.reason && !isSent(last) && !isSent(message)) last.to = message.index;
    else rows.push({ ...message, from: message.index, to: message.index });
  }
  return rows.reverse();
}

function messageList({ messages }: Report): HTMLElement {
  if (messages.length === 0) return hint(t`This chat has no messages.`);
  const states: Record<State, string> = {
    full: t`Sent whole`,
    stripped: t`Stripped`,
    summarised: t`Summarised`,
    omitted: t`Left out`,
  };
  return paged(rowsOf(messages), 100, (entry) =>
    h(
      'div',
      { class: 'winnow-report-row', 'data-state': entry.state },
      h('span', {}, `#${formatRange(entry)}`),
      h('span', { class: 'winnow-tag' }, states[entry.state]),
      h('span', {}, entry.reason),
      h('span', {}, isSent(entry) ? String(entry.tokens) : ''),
    ),
  );
}

/** Draws the next request. */
export function showInspector(app: Winnow): void {
  const session = app.requireSession();
  const body = h('div');
  openDialog(app, { title: t`The next request`, class: 'winnow-inspector' }, body);
  void load(body, t`Counting tokens…`, async () => {
    const report = await reportNextRequest(app);
    await session.cost.pricing;
    return [
      ...report.warnings.map((text) => warning(text)),
      ...tokenBar(report),
      !session.cost.lastSent && hint(t`The card and prompts are an estimate until a request has been sent.`),
      h('h4', {}, t`Cost`),
      costView(app, session),
      h('h4', {}, t`Messages and their tokens`),
      messageList(report),
    ];
  });
}

import { findPassages } from '../../app/recall';
import { previewRequest } from '../../app/send/report';
import { verdictOn } from '../../app/window/verdict';
import { formatRange } from '../../core/chat/range';
import type { Injected } from '../../core/context/injections';
import type { Plan } from '../../core/context/plan';
import type { Report } from '../../core/context/report';
import { runsOf, type Run } from '../../core/context/runs';
import { describeWarning } from '../../core/context/warnings';
import { t } from '../../core/i18n';
import { sum } from '../../core/tokens';
import { costView } from '../cost/view';
import { fill, h, hint, row, warning } from '../dom';
import { queueView } from '../drawer/queue';
import { recallView } from '../recall/view';
import { focusRow, Lists } from '../window/lists';
import {
  besideTag,
  fateTag,
  messageKey,
  messageRow,
  shownText,
  snippet,
  wholeText,
  type RowSpec,
} from '../window/messageRow';
import type { Frame, Tab } from '../window/tab';
import { remedyButton, verdictText } from '../window/verdict';
import { tokenBar } from './tokenBar';

interface Preview {
  plan: Plan;
  report: Report;
}

const runKey = ({ from }: Run): string => `run:${from}`;

function describeRun({ from, to, reason, stripped }: Run): string {
  if (from === to) return besideTag(stripped > 0 ? 'stale_blocks' : reason);
  if (stripped > 0) return t`Old status blocks are stripped from ${stripped} of them.`;
  if (reason === 'recap') return t`Recaps are sent in their place.`;
  return reason === 'context_full' ? t`The context is full, and no recap stands for them.` : besideTag(reason);
}

function runRow(rows: RowSpec, { plan, report }: Preview, run: Run): HTMLElement {
  const { from, to, fate } = run;
  const tokens = sum(report.messages.slice(from, to + 1).map((message) => message.tokens));
  const first = plan.entries[from];
  const summary = [
    h('b', {}, from === to ? t`Message ${from}` : t`Messages ${formatRange(run)}`),
    fateTag(fate),
    h('span', { class: 'winnow-hint' }, describeRun(run), tokens > 0 && ` ${t`Tokens: ${tokens}`}`),
    first && snippet(shownText(first)),
  ];
  const messages = (): HTMLElement[] => [
    rows.lists.paged(runKey(run), plan.entries.slice(from, to + 1), (entry) =>
      messageRow(rows, entry, report.messages[entry.index]?.tokens),
    ),
  ];
  return h(
    'li',
    { class: 'winnow-card winnow-run', 'data-fate': fate },
    rows.lists.folded(runKey(run), summary, messages),
  );
}

function addedRow(lists: Lists, { key, text, tokens }: Injected): HTMLElement {
  const names = { memory: t`Memory`, facts: t`Facts`, corrections: t`Corrections`, recall: t`Recall` };
  const summary = [h('b', {}, names[key]), h('span', { class: 'winnow-hint' }, t`Tokens: ${tokens}`)];
  return h(
    'li',
    { class: 'winnow-card' },
    lists.folded(`added:${key}`, summary, () => [wholeText(text)]),
  );
}

/** The next request: a verdict, its size and cost, what recall adds, and what becomes of each message. */
export function requestTab(frame: Frame): Tab {
  const { app, session } = frame;
  const lists = new Lists();
  const [top, cost, messages] = [h('div'), h('div'), h('div')];
  const [verdictArea, queue] = [h('div'), h('div', { class: 'winnow-queue' })];
  const recalled = recallView(frame);
  let shown: Preview | undefined;

  const drawTop = ({ plan, report }: Preview): void => {
    const verdict = verdictOn(app.arrival, plan);
    fill(
      verdictArea,
      h(
        'div',
        { class: 'winnow-card winnow-verdict' },
        ...verdictText(verdict),
        verdict.remedy && row(remedyButton(app, verdict.remedy)),
      ),
    );
    fill(
      top,
      ...plan.warnings.filter((each) => each !== verdict.covers).map((each) => warning(describeWarning(each))),
      ...tokenBar(report),
      !plan.rest.measured && hint(t`The card and prompts are an estimate until a request has been sent.`),
    );
  };
  const drawMessages = (preview: Preview): void => {
    const { entries, injections } = preview.plan;
    const runs = runsOf(entries);
    fill(
      messages,
      runs.length > 0 && h('h4', {}, t`Messages`),
      lists.paged('runs', runs, (run) => runRow({ ...frame, lists }, preview, run), runs.length),
      injections.length > 0 && h('h4', {}, t`What Winnow adds, word for word`),
      h('ul', { class: 'winnow-list' }, ...injections.map((injected) => addedRow(lists, injected))),
    );
  };

  return {
    element: h(
      'div',
      { class: 'winnow-request' },
      verdictArea,
      queue,
      top,
      h('h4', {}, t`Cost`),
      cost,
      h('h4', {}, t`Recall`),
      recalled.element,
      messages,
    ),
    close: queueView(app, queue),
    async read() {
      const preview = await previewRequest(app.sender);
      const { plan } = preview;
      const recalls = plan.injections.some(({ key }) => key === 'recall');
      const passages = recalls ? (await findPassages(app.recall, plan)).passages : [];
      await app.costs.pricing;
      return () => {
        shown = preview;
        drawTop(preview);
        fill(cost, costView(app, app.costs));
        recalled.show(plan, passages);
        drawMessages(preview);
      };
    },
    reveal(index) {
      const runs = runsOf(shown?.plan.entries ?? []);
      const run = runs.find(({ to }) => index <= to);
      if (!shown || !run) return;
      lists.turnTo('runs', runs.indexOf(run));
      lists.turnTo(runKey(run), index - run.from);
      for (const key of [runKey(run), messageKey(index)]) lists.unfold(key);
      drawMessages(shown);
      focusRow(messages, messageKey(index));
    },
  };
}

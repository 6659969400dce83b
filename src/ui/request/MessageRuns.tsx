import type { VNode } from 'preact';
import { hasMark } from '../../core/chat/notes';
import { formatRange } from '../../core/chat/range';
import type { Entry } from '../../core/context/entry';
import type { MessageReport } from '../../core/context/report';
import { runsOf, type EntryRun } from '../../core/context/runs';
import { t } from '../../core/i18n';
import { sum } from '../../core/tokens';
import { Fold, Paged } from '../kit/Lists';
import { besideTag, FateTag, messageFoldId, MessageRow, PinTag, shownText, TextSnippet } from '../window/MessageRow';
import { useTarget } from '../window/Tab';

interface MessageRunsProps {
  entries: readonly Entry[];
  reports: readonly MessageReport[];
}

const runId = ({ from }: EntryRun): string => `run:${from}`;

function describeRun({ from, to, reason, stripped }: EntryRun): string {
  if (from === to) return besideTag(stripped > 0 ? 'stale_blocks' : reason);
  if (stripped > 0) return t`Old status blocks are stripped from ${stripped} of them.`;
  if (reason === 'recap') return t`Recaps are sent in their place.`;
  return reason === 'context_full' ? t`The context is full, and no recap stands for them.` : besideTag(reason);
}

function RunRow({ run, entries, reports }: MessageRunsProps & { run: EntryRun }): VNode {
  const { from, to, fate } = run;
  const messages = entries.slice(from, to + 1);
  const tokens = sum(reports.slice(from, to + 1).map((report) => report.tokens));
  const summary = (
    <>
      <b>{from === to ? t`Message ${from}` : t`Messages ${formatRange(run)}`}</b>
      <FateTag fate={fate} />
      {messages.every(({ message }) => hasMark(message, 'pin')) && <PinTag />}
      <span class="winnow-hint">
        {(run.reason !== 'pinned' || run.stripped > 0) && describeRun(run)}{' '}
        {tokens > 0 && <span class="winnow-unbroken">{t`Tokens: ${tokens}`}</span>}
      </span>
      {messages[0] && <TextSnippet text={shownText(messages[0])} />}
    </>
  );
  return (
    <li class="winnow-card winnow-run" data-fate={fate}>
      <Fold id={runId(run)} summary={summary}>
        <Paged id={runId(run)} items={messages}>
          {(entry) => <MessageRow key={entry.index} entry={entry} tokens={reports[entry.index]?.tokens} />}
        </Paged>
      </Fold>
    </li>
  );
}

/** The chat as runs. A run is some neighbouring messages that fare alike, such as "Messages 0-80: Recapped". */
export function MessageRuns({ entries, reports }: MessageRunsProps): VNode {
  const runs = runsOf(entries);
  useTarget((index, view) => {
    const run = runs.find(({ to }) => index <= to);
    if (!run) return;
    view.pageStart('runs').value = runs.indexOf(run);
    view.isOpen(runId(run)).value = true;
    view.pageStart(runId(run)).value = index - run.from;
    view.reveal(messageFoldId(index));
  });
  return (
    <>
      {runs.length > 0 && <h4>{t`Messages`}</h4>}
      <Paged id="runs" items={runs} startAt={runs.length}>
        {(run) => <RunRow key={run.from} run={run} entries={entries} reports={reports} />}
      </Paged>
    </>
  );
}

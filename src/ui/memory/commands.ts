import { compactNow } from '../../app/memory/compact';
import { exportOf } from '../../app/memory/export';
import { checkedMemory } from '../../app/memory/records';
import { asOperations, mattersOf } from '../../app/memory/standing';
import type { Winnow } from '../../app/winnow';
import { Reported } from '../../app/kernel/queue';
import { Cancelled } from '../../app/kernel/ports';
import { t } from '../../core/i18n';
import { memoryStatus } from '../../core/memory/listing';
import { compactByHand, describeMemory } from './actions';
import type { Command } from '../commands/define';

async function status(app: Winnow): Promise<object> {
  // Without this, a script that polls for an empty queue could slip in just before a compaction is queued.
  if (app.session) await app.recapper.scheduler.decided;
  if (app.chat) await checkedMemory(app.requireSession());
  // From here on nothing waits, so that all parts of the answer are of one moment.
  const { chat } = app;
  const operations = app.queue.list();
  return {
    ...memoryStatus(chat ? app.requireSession().memory() : { chapters: [], merged: [] }),
    queue: operations.filter((operation) => operation.status !== 'failed'),
    failed: [
      ...operations.filter((operation) => operation.status === 'failed'),
      ...asOperations(app.open ? mattersOf(app.recapper) : []),
    ],
    automatic: chat ? app.recapper.scheduler.phase : 'idle',
  };
}

export function memoryCommands(app: Winnow): Command[] {
  const formats = ['json', 'markdown'] as const;
  return [
    {
      name: 'recap-now',
      help: t`Compacts: recaps all but the newest messages, and waits for the end.`,
      async run({ quiet }) {
        try {
          await (quiet ? compactNow(app.recapper, { unasked: true }) : compactByHand(app));
        } catch (error) {
          // The status says how far it came, and what failed.
          if (!(error instanceof Reported || error instanceof Cancelled)) throw error;
        }
        return status(app);
      },
    },
    {
      name: 'recap-status',
      help: t`Returns the recaps, the first message that has none, and the queue.`,
      async run({ tell }) {
        const result = await status(app);
        tell(describeMemory(app));
        return result;
      },
    },
    {
      name: 'recap-export',
      help: t`Returns this chat's memory.`,
      named: { format: { description: t`JSON unless given`, type: 'string', choices: formats } },
      async run({ choice, tell }) {
        const { text, lacks } = await exportOf(app.requireSession(), choice('format', formats) ?? 'json');
        if (lacks !== '') tell(lacks);
        return text;
      },
    },
  ];
}

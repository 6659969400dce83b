import { compactNow } from '../../app/handlers/compact';
import type { Winnow } from '../../app/winnow';
import { Reported } from '../../app/operationQueue';
import { Cancelled } from '../../app/ports';
import { t } from '../../core/i18n';
import { exportMemory, memoryStatus } from '../../core/memory/export';
import { compactByHand, describeMemory } from '../compact';
import type { Command } from './define';

async function status(app: Winnow): Promise<object> {
  // Without this, a script that polls for an empty queue could slip in just before a compaction is queued.
  await app.session?.deciding;
  const { chat } = app;
  const operations = app.queue.list();
  return {
    ...memoryStatus(chat ? app.memory(chat) : { chapters: [], merged: [] }),
    queue: operations.filter((operation) => operation.status !== 'failed'),
    failed: operations.filter((operation) => operation.status === 'failed'),
  };
}

export function memoryCommands(app: Winnow): Command[] {
  const formats = ['json', 'markdown'] as const;
  return [
    {
      name: 'recap-now',
      help: t`Recaps all but the newest messages, moves the cut-off, and waits for the end.`,
      async run({ quiet }) {
        try {
          await (quiet ? compactNow(app, { unasked: true }) : compactByHand(app));
        } catch (error) {
          // The status says how far it came, and what failed.
          if (!(error instanceof Reported || error instanceof Cancelled)) throw error;
        }
        return status(app);
      },
    },
    {
      name: 'recap-status',
      help: t`Returns the cut-off, the recaps and the queue.`,
      run({ tell }) {
        tell(describeMemory(app));
        return status(app);
      },
    },
    {
      name: 'recap-export',
      help: t`Returns this chat's memory.`,
      named: { format: { description: t`JSON unless given`, type: 'string', choices: formats } },
      run: ({ choice }) => exportMemory(app.memory(app.requireChat()), choice('format', formats) ?? 'json'),
    },
  ];
}

import { costTotals } from '../../app/cost/totals';
import type { Winnow } from '../../app/winnow';
import { CACHE_RULES } from '../../core/stored/settings';
import { t } from '../../core/i18n';
import type { Command } from '../commands/define';
import { describeTotals } from './totals';

export function costCommands(app: Winnow): Command[] {
  return [
    {
      name: 'context-cost',
      help: t`Returns the estimated input tokens since the chat was opened, with and without Winnow.`,
      named: {
        rule: {
          description: t`Price them by this caching rule instead of the connection's`,
          type: 'string',
          choices: CACHE_RULES,
        },
      },
      async run({ choice, tell }) {
        const rule = choice('rule', CACHE_RULES);
        const { costs } = app;
        const totals = await costTotals(costs, rule);
        tell(describeTotals(costs, rule));
        return totals;
      },
    },
  ];
}

import { statusHistory } from '../../app/status';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { currentValue, fieldsNamed } from '../../core/status/history';
import type { Argument } from '../../host/slashCommands';
import type { Command } from '../commands/define';

export function statusCommands(app: Winnow): Command[] {
  const field: Argument = { description: t`A field's name, such as Mood or player.hp`, type: 'string' };
  return [
    {
      name: 'status-history',
      help: t`Returns every change of one field of the status blocks, or of all.`,
      unnamed: field,
      async run({ value, tell }) {
        const all = await statusHistory(app.requireSession());
        const found = value.trim() === '' ? all : fieldsNamed(all, value);
        tell(t`Fields found: ${found.length}.`);
        return found.map(({ name, values }) => ({ name, values }));
      },
    },
    {
      name: 'status-get',
      help: t`Returns the current value of a field of the status blocks.`,
      unnamed: { ...field, required: true },
      async run({ value, tell }) {
        if (value.trim() === '') throw new Error(t`Name a field, as in /status-get Mood.`);
        const current = currentValue(await statusHistory(app.requireSession()), value.trim());
        tell(`${value.trim()}: ${current}`);
        return JSON.stringify(current);
      },
    },
  ];
}

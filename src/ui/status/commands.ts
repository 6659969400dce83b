import { setValue, statusHistory, undoCorrection } from '../../app/status';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { settled } from '../../core/status/quantity';
import { fieldsNamed, oneField, valueNow } from '../../core/status/timeline';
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
        return found.map(({ name, values }) => ({
          name,
          values: values.map(({ index, value }) => ({ index, value })),
        }));
      },
    },
    {
      name: 'status-get',
      help: t`Returns the current value of a field of the status blocks.`,
      unnamed: { ...field, required: true },
      async run({ value, tell }) {
        if (value.trim() === '') throw new Error(t`Name a field, as in /status-get Mood.`);
        const current = settled(valueNow(oneField(await statusHistory(app.requireSession()), value.trim())));
        tell(`${value.trim()}: ${current}`);
        return JSON.stringify(current);
      },
    },
    {
      name: 'status-set',
      help: t`Corrects a value in the reply that holds the current status block.`,
      named: { field: { ...field, required: true } },
      unnamed: { description: t`The new value`, type: 'string', required: true },
      async run({ text, value, tell }) {
        const name = text('field')?.trim() ?? '';
        if (name === '') throw new Error(t`Name a field, as in /status-set field=Gold 52.`);
        const result = await setValue(app.requireSession(), name, value);
        tell(t`${result.field} is now ${result.value} in message ${result.index}. /status-undo takes that back.`);
        return result;
      },
    },
    {
      name: 'status-undo',
      help: t`Takes back the last correction in the newest message that has one.`,
      async run({ tell }) {
        const result = await undoCorrection(app.requireSession());
        tell(t`The correction of ${result.field} in message ${result.index} was undone.`);
        return result;
      },
    },
  ];
}

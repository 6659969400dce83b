import { Cancelled } from '../../app/ports';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { addSlashCommand, type Argument } from '../../host/slashCommands';

export interface Call {
  /** The unnamed argument. */
  value: string;
  quiet: boolean;
  text: (name: string) => string | undefined;
  flag: (name: string) => boolean;
  choice: <T extends string>(name: string, choices: readonly T[]) => T | undefined;
  /** Tells the user the result, unless the call is quiet. */
  tell: (text: string) => void;
}

export interface Command {
  name: string;
  help: string;
  named?: Record<string, Argument>;
  unnamed?: Argument;
  /** A string is returned as it is, and anything else as JSON. */
  run: (call: Call) => unknown;
}

export const rangeArgument = (): Argument => ({
  description: t`A message, such as 5, or a range, such as 5-20`,
  type: 'range',
});

export function wholeNumber(text: string | undefined, name: string): number | undefined {
  if (text === undefined || text === '') return undefined;
  if (!/^\d{1,9}$/.test(text)) throw new Error(t`${name} must be a whole number, not "${text.slice(0, 40)}".`);
  return Number(text);
}

function callOf(named: Record<string, string | undefined>, value: string): Call {
  const choice: Call['choice'] = (name, choices) => {
    const given = named[name]?.trim().toLowerCase();
    const chosen = choices.find((each) => each === given);
    if (given && !chosen) throw new Error(t`${name} must be one of: ${choices.join(', ')}`);
    return chosen;
  };
  const flag = (name: string): boolean =>
    ['true', 'on', '1'].includes(choice(name, ['true', 'false', 'on', 'off', '1', '0']) ?? '');
  const quiet = flag('quiet');
  const tell = (text: string): void => {
    if (!quiet) notify('info', text);
  };
  return {
    value,
    quiet,
    text: (name) => named[name],
    flag,
    choice,
    tell,
  };
}

export function define(command: Command): void {
  addSlashCommand({
    ...command,
    named: {
      ...command.named,
      quiet: { description: t`Show no dialogs, confirmations or toasts, except for failures`, type: 'bool' },
    },
    async run(named, value) {
      try {
        const result = await command.run(callOf(named, value));
        return typeof result === 'string' ? result : JSON.stringify(result);
      } catch (error) {
        if (error instanceof Cancelled) return JSON.stringify({ cancelled: true });
        // The host shows a command's error as HTML. A zero-width space keeps a quoted tag from being one.
        throw new Error(describeError(error).replace(/<(?=[a-z!/])/gi, '<\u200b'), { cause: error });
      }
    },
  });
}

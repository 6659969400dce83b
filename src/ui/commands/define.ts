import { Cancelled, type NoticeLevel } from '../../app/kernel/ports';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { notify } from '../../host/dialogs';
import { addSlashCommand, type Argument } from '../../host/slashCommands';
import { quoted, readArguments, toPipeJson, type Arguments } from './arguments';

/** One use of a slash command, with ways to read its arguments. */
export interface CommandCall {
  /** The unnamed argument. */
  value: string;
  quiet: boolean;
  text: (name: string) => string | undefined;
  flag: (name: string) => boolean;
  choice: <T extends string>(name: string, choices: readonly T[]) => T | undefined;
  /** Throws if one of these arguments was given, which would be ignored without `needed`, such as `add=true`. */
  refuse: (names: readonly string[], needed: string) => void;
  /** Tells the user the result, unless the call is quiet. */
  tell: (text: string, level?: NoticeLevel) => void;
}

/** A slash command. If a script gives an argument that is not declared here, it gets an error and `run` is not called. */
export interface Command {
  name: string;
  help: string;
  named?: Record<string, Argument>;
  unnamed?: Argument;
  /** A string is returned as it is, and anything else as JSON. */
  run: (call: CommandCall) => unknown;
}

const YES = ['true', 'on', '1'];
const NO = ['false', 'off', '0'];

export const rangeArgument = (): Argument => ({
  description: t`A message, such as 5, or a range, such as 5-20`,
  type: 'range',
  alias: 'range',
});

export function wholeNumber(text: string | undefined, name: string): number | undefined {
  if (text === undefined || text === '') return undefined;
  if (!/^\d{1,9}$/.test(text)) throw new Error(t`${name} must be a whole number, not "${quoted(text)}".`);
  return Number(text);
}

function callOf({ named, value }: Arguments): CommandCall {
  const choice: CommandCall['choice'] = (name, choices) => {
    const given = named.get(name)?.trim().toLowerCase();
    const chosen = choices.find((each) => each === given);
    if (given && !chosen) throw new Error(t`${name} must be one of: ${choices.join(', ')}`);
    return chosen;
  };
  const flag = (name: string): boolean => YES.includes(choice(name, [...YES, ...NO]) ?? '');
  const quiet = flag('quiet');
  return {
    value,
    quiet,
    text: (name) => named.get(name),
    flag,
    choice,
    refuse(names, needed) {
      const given = names.find((name) => named.has(name));
      if (given) throw new Error(t`${given}= would be ignored. It goes with: ${needed}`);
    },
    tell(text, level = 'info') {
      if (!quiet) notify(level, text);
    },
  };
}

function namedArguments({ named, unnamed }: Command): Record<string, Argument> {
  return {
    ...(unnamed?.alias && { [unnamed.alias]: { ...unnamed, required: false } }),
    ...named,
    quiet: { description: t`Show no dialogs, confirmations or toasts, except for failures`, type: 'bool' },
  };
}

export function define(command: Command): void {
  const syntax = { ...command, named: namedArguments(command) };
  addSlashCommand({
    ...syntax,
    async run(given) {
      try {
        const call = callOf(readArguments(syntax, given));
        // A command may read a switch only after it has changed something, so all are checked first.
        for (const [name, { type }] of Object.entries(syntax.named)) if (type === 'bool') call.flag(name);
        const result = await command.run(call);
        return typeof result === 'string' ? result : toPipeJson(result);
      } catch (error) {
        if (error instanceof Cancelled) return JSON.stringify({ cancelled: true });
        // The host shows a command's error as HTML. A zero-width space keeps a quoted tag from being one.
        throw new Error(describeError(error).replace(/<(?=[a-z!/])/gi, '<\u200b'), { cause: error });
      }
    },
  });
}

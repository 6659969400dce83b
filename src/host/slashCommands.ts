import { context } from './context';

export interface Argument {
  description: string;
  type: 'string' | 'number' | 'bool' | 'range';
  choices?: readonly string[];
  required?: boolean;
}

export interface CommandSpec {
  name: string;
  /** Plain text. */
  help: string;
  named: Record<string, Argument>;
  unnamed?: Argument;
  run(named: Record<string, string | undefined>, value: string): Promise<string>;
}

const toProps = ({ description, type, choices, required = false }: Argument): Record<string, unknown> => ({
  description,
  typeList: [type],
  isRequired: required,
  enumList: choices ?? (type === 'bool' ? ['true', 'false'] : []),
});

export function addSlashCommand(spec: CommandSpec): void {
  const { SlashCommandParser, SlashCommand, SlashCommandArgument, SlashCommandNamedArgument } = context();
  const callback = (args: Record<string, unknown>, value: unknown): Promise<string> => {
    const named = Object.keys(spec.named).flatMap((key) =>
      typeof args[key] === 'string' ? [[key, args[key]] as const] : [],
    );
    const text = typeof value === 'string' ? value.trim() : '';
    // A command without an argument is handed the last one's result, and a JSON result is never meant as one.
    const piped = args._hasUnnamedArgument === false && /^[[{]/.test(text);
    return spec.run(Object.fromEntries(named), piped ? '' : text);
  };
  SlashCommandParser.addCommandObject(
    SlashCommand.fromProps({
      name: spec.name,
      callback,
      returns: 'JSON',
      helpString: $('<div>').text(spec.help).html(),
      namedArgumentList: Object.entries(spec.named).map(([name, argument]) =>
        SlashCommandNamedArgument.fromProps({ name, ...toProps(argument) }),
      ),
      unnamedArgumentList: spec.unnamed ? [SlashCommandArgument.fromProps(toProps(spec.unnamed))] : [],
    }),
  );
}

import { context } from './context';

export interface Argument {
  description: string;
  type: 'string' | 'number' | 'bool' | 'range' | 'json';
  choices?: readonly string[];
  required?: boolean;
  /** For an unnamed argument: a name that it may be given by instead. */
  alias?: string;
}

/** What a script handed to a command. A closure, which no command of Winnow's takes, is `null`. */
export interface Given {
  /** Every named argument, known or not, with each value that it was given. */
  named: Map<string, (string | null)[]>;
  /** The unnamed text or, when there was none, the pipe. The host does not say which. */
  value: string | null;
  /** The result of the command before. */
  pipe: string | null;
}

export interface CommandSpec {
  name: string;
  /** Plain text. */
  help: string;
  named: Record<string, Argument>;
  unnamed?: Argument;
  run(given: Given): Promise<string>;
}

interface HostArguments {
  _scope?: { pipe?: unknown };
  [name: string]: unknown;
}

const toProps = ({ description, type, choices, required = false }: Argument): Record<string, unknown> => ({
  description,
  typeList: [type === 'json' ? 'dictionary' : type],
  isRequired: required,
  enumList: choices ?? (type === 'bool' ? ['true', 'false'] : []),
});

/** The host turns `\{` into `{` in every argument: once, and once more when its new macro engine is on. */
const unescapeBraces = (text: string): string => text.replace(/\\([{}])/g, '$1');

/** An argument's text, with the backslashes given back that the host took from the piped part of it. */
function textOf(value: unknown, pipe: string | null): string | null {
  if (typeof value === 'object' && value !== null) return null;
  const text = typeof value === 'string' ? value : '';
  if (!pipe || text.includes(pipe)) return text;
  const once = unescapeBraces(pipe);
  const damaged = [once, unescapeBraces(once)].find((each) => text.includes(each));
  return damaged ? text.replace(damaged, () => pipe) : text;
}

function readGiven(args: HostArguments, value: unknown): Given {
  const pipe = textOf(args._scope?.pipe, null);
  // The host's own entries start with an underscore, and none of them is text.
  const named = Object.entries(args).filter(([name, given]) => !name.startsWith('_') || typeof given === 'string');
  return {
    named: new Map(named.map(([name, given]) => [name, [given].flat().map((each) => textOf(each, pipe))])),
    value: textOf(value, pipe),
    pipe,
  };
}

export function addSlashCommand(spec: CommandSpec): void {
  const { SlashCommandParser, SlashCommand, SlashCommandArgument, SlashCommandNamedArgument } = context();
  SlashCommandParser.addCommandObject(
    SlashCommand.fromProps({
      name: spec.name,
      callback: (args: HostArguments, value: unknown) => spec.run(readGiven(args, value)),
      returns: 'JSON',
      helpString: $('<div>').text(spec.help).html(),
      // Without `acceptsMultiple` the host keeps the last of a repeated argument, and the others vanish unseen.
      namedArgumentList: Object.entries(spec.named).map(([name, argument]) =>
        SlashCommandNamedArgument.fromProps({ name, ...toProps(argument), acceptsMultiple: true }),
      ),
      unnamedArgumentList: spec.unnamed ? [SlashCommandArgument.fromProps(toProps(spec.unnamed))] : [],
    }),
  );
}

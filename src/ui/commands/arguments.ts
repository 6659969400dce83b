import { t } from '../../core/i18n';
import type { Argument, CommandSpec, Given } from '../../host/slashCommands';

type Syntax = Pick<CommandSpec, 'name' | 'named' | 'unnamed'>;

export interface Arguments {
  named: Map<string, string>;
  /** The unnamed argument, whether it was typed, piped or given by its alias. Empty when there is none. */
  value: string;
}

/** An error quotes this many characters of a wrong value. */
const QUOTED_LENGTH = 40;
export const quoted = (text: string): string => text.slice(0, QUOTED_LENGTH);

const isJson = (text: string): boolean => /^[[{]/.test(text);
/** A number or a range, or a slip of one such as `3..5` or `5-1O`, but not a sentence that opens with a number. */
const NUMERIC = /^(?:-?\d\S*|-?\d[^\p{L}]*)$/u;
/** `name=value` with a plain or quoted value. In `<div name=a>` or `name=\w+` it is part of a regex instead. */
const ASSIGNMENT = String.raw`(\w+)=(?:[\p{L}\p{N}_-]*|"[^"]*")`;
const LEADING = new RegExp(String.raw`^${ASSIGNMENT}(?:\s|$)`, 'u');
const TRAILING = new RegExp(String.raw`(?:^|\s)${ASSIGNMENT}$`, 'u');
const TRAILING_QUIET = /\squiet=(\w+)$/;

const unknown = ({ name: command, named }: Syntax, name: string): Error =>
  new Error(t`/${command} has no argument "${quoted(name)}". It takes: ${Object.keys(named).join(', ')}`);

function readNamed(syntax: Syntax, given: Given): Map<string, string> {
  const named = new Map<string, string>();
  for (const [name, [value = '', ...repeats]] of given.named) {
    if (!Object.hasOwn(syntax.named, name)) throw unknown(syntax, name);
    if (value === null) throw new Error(t`${name}= takes text, not a closure.`);
    if (repeats.some((repeat) => repeat !== value)) throw new Error(t`${name} is given twice.`);
    named.set(name, value);
  }
  return named;
}

/**
 * Whether the last command's result is meant as this argument. The host pipes it in whenever no text is typed:
 * in `/pass 4-8 | /context-only` it is meant, and in `/context-only 4-8 | /context-only off=true` it is not.
 */
function takesPipe({ type, choices, required }: Argument, text: string): boolean {
  if (required) return true;
  if (choices) return choices.includes(text.split(/\s/, 1)[0] ?? '');
  if (type === 'number' || type === 'range') return NUMERIC.test(text);
  return isJson(text) === (type === 'json');
}

/** The host reads named arguments only up to the first unnamed word. Any after it arrive as part of the text. */
function refuseMisplaced(syntax: Syntax, typed: string): void {
  const { unnamed, named } = syntax;
  const isFreeText = unnamed?.type === 'string' || unnamed?.type === 'json';
  const afterAction = unnamed?.choices ? typed.replace(/^\S+\s*/, '') : typed;
  const found = isFreeText ? [LEADING.exec(afterAction), TRAILING.exec(typed)] : [/(?:^|\s)(\w+)=/.exec(typed)];
  for (const name of found.flatMap((match) => match?.[1] ?? [])) {
    if (Object.hasOwn(named, name)) throw new Error(t`Write ${name}= straight after /${syntax.name}, before the rest.`);
    if (!isFreeText) throw unknown(syntax, name);
  }
}

/** Takes a `quiet=` off the end of the text. It changes no result, so it is safe to accept there. */
function withoutQuiet(text: string, named: Map<string, string>): string {
  const [whole, quiet] = TRAILING_QUIET.exec(text) ?? [];
  if (whole === undefined || quiet === undefined || named.has('quiet')) return text;
  named.set('quiet', quiet);
  return text.slice(0, -whole.length).trimEnd();
}

function readTyped(syntax: Syntax, text: string, pipe: string, named: Map<string, string>): string {
  // Text that `{{pipe}}` put at the end is never taken for an argument, even if it looks like `quiet=true`.
  const endsInPipe = pipe !== '' && text.endsWith(` ${pipe}`);
  const value = endsInPipe ? text : withoutQuiet(text, named);
  refuseMisplaced(syntax, endsInPipe ? text.slice(0, -pipe.length).trimEnd() : value);
  if (!syntax.unnamed) throw new Error(t`/${syntax.name} takes no text, so "${quoted(value)}" would be ignored.`);
  return value;
}

/** Checks what a script gave against what the command takes. Throws, naming it, for anything that would be ignored. */
export function readArguments(syntax: Syntax, given: Given): Arguments {
  const { unnamed } = syntax;
  const named = readNamed(syntax, given);
  const text = given.value?.trim();
  const pipe = given.pipe?.trim();
  const isPiped = text === pipe;
  if (text === undefined && !isPiped) throw new Error(t`/${syntax.name} takes no closure.`);
  const typed = text && !isPiped ? readTyped(syntax, text, pipe ?? '', named) : '';

  const alias = unnamed?.alias;
  const aliased = alias === undefined ? undefined : named.get(alias)?.trim();
  if (alias !== undefined && aliased !== undefined) {
    // With an unset variable, `range={{getvar::x}}` is empty, and that must not mean the whole chat.
    if (aliased === '') throw new Error(t`${alias}= has no value.`);
    if (typed !== '' && typed !== aliased) throw new Error(t`${alias} is given twice.`);
    return { named, value: aliased };
  }
  return { named, value: isPiped && text && unnamed && takesPipe(unnamed, text) ? text : typed };
}

/**
 * JSON that is safe to hand to any other command. The host would drop a backslash that stands before a brace, so that
 * one is written as `\u005c`, which JSON reads the same.
 */
export const toPipeJson = (result: unknown): string =>
  JSON.stringify(result ?? null).replace(/\\\\(?=[{}])/g, '\\u005c');

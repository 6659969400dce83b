// Variable commands: cards that keep variables print what changed, and not the whole state.
import { DEEPEST, pathOf, UNKNOWN, type FoundField } from './field';
import { flatten, parseJson, stepFields } from './jsonFields';

/** A call such as `_.add('gold', 5)` up to its arguments, or a whole macro such as `{{addvar::gold::5}}`. */
const COMMAND =
  /_\.(set|add|insert|assign|remove|delete|unset)\((?=\s*['"])|\{\{(set|add|inc|dec)var::([^:{}]{1,80})(?:::([^{}]*))?\}\}/g;
/** The arguments of a call, up to its closing parenthesis. One inside a string closes nothing. */
const ARGUMENTS = /((?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^'"()])*)\)/y;
/** A call's arguments are looked for within this many characters, which keeps reading linear. */
const LONGEST_CALL = 4000;
/** What a model writes after a call: `;// because she smiled`. */
const REMARK = /[ \t;]*(?:\/\/(?:(?!_\.\w+\().)*)?/y;
/** A sum such as `10 + 5` in place of a value. */
const ARITHMETIC = /[\w)] ?[-+*/] ?\d/;

function callFields(verb: string, source: string): FoundField[] {
  const isLiteral = !ARITHMETIC.test(source.replace(/'[^']*'|"[^"]*"/g, '""'));
  const parsed = isLiteral ? parseJson(`[${source.replace(/(?<=, ?)\+(?=\d)/g, '')}]`) : undefined;
  const [, ...values] = Array.isArray(parsed) ? (parsed as unknown[]) : [];
  const target = /['"]([^'"]{1,200})['"]/.exec(source)?.[1] ?? '';
  const path = pathOf(...target.split(/[.[\]]/, DEEPEST));
  if (parsed === undefined) return [{ name: path, value: UNKNOWN, step: 'set' }];
  const [first] = values;
  const last = values.at(-1);
  if (verb === 'set' || verb === 'add') return stepFields(verb, path, last);
  if (verb !== 'insert' && verb !== 'assign') {
    // A number is a position in a list. A string is an item of a list, or a key of an object.
    return typeof first === 'number'
      ? stepFields('remove', pathOf(path, String(first)), '')
      : stepFields('remove', path, first ?? '');
  }
  if (values.length < 2) return stepFields('insert', path, last);
  const [key] = flatten(first ?? null, '', 0);
  return stepFields(typeof first === 'number' ? 'insert' : 'set', pathOf(path, key?.value), last);
}

function macroField(verb: string, name: string, value = ''): FoundField {
  if (verb === 'set' || verb === 'add') return { name, value, step: verb };
  return { name, value: verb === 'inc' ? '1' : '-1', step: 'add' };
}

/** Cuts a text into the fields of each variable command in it, and the text around them, in order. */
export function splitCommands(text: string): (string | FoundField[])[] {
  const pieces: (string | FoundField[])[] = [];
  let done = 0;
  for (const { 0: opening, 1: verb, 2: macro = '', 3: name = '', 4: value, index } of text.matchAll(COMMAND)) {
    let end = index + opening.length;
    ARGUMENTS.lastIndex = 0;
    const call = verb === undefined ? undefined : ARGUMENTS.exec(text.slice(end, end + LONGEST_CALL));
    if (index < done || call === null) continue;
    end += call?.[0].length ?? 0;
    pieces.push(text.slice(done, index), verb ? callFields(verb, call?.[1] ?? '') : [macroField(macro, name, value)]);
    REMARK.lastIndex = end;
    done = end + (REMARK.exec(text)?.[0].length ?? 0);
  }
  return [...pieces, text.slice(done)];
}

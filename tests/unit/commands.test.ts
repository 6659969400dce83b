import fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { contextCommands } from '../../src/ui/request/commands';
import { define, type Command } from '../../src/ui/commands/define';
import { patternCommands } from '../../src/ui/patterns/commands';
import { stripCommands } from '../../src/ui/stripping/commands';
import { chatOf, FakeTavern } from './support/fakeHost';

type Callback = (args: object, value: unknown) => Promise<string>;
const callbacks = vi.hoisted(() => new Map<string, Callback>());

vi.mock('../../src/host/context', () => {
  const plain = { fromProps: (props: object) => props };
  const addCommandObject = ({ name, callback }: { name: string; callback: Callback }) => callbacks.set(name, callback);
  const host = { SlashCommand: plain, SlashCommandArgument: plain, SlashCommandNamedArgument: plain };
  return { context: () => ({ ...host, SlashCommandParser: { addCommandObject } }) };
});
vi.mock('../../src/host/dialogs', () => ({ notify: () => undefined }));
vi.mock('../../src/host/debounce', () => ({}));
vi.mock('../../src/ui/window/Window', () => ({}));
vi.mock('../../src/ui/stripping/preview', () => ({}));
vi.stubGlobal('$', () => ({ text: (text: string) => ({ html: () => text }) }));

const unescapeBraces = (text: string) => text.replace(/\\([{}])/g, '$1');

/** Calls a command as SillyTavern does: named arguments only before the text, and the pipe when there is no text. */
function run(line: string, pipe?: string): Promise<string> {
  const [, name, named, typed] = /^\/(\S+)((?: \w+=\S*)*) ?(.*)$/s.exec(line)!;
  const args: Record<string, unknown> = { _scope: { pipe }, _hasUnnamedArgument: true };
  for (const [, key, value] of named.matchAll(/(\w+)=(\S*)/g)) args[key] = [...((args[key] as []) ?? []), value];
  const value = typed ? unescapeBraces(typed.replace('{{pipe}}', () => pipe!)) : (pipe ?? '');
  return callbacks.get(name)!(args, unescapeBraces(value));
}
const json = async (line: string, pipe?: string) => JSON.parse(await run(line, pipe));

const echo = (name: string, unnamed?: Omit<NonNullable<Command['unnamed']>, 'description'>): Command => ({
  name,
  help: '',
  unnamed: unnamed && { description: '', ...unnamed },
  run: ({ value, quiet }) => ({ value, quiet }),
});

let tavern: FakeTavern;
beforeEach(() => {
  tavern = new FakeTavern(chatOf(9), {}, { apply_to_messages: true });
  for (const commands of [contextCommands, patternCommands, stripCommands]) commands(tavern.app).forEach(define);
  define(echo('bare'));
  define(echo('optional', { type: 'string' }));
  define(echo('required', { type: 'string', required: true }));
  define(echo('json', { type: 'json' }));
});

test('range= and depth= are the unnamed argument by name', async () => {
  await run('/context-pin 2-5');
  expect(await json('/context-pin off=true range=3')).toEqual({ changed: 1 });
  expect((await json('/strip-preview quiet=true depth=5')).messages).toHaveLength(2);
  expect(await json('/strip-content depth=3 quiet=true')).toMatchObject({ modified: 3 });
  expect(await json('/strip-undo range=3-5')).toEqual({ restored: 1 });
});

test.each([
  ['/context-pin off=true rnage=3', '"rnage"'],
  ['/context-pin 3 off=true', 'Write off='],
  ['/context-pin off=true 3 of=true', '"of"'],
  ['/context-pin off=true range=', 'range= has no value'],
  ['/context-pin off=true range=2 3', 'range is given twice'],
  ['/context-pin off=true range=2 range=3', 'range is given twice'],
  ['/context-pin off=maybe 3', 'off must be'],
  ['/context-pin', 'Give a message'],
  ['/strip-undo depth=3', '"depth"'],
  ['/strip-content quiet=true range=3-5', '"range"'],
  ['/strip-clear-flags 5-10', '"5-10"'],
  ['/strip-patterns scop=chat add foo', '"scop"'],
  ['/strip-patterns add foo scope=chat', 'Write scope='],
  ['/strip-patterns add scope=chat foo', 'Write scope='],
  ['/strip-patterns add foo name="Two words"', 'Write name='],
  ['/strip-patterns keep=2 remove HP', 'keep= would be ignored'],
  ['/strip-patterns applies_to=user import []', 'applies_to= would be ignored'],
  ['/strip-patterns list chat', '"chat"'],
  ['/strip-patterns flags=g add /foo/i', 'flags='],
  ['/strip-patterns applies_to=me add foo', 'applies_to must be'],
])('%s is an error that names the argument, and changes nothing', async (line, error) => {
  await run('/context-pin 2-5');
  await run('/strip-content quiet=true 4');
  const stored = () => JSON.stringify([tavern.root, tavern.messages]);
  const before = stored();
  await expect(run(line)).rejects.toThrow(error);
  await expect(run(line, '{"changed":4}')).rejects.toThrow(error);
  expect(stored()).toBe(before);
});

test('a closure is refused, unless it was only left in the pipe', async () => {
  const closure = {};
  const undo = callbacks.get('strip-undo')!;
  await expect(undo({ _scope: {} }, closure)).rejects.toThrow('closure');
  await expect(undo({ _scope: {}, range: [closure] }, '')).rejects.toThrow('range=');
  expect(await undo({ _scope: { pipe: closure } }, closure)).toBe('{"restored":0}');
});

test('quiet= is valid on any command, and after the text', async () => {
  expect(await json('/bare quiet=true')).toEqual({ value: '', quiet: true });
  expect(await json('/optional Mood quiet=true')).toEqual({ value: 'Mood', quiet: true });
  expect(await json('/strip-patterns list quiet=true')).toHaveLength(1);
});

describe('pipes', () => {
  test.each(['{"changed":5}', '[]', 'Hello.', '3 goblins attack.', ''])('%j is no optional argument', async (pipe) => {
    await run('/context-only 4-8');
    expect(await json('/context-only off=true', pipe)).toEqual({ changed: 5 });
    expect(await json('/strip-content quiet=true', pipe)).toMatchObject({ modified: 4 });
    expect(await json('/strip-undo', pipe)).toEqual({ restored: 4 });
    expect(await json('/strip-patterns', pipe)).toHaveLength(1);
    expect(await json('/bare', pipe)).toMatchObject({ value: '' });
  });

  test('a value that fits is the argument, unless that is named, and a slip is an error', async () => {
    expect(await json('/context-pin', '2-5')).toEqual({ changed: 4 });
    expect(await json('/context-pin off=true range=2', '2-5')).toEqual({ changed: 1 });
    await expect(run('/context-pin off=true', '3..5')).rejects.toThrow('not a range');
    expect(await json('/strip-patterns', 'add foo')).toHaveLength(2);
  });

  test('text and JSON go to the commands that take them', async () => {
    const values = (pipe: string) =>
      Promise.all(['optional', 'required', 'json'].map(async (name) => (await json(`/${name}`, pipe)).value));
    expect(await values('Mood quiet=true')).toEqual(['Mood quiet=true', 'Mood quiet=true', '']);
    expect(await values('{"a":1}')).toEqual(['', '{"a":1}', '{"a":1}']);
  });

  test('any regex survives export and import, also when the host has unescaped the result', async () => {
    const piece = fc.constantFrom('\\{', '\\}', '\\\\', '\\\\\\{', 'a{2}', '{{user}}', '"', '\\|', ' scope=chat', '$&');
    const property = fc.asyncProperty(fc.array(piece, { minLength: 1 }), async (pieces) => {
      const fields = { applies_to: 'replies', per_speaker: true, shape: { labels: pieces } };
      const pattern = { name: 'P', pattern: `x${pieces.join('')}`, flags: 'g', ...fields };
      for (const pipe of [JSON.stringify([pattern]), undefined]) {
        tavern = new FakeTavern(chatOf(1), {}, { global_patterns: [{ ...pattern }] });
        patternCommands(tavern.app).forEach(define);
        await run(
          '/strip-patterns scope=chat import {{pipe}}',
          pipe ?? unescapeBraces(await run('/strip-patterns export')),
        );
        expect(await json('/strip-patterns scope=chat list')).toMatchObject([pattern]);
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 50 });
  });
});

test('/strip-patterns sets applies_to and per_speaker, also on a rule that the list holds', async () => {
  const [, added] = await json('/strip-patterns applies_to=replies per_speaker=true add <b name=x>name=\\w+');
  expect(added).toMatchObject({ pattern: '<b name=x>name=\\w+', applies_to: 'replies', per_speaker: true });
  const list = await json('/strip-patterns applies_to=replies per_speaker=false keep=2 add <b name=x>name=\\w+');
  expect(list.slice(1)).toEqual([{ ...added, per_speaker: false, keep_latest: 2 }]);
});

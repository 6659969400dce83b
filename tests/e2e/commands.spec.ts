import { expect, story, test } from '../support';
import { pattern, status } from './helpers';

test('a command does what its arguments say or nothing, in a pipe too @main', async ({ tavern }) => {
  const braces = pattern(String.raw`HP\{2\}|\\\{{{user}}|<USER>`, { applies_to: 'replies', per_speaker: true });
  await tavern.open({ messages: story(41), winnow: { content_stripping: { global_patterns: [braces] } } });

  await tavern.command('/pass 2-5 | /context-pin quiet=true');
  const before = (await tavern.chatFile()).raw;
  for (const [command, error] of [
    ['/context-pin off=true rnage=3', 'rnage'],
    ['/context-pin 3 off=true', 'off='],
    ['/context-pin off=true range=3 range=4', 'twice'],
    ['/context-pin off=true range={{getvar::unset}}', 'range='],
    ['/context-pin off=true {: /pass 3 :}', 'closure'],
    ['/strip-patterns scop=chat add foo', 'scop'],
    ['/strip-patterns add foo scope=chat', 'scope='],
    ['/recap-now 5-10', '5-10'],
    ['/pass done | /recap-now 5-10', '5-10'],
  ] as const) {
    await expect(tavern.command(command), command).rejects.toThrow(error);
  }
  expect((await tavern.chatFile()).raw).toBe(before);
  expect((await status(tavern)).chapters).toEqual([]);
  expect(tavern.model.requests).toEqual([]);

  expect(await tavern.command('/context-pin off=true range=3')).toEqual({ changed: 1 });
  expect(await tavern.command('/context-only 4-8 | /context-only off=true')).toEqual({ changed: 5 });
  expect(await tavern.command('/pass Done. | /scene-break')).toEqual({ changed: 1 });

  const copy = [{ ...braces, id: expect.any(String) }];
  await tavern.command('/strip-patterns export | /strip-patterns scope=chat import {{pipe}}');
  expect(await tavern.command('/strip-patterns scope=chat list')).toEqual(copy);
  await tavern.command(
    '/strip-patterns export | /let saved {{pipe}} | /strip-patterns scope=character import {{var::saved}}',
  );
  expect(await tavern.command('/strip-patterns scope=character list')).toEqual(copy);
});

import { unzipSync } from 'fflate';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildZip } from '../../scripts/package';
import { blocksIn, expect, serveGitRepository, statusBlock, story, test, type Tavern } from '../support';
import { compact, expectToast, range, sent, texts, withSeason } from './helpers';

const messages = story(33);
const doc = (name: string) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), 'utf8');

async function expectMainJob(tavern: Tavern): Promise<void> {
  const drawer = await tavern.openDrawer();
  await drawer.locator('#winnow_find_blocks').click();
  await tavern.page.locator('#winnow_accept_blocks').click();
  await compact(tavern);
  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toEqual([statusBlock(32)]);
  expect(request.text).toContain(tavern.model.of('recap')[0].reply);
  expect(sent(request, messages)).toEqual(range(17, 32));
}

test('it installs from a git address, under that address’s name @main', async ({ tavern }) => {
  const git = await serveGitRepository('Any-Name.v2');
  await tavern.open({ messages, extension: false });
  await tavern.installExtension(git.url).finally(() => git.stop());
  await expectMainJob(tavern);
});

test('it installs from the zip, in a folder with a space in its name', async ({ tavern }) => {
  const prepare = (userDir: string) => {
    for (const [name, bytes] of Object.entries(unzipSync(buildZip()))) {
      const path = join(userDir, 'extensions', name.replace(/^winnow/, 'winnow (1)'));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, bytes);
    }
  };
  await tavern.open({ messages, extension: false, prepare });
  await expectMainJob(tavern);
});

test('with Winnow removed, every message is readable and sent', async ({ tavern }) => {
  await tavern.open({ messages, winnow: withSeason({ apply_to_messages: true }) });
  await tavern.command('/strip-content quiet=true');
  await tavern.command('/context-skip quiet=true 25-26');
  await compact(tavern);
  await tavern.send('Onward.');
  await tavern.command('/strip-undo quiet=true 0-15');
  rmSync(join(tavern.server.userDir, 'extensions/winnow'), { recursive: true });
  await tavern.reload();

  const request = await tavern.send('Again.');
  expect(sent(request, messages)).toEqual(range(0, 32));
  expect(request.text).not.toContain('Compressed');
  const file = await tavern.chatFile();
  expect(file.messages.filter((message) => message.is_system)).toEqual([]);
  expect(texts(file.messages.slice(0, 16))).toEqual(texts(messages.slice(0, 16)));
  expect(file.raw).toContain(statusBlock(20));
});

test('a host too old to read the manifest’s minimum gets a notice, and its requests are left alone', async ({
  tavern,
}) => {
  await tavern.page.route('**/scripts/custom-request.js', async (route) => {
    const response = await route.fetch();
    const body = `${await response.text()}\nChatCompletionService.presetToGeneratePayload = () => ({});`;
    await route.fulfill({ response, body });
  });
  await tavern.open({ messages, winnow: withSeason() });
  await expectToast(tavern, /needs SillyTavern 1\.16\.0 or newer/);
  expect(blocksIn((await tavern.send('Onward.')).text)).toHaveLength(17);
});

interface Command {
  name: string;
  source: string;
  helpString: string;
  namedArgumentList: { name: string; description: string }[];
}

test('the manual names exactly the commands, arguments and functions that exist', async ({ tavern }) => {
  await tavern.open({ messages: story(5), winnow: withSeason({ apply_to_messages: true }) });
  const commands = await tavern.page.evaluate(() => {
    const { SlashCommandParser } = window.probe.context() as unknown as {
      SlashCommandParser: { commands: Record<string, Command> };
    };
    return Object.values(SlashCommandParser.commands)
      .filter(({ source }) => source.includes('winnow'))
      .map(({ name, helpString, namedArgumentList }) => ({
        name,
        helpString,
        named: namedArgumentList.map((each) => each.name).sort(),
      }));
  });
  // A range, an index or a depth can also be given by name.
  const namesIn = (text: string) => text.replace('index', 'range').match(/\w+(?==)|range|depth/g) ?? [];
  const ofActions = /`add` and `preset` take (.*?), which/s.exec(doc('commands'))![1];
  const rows = Array.from(doc('commands').matchAll(/^\| `\/([\w-]+)([^`]*)`/gm), ([, name, rest]) => ({
    name,
    helpString: expect.stringMatching(/\w+/),
    named: [...namesIn(name === 'strip-patterns' ? rest + ofActions : rest), 'quiet'].sort(),
  }));
  const byName = (a: { name: string }, b: { name: string }) => a.name.localeCompare(b.name);
  expect(commands.sort(byName)).toEqual(rows.sort(byName));

  const results = await tavern.page.evaluate(async () => {
    type Exports = Record<string, (...values: unknown[]) => unknown>;
    const winnow = await window.probe.module<Exports>('/scripts/extensions/third-party/winnow/dist/index.js');
    const { chat } = window.probe.context();
    const patterns = winnow.resolveActivePatterns();
    return {
      names: Object.keys(winnow),
      stripped: winnow.applyStrippingPatterns('a\n\n[Season: x]', patterns),
      scene: await winnow.collectSceneObjects(1, 2, chat),
      strip: await winnow.stripContentFromMessages({ force: true }),
      hashMatches: chat[0].extra.content_strip_hash === winnow.getPatternHash(patterns),
    };
  });
  expect(results).toEqual({
    names: Array.from(doc('commands').matchAll(/^\| `(\w+)\(/gm), (match) => match[1]).sort(),
    stripped: 'a',
    scene: [1, 2].map((index) =>
      expect.objectContaining({ type: 'message', index, text: expect.not.stringContaining('Season') }),
    ),
    strip: { modified: 2, skipped: 0 },
    hashMatches: true,
  });
});

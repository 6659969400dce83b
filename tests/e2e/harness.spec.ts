import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { blocksIn, expect, proseOf, serveGitRepository, story, test } from '../support';

const extension = false;

for (const [api, stream, group] of [
  ['chat', true, false],
  ['text', false, false],
  ['chat', false, true],
  ['text', true, true],
] as const) {
  test(`generates: ${api}, stream ${stream}, group ${group}`, async ({ tavern }) => {
    const messages = story(9, { swipes: 2, group });
    const start = Date.now();
    await tavern.open({ extension, messages, api, stream, group, metadata: { kept: 1 } });
    console.log('open', Date.now() - start);
    const request = await tavern.send('Hello there');
    expect(request).toMatchObject({ api, stream });
    expect(blocksIn(request.text)).toHaveLength(5);
    for (const message of messages) expect(request.text).toContain(proseOf(message));
    expect((await tavern.chatFile()).messages[10]?.mes).toBe(request.reply);
    for (const action of ['swipe', 'regenerate', 'continue'] as const) {
      const { reply } = await tavern[action]();
      const file = await tavern.chatFile();
      expect(file.messages).toHaveLength(11);
      expect(file.messages[10]?.mes).toContain(reply);
      expect(file.metadata.kept).toBe(1);
    }
    expect(tavern.pageErrors).toEqual([]);
    expect(await tavern.toasts()).toEqual([]);
  });
}

test('switches, reloads, runs commands and fails', async ({ tavern }) => {
  const chats = ['Elara', 'Bram', 'group'].map((owner) => ({
    name: `of ${owner}`,
    owner,
    messages: story(3, { label: owner }),
  }));
  await tavern.open({ extension, chats, winnow: { a: 1 }, locale: 'zh-cn' });
  for (const chat of chats) {
    await tavern.switchChat(chat.name);
    expect((await tavern.send('Hi')).text).toContain(`${chat.owner}-00002a`);
  }
  await tavern.reload();
  expect((await tavern.chatFile()).messages).toHaveLength(5);
  await tavern.switchChat('main');
  expect(await tavern.command('/pass [1]')).toEqual([1]);
  await expect(tavern.command('/no-such-command')).rejects.toThrow(/Unknown command/);
  tavern.model.on('chat', { status: 500 });
  await tavern.send('Fail');
  expect(await tavern.toasts()).not.toEqual([]);
  const held = tavern.model.hold('chat');
  const sending = tavern.send('Wait');
  await tavern.model.waitFor('chat', 5);
  held.release();
  await sending;
  expect((await tavern.settingsFile()).extension_settings.auto_recap).toEqual({ a: 1 });
});

test('installs an extension from git', async ({ tavern, page }) => {
  const root = mkdtempSync(join(tmpdir(), 'dummy-'));
  mkdirSync(join(root, 'dist'));
  const html =
    '<div id="winnow_settings"><div class="inline-drawer"><div class="inline-drawer-toggle inline-drawer-header">D</div><div class="inline-drawer-content">Inside</div></div></div>';
  writeFileSync(join(root, 'manifest.json'), JSON.stringify({ display_name: 'Dummy', js: 'dist/index.js' }));
  writeFileSync(join(root, 'dist/index.js'), `$('#extensions_settings2').append('${html}');`);
  const repository = await serveGitRepository('any-name', root);
  await tavern.open({ extension, closed: true });
  await tavern.installExtension(repository.url);
  await tavern.reload();
  await expect((await tavern.openDrawer()).getByText('Inside')).toBeVisible();
  expect(page).toBe(tavern.page);
  await repository.stop();
  rmSync(root, { recursive: true });
});

test('calls a tool, and answers recap and detection requests', async ({ tavern }) => {
  await tavern.open({ extension, settings: { oai_settings: { function_calling: true } } });
  await tavern.command('/tools-register name=roll description=Rolls parameters={"type":"object"} {: /pass six :}');
  tavern.model.on('chat', (_, call) => (call ? 'Done' : { toolCall: { name: 'roll' } }));
  await tavern.send('Roll');
  expect(tavern.model.of('chat')[1]?.messages.at(-1)).toMatchObject({ role: 'tool', content: 'six' });
  expect((await tavern.chatFile()).messages.at(-1)?.mes).toBe('Done');
  expect(await tavern.command('/genraw sceneBreakAt')).toEqual({ sceneBreakAt: false });
  const recap = await tavern.command<string>(`/genraw length=50 You are an archivist. ${'word '.repeat(900)}`);
  expect(recap).toMatch(/^recap-\d{5}a .{150,188}$/);
});

import { blocksIn, expect, gate, proseOf, statusBlock, story, test, type ModelRequest } from '../support';
import { authorsNote, writeLore } from '../support/lore';
import { connectedTo } from '../support/providers';
import { answer, compact, configure, report, settled, start, withSeason } from './helpers';

const LORE = [
  { key: ['dragon'], content: 'On the dragon.' },
  { key: ['kraken'], content: 'On the kraken.' },
];
const withLore = {
  metadata: { world_info: 'lore', ...authorsNote('Keep it brisk.') },
  prepare: (userDir: string) => writeLore(userDir, LORE),
};

test('two clicks take a fresh install to a clean, whole request, and a refusal is kept @main', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open({
    ...withLore,
    messages: story(151),
    chats: [{ name: 'other', messages: story(21), owner: 'Bram' }],
    context: 4096,
    settings: { power_user: { chat_truncation: 20 } },
  });
  const line = page.locator('#winnow_offer');
  await expect(line).toContainText('old messages are being forgotten');
  await line.locator('#winnow_offer_open').click();
  const dialog = page.locator('.winnow-setup');
  await expect(dialog.locator('[data-step="blocks"] mark').first()).toContainText('[Season:');
  await expect(dialog.locator('[data-step="auto_compact"]')).toContainText('model calls');
  expect(tavern.model.requests).toEqual([]);
  await dialog.locator('#winnow_setup_run').click();
  await expect(dialog.locator('.winnow-change')).toContainText([
    /no longer sent/,
    /automatically/,
    /steady/,
    /scans/,
    /was at 4/,
  ]);
  await answer(tavern);
  await tavern.model.waitFor('recap', 1, tavern.timeoutMs);
  await settled(tavern);
  await expect(line).toBeHidden();
  expect(blocksIn((await tavern.send('Onward.')).text)).toEqual([statusBlock(150)]);
  expect((await report(tavern)).messages.filter(({ state }) => state === 'omitted')).toEqual([]);
  expect((await tavern.chatFile()).metadata).toMatchObject({ note_depth: 1, auto_recap: { note_depth_before: 4 } });
  expect([await tavern.command('/winnow-setup quiet=true'), await tavern.toasts()]).toEqual([{ done: [] }, []]);

  await tavern.switchChat('other');
  await expect(line).toContainText('repeats a status block');
  await line.locator('#winnow_offer_refuse').click();
  await expect(line).toBeHidden();
  await expect.poll(async () => JSON.stringify(await tavern.settingsFile())).toContain('"Bram.png":["all"]');
  expect(await tavern.command('/winnow-setup quiet=true')).toEqual({ done: ['blocks'] });
  expect(tavern.pageErrors).toEqual([]);
});

test("switched off, the request is SillyTavern's own and no call is made", async ({ tavern }) => {
  const messages = story(81);
  Object.assign(messages[3], { is_system: true });
  const setUp = {
    ...withLore,
    messages,
    stream: false,
    settings: { ...connectedTo('openai', 'gpt-5.6'), power_user: { chat_truncation: 20 } },
  };
  const useMacro = () => tavern.command('/inject id=m position=before Memory<\\{\\{winnow_memory\\}\\}>');
  const bodyOf = ({ body }: ModelRequest): string => JSON.stringify(body);
  await tavern.open({ ...setUp, extension: false });
  await tavern.command('/inject id=m position=before Memory<>');
  const own = bodyOf(await tavern.send('The dragon?'));

  await tavern.open({ ...setUp, winnow: withSeason({}, { cache: { steady_lore: true } }) });
  await useMacro();
  await tavern.page.evaluate(() => {
    const { chatMetadata } = window.probe.context() as unknown as { chatMetadata: object };
    Object.assign(chatMetadata, { auto_recap: { version: 3, injection: { position: -1 } } });
  });
  await tavern.command('/context-pin quiet=true 3');
  await compact(tavern);
  const on = await tavern.send('The kraken?');
  for (const part of ['Memory<[Compressed', proseOf(messages[3]), 'On the kraken.', 'prompt_cache_breakpoint'])
    expect([bodyOf(on).includes(part), own.includes(part)], part).toEqual([true, false]);
  await tavern.command('/cut 81-82');

  const held = gate();
  const calls = tavern.model.of('recap').length;
  tavern.model.on('recap', { gate: held });
  await configure(tavern, { keep_recent_messages: 2, auto_compact: true, compact_after_messages: 4 });
  start(tavern, '/recap-now quiet=true');
  await tavern.model.waitFor('recap', calls + 1, tavern.timeoutMs);
  expect(await tavern.command('/winnow quiet=true off')).toEqual({ enabled: false });
  held.release();
  expect(bodyOf(await tavern.send('The dragon?'))).toBe(own);
  await expect(compact(tavern)).rejects.toThrow('Winnow is off');
  await expect(tavern.command('/winnow maybe')).rejects.toThrow('/winnow on or /winnow off');
  expect(tavern.model.of('recap')).toHaveLength(calls + 1);
  expect((await tavern.chatFile()).metadata.auto_recap).toMatchObject({ enabled: false });

  const drawer = await tavern.openDrawer();
  await expect(drawer.locator('#winnow_verdict')).toContainText('Winnow is off in this chat');
  await drawer.locator('#winnow_enabled').check();
  expect(await tavern.command('/winnow quiet=true')).toEqual({ enabled: true });
  expect(tavern.pageErrors).toEqual([]);
});

import { blocksIn, expect, proseOf, statusBlock, story, test } from '../support';
import {
  answer,
  closeDrawer,
  editMessage,
  openSettings,
  range,
  settled,
  texts,
  topDialog,
  withSeason,
} from './helpers';

const saving = (stripping: object = {}) => withSeason({ apply_to_messages: true, ...stripping });

test('automatic stripping reaches every swipe, and undo is exact after a reload @main', async ({ tavern }) => {
  const messages = story(21, { swipes: 3 });
  messages[2].swipes![0] = `  ${statusBlock(2)}\r\n\r\n\r\nOdd spacing 🙂\n\n\n\n${statusBlock(2, 9)} and a tail.\n`;
  await tavern.open({ messages, winnow: saving({ auto_strip_on_message: true }) });
  await tavern.send('Onward.');
  await settled(tavern);

  const stripped = (await tavern.chatFile()).messages;
  expect(stripped.slice(0, 21).flatMap((message) => blocksIn([message.mes, message.swipes].join()))).toEqual([]);
  expect(stripped[4].swipes).toEqual(messages[4].swipes!.map(proseOf));
  expect(stripped[4].extra).toMatchObject({ content_strip_checked: true, content_strip_hash: expect.any(String) });
  expect(blocksIn(stripped[22].mes)).toHaveLength(1);

  expect(blocksIn((await tavern.swipe()).text)).toEqual(blocksIn(messages[20].mes));
  expect(blocksIn((await tavern.regenerate()).text)).toEqual(blocksIn(messages[20].mes));
  await settled(tavern);

  await tavern.reload();
  expect(await tavern.command('/strip-undo quiet=true')).toEqual({ restored: 11 });
  expect(texts((await tavern.chatFile()).messages.slice(0, 21))).toEqual(texts(messages));

  await tavern.send('And again.');
  await settled(tavern);
  const after = (await tavern.chatFile()).messages;
  expect(texts(after.slice(0, 21))).toEqual(texts(messages));
  expect(blocksIn(after[22].mes)).toEqual([]);
  expect(tavern.pageErrors).toEqual([]);
});

for (const stream of [true, false]) {
  test(`a new swipe does not inherit the last one's removed text (${stream ? 'streamed' : 'unstreamed'})`, async ({
    tavern,
  }) => {
    await tavern.open({
      messages: story(5),
      stream,
      winnow: saving({ auto_strip_on_message: true, messages_depth: 0 }),
    });
    await tavern.send('Onward.');
    await settled(tavern);
    tavern.model.on('chat', 'A swipe with no block.');
    await tavern.swipe();
    await settled(tavern);
    expect(blocksIn((await tavern.chatFile()).messages[6].swipes!.join())).toEqual([]);
    await tavern.command('/strip-undo quiet=true');
    const last = (await tavern.chatFile()).messages[6];
    expect(last.swipes).toEqual([tavern.model.of('chat')[0].reply, 'A swipe with no block.']);
    expect(last.mes).toBe('A swipe with no block.');
  });
}

test('the strip commands preview, skip, force and clear', async ({ tavern }) => {
  const messages = story(11);
  await tavern.open({ messages, winnow: withSeason() });
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 0, skipped: 'disabled' });
  const preview = await tavern.command<{ messages: unknown[]; tokens: number }>('/strip-preview quiet=true 3');
  expect(preview.messages).toEqual([0, 2, 4, 6].map((index) => ({ index, removed: blocksIn(messages[index].mes) })));
  expect(preview.tokens).toBeGreaterThan(80);

  await (await openSettings(tavern)).locator('#apply_to_messages').check();
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 5, skipped: 0 });
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 0, skipped: 10 });
  expect(await tavern.command('/strip-content quiet=true force=true 0')).toEqual({ modified: 1, skipped: 0 });
  expect(await tavern.command('/strip-clear-flags quiet=true')).toEqual({ cleared: 11 });
  expect(await tavern.command('/strip-undo quiet=true 2-4')).toEqual({ restored: 2 });
  const withBlock = (await tavern.chatFile()).messages.flatMap((m, i) => (blocksIn(m.mes).length > 0 ? [i] : []));
  expect(withBlock).toEqual([2, 4]);

  await expect(tavern.command('/strip-undo 5-99')).rejects.toThrow('There is no message 99');
  await expect(tavern.command('/strip-content soon')).rejects.toThrow('depth must be a whole number');
  await tavern.command('/strip-patterns quiet=true remove Season');
  expect(await tavern.command('/strip-content quiet=true')).toEqual({ modified: 0, skipped: 'no patterns' });
  expect(await tavern.toasts()).not.toContainEqual(expect.stringMatching(/stripped|restored|cleared/i));
});

test('Strip Now asks with a diff, and the scissors undo even after an edit', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(9);
  await tavern.open({ messages, winnow: saving() });
  const stripNow = (await openSettings(tavern)).locator('#strip_content_now');
  await stripNow.click();
  await expect(topDialog(tavern)).toContainText('Messages: 4');
  await expect(topDialog(tavern).locator('del')).toHaveText([0, 2, 4, 6].map((index) => statusBlock(index)));
  await answer(tavern, 'cancel');
  expect(texts((await tavern.chatFile()).messages)).toEqual(texts(messages));

  await stripNow.click();
  await answer(tavern);
  await closeDrawer(tavern);
  await expect(page.locator('.winnow-mark[data-kind="scissors"]')).toHaveCount(4);
  await expect(page.locator('.mes[mesid="6"] .mes_text')).not.toContainText('Season');

  await editMessage(tavern, 6, 'I rewrote this.');
  await page.locator('.mes[mesid="6"] .winnow-mark[data-kind="scissors"]').click();
  await expect(topDialog(tavern).locator('del')).toHaveText(statusBlock(6));
  await answer(tavern);
  await expect.poll(async () => (await tavern.chatFile()).messages[6].mes).toBe(`I rewrote this.\n\n${statusBlock(6)}`);
  await expect(page.locator('.winnow-mark[data-kind="scissors"]')).toHaveCount(3);
});

test('after a large strip, each message is redrawn as it comes into view', async ({ tavern }) => {
  await tavern.open({ messages: story(81), winnow: saving() });
  await tavern.command('/strip-content quiet=true');
  for (const index of [78, 40, 0]) {
    const text = tavern.page.locator(`.mes[mesid="${index}"] .mes_text`);
    await text.scrollIntoViewIfNeeded();
    await expect(text).not.toContainText('Season');
  }
});

test('stale blocks fold on screen, and a click opens one', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(9);
  await tavern.open({ messages, winnow: withSeason({ apply_to_display: true }) });
  await expect(page.locator('.winnow-fold')).toHaveCount(4);
  await expect(page.getByText(statusBlock(8))).toBeVisible();
  await expect(page.getByText(statusBlock(6))).toBeHidden();
  await page.locator('.mes[mesid="6"] .winnow-fold summary').click();
  await expect(page.getByText(statusBlock(6))).toBeVisible();

  await tavern.send('Onward.');
  await expect(page.locator('.winnow-fold')).toHaveCount(5);
  await (await openSettings(tavern)).locator('#apply_to_display').uncheck();
  await expect(page.locator('.winnow-fold')).toHaveCount(0);
  for (const index of range(0, 4))
    await expect(page.locator(`.mes[mesid="${index * 2}"]`)).toContainText(statusBlock(index * 2));
  expect(texts((await tavern.chatFile()).messages.slice(0, 9))).toEqual(texts(messages));
});

test('a stripped reply is continued whole, and its new swipe is not skipped', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(9);
  messages[2].extra.display_text = `Elle attend.\n\n${statusBlock(2)}`;
  await tavern.open({ messages, winnow: saving() });
  await tavern.command('/strip-content quiet=true');
  await tavern.command('/del 2');
  await expect(page.locator('#chat .mes')).toHaveCount(7);

  tavern.model.on('chat', ` And then it rained.\n\n${statusBlock(99)}`);
  expect((await tavern.continue()).text).toContain(messages[6].mes);
  await tavern.command('/strip-content quiet=true 0');
  await expect(page.locator('.mes[mesid="2"] .mes_text')).toHaveText('Elle attend.');
  await tavern.command('/strip-undo quiet=true');
  const restored = (await tavern.chatFile()).messages;
  expect(blocksIn(restored[6].mes)).toEqual([statusBlock(6), statusBlock(99)]);
  expect(restored[2].extra.display_text).toBe(messages[2].extra.display_text);

  await tavern.command('/context-skip quiet=true 6');
  tavern.model.on('chat', 'A better reply.');
  await tavern.swipe();
  const notes = (await tavern.chatFile()).messages[6].swipe_info!.map(({ extra }) => JSON.stringify(extra));
  expect(notes.map((extra) => extra.includes('"skip"'))).toEqual([true, false]);
  expect((await tavern.send('Onward.')).text).toContain('A better reply.');
  expect(tavern.pageErrors).toEqual([]);
});

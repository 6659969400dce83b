import { readFileSync } from 'node:fs';
import { blocksIn, expect, MODEL_NAME, proseOf, story, test, userMessage } from '../support';
import { recapOf } from '../support/recaps';
import {
  answer,
  closeDrawer,
  compact,
  configure,
  editMessage,
  expectToast,
  openSettings,
  openWindow,
  range,
  report,
  sent,
  status,
  texts,
  topDialog,
  withSeason,
} from './helpers';

const HEADER = '[Compressed Conversation History]';

for (const api of ['chat', 'text'] as const) {
  test(`a recap reads clean text and replaces its messages, over ${api} completion @main`, async ({ tavern }) => {
    const messages = story(41);
    messages[5].mes = 'Okay!!';
    const winnow = withSeason({}, { message_length_threshold: 10 });
    await tavern.open({ api, messages, winnow, chats: [{ name: 'other', messages: story(5, { label: 'other' }) }] });
    const { cutoff, chapters } = await compact(tavern);
    expect(cutoff).toBe(29);
    expect(chapters).toMatchObject([{ from: 0, to: 28, valid: true }]);
    expect(chapters[0].when).toMatch(/Day 1,.* to .*Day 29,/);
    const [recap] = tavern.model.of('recap');
    expect(recap.api).toBe(api);
    expect(blocksIn(recap.text)).toEqual([]);
    expect(sent(recap, messages)).toEqual(range(0, 28).filter((index) => index !== 5));

    await tavern.reload();
    const request = await tavern.send('Onward.');
    expect(request.text).toContain(
      `${HEADER}\n\n[Recent Summaries]\n[Chapter 1] (${chapters[0].when}) ${recap.reply}\n\n[End Compressed History]`,
    );
    expect(request.text.indexOf(HEADER)).toBeLessThan(request.text.indexOf(proseOf(messages[29])));
    expect(sent(request, messages)).toEqual(range(29, 40));
    expect(blocksIn(request.text)).toHaveLength(1);
    expect(texts((await tavern.chatFile()).messages.slice(0, 41))).toEqual(texts(messages));

    await tavern.switchChat('other');
    expect((await tavern.send('Hello.')).text).not.toContain(HEADER);
    expect((await tavern.chatFile()).raw).not.toContain('auto_recap');
    expect(tavern.pageErrors).toEqual([]);
  });
}

test('600 messages in an 8k context compact through all three levels', async ({ tavern }) => {
  const messages = story(601, { length: 700, userLength: 160 });
  await tavern.open({ messages, context: 8192, winnow: withSeason() });
  await (await tavern.openDrawer()).locator('#winnow_compact_now').click();
  await expect(topDialog(tavern)).toContainText(/589 messages needs about \d\d model calls/);
  expect(tavern.model.requests).toEqual([]);
  const estimate = Number(/about (\d+)/.exec(await topDialog(tavern).innerText())?.[1]);
  await answer(tavern);
  await expect.poll(async () => (await status(tavern)).cutoff, { timeout: 60_000 }).toBe(589);

  const { chapters, sections, longTerm } = await status(tavern);
  expect(Math.abs(chapters.length - estimate)).toBeLessThanOrEqual(2);
  expect(sections.length).toBeGreaterThan(0);
  expect(longTerm).toMatchObject({ from: 0, valid: true });
  const reads = tavern.model.of('recap').flatMap((request) => sent(request, messages));
  expect(reads).toEqual(range(0, 588));

  await closeDrawer(tavern);
  const request = await tavern.send('Onward.');
  expect(request.text).toMatch(/\[Long-term Summary\][^]+\[Medium-term Summaries\][^]+\[Recent Summaries\]/);
  expect(sent(request, messages)).toEqual(range(589, 600));
  for (const { text, maxTokens = 0 } of tavern.model.requests) {
    const count = (text: string) =>
      (window.probe.context() as unknown as { getTokenCountAsync(text: string): Promise<number> }).getTokenCountAsync(
        text,
      );
    expect((await tavern.page.evaluate(count, text)) + maxTokens).toBeLessThanOrEqual(8192);
  }
});

test('an edit, a deletion, a move and a branch spoil only the recaps that they touch', async ({ tavern }) => {
  const messages = story(73);
  await tavern.open({ messages, winnow: withSeason({ apply_to_messages: true }) });
  for (const end of [20, 40]) await tavern.command(`/scene-break quiet=true ${end}`);
  const { chapters } = await compact(tavern);
  expect(chapters.map(({ from, to }) => [from, to])).toEqual([
    [0, 20],
    [21, 40],
    [41, 60],
  ]);
  const validity = async () => (await status(tavern)).chapters.map(({ valid }) => valid);

  await tavern.command('/strip-content quiet=true');
  expect(await validity()).toEqual([true, true, true]);

  await editMessage(tavern, 25, 'It never happened.');
  const request = await tavern.send('Onward.');
  expect(chapters.map(({ text }) => request.text.includes(text))).toEqual([true, false, true]);
  expect(sent(request, messages)).toEqual([...range(21, 40).filter((index) => index !== 25), ...range(61, 72)]);
  await compact(tavern);
  expect(tavern.model.of('recap')[3].text).toContain('It never happened.');

  await tavern.command('/cut 3');
  expect((await validity()).slice(0, 3)).toEqual([false, true, true]);
  await tavern.page.locator('.mes[mesid="45"] .mes_edit').click();
  await tavern.page.locator('.mes[mesid="45"] .mes_edit_down').click();
  await tavern.page.locator('.mes_edit_cancel:visible').click();
  expect((await validity()).slice(0, 3)).toEqual([false, true, false]);

  const before = await compact(tavern);
  await tavern.command('/branch-create 50');
  await expect.poll(async () => (await tavern.chatFile()).messages.length).toBe(51);
  expect((await status(tavern)).chapters).toEqual(before.chapters.slice(0, 2));
  const branch = await tavern.send('Another way.');
  expect(before.chapters.map(({ text }) => branch.text.includes(text)).slice(0, 3)).toEqual([true, true, false]);
  expect((await tavern.chatFile()).raw).not.toContain(before.chapters[2].text);
});

test('excluded messages are marked with their reason, and Refresh Memory applies new rules', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(33, { group: true });
  messages[7].is_system = true;
  await tavern.open({ messages, group: true, winnow: withSeason() });
  expect(await tavern.command('/recap-exclude quiet=true 3-4')).toEqual({ changed: 2 });
  await compact(tavern);
  expect(sent(tavern.model.of('recap')[0], messages)).toEqual(
    range(0, 20).filter((index) => ![3, 4, 7].includes(index)),
  );
  await expect(page.locator('.mes[mesid="3"] .winnow-mark')).toHaveAttribute('title', /you marked it as excluded/);
  await expect(page.locator('.mes[mesid="5"] .winnow-mark')).toHaveAttribute('title', 'A recap is sent in its place.');
  expect((await tavern.chatFile()).messages[7].is_system).toBe(true);

  const drawer = await openSettings(tavern);
  await drawer.getByLabel('Bram').uncheck();
  expect((await status(tavern)).chapters[0].valid).toBe(true);
  await drawer.getByRole('button', { name: 'Refresh Memory' }).click();
  await expect.poll(async () => (await status(tavern)).chapters[0].valid).toBe(false);
  await expect(page.locator('.mes[mesid="30"] .winnow-mark[data-kind="excluded"]')).toHaveAttribute(
    'title',
    /switched off/,
  );
  await compact(tavern);
  expect(tavern.model.of('recap')[1].text).not.toContain('Bram:');
  await closeDrawer(tavern);
  expect(sent(await tavern.send('Elara?'), messages)).toEqual(range(21, 32));
});

test('the viewer edits, keeps, redoes, exports and deletes a recap', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(33);
  await tavern.open({ messages, winnow: withSeason() });
  await compact(tavern);
  const view = () => openWindow(tavern, 'story');
  const recap = page.locator('.winnow-recap');
  await view();
  await recap.locator('.winnow-recap-edit').click();
  await topDialog(tavern).locator('.winnow textarea').fill('My own words.');
  await page.keyboard.press('Escape');
  await expect(topDialog(tavern)).toContainText('Discard what you wrote?');
  await answer(tavern, 'cancel');
  await expect(topDialog(tavern).locator('.winnow textarea')).toHaveValue('My own words.');
  await answer(tavern);
  await expect(recap).toContainText('Edited by you');
  await recap.locator('.winnow-recap-jump').click();
  await expect(page.locator('.mes[mesid="0"]')).toBeInViewport();
  await expect(page.locator('#winnow_settings')).toBeHidden();

  await editMessage(tavern, 1, 'Changed.');
  expect((await compact(tavern)).chapters).toMatchObject([{ from: 0, to: 20, text: 'My own words.', valid: false }]);
  await view();
  await recap.locator('.winnow-recap-accept').click();
  await expect(recap.locator('.winnow-tag')).toHaveText(['Sent']);
  expect(await tavern.command('/recap-export format=markdown')).toMatch(
    /## Chapter 1\n\n\*Messages 0-20 · .*\*\n\nMy own words\./,
  );
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export JSON' }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8'))).toEqual(
    await tavern.command('/recap-export'),
  );

  tavern.model.on('recap', ({ text }) => recapOf(text, 'Told again.'));
  await recap.locator('.winnow-recap-redo').click();
  await answer(tavern);
  await expect(recap).toContainText('Told again.');
  await recap.locator('.winnow-recap-delete').click();
  await answer(tavern);
  await expect(page.locator('.winnow-story')).toContainText('There are no recaps yet');
  await expect.poll(async () => (await tavern.chatFile()).raw).not.toContain('Told again.');
});

test('injection follows the chat’s settings, and prompts can be edited and reset', async ({ tavern }) => {
  const messages = story(33);
  await tavern.open({
    messages,
    winnow: withSeason({}, { recall: { enabled: false } }),
    metadata: { auto_recap: { injection: { position: 1, depth: 1, role: 'user' } } },
  });
  const drawer = await openSettings(tavern);
  await drawer.locator('#winnow_prompts').click();
  const template = topDialog(tavern).getByLabel('Template');
  await template.fill('{{#each messages}');
  await expect(topDialog(tavern)).toContainText('not a valid template');
  await template.fill('You are an archivist.{{#each messages}}{{#unless is_user}} <{{text}}>{{/unless}}{{/each}}');
  await compact(tavern);
  expect(tavern.model.of('recap')[0].text).toContain(`archivist. <${proseOf(messages[0])}> <${proseOf(messages[2])}>`);
  await topDialog(tavern).locator('#winnow_reset_prompt').click();
  await answer(tavern);
  await expect(template).toHaveValue(/Summarize the scene below/);
  await answer(tavern);

  await closeDrawer(tavern);
  expect((await tavern.send('Onward.')).messages.at(-2)).toMatchObject({
    role: 'user',
    content: expect.stringContaining(HEADER),
  });
  await openSettings(tavern);
  await drawer.locator('#winnow_injection_enabled').uncheck();
  await closeDrawer(tavern);
  const request = await tavern.send('Again.');
  expect(request.text).not.toContain(HEADER);
  expect(sent(request, messages)).toEqual(range(0, 32));
});

test('macros and markup in messages and recaps stay text', async ({ tavern }) => {
  const hostile =
    '{{setvar::a::1}} {{{setvar::b::1}}} <USER> <script>document.title="ran"</script><img src=x onerror="document.title=\'ran\'">';
  // Older than the hundred messages that SillyTavern draws, since drawing is its business and not Winnow's.
  const messages = story(131).with(1, userMessage(hostile));
  await tavern.open({ messages, winnow: withSeason() });
  await tavern.command('/flushvar a | /flushvar b');
  tavern.model.on('recap', ({ text }) => recapOf(text, `They said ${hostile}`));
  await compact(tavern);
  // `<USER>` is the old spelling of `{{user}}`, and a recap reads the name, as the chat model does.
  expect(tavern.model.of('recap')[0].text).toContain(hostile.replace('<USER>', 'Rowan'));
  expect((await tavern.send('Onward.')).text.replaceAll('\u200b', '')).toContain(`They said ${hostile}`);
  await openWindow(tavern, 'story');
  const recap = tavern.page.locator('.winnow-recap').first();
  await recap.locator('summary').first().click();
  await expect(recap).toContainText(hostile);
  expect([await tavern.command('/getvar a'), await tavern.command('/getvar b')]).toEqual(['', '']);
  expect(await tavern.page.title()).not.toBe('ran');
});

test('recaps go through a connection profile while a reply is in progress @main', async ({ tavern }) => {
  const { url } = tavern.model;
  const profiles = [
    { id: 'one', mode: 'cc', name: 'Cheap', api: 'custom', model: 'cheap-model', 'api-url': `${url}/v1` },
    { id: 'two', mode: 'tc', name: 'Local', api: 'generic', model: 'local-model', 'api-url': url, instruct: 'ChatML' },
  ];
  const settings = { extension_settings: { connectionManager: { profiles, selectedProfile: null } } };
  await tavern.open({ messages: story(41), settings, winnow: withSeason({}, { connection_profile: 'one' }) });
  const reply = tavern.model.hold('chat');
  const sending = tavern.send('Onward.');
  await tavern.model.waitFor('chat');
  await compact(tavern);
  reply.release();
  const request = await sending;
  expect(tavern.model.of('recap').map(({ body }) => body.model)).toEqual(['cheap-model']);
  expect((await tavern.chatFile()).messages[42].mes).toBe(request.reply);

  await configure(tavern, { connection_profile: 'Local', keep_recent_messages: 2 });
  expect((await compact(tavern)).failed).toEqual([]);
  expect(tavern.model.of('recap')[1]).toMatchObject({
    api: 'text',
    body: { model: 'local-model' },
    text: expect.stringContaining('<|im_start|>'),
  });
  expect((await tavern.send('Again.')).body).toMatchObject({ model: MODEL_NAME, max_tokens: request.maxTokens });
});

test('a typo in a long compacted chat forgets nothing, and the line above the message box repairs it', async ({
  tavern,
}) => {
  const { page } = tavern;
  const messages = story(401, { length: 700, userLength: 160 });
  await tavern.open({ messages, context: 4096, winnow: withSeason() });
  tavern.model.on('recap', ({ text }) =>
    text.includes(proseOf(messages[380])) ? "I'm sorry, but I can't help with that." : undefined,
  );
  const { failed, longTerm } = await compact(tavern);
  expect(failed).toMatchObject([{ error: expect.stringMatching(/^Messages 3\d\d-3\d\d could not be recapped/) }]);
  expect(longTerm).toMatchObject({ from: 0, valid: true });

  await tavern.reload();
  const line = page.locator('#winnow_indicator');
  await expect(line).toContainText('could not be recapped');
  await line.getByRole('button', { name: 'Write it myself' }).click();
  await topDialog(tavern).locator('.winnow textarea').fill('Bram swore to bring the horse.');
  await answer(tavern);
  await expect(line).toBeHidden();
  await compact(tavern);

  await tavern.command('/chat-jump 3');
  await editMessage(tavern, 3, 'The key was lost in the well.');
  await expect(line).toContainText('out of date');
  await expectToast(tavern, /A message under a recap has changed/);
  const request = await tavern.send('Onward.');
  for (const text of ['(out of date in part)', 'The key was lost in the well.', 'Bram swore to bring the horse.'])
    expect(request.text).toContain(text);
  const older = (await report(tavern)).messages.slice(0, 389);
  expect(older.filter(({ state }) => state === 'omitted')).toEqual([]);

  const calls = tavern.model.of('recap').length;
  await line.getByRole('button', { name: 'Repair' }).click();
  await expect.poll(async () => (await status(tavern)).longTerm?.valid).toBe(true);
  await expect(line).toBeHidden();
  expect(tavern.model.of('recap').length - calls).toBe(3);
  expect((await tavern.send('Again.')).text).not.toContain('out of date');
  expect(tavern.pageErrors).toEqual([]);
});

import { blocksIn, expect, gate, proseOf, story, test } from '../support';
import {
  compact,
  configure,
  expectToast,
  openWindow,
  range,
  recalled,
  sent,
  settled,
  start,
  status,
  withSeason,
} from './helpers';

test('a reply sets off strip, detect and recap in turn, and the prompt waits for a compaction', async ({ tavern }) => {
  const messages = story(33);
  const winnow = withSeason(
    { apply_to_messages: true, auto_strip_on_message: true },
    { auto_scene_break_on_new_message: true },
  );
  await tavern.open({ messages, winnow });
  tavern.model.on(
    'detect',
    'Sure! Here it is:\n```json\n{"sceneBreakAt": 14, "rationale": "They leave {the mill}."}\n```\nAnything else?',
  );
  await tavern.send('Onward.');
  await tavern.model.waitFor('recap');
  await settled(tavern);
  expect(tavern.model.requests.map(({ kind }) => kind)).toEqual(['chat', 'detect', 'recap']);
  expect(blocksIn(tavern.model.of('detect')[0].text)).toHaveLength(1);
  expect(await status(tavern)).toMatchObject({ cutoff: 0, chapters: [{ from: 0, to: 14, valid: true }] });
  await expect(tavern.page.locator('.mes[mesid="14"] .winnow-mark[data-kind="scene"]')).toBeVisible();

  expect(sent(await tavern.send('Again.'), messages)).toEqual(range(0, 32));
  await settled(tavern);
  expect(tavern.model.of('detect')).toHaveLength(1);
  expect((await compact(tavern)).chapters.map(({ from, to }) => [from, to])).toEqual([
    [0, 14],
    [15, 24],
  ]);
});

test('detection copes with truncated and out-of-range answers', async ({ tavern }) => {
  const winnow = withSeason({ apply_to_detection: true }, { auto_scene_break_on_new_message: true });
  await tavern.open({ messages: story(33), winnow, chats: [{ name: 'other', messages: story(33) }] });
  tavern.model.on('detect', '{"sceneBreakAt": 12');
  await tavern.send('Onward.');
  await expectToast(tavern, /Looking for a scene break failed: .*no complete answer/);
  await tavern.send('Again.');
  await settled(tavern);
  expect(tavern.model.of('detect')).toHaveLength(2);
  expect(blocksIn(tavern.model.of('detect')[0].text)).toEqual([]);
  expect((await tavern.chatFile()).raw).not.toContain('scene_break');

  await tavern.switchChat('other');
  tavern.model.on('detect', '{"sceneBreakAt": 34}');
  await tavern.send('Onward.');
  await tavern.model.waitFor('detect', 3);
  await settled(tavern);
  expect((await tavern.chatFile()).raw).not.toContain('scene_break');
  expect(tavern.model.of('recap')).toEqual([]);
});

test('auto_compact runs at its threshold, and between compactions only the last exchange changes', async ({
  tavern,
}) => {
  const options = { auto_compact: true, compact_after_messages: 36 };
  await tavern.open({ messages: story(33), winnow: withSeason({}, options) });
  for (const turn of range(0, 4)) {
    await tavern.send(`Turn ${turn}.`);
    await settled(tavern);
    expect(tavern.model.of('recap')).toHaveLength(turn < 1 ? 0 : 1);
  }
  const requests = tavern.model.of('chat');
  for (const turn of [1, 3, 4]) {
    const before = requests[turn - 1];
    const stable = before.messages.filter(({ content }) => content !== recalled(before)).slice(0, -2);
    expect(requests[turn].messages.slice(0, stable.length)).toEqual(stable);
  }
  await openWindow(tavern, 'request');
  await expect(tavern.page.locator('.winnow-chart span')).toHaveCount(5);
  await expect(tavern.page.locator('.winnow-request')).toContainText('3 requests ago: The memory changed.');
});

test('a send waits for recaps only when messages would fall out, and the wait can be skipped', async ({ tavern }) => {
  const messages = story(81, { length: 600 });
  await tavern.open({ messages, context: 4096, winnow: withSeason({}, { auto_compact: true }) });
  const recaps = tavern.model.hold('recap');
  const skipping = tavern.send('Onward.');
  await tavern.model.waitFor('recap');
  expect(tavern.model.of('chat')).toEqual([]);
  await tavern.page.locator('.winnow-skip-wait').click();
  expect((await skipping).text).not.toContain(proseOf(messages[0]));

  const waiting = tavern.send('Again.');
  await expect(tavern.page.locator('.winnow-skip-wait')).toBeVisible();
  recaps.release();
  const request = await waiting;
  const { cutoff } = await status(tavern);
  expect(request.text).toContain('[Compressed Conversation History]');
  expect(sent(request, messages)).toEqual(range(cutoff, 80));
});

test('the panel shows progress, and cancels and retries', async ({ tavern }) => {
  await tavern.open({ messages: story(131), winnow: withSeason() });
  const drawer = await tavern.openDrawer();
  const operation = drawer.locator('.winnow-operation');
  tavern.model.on('recap', (_, call) => (call === 1 ? { gate: gate() } : undefined));
  start(tavern, '/recap-now quiet=true');
  await expect(operation).toContainText(/1 \/ [34]/);
  const held = await tavern.model.waitFor('recap', 2);
  await operation.getByRole('button', { name: 'Cancel' }).click();
  await settled(tavern);
  await expect.poll(() => held.aborted).toBe(true);
  const kept = await status(tavern);
  expect(kept.cutoff).toBe(kept.chapters[0].to + 1);

  tavern.model.on('recap', { status: 401 });
  await compact(tavern);
  await expect(operation).toContainText('Unauthorized');
  tavern.model.on('recap');
  await operation.getByRole('button', { name: 'Retry' }).click();
  await expect.poll(async () => (await status(tavern)).cutoff).toBe(119);
  await expect(operation).toHaveCount(0);
});

test('no bad answer becomes memory, and each is told after a bounded number of calls', async ({ tavern }) => {
  test.slow();
  const messages = story(33);
  await tavern.open({ messages, winnow: withSeason() });
  await configure(tavern, { model_timeout_seconds: 1 });
  const page = '<!DOCTYPE html><html><body><h1>502 Bad Gateway</h1></body></html>';
  const faults = [
    [{ status: 401 }, /Unauthorized/],
    [{ status: 500 }, /Internal Server Error/],
    [{ hang: true }, /did not answer within 1 seconds/],
    [{ text: '' }, /was empty/],
    ['<think>Let me see.</think>', /only reasoning/],
    ['<think>Let me see, and then', /only reasoning/],
    [page, /an error page/],
    [{ status: 200, body: page }, /invalid json|not valid JSON/i],
    ["I'm sorry, but I can't help with that.", /refused/],
    [({ text }: { text: string }) => text, /no shorter/],
  ] as const;
  for (const [fault, cause] of faults) {
    const before = tavern.model.of('recap').length;
    tavern.model.on('recap', fault);
    expect(await compact(tavern)).toMatchObject({
      cutoff: 0,
      chapters: [],
      queue: [],
      failed: [{ error: expect.stringMatching(cause) }],
    });
    expect(tavern.model.of('recap').length - before).toBeLessThanOrEqual(3);
    await expectToast(tavern, cause);
  }
  expect((await tavern.chatFile()).metadata.auto_recap).toMatchObject({ chapters: [] });
  expect(sent(await tavern.send('Onward.'), messages)).toEqual(range(0, 32));

  await configure(tavern, { auto_compact: true, compact_after_messages: 20 });
  tavern.model.on('recap', { status: 401 });
  const before = tavern.model.of('recap').length;
  for (const text of ['One.', 'Two.', 'Three.']) await tavern.send(text).then(() => settled(tavern));
  expect(tavern.model.of('recap').length - before).toBe(1);
});

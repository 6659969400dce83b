import { blocksIn, expect, proseOf, story, test, userMessage, type Message } from '../support';
import { reply } from '../support/story';
import { configure, expectToast, openEditor, pattern, range, SEASON, sent, texts, withSeason } from './helpers';

const blockOf = (message: Message | undefined) => blocksIn(message?.mes ?? '');

test('a fresh install changes nothing and calls no model', async ({ tavern }) => {
  const messages = story(41);
  await tavern.open({ messages });
  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toHaveLength(21);
  expect(tavern.model.requests).toHaveLength(1);
  const file = await tavern.chatFile();
  expect(file.raw).not.toMatch(/winnow|auto_recap|content_strip/);
  expect(tavern.pageErrors).toEqual([]);
});

test('the model gets one current block on a send, swipe, regenerate and continue @main', async ({ tavern }) => {
  const messages = story(41);
  await tavern.open({ messages });
  await tavern.command('/strip-patterns quiet=true preset status-line');

  for (const act of [() => tavern.send('Onward.'), () => tavern.swipe(), () => tavern.regenerate()]) {
    const request = await act();
    expect(blocksIn(request.text)).toEqual(blockOf(messages[40]));
    expect(sent(request, messages)).toEqual(range(0, 40));
  }
  const unfinished = (await tavern.chatFile()).messages[42];
  const continued = await tavern.continue();
  expect(new Set(blocksIn(continued.text))).toEqual(new Set([...blockOf(messages[40]), ...blockOf(unfinished)]));
  expect(continued.text).toContain(unfinished?.mes);

  const file = await tavern.chatFile();
  expect(texts(file.messages.slice(0, 41))).toEqual(texts(messages));
  expect(file.raw).not.toContain('content_strip');
  expect(tavern.pageErrors).toEqual([]);
});

test('the block survives two user messages, a forgetful reply and hidden messages', async ({ tavern }) => {
  const messages = [...story(41), userMessage('A first thought.')];
  for (const hidden of [3, 4, 20]) messages[hidden].is_system = true;
  await tavern.open({ messages, winnow: withSeason(), stream: false });
  const visible = range(0, 41).filter((index) => ![3, 4, 20].includes(index));

  tavern.model.on('chat', 'She forgets the ledger entirely.');
  for (const text of ['A second thought.', 'And the ledger?']) {
    const request = await tavern.send(text);
    expect(blocksIn(request.text)).toEqual(blockOf(messages[40]));
    expect(sent(request, messages)).toEqual(visible);
  }
  await tavern.command('/hide 40');
  expect(blocksIn((await tavern.send('Once more.')).text)).toEqual(blockOf(messages[38]));
});

test('a group chat gets one block, and the group has a scope of its own @main', async ({ tavern }) => {
  const messages = story(41, { group: true });
  await tavern.open({ messages, group: true, winnow: { content_stripping: { apply_to_messages: true } } });
  await tavern.command('/strip-patterns quiet=true scope=character preset status-line');
  const request = await tavern.send('Bram, what news?');
  expect(blocksIn(request.text)).toEqual(blockOf(messages[40]));
  expect(sent(request, messages)).toEqual(range(0, 40));

  expect(await tavern.command('/strip-content quiet=true')).toMatchObject({ modified: 21 });
  expect((await tavern.chatFile()).messages[2]?.mes).toBe(proseOf(messages[2]));
  await tavern.command('/strip-undo quiet=true');
  expect(texts((await tavern.chatFile()).messages.slice(0, 41))).toEqual(texts(messages));
});

test('line and message modes, keep_latest and the prompt switch', async ({ tavern }) => {
  const messages = story(13);
  messages[1].mes += '\nBy the way (OOC) is this fine?\nAnd so on.';
  messages[3].mes += ' #meta';
  messages[6].mes = blockOf(messages[6])[0];
  const global_patterns = [
    { ...SEASON, keep_latest: 2 },
    pattern('\\(OOC\\)', { mode: 'line', keep_latest: 0 }),
    pattern('#meta', { mode: 'message', keep_latest: 0 }),
  ];
  await tavern.open({ messages, winnow: { content_stripping: { global_patterns, apply_to_messages: true } } });
  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toEqual([...blockOf(messages[10]), ...blockOf(messages[12])]);
  expect(request.text).toContain('\nAnd so on.');
  expect(request.text).not.toMatch(/By the way|#meta/);
  expect(request.messages.filter(({ content }) => content.trim() === '')).toEqual([]);
  expect(request.text).toContain(proseOf(messages[0]));

  await configure(tavern, { 'content_stripping.apply_to_prompt': false });
  expect(blocksIn((await tavern.send('Again.')).text)).toHaveLength(8);

  await tavern.command('/strip-content quiet=true');
  const saved = (await tavern.chatFile()).messages;
  expect(saved[1].mes).not.toContain('By the way');
  expect([saved[3].mes, saved[6].mes]).toEqual([messages[3].mes, messages[6].mes]);
});

test('a pattern that backtracks without end is suspended, and the page stays alive', async ({ tavern }) => {
  const messages = story(11);
  messages[4].mes += `\n<tag>${'cut off here \n'.repeat(40)}`;
  await tavern.open({ messages, winnow: withSeason() });
  await tavern.send('Warm up.');
  const runaway = pattern(String.raw`(<tag>(?:.|\s)+?<\/tag>)`, { name: 'Runaway' });
  await tavern.page.evaluate(() => {
    let last = performance.now();
    const timer = setInterval(() => {
      document.body.dataset.stall = String(
        Math.max(Number(document.body.dataset.stall ?? 0), performance.now() - last),
      );
      last = performance.now();
      if (window.probe.toasts.some((toast) => toast.includes('Runaway'))) clearInterval(timer);
    }, 10);
  });
  await configure(tavern, { 'content_stripping.global_patterns': [runaway, SEASON] });
  const request = await tavern.send('Onward.');
  expect(blocksIn(request.text)).toHaveLength(1);
  await expectToast(tavern, /"Runaway" took too long and is suspended/);
  expect(Number(await tavern.page.locator('body').getAttribute('data-stall'))).toBeLessThan(250);
  await expect((await openEditor(tavern)).locator('.pattern-row').first()).toContainText('Suspended');
});

test('a send that waits for hanging patterns can be skipped, and none is waited for again', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(11);
  messages[10].mes = `${'a'.repeat(60)}!\n${messages[10].mes}`;
  await tavern.open({ messages, winnow: withSeason() });
  const hanging = range(1, 10).map((n) => pattern(`(a+)+b{${n}}`, { name: `Hang ${n}` }));
  await configure(tavern, { 'content_stripping.global_patterns': [...hanging, SEASON] });

  const hurried = tavern.send('Onward.');
  await page.locator('.winnow-skip-wait').click();
  expect(blocksIn((await hurried).text)).toHaveLength(6);
  await expectToast(tavern, /You skipped the wait/);

  const stored = async () => JSON.stringify(await tavern.settingsFile());
  await expect.poll(stored, { timeout: 60_000 }).toMatch(/"suspended_patterns":\[(?:"\w+",?){10}\]/);
  await tavern.reload();
  let workers = 0;
  page.on('worker', () => workers++);
  expect(blocksIn((await tavern.send('Again.')).text)).toHaveLength(1);
  // A hanging pattern ends its worker, so waiting for all ten again would have started ten more.
  expect(workers).toBeLessThan(5);
  await expectToast(tavern, /"Hang 10" took too long/);
});

test("in a group each speaker's last whole block is sent, whatever the user quotes", async ({ tavern }) => {
  const block = (name: string, hp: number) => `<status>\nName: ${name}\nHP: ${hp}\nMood: calm\n</status>`;
  const says = (name: string, text: string) =>
    reply(`${name} nods.\n\n${text}`, { name, original_avatar: `${name}.png` });
  const messages = [
    says('Elara', block('Elara', 1)),
    says('Bram', block('Bram', 2)),
    userMessage('Onward.'),
    says('Bram', block('Bram', 3)),
    says('Elara', block('Elara', 4)),
    userMessage(`Was it not ${block('Elara', 5)}?`),
    says('Elara', '<status>\nName: Elara\nHP: 6'),
  ];
  const status = pattern(String.raw`<status>[\s\S]*?(?:</status>|$)`, { applies_to: 'replies', per_speaker: true });
  const winnow = { content_stripping: { global_patterns: [status], apply_to_messages: true } };
  await tavern.open({ messages, group: true, winnow });
  const values = (text: string) => Array.from(text.matchAll(/HP: (\d)/g), ([, hp]) => Number(hp));
  expect(values((await tavern.send('Elara?')).text)).toEqual([3, 4, 5]);

  await tavern.command('/strip-content quiet=true');
  expect(values((await tavern.chatFile()).messages.map(({ mes }) => mes).join())).toEqual([5]);
  expect(values((await tavern.send('Bram?')).text)).toEqual([3, 4, 5]);
});

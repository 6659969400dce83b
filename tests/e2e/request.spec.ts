import { blocksIn, expect, proseOf, story, test, type Message, type ModelRequest, type Tavern } from '../support';
import { authorsNote, LORE_AT, writeLore } from '../support/lore';
import { hashOf, mark, prose } from '../support/prose';
import { compact, configure, editMessage, expectToast, range, report, sent, withSeason, type Report } from './helpers';

const HEADER = '[Compressed Conversation History]';
const OPENAI_FRAMING = 4;

const listed = ({ messages }: Report): number[] =>
  messages.filter(({ state }) => state === 'full' || state === 'stripped').map(({ index }) => index);

async function tokensOf(tavern: Tavern, request: ModelRequest): Promise<number> {
  const count = (text: string) =>
    (window.probe.context() as unknown as { getTokenCountAsync(text: string): Promise<number> }).getTokenCountAsync(
      text,
    );
  const framing = request.api === 'chat' ? request.messages.length * OPENAI_FRAMING : 0;
  return (await tavern.page.evaluate(count, request.text)) + framing;
}

/** Reads the report, sends, and holds the one against the other. */
async function sendAsReported(tavern: Tavern, text: string): Promise<{ request: ModelRequest; told: Report }> {
  const { messages } = await tavern.chatFile();
  const told = await report(tavern);
  const request = await tavern.send(text);
  expect.soft(sent(request, messages), text).toEqual(listed(told));
  const tokens = await tokensOf(tavern, request);
  expect
    .soft(Math.abs(told.tokens.total / tokens - 1), `${text}: ${told.tokens.total} for ${tokens}`)
    .toBeLessThan(0.05);
  expect.soft(told.tokens.saved).toBeLessThanOrEqual(told.tokens.context);
  return { request, told };
}

function randomChat(seed: string, group: boolean) {
  let draws = 0;
  const between = (least: number, most: number) =>
    least + ((hashOf(`${draws++}${seed}${draws}`) >>> 8) % (most - least + 1));
  const messages: Message[] = story(between(45, 60) * 2 + 1, {
    group,
    length: between(400, 900),
    userLength: between(60, 300),
  });
  const last = messages.length - 1;
  for (let i = 0; i < 4; i++) messages[between(1, last - 1)].is_system = true;
  const pins = [between(0, 30), between(31, 60)];
  for (const index of pins) messages[index].extra.winnow = { v: 1, pin: true };
  messages[pins[0]].is_system = between(0, 1) === 1;
  messages[last - 1 - 2 * between(0, 3)].extra.files = [
    { name: 'deed.txt', url: '', text: prose('deed', between(2000, 4000)) },
  ];
  const lore = Object.values(LORE_AT).map((position, i) => ({
    position,
    constant: i % 2 === 0,
    key: ['lantern', 'cider'],
    content: prose(`lore-${i}`, between(300, 900)),
  }));
  return {
    pins,
    options: {
      group,
      messages,
      context: 8192,
      card: {
        description: prose('card', between(800, 3000)),
        mes_example: `<START>\n{{user}}: ${prose('ask', 200)}\n{{char}}: ${prose('tell', 400)}`,
      },
      metadata: { world_info: 'lore', ...authorsNote(prose('note', between(400, 1600)), between(1, 6)) },
      prepare: (userDir: string) => writeLore(userDir, lore),
      winnow: withSeason({}, { context_budget: { trim_percent: between(5, 20) }, recall: { enabled: false } }),
    },
  };
}

for (const [seed, api, group] of [
  ['solo @main', 'chat', false],
  ['group', 'chat', true],
  ['text', 'text', false],
] as const) {
  test(`on a random full chat the report is what the next send holds: ${seed}`, async ({ tavern }) => {
    test.slow();
    const { options, pins } = randomChat(seed, group);
    await tavern.open({ ...options, api });
    tavern.model.on('chat', (_, turn) => `${prose(mark(turn, 0, 'reply'), 1100)}\n\n[Season: turn ${turn}]`);
    const firsts = new Set<number>();
    for (const turn of range(0, 6)) {
      if (turn === 5) await compact(tavern);
      const { request, told } = await sendAsReported(tavern, `Elara, turn ${turn}.`);
      expect(listed(told)).toEqual(expect.arrayContaining(pins));
      expect(blocksIn(request.text)).toHaveLength(1);
      if (turn < 5) firsts.add(listed(told)[pins.length]);
    }
    expect(firsts.size).toBeLessThanOrEqual(3);
    expect((await tavern.toasts()).join()).not.toContain('larger than Winnow expected');
    expect(tavern.pageErrors).toEqual([]);
  });
}

test('lore that a send brings in unforeseen costs old messages, never a pin', async ({ tavern }) => {
  const messages = story(121, { length: 600 });
  await tavern.open({
    messages,
    context: 8192,
    metadata: { world_info: 'lore' },
    prepare: (userDir) =>
      writeLore(userDir, [{ key: ['dragon'], content: `{{incvar::scans}} ${prose('wyrm', 5000)}` }]),
    winnow: withSeason({}, { context_budget: { trim_percent: 0 }, recall: { enabled: false } }),
  });
  await tavern.command('/context-pin quiet=true 22');
  expect(sent(await tavern.send('Onward.'), messages)[0]).toBe(22);

  await tavern.page.locator('#send_textarea').fill('A dragon!');
  const { other, lore } = (await report(tavern)).tokens;
  expect(lore).toBeGreaterThan(1000);
  expect(other).toBeGreaterThan(lore);
  expect(await tavern.command('/getvar scans')).toBe('');
  await tavern.reload();
  const request = await tavern.send('A dragon!');
  expect(request.text).toContain('wyrm');
  expect(sent(request, messages)[0]).toBe(22);
  expect((await tavern.toasts()).join()).not.toContain('larger than Winnow expected');
});

test('the report follows Regex scripts, a count of newest messages and memory in the chat', async ({ tavern }) => {
  const messages = story(61);
  messages[57].mes = '((Only a note to myself.))';
  const regex = [
    {
      id: 'r',
      scriptName: 'Notes',
      findRegex: '/\\(\\(.*?\\)\\)/g',
      replaceString: '',
      trimStrings: [],
      placement: [1],
      promptOnly: true,
    },
  ];
  regex.push({ ...regex[0], id: 'v', findRegex: '/^One\\.$/', replaceString: 'One.{{setvar::seen::yes}}' });
  await tavern.open({
    messages,
    settings: { extension_settings: { regex } },
    metadata: { auto_recap: { injection: { position: 1, depth: 2 } } },
    winnow: withSeason({}, { recall: { enabled: false } }),
  });
  await tavern.command('/context-skip quiet=true 3-5');
  await compact(tavern);
  const { told } = await sendAsReported(tavern, 'One.');
  expect(told.messages[57]).toMatchObject({ state: 'omitted', reason: expect.stringContaining('Regex') });
  expect(told.messages[4].reason).toContain('skipped');
  expect(tavern.model.of('recap').flatMap((request) => sent(request, messages))).not.toContain(4);

  // A report runs the scripts too, and must not leave behind what their macros set.
  await tavern.command('/setvar key=seen no');
  await editMessage(tavern, 59, 'One.');
  await report(tavern);
  expect(await tavern.command('/getvar seen')).toBe('no');
  await editMessage(tavern, 59, messages[59].mes);

  await configure(tavern, { 'context_budget.keep_last_messages': 10 });
  await sendAsReported(tavern, 'Two.');
  await configure(tavern, { 'context_budget.keep_last_messages': 0 });
  await tavern.command('/context-only quiet=true 10-13');
  expect(sent((await sendAsReported(tavern, 'Three.')).request, messages)).toEqual(range(10, 13));
  await expectToast(tavern, /Only messages 10-13 are sent/);
});

test('memory that a story string leaves out is put into the request, and the user is told', async ({ tavern }) => {
  const messages = story(41);
  const context = { story_string: '{{description}}\n' };
  await tavern.open({ api: 'text', messages, settings: { power_user: { context } }, winnow: withSeason() });
  await tavern.page.evaluate((context) => {
    const host = window.probe.context() as unknown as { powerUserSettings: { context: object } };
    Object.assign(host.powerUserSettings.context, context);
  }, context);
  await compact(tavern);
  for (const text of ['One.', 'Two.']) {
    await tavern.page.locator('#send_textarea').fill(text);
    const { request } = await sendAsReported(tavern, text);
    expect(request.text.split(HEADER)).toHaveLength(2);
    expect(request.text.indexOf(HEADER)).toBeLessThan(request.text.indexOf(proseOf(messages[29])));
  }
  expect((await tavern.toasts()).filter((toast) => toast.includes('{{anchorAfter}}'))).toHaveLength(1);
});

test("in a group the report plans the next speaker's turn, with timed lore, and changes nothing", async ({
  tavern,
}) => {
  const { page } = tavern;
  const messages = story(81, { group: true, length: 500 });
  for (const index of [78, 80]) messages[index].extra.reasoning = prose(`thought-${index}`, index === 80 ? 1600 : 200);
  const entry = (name: string, fields: object) => ({ key: ['dragon'], content: prose(name, 1400), ...fields });
  const lore = [
    entry('stuck', { sticky: 8, content: `{{incvar::scans}} ${prose('stuck', 1400)}` }),
    entry('cooling', { cooldown: 8, key: ['Bram'] }),
    entry('delayed', { delay: 84, constant: true, characterFilter: { names: ['Bram'], tags: [] } }),
    entry('forced', { key: [] }),
  ];
  await tavern.open({
    messages,
    group: true,
    context: 8192,
    card: { description: prose('card', 3000) },
    metadata: { world_info: 'lore' },
    settings: { power_user: { reasoning: { add_to_prompts: true, max_additions: 1 } } },
    prepare: (userDir) => writeLore(userDir, lore),
    winnow: withSeason({}, { recall: { enabled: false } }),
  });
  tavern.model.on('chat', 'He shrugs.');
  await tavern.send('Bram, a dragon!');
  await tavern.reload();

  const state = () =>
    page.evaluate(() => {
      const { chatMetadata, characterId } = window.probe.context();
      return JSON.stringify([chatMetadata.timedWorldInfo, chatMetadata.variables, characterId]);
    });
  const forced = { world: 'lore', uid: 3, position: 0, content: lore[3].content };
  await page.locator('#send_textarea').fill('Bram, go on.');
  await report(tavern);
  await page.evaluate((entry) => window.probe.context().eventSource.emit('worldinfo_force_activate', [entry]), forced);
  const before = await state();
  await report(tavern);
  expect(await state()).toBe(before);
  const { request } = await sendAsReported(tavern, 'Bram, go on.');
  const names = ['stuck', 'cooling', 'delayed', 'forced', 'thought-78', 'thought-80', 'card'];
  const found = names.filter((name) => request.text.includes(`near ${name}.`));
  expect(found).toEqual(['stuck', 'delayed', 'forced', 'thought-78']);
  expect(await tavern.command('/getvar scans')).toBe(2);
});

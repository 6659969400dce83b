import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, proseOf, story, test, type ModelRequest, type Tavern } from '../support';
import { authorsNote, LORE_AT, writeLore } from '../support/lore';
import { prose } from '../support/prose';
import { connectedTo, type Source } from '../support/providers';
import { acceptOffer, answer, expectToast, openWindow, withSeason } from './helpers';

const MARK = /prompt_cache|cache_control/;
const BREAKPOINT = { prompt_cache_breakpoint: { mode: 'explicit' } };

/** The messages of the body that reached the model which carry any cache mark. */
const markedIn = ({ body }: ModelRequest) =>
  (body.messages as object[]).filter((message) => MARK.test(JSON.stringify(message)));

/** Changes the connection in the running page. */
function connect(tavern: Tavern, source: Source, model: string, more: object = {}): Promise<unknown> {
  const { oai_settings } = connectedTo(source, model, { custom_prompt_post_processing: '', ...more });
  return tavern.page.evaluate(
    (settings) =>
      void Object.assign(
        (window.probe.context() as unknown as { chatCompletionSettings: object }).chatCompletionSettings,
        settings,
      ),
    oai_settings,
  );
}

test('marks reach the model only where they are documented @main', async ({ tavern }) => {
  const messages = story(21);
  await tavern.open({ messages, winnow: withSeason(), stream: false });
  let last = proseOf(messages[19]);
  const cases = [
    ['openai', 'gpt-5.6', {}, BREAKPOINT],
    ['openai', 'gpt-5.5', {}, undefined],
    ['openai', 'gpt-5.6', { custom_prompt_post_processing: 'merge' }, undefined],
    ['openrouter', 'openai/gpt-5.6', {}, BREAKPOINT],
    ['openrouter', 'anthropic/claude-sonnet-4.5', {}, { cache_control: { type: 'ephemeral' } }],
    ['openrouter', 'anthropic/claude-sonnet-4.5', { custom_prompt_post_processing: 'strict' }, undefined],
    ['claude', 'claude-sonnet-4-5', {}, undefined],
    ['custom', 'gpt-5.6', {}, undefined],
  ] as const;
  for (const [turn, [source, model, more, mark]] of cases.entries()) {
    await connect(tavern, source, model, more);
    const request = await tavern.send(`Turn ${turn}.`);
    expect.soft(request.body.model).toBe(model);
    const marked = mark ? [{ role: 'user', content: [{ type: 'text', text: last, ...mark }] }] : [];
    expect.soft(markedIn(request), `${source} ${model} ${JSON.stringify(more)}`).toEqual(marked);
    expect.soft(JSON.stringify({ ...request.body, messages: [] })).not.toMatch(MARK);
    last = `Turn ${turn}.`;
  }
  const view = await openWindow(tavern, 'request');
  await expect(view).toContainText('Winnow sets marks only for OpenAI, Azure and OpenRouter');
  await answer(tavern);
  await connect(tavern, 'openai', 'gpt-5.6', { custom_prompt_post_processing: 'merge' });
  await expect(await openWindow(tavern, 'request')).toContainText("post-processing removes Winnow's marks");
  expect((await tavern.chatFile()).raw).not.toMatch(MARK);
});

test('marks outlast an outage, and a request whose mark is refused is answered without it', async ({ tavern }) => {
  const { model } = tavern;
  await tavern.open({ messages: story(21), winnow: withSeason(), settings: connectedTo('openai', 'gpt-5.6') });
  model.on('chat', (_, call) => (call === 0 ? { status: 503 } : undefined));
  for (const text of ['One.', 'Two.', 'Three.']) expect(markedIn(await tavern.send(text))).toHaveLength(1);

  const refusal = { status: 400, body: { error: { message: 'Unknown parameter: prompt_cache_breakpoint' } } };
  model.on('chat', (request) => (markedIn(request).length > 0 ? refusal : undefined));
  for (const [name, stream_openai] of [
    ['gpt-5.6', true],
    ['gpt-6', false],
  ] as const) {
    await connect(tavern, 'openai', name, { stream_openai });
    const refused = await tavern.send('Four.');
    const again = model.requests.at(-1)!;
    expect([markedIn(refused).length, markedIn(again).length, again.messages]).toEqual([1, 0, refused.messages]);
    expect((await tavern.chatFile()).messages.at(-1)?.mes).toBe(again.reply);
  }
  await expectToast(tavern, /switched marks off for this connection/);
  await expect
    .poll(async () => (await tavern.settingsFile()).extension_settings.auto_recap?.marks_refused)
    .toHaveLength(2);
  expect(markedIn(await tavern.send('Five.'))).toEqual([]);
});

test('for Claude by OpenRouter, no system message changes, and held lore is framed and runs no macro', async ({
  tavern,
}) => {
  const messages = story(41);
  messages[3].mes = 'I bury the amber locket beneath the chapel floor.';
  const lore = [{ key: ['dragon'], content: '{{user}}: "Dragons?"\n{{char}}: "Visit {{incvar::visits}}."' }];
  await tavern.open({
    messages,
    winnow: withSeason({}, { cache: { steady_lore: true }, context_budget: { keep_last_messages: 20 } }),
    metadata: { world_info: 'lore' },
    settings: {
      ...connectedTo('openrouter', 'anthropic/claude-sonnet-4.5'),
      world_info_settings: { world_info_recursive: true, world_info_max_recursion_steps: 1 },
    },
    prepare: (userDir) => writeLore(userDir, lore),
  });
  const inRole = (role: string, request: ModelRequest) =>
    request.messages.filter((message) => message.role === role).map(({ content }) => content);
  const held = /\[Background lore.*\nRowan: "Dragons\?"\nElara: "Visit 1."\n\[End of lore\]/;
  const first = await tavern.send('Hello.');
  for (const text of ['A dragon!', 'Onward.', 'Where did I bury the amber locket?']) {
    const request = await tavern.send(text);
    expect(inRole('system', request)).toEqual(inRole('system', first));
    expect(inRole('user', request).join()).toMatch(held);
  }
  expect(inRole('user', tavern.model.requests.at(-1)!)).toContainEqual(
    expect.stringMatching(/\[Recalled from earlier[^]*beneath the chapel floor/),
  );
  expect(await tavern.command('/getvar visits')).toBe(1);
});

test('lore that breaks the cache is offered the cure, and then stays where it came in @main', async ({ tavern }) => {
  const { page } = tavern;
  const words = ['dragon', 'kraken', 'gryphon', 'basilisk'];
  const lore = [
    ...words.map((word, i) => ({
      key: [word],
      position: i % 2,
      content: `On the ${word}: ${prose(`lore-${i}`, 300)}`,
    })),
    { constant: true, content: 'Always known.' },
    { key: ['kraken'], position: LORE_AT.depth, depth: 1, content: 'At its own depth.' },
  ];
  await tavern.open({
    messages: story(41),
    winnow: withSeason(),
    metadata: { world_info: 'lore', ...authorsNote('Keep it brisk.') },
    prepare: (userDir) => writeLore(userDir, lore),
  });
  const book = () => readFileSync(join(tavern.server.userDir, 'worlds/lore.json'), 'utf8');
  const written = book();
  for (const word of words.slice(0, 3)) await tavern.send(`A ${word}?`);
  await acceptOffer(tavern, 'lore');
  await tavern.command('/context-report');
  await page.locator('.winnow-cure[data-cure="note"] button').click();
  await expect(page.locator('.winnow-cure')).toHaveCount(0);
  await expect(page.locator('.winnow-change')).toContainText('is at depth 1, and was at 4');
  await expect(page.getByRole('button', { name: 'Move the note back to depth 4' })).toBeVisible();
  await page.keyboard.press('Escape');

  const requests: ModelRequest[] = [];
  for (const word of [...words, 'dragon', 'nothing']) {
    const request = await tavern.send(`Again, the ${word}?`);
    if (word !== 'nothing') expect(request.text.split(`On the ${word}:`)).toHaveLength(2);
    expect(request.text.includes('At its own depth.')).toBe(word === 'kraken');
    expect(request.text).toContain('Always known.');
    const before = requests.at(-1)?.messages ?? [];
    const settled = before.slice(
      0,
      Math.max(
        0,
        before.findLastIndex(({ role }) => role === 'assistant'),
      ),
    );
    expect(request.messages.slice(0, settled.length)).toEqual(settled);
    requests.push(request);
  }
  const file = await tavern.chatFile();
  expect([book(), file.raw.includes('On the '), file.metadata.note_depth]).toEqual([written, false, 1]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, proseOf, story, test, type ModelRequest, type Tavern } from '../support';
import { authorsNote, LORE_AT, writeLore } from '../support/lore';
import { prose } from '../support/prose';
import { connectedTo, type Source } from '../support/providers';
import { expectToast, withSeason } from './helpers';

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
  await expectToast(tavern, /post-processing removes Winnow's marks/);
  await expectToast(tavern, /Winnow sets marks only for OpenAI, Azure and OpenRouter/);
  expect((await tavern.chatFile()).raw).not.toMatch(MARK);
});

test('after a provider answers 400 to a marked request, the next send works and marks stay off', async ({ tavern }) => {
  await tavern.open({ messages: story(21), winnow: withSeason(), settings: connectedTo('openai', 'gpt-5.6') });
  const refusal = { status: 400, body: { error: { message: 'Unknown parameter: prompt_cache_breakpoint' } } };
  tavern.model.on('chat', (request) => (markedIn(request).length > 0 ? refusal : undefined));
  expect(markedIn(await tavern.send('One.'))).toHaveLength(1);
  const second = await tavern.send('Two.');
  expect((await tavern.chatFile()).messages.at(-1)?.mes).toBe(second.reply);
  await expectToast(tavern, /switched marks off for this connection/);
  await expect
    .poll(async () => (await tavern.settingsFile()).extension_settings.auto_recap?.marks_refused)
    .toHaveLength(1);
  await tavern.reload();
  expect(markedIn(await tavern.send('Three.'))).toEqual([]);
  expect(await tavern.command('/context-cost quiet=true')).toMatchObject({ rule: 'breakpoint', turns: 1, recaps: 0 });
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
  await page.locator('.winnow-offer', { hasText: 'Keep lore steady' }).click();
  await tavern.command('/context-report');
  await page.locator('.winnow-cure[data-cure="note"] button').click();
  await expect(page.locator('.winnow-cure')).toHaveCount(0);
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

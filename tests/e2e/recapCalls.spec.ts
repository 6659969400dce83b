import { blocksIn, expect, proseOf, story, test, userMessage, type Tavern } from '../support';
import { recapOf } from '../support/recaps';
import { answer, compact, configure, report, status, topDialog, withSeason } from './helpers';

const script = (findRegex: string, fields: object) => ({
  id: findRegex,
  scriptName: findRegex,
  findRegex,
  replaceString: '',
  trimStrings: [],
  placement: [1, 2],
  promptOnly: true,
  substituteRegex: 0,
  ...fields,
});

const lastCall = (tavern: Tavern) => tavern.model.of('recap').at(-1)!;

async function openPrompts(tavern: Tavern) {
  const drawer = await tavern.openDrawer();
  await drawer.locator('#winnow_prompts').evaluate((button: HTMLElement) => button.click());
  return tavern.page.locator('.winnow-prompts');
}

/** Recaps two more messages through a profile, and returns the call. */
async function callThrough(tavern: Tavern, connection_profile: string, keep_recent_messages: number) {
  await configure(tavern, { connection_profile, keep_recent_messages });
  expect.soft((await compact(tavern)).failed).toEqual([]);
  return lastCall(tavern);
}

test('a recap reads what the chat model would, and no role-play setting reaches its call @main', async ({ tavern }) => {
  test.slow();
  const { url } = tavern.model;
  const extra = {
    files: [{ name: 'will.txt', text: 'The vineyard goes to Odo.' }],
    media: [{ type: 'image', url: 'img/ai4.png', title: 'A sketch of the weir.', append_title: true }],
  };
  const told = '{{user}} bows to {{char}}. ((Odo is the thief.)) [[{{setvar::ran::1}}]] ~~shown~~';
  const regex = [
    script(String.raw`/\(\(.*?\)\)/g`, { minDepth: 500 }),
    script(String.raw`/\[\[(.*?)\]\]/g`, { replaceString: 'aside: $1' }),
    script('/~~shown~~/', { promptOnly: false, markdownOnly: true }),
  ];
  const profiles = [
    { id: 'gpt', mode: 'cc', name: 'GPT', api: 'openai', model: 'gpt-5-mini', proxy: 'Loopback' },
    { id: 'local', mode: 'tc', name: 'Local', api: 'llamacpp', 'api-url': url, instruct: 'ChatML', preset: 'Default' },
    { id: 'plain', mode: 'tc', name: 'Plain', api: 'generic', model: 'local', 'api-url': url, instruct: 'ChatML' },
  ];
  await tavern.open({
    messages: story(41).with(1, userMessage(told, { extra })),
    card: { description: '{{char}} keeps the ledgers for {{user}}.' },
    winnow: withSeason({}, { keep_recent_messages: 24 }),
    settings: {
      extension_settings: { regex, connectionManager: { profiles, selectedProfile: null } },
      proxies: [{ name: 'Loopback', url: `${url}/v1`, password: 'none' }],
      power_user: { custom_stopping_strings: '["Rowan:"]' },
      oai_settings: { temp_openai: 1.9, freq_pen_openai: 1.5, enable_web_search: true, request_images: true },
      textgenerationwebui_settings: { grammar_string: 'root ::= "a"', ban_eos_token: true, temp: 1.9 },
    },
  });
  const posted: Record<string, unknown>[] = [];
  tavern.page.on('request', (request) => {
    if (/backends\/.*\/generate/.test(request.url())) posted.push(request.postDataJSON() as Record<string, unknown>);
  });

  // Planning the chat's request runs the host's own Regex engine once, and that runs the macro.
  await report(tavern);
  await tavern.command('/flushvar ran');
  const { text, body, maxTokens } = await callThrough(tavern, '', 24);
  expect
    .soft(text)
    .toContain(
      'Rowan: The vineyard goes to Odo.\n\nRowan bows to Elara.  aside: {{setvar::ran::1}} ~~shown~~\n\nA sketch of the weir.',
    );
  expect.soft(text).toContain('About Elara: Elara keeps the ledgers for Rowan.');
  expect.soft(text).toContain('(Time: Spring - Day 3, Year 847 CE)\nElara: ');
  expect
    .soft([blocksIn(text), text.includes('Treasury'), await tavern.command('/getvar ran')])
    .toEqual([[], false, '']);
  expect.soft([maxTokens, body.temperature, body.frequency_penalty, body.stop]).toEqual([4096, 0.4, 0, undefined]);
  expect.soft(posted.at(-1)).toMatchObject({ enable_web_search: false, request_images: false });

  const gpt = (await callThrough(tavern, 'gpt', 18)).body;
  expect.soft(gpt).toMatchObject({ model: 'gpt-5-mini', max_completion_tokens: 4096 });
  expect.soft([gpt.max_tokens, gpt.temperature, gpt.stop]).toEqual([undefined, undefined, undefined]);

  const plain = await callThrough(tavern, 'plain', 12);
  expect.soft([plain.api, plain.text.includes('<|im_start|>')]).toEqual(['text', true]);
  expect.soft(posted.at(-1)).toMatchObject({ ban_eos_token: false, ignore_eos: false, temperature: 0.4 });
  expect.soft(JSON.stringify(posted.at(-1))).not.toMatch(/root ::=|Rowan:"/);

  // The scripted model has no llama.cpp route, which is also how a wrong address looks.
  await tavern.page.evaluate(() => {
    const { getPresetManager } = SillyTavern.getContext() as unknown as {
      getPresetManager(api: string): { getCompletionPresetByName(name: string): object };
    };
    Object.assign(getPresetManager('textgenerationwebui').getCompletionPresetByName('Default'), { max_length: 12_288 });
  });
  await configure(tavern, { connection_profile: 'local', keep_recent_messages: 6 });
  const calls = posted.length;
  expect.soft((await compact(tavern)).failed.at(-1)?.error).toContain('no such model');
  expect.soft(posted.slice(calls)).toMatchObject([{ num_ctx: 12_288, truncation_length: 12_288 }]);
  expect.soft(posted.at(-1)).not.toHaveProperty('dry_sequence_breakers');

  await configure(tavern, { connection_profile: '' });
  tavern.model.on('recap', { status: 429, body: { error: { type: 'insufficient_quota' } } });
  expect.soft((await compact(tavern)).failed.at(-1)?.error).toContain('no credit');
  expect.soft(posted).toHaveLength(calls + 2);
});

test('recaps come from a provider with its own temperature, past a refused scene, and from Claude @main', async ({
  tavern,
}) => {
  const { model } = tavern;
  const models = { deepseek: 'deepseek-chat', claude: 'claude-sonnet-4-5' };
  const profiles = Object.entries(models).map(([api, name]) => ({
    id: api,
    mode: 'cc',
    name,
    api,
    model: name,
    proxy: 'Loopback',
  }));
  const messages = story(141);
  await tavern.open({
    messages,
    winnow: withSeason({}, { keep_recent_messages: 120 }),
    settings: {
      extension_settings: { connectionManager: { profiles, selectedProfile: null } },
      proxies: [{ name: 'Loopback', url: `${model.url}/v1`, password: 'none' }],
    },
  });
  const refusal = (status: number, message: string) => ({ status, body: { type: 'error', error: { message } } });
  /** Compacts, and returns the calls that it took and what is still failing. */
  const run = async (connection_profile: string, keep_recent_messages: number) => {
    const before = model.of('recap').length;
    await configure(tavern, { connection_profile, keep_recent_messages });
    const { failed, chapters } = await compact(tavern);
    return { calls: model.of('recap').slice(before), errors: failed.map(({ error }) => error), chapters };
  };

  model.on('recap', ({ body, text }) =>
    'temperature' in body || 'top_p' in body
      ? refusal(400, 'invalid temperature: only 1 is allowed for this model')
      : `Title: Barley\nRecord: ${recapOf(text, 'So.')}\nLedger:\n- Rowan | debt | a cask of cider | owe drink`,
  );
  expect.soft((await run('', 120)).calls.map(({ body }) => body.temperature)).toEqual([0.4, undefined]);
  await expect.poll(async () => JSON.stringify(await tavern.settingsFile())).toContain('winnow_own_sampling');
  expect.soft((await run('', 110)).calls.map(({ body }) => body.temperature)).toEqual([undefined]);
  expect
    .soft((await tavern.chatFile()).raw)
    .toContain('"lines":[{"subject":"Rowan","topic":"debt","value":"a cask of cider","cues":"owe drink"}]');

  model.on('recap', ({ text }) =>
    text.includes(proseOf(messages[35])) ? refusal(400, 'We would rather not.') : undefined,
  );
  const past = await run('deepseek', 40);
  expect.soft(past.errors).toEqual([expect.stringMatching(/Messages 31-.* takes other texts/)]);
  expect.soft(past.chapters.at(-1)?.to).toBe(100);

  model.on('recap', refusal(401, 'invalid x-api-key'));
  const badKey = await run('claude', 30);
  expect
    .soft([badKey.calls.length, badKey.errors[0]])
    .toEqual([1, expect.stringContaining('did not accept the API key')]);

  // Only the finish reason shows that the first of these replies is not whole.
  model.on('recap', ({ text }, call) =>
    call === 0 ? { text: recapOf(text, 'Cut.'), finishReason: 'length' } : undefined,
  );
  const written = await run('claude', 30);
  expect.soft([written.errors, written.chapters.at(-1)?.to]).toEqual([[], 110]);
  expect.soft(JSON.stringify(written.chapters)).not.toContain('Cut.');
});

test('a prompt is previewed and tried without storing, and typed text is never discarded unasked', async ({
  tavern,
}) => {
  await tavern.open({ messages: story(33), winnow: withSeason() });
  const dialog = await openPrompts(tavern);
  const template = dialog.getByLabel('Template');
  await expect(dialog).toContainText('the profile "Default"');

  await dialog.locator('#winnow_preview_prompt').click();
  await expect(dialog.locator('.winnow-prompt-trial')).toContainText('<scene>');
  expect(tavern.model.requests).toEqual([]);
  tavern.model.on(
    'recap',
    'Title: Seed Barley\nElara counted the seed barley.\nLedger:\n- Rowan | owes | <b>cider</b>',
  );
  await dialog.locator('#winnow_try_prompt').click();
  await expect(dialog.locator('.winnow-prompt-trial li')).toHaveText('Rowan | owes | <b>cider</b>');
  expect((await status(tavern)).chapters).toEqual([]);

  const mine = 'You are an archivist for {{user}}.{{#each messages}} {{text}}{{/each}}';
  await template.fill(mine);
  await dialog.locator('#winnow_reset_prompt').click();
  await expect(topDialog(tavern)).toContainText('Your text will be lost');
  await answer(tavern, 'cancel');
  await expect(template).toHaveValue(mine);

  await template.fill(`${mine} {{scenario}}`);
  await expect(dialog).toContainText('no variable {{scenario}}');
  await dialog.getByRole('combobox').selectOption('section');
  await tavern.page.keyboard.press('Escape');
  await expect(topDialog(tavern)).toContainText('Discard them?');
  await answer(tavern, 'cancel');
  await expect(template).toHaveValue(`${mine} {{scenario}}`);

  tavern.model.on('recap');
  await compact(tavern);
  expect(lastCall(tavern).text).toMatch(/^You are an archivist for Rowan\./);
});

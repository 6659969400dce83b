import { expect, proseOf, story, test, type Message, type ModelRequest, type Tavern } from '../support';
import {
  answer,
  compact,
  configure,
  expectToast,
  range,
  report,
  sent,
  recalled,
  textBoxFocused,
  withSeason,
  type Report,
} from './helpers';

const PIXEL =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const TOOLS_AND_IMAGES = { oai_settings: { function_calling: true, media_inlining: true } };

/** Holds the report against the request, message for message. */
function expectAgreement(told: Report, request: ModelRequest, messages: Message[]): void {
  const states = messages.map((message) => {
    const [call] = (message.extra.tool_invocations ?? []) as { id: string; result: string }[];
    const found = request.messages.find((m) =>
      call ? m.tool_call_id === call.id : m.content.replace(recalled(request), '').includes(proseOf(message)),
    );
    if (!found) return 'not sent';
    const whole =
      found.content.includes(call?.result ?? message.mes) &&
      found.images === ((message.extra.media ?? []) as []).length;
    return whole ? 'full' : 'stripped';
  });
  const reported = told.messages.slice(0, messages.length);
  expect(reported.map(({ state }) => (['full', 'stripped'].includes(state) ? state : 'not sent'))).toEqual(states);
  const saysSent = /^(?:Sent (?!before)|Pinned\.|Its tool output is shortened)/;
  expect(reported.map(({ reason }) => saysSent.test(reason))).toEqual(states.map((state) => state !== 'not sent'));
}

/** Adds a user message, reads the report, and then sends exactly that chat. */
async function sendAndCompare(tavern: Tavern, text: string): Promise<{ request: ModelRequest; told: Report }> {
  await tavern.command(`/send ${text}`);
  const { messages } = await tavern.chatFile();
  const told = await report(tavern);
  const request = await tavern.generate(() => tavern.command('/trigger'));
  expectAgreement(told, request, messages);
  return { request, told };
}

async function callTool(tavern: Tavern, text: string): Promise<void> {
  tavern.model.on('chat', (_, call) => (call === 0 ? { toolCall: { name: 'ledger' } } : undefined));
  const before = tavern.model.of('chat').length;
  await tavern.send(text);
  await tavern.model.waitFor('chat', before + 2);
  await tavern.idle();
}

test('the report agrees with the request under memory, pins, skips, hidden messages and images', async ({ tavern }) => {
  const messages = story(45);
  for (const hidden of [9, 37]) messages[hidden].is_system = true;
  for (const index of [35, 39, 43])
    messages[index].extra = { media: [{ url: PIXEL, type: 'image' }], media_display: 'list' };
  const winnow = withSeason({}, { context_budget: { keep_latest_images: 1 } });
  await tavern.open({ messages, winnow, settings: TOOLS_AND_IMAGES });
  await compact(tavern);
  expect(await tavern.command('/context-pin quiet=true 4-5')).toEqual({ changed: 2 });
  expect(await tavern.command('/context-skip quiet=true 41-42')).toEqual({ changed: 2 });

  const { request, told } = await sendAndCompare(tavern, 'First question.');
  expect(sent(request, messages)).toEqual([4, 5, 33, 34, 35, 36, 38, 39, 40, 43, 44]);
  expect(request.messages.filter(({ images }) => images > 0)).toHaveLength(1);
  expect(told.messages[6].state).toBe('summarised');
  expect(Math.min(told.tokens.memory, told.tokens.pins, told.tokens.chat, told.tokens.saved)).toBeGreaterThan(0);
  expect((await tavern.chatFile()).messages[35].extra.media).toHaveLength(1);

  await tavern.command('/context-only quiet=true 33-36');
  expect(sent((await sendAndCompare(tavern, 'Second question.')).request, messages)).toEqual([4, 5, 33, 34, 35, 36]);
});

test('real tool calls are shortened, emptied and left out, always with their results', async ({ tavern }) => {
  await tavern.open({ messages: story(5), winnow: withSeason(), settings: TOOLS_AND_IMAGES });
  await tavern.page.evaluate(() => {
    let calls = 0;
    const action = () => `Page ${++calls}: ${'flour, salt and candles; '.repeat(40)}end.`;
    const tool = {
      name: 'ledger',
      description: 'Reads the ledger',
      parameters: { type: 'object', properties: {} },
      action,
    };
    (window.probe.context() as unknown as { registerFunctionTool(tool: object): void }).registerFunctionTool(tool);
  });
  await callTool(tavern, 'Read page one.');
  await callTool(tavern, 'Read page two.');
  const results = ({ messages }: ModelRequest) =>
    messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  const under = async (context_budget: object, text: string) => {
    await configure(tavern, { context_budget });
    const { request } = await sendAndCompare(tavern, text);
    expect(request.messages.filter(({ tool_calls }) => tool_calls)).toHaveLength(results(request).length);
    return results(request);
  };
  const whole = expect.stringMatching(/end\.$/);
  expect(await under({}, 'All of it.')).toEqual([whole, whole]);
  expect(await under({ max_tool_tokens: 350 }, 'Less of it.')).toEqual([
    expect.stringMatching(/^Page 1.*left out\]$/),
    whole,
  ]);
  expect(await under({ hide_tool_output: true }, 'No output.')).toEqual(['[Output left out]', '[Output left out]']);
  expect(await under({ hide_tool_calls: true }, 'No calls.')).toEqual([]);

  await callTool(tavern, 'Read page three.');
  expect(results(tavern.model.of('chat').at(-1)!)).toEqual([expect.stringMatching(/^Page 3.*end\.$/)]);
  expect((await tavern.chatFile()).raw).not.toContain('left out');
});

test('max_chat_tokens holds from the first send, in one large step that survives a reload', async ({ tavern }) => {
  const messages = story(121);
  await tavern.open({ messages, winnow: withSeason({}, { context_budget: { max_chat_tokens: 2000 } }) });
  const [first] = sent(await tavern.send('One.'), messages);
  expect(first).toBeGreaterThan(60);
  expect(messages[first].is_user).toBe(true);
  expect(sent(await tavern.send('Two.'), messages)).toEqual(range(first, 120));
  await tavern.reload();
  const { request, told } = await sendAndCompare(tavern, 'Three.');
  expect(sent(request, messages)).toEqual(range(first, 120));
  expect(told.tokens.chat).toBeLessThanOrEqual(2000);

  await configure(tavern, { context_budget: { keep_last_messages: 15 } });
  expect(sent(await tavern.send('Four.'), messages)).toEqual(range(113, 120));
  await configure(tavern, { context_budget: { drop_before: messages[100].send_date } });
  expect(sent(await tavern.send('Five.'), messages)).toEqual(range(101, 120));
});

test('a budget too small for the pins and the last exchange warns, and sends them anyway', async ({ tavern }) => {
  const { page } = tavern;
  const messages = story(21);
  await tavern.open({
    messages,
    winnow: withSeason({}, { keep_recent_messages: 2, context_budget: { max_chat_tokens: 10 } }),
  });
  const tick = async (index: number, label: string, range = String(index)) => {
    await page.locator(`.mes[mesid="${index}"] .extraMesButtonsHint`).click();
    await page.locator(`.mes[mesid="${index}"] .winnow-button-options`).click();
    await page.locator('#winnow_range').fill(range);
    await page.locator('.winnow-message-options').getByLabel(label).check();
    await answer(tavern);
  };
  await textBoxFocused(tavern);
  await tick(16, 'Pin: always send');
  await tick(17, 'Pin: always send', '2-3');
  await tick(18, 'End a scene');
  await expect(page.locator('.mes[mesid="18"]')).toHaveClass(/winnow-scene-end/);

  const request = await tavern.send('Onward.');
  expect(sent(request, messages)).toEqual([2, 3, 16, 19, 20]);
  expect(request.messages.at(-1)?.content).toBe('Onward.');
  await expectToast(tavern, /budget is too small for the pins/);
});

import { describe, expect, test, vi } from 'vitest';
import { curesFor } from '../../src/app/cost/cures';
import { sendMarked } from '../../src/app/cost/refusal';
import { costTotals } from '../../src/app/cost/totals';
import { compactNow } from '../../src/app/memory/compact';
import { Cache, type Block } from '../../src/core/cost/cache';
import type { LoreEntry } from '../../src/core/cost/steadyLore';
import { tariffOf } from '../../src/core/cost/tariff';
import { claudeDepthFor } from '../../src/core/cost/unsteady';
import { recapOf } from '../support/recaps';
import { chatOf, FakeTavern, line, PATTERN, range, reply, user } from './support/fakeHost';
import { playTurn, tokens, type HostWays } from './support/requests';

const unrecalled = { recall: { enabled: false } };

function connected(source: string, model: string, options: object = {}, stripping: object = {}) {
  const tavern = new FakeTavern(chatOf(40), { ...unrecalled, ...options }, stripping);
  Object.assign(tavern.connection, { source, model });
  tavern.context = 16_000;
  tavern.card = tokens(2000);
  return tavern;
}

const cures = (tavern: FakeTavern) => curesFor(tavern.app.costs);
const cure = (tavern: FakeTavern, id: string) => cures(tavern).find((each) => each.id === id);
const dueCures = (tavern: FakeTavern) => cures(tavern).filter(({ offer }) => offer?.due);
const lastCause = (tavern: FakeTavern) => tavern.app.costs.changes.at(-1)?.cause?.text;

async function play(tavern: FakeTavern, turns: number, ways: HostWays = {}, say: (turn: number) => string = () => '') {
  const played = [];
  for (let turn = 0; turn < turns; turn++) played.push(await playTurn(tavern, ways, say(turn)));
  return played;
}

/** The chat indexes of the marked messages. */
const marked = ({ marks, messages }: Awaited<ReturnType<typeof playTurn>>) =>
  marks?.positions.map((position) => Number(/<(\d+)>/.exec(messages[position].text)?.[1]));

test.each([
  ['openai', 'gpt-5.6-terra', '', 'breakpoint', 'prompt_cache_breakpoint'],
  ['openai', 'gpt-6-astra', '', 'breakpoint', 'prompt_cache_breakpoint'],
  ['openrouter', 'openai/gpt-5.6', '', 'breakpoint', 'prompt_cache_breakpoint'],
  ['custom', 'gpt-5.6', 'https://api.openai.com/v1', 'breakpoint', 'prompt_cache_breakpoint'],
  ['custom', 'gpt-5.6', 'https://api.openai.com.example/v1', 'breakpoint', undefined],
  ['openai', 'gpt-5.5-2026-04-23', '', 'prefix', undefined],
  ['openai', 'gpt-4-turbo', '', 'none', undefined],
  ['azure_openai', 'gpt-35-turbo', '', 'none', undefined],
  ['openrouter', 'anthropic/claude-opus-4', '', 'claude', 'cache_control'],
  ['claude', 'claude-opus-4', '', 'claude', undefined],
  ['openrouter', 'deepseek/deepseek-chat', '', 'prefix', undefined],
  ['openrouter', 'openai/gpt-oss-120b', '', 'none', undefined],
  ['text', '', '', 'prefix', undefined],
])('%s with %s at "%s" follows the rule %s, with the mark %s', (source, model, url, rule, field) => {
  const tariff = tariffOf({ source, model, url, postProcessing: false });
  expect([tariff.rule, tariff.field]).toEqual([rule, field]);
  expect(tariffOf({ source, model, url, postProcessing: true }).field).toBeUndefined();
});

const tariffFor = (source: string, model: string) => tariffOf({ source, model, url: '', postProcessing: false });

test.each([
  [4096, 'claude-opus-4-5-20251101 anthropic/claude-opus-4.6 claude-haiku-4-5 gemini-3.1-pro-preview gemini-3.5-flash'],
  [2048, 'claude-opus-4-7 anthropic/claude-4.7-opus google/gemini-2.5-pro gemini-2.5-flash'],
  [1024, 'gpt-5.6 claude-opus-4-8 claude-opus-4-20250514 claude-sonnet-4-5 claude-sonnet-5 local'],
  [512, 'claude-opus-5 ~anthropic/claude-opus-latest'],
])('nothing under %i tokens is cached for %s', (minimum, models) => {
  for (const model of models.split(' ')) expect(tariffFor('openrouter', model).minimum, model).toBe(minimum);
});

test.each([
  ['zai', 'glm-4.6', 0.2],
  ['openrouter', 'z-ai/glm-5', 0.2],
  ['moonshot', 'kimi-k2.5', 0.25],
  ['xai', 'grok-4', 0.25],
  ['openai', 'gpt-4o', 0.5],
])('%s with %s reads a repeated start at %f', (source, model, read) => {
  expect(tariffFor(source, model)).toMatchObject({ rule: 'prefix', read });
});

test.each([
  ['claude', 'claude-opus-4', 'claude:\n  cachingAtDepth: 0'],
  ['openrouter', 'anthropic/claude-opus-4', 'claude:\n  cachingAtDepth: 0'],
  ['nanogpt', 'claude-opus-4', 'claude:\n  enableSystemPromptCache: true'],
  ['openrouter', '~anthropic/claude-opus-latest', undefined],
])('with no marks of its own on %s with %s, Winnow advises only what the server heeds', async (source, model, code) => {
  const tavern = connected(source, model);
  tavern.connection.postProcessing = true;
  await play(tavern, 2);
  expect(cure(tavern, 'claude')?.code).toBe(code);
  if (code) return;
  const { spending } = tavern.app.costs;
  expect(spending.bills()).toEqual(spending.bills('none'));
  expect(cure(tavern, 'marks')?.text).toContain('post-processing');
});

describe('prices', () => {
  const terms = { read: 0.1, minimum: 1024, claudeDepth: 0 };
  const request = (...texts: string[]): Block[] =>
    texts.map((text) => ({
      role: { s: 'system', u: 'user', a: 'assistant' }[text[0]]!,
      text: text.replace('!', ''),
      tokens: 2000,
      marked: text.endsWith('!'),
    }));
  const second = (
    rule: ConstructorParameters<typeof Cache>[0],
    first: Block[],
    next: Block[],
    minutes = 1,
    claudeDepth = 0,
  ) => {
    const cache = new Cache(rule);
    cache.price(first, { ...terms, claudeDepth }, 0);
    return Math.round(cache.price(next, { ...terms, claudeDepth }, minutes * 60_000));
  };
  const before = request('s', 'u1', 'a1 block', 'u2');
  const after = request('s', 'u1', 'a1', 'u2', 'a2 block', 'u3');

  test('a reply that loses its block costs what each rule says', () => {
    expect(second('none', before, after)).toBe(12_000);
    expect(second('prefix', before, after)).toBe(600 + 6000);
    expect(second('claude', before, after)).toBe(400 + 8000 * 1.25);
    expect(second('breakpoint', before, after)).toBe(12_000 * 1.25);
    expect(second('breakpoint', request('s', 'u1!', 'a1 block', 'u2'), after)).toBe(400 + 8000 * 1.25);
  });

  test('entries expire, a depth of -1 caches nothing, and a short request is never cached', () => {
    expect(second('claude', before, after, 6)).toBe(12_000 * 1.25);
    expect(second('claude', before, after, 1, -1)).toBe(12_000);
    const short = [{ role: 'user', text: 'u', tokens: 900 }];
    expect([second('prefix', short, short), second('breakpoint', short, short)]).toEqual([900, 900]);
  });

  test('the depth that Claude needs clears the blocks that are kept and a note', () => {
    const depths = [
      [],
      [
        { depth: 2, source: 'block' },
        { depth: 1, source: 'tail' },
      ],
      [{ depth: 6, source: 'block' }],
      [{ depth: 4, source: 'note' }],
    ] as const;
    expect(depths.map(claudeDepthFor)).toEqual([0, 0, 4, 4]);
  });

  test('the totals count turns and recap calls, and compare with the host alone', async () => {
    const tavern = connected('custom', 'local');
    await play(tavern, 3);
    expect(await costTotals(tavern.app.costs)).toMatchObject({ rule: 'prefix', turns: 3, recaps: 0 });
    await compactNow(tavern.app.recapper);
    const [cached, plain] = [await costTotals(tavern.app.costs), await costTotals(tavern.app.costs, 'none')];
    expect(cached.recaps).toBe(Math.ceil(tavern.requests[0].prompt.length / 4) + 5 * Math.ceil('Recap 1.'.length / 4));
    expect(plain.without).toBeGreaterThan(plain.billed - plain.recaps);
    expect(cached.without).toBeLessThan(plain.without / 2);
  });

  test("a request under the model's own minimum is billed in full", async () => {
    const share = async (model: string) => {
      const tavern = connected('openrouter', model);
      await play(tavern, 3);
      const { spending } = tavern.app.costs;
      return spending.bills()[2].billed / spending.bills('none')[2].billed;
    };
    expect(await share('anthropic/claude-opus-4.5')).toBe(1);
    expect(await share('anthropic/claude-sonnet-4.5')).toBeLessThan(0.2);
  });

  test("lore that its author sends mid-chat as the system's is priced at the top, where OpenRouter puts it", async () => {
    const share = async (source: string, model: string) => {
      const tavern = connected(source, model);
      const lorebook = [{ world: 'w', uid: 0, key: ['key;'], content: 'Lore.', position: 4, depth: 1 }];
      await play(tavern, 3, { lorebook }, (turn) => (turn === 1 ? ' key;' : ''));
      const { spending } = tavern.app.costs;
      return spending.bills()[2].billed / spending.bills('none')[2].billed;
    };
    expect(await share('openrouter', 'anthropic/claude-sonnet-4.5')).toBeCloseTo(1.25);
    expect(await share('claude', 'claude-sonnet-4-5')).toBeLessThan(0.2);
  });

  test('a chat that stripping makes too short to cache is said to be dearer for that, and no other is', async () => {
    const isDearer = async (card: number, rule?: 'none') => {
      const tavern = connected('openai', 'gpt-5.5');
      tavern.card = tokens(card);
      tavern.messages.splice(
        0,
        Infinity,
        ...range(0, 9).flatMap((n) => [reply(`${line(n)} [HP: ${'9'.repeat(n < 8 ? 900 : 1)}]`), user(line(n))]),
      );
      await play(tavern, 5);
      return tavern.app.costs.spending.isDearerForBeingShort(rule);
    };
    expect([await isDearer(400), await isDearer(400, 'none'), await isDearer(2000)]).toEqual([true, false, false]);
  });
});

describe('marks', () => {
  test('one stands on the last user message that the next request agrees on, and keeps the cost level', async () => {
    const tavern = connected('openai', 'gpt-5.6');
    expect((await play(tavern, 30)).slice(0, 2).map(marked)).toEqual([[37], [39]]);
    const { billed, without } = await costTotals(tavern.app.costs);
    expect(billed / without).toBeLessThan(1.1);
  });

  test('it stands before a note and before every block that is kept; an old block gets a second', async () => {
    const noted = connected('openai', 'gpt-5.6');
    noted.noteDepth = 4;
    expect(marked(await playTurn(noted))).toEqual([35]);
    expect(
      marked(await playTurn(connected('openai', 'gpt-5.6', {}, { global_patterns: [{ ...PATTERN, keep_latest: 3 }] }))),
    ).toEqual([33]);
    const old = { global_patterns: [PATTERN, { ...PATTERN, id: 'old', pattern: 'Line <10>' }] };
    expect(marked(await playTurn(connected('openai', 'gpt-5.6', {}, old)))).toEqual([37, 9]);
    expect(marked(await playTurn(connected('openrouter', 'anthropic/claude-opus-4', {}, old)))).toEqual([37]);
  });

  test('it moves back when something unknown keeps rewriting recent messages', async () => {
    const tavern = connected('openai', 'gpt-5.6');
    let last;
    for (let turn = 0; turn < 4; turn++) {
      tavern.messages.at(-8)!.mes += ' Rewritten.';
      last = await playTurn(tavern);
    }
    expect(marked(last!)).toEqual([tavern.messages.length - 2 - 7]);
  });

  test('none is set when nothing needs it, when switched off, or where it is not documented', async () => {
    const taverns = [
      connected('openai', 'gpt-5.6', {}, { apply_to_prompt: false }),
      connected('openai', 'gpt-5.6', { cache: { breakpoints: false } }),
      connected('openai', 'gpt-5.5'),
      connected('claude', 'claude-opus-4'),
      connected('custom', 'gpt-5.6', { cache: { rule: 'breakpoint' } }),
    ];
    for (const tavern of taverns) expect((await playTurn(tavern)).marks).toBeUndefined();
  });

  test('a Claude mark that is never read stops being paid for', async () => {
    const tavern = connected('openrouter', 'anthropic/claude-opus-4');
    const set = [];
    for (const card of [1, 2, 3, 4, 5, 5])
      set.push((await playTurn(tavern, { unseen: `Roll ${card}` })).marks !== undefined);
    expect(set).toEqual([true, true, true, false, false, true]);
  });

  test.each([2, 5])(
    'each of %i speakers whose cards are swapped reads the cache of their own last turn',
    async (size) => {
      const tavern = connected('openrouter', 'anthropic/claude-sonnet-4.5');
      for (const turn of range(0, size * 3)) {
        tavern.card = `Member ${turn % size}. ${tokens(2000)}`;
        await playTurn(tavern);
      }
      const { spending, changes } = tavern.app.costs;
      const last = (rule: 'none' | 'claude' | 'prefix') => spending.bills(rule).at(-1)!.billed;
      expect(changes.slice(-size).filter(({ cause }) => cause)).toEqual([]);
      expect(last('prefix')).toBeLessThan(last('none') / 3);
      expect(last('claude')).toBeLessThan(last('none') / 3);
    },
  );

  const MARKED = [{ role: 'user', content: [{ type: 'text', text: 'Hi', cache_control: { type: 'ephemeral' } }] }];
  const failure = (status: number, message: string) => () => Response.json({ error: { message } }, { status });
  const answered = () => Response.json({ choices: [] });
  const stream = (event: object) => () => new Response(`: waiting\n\ndata: ${JSON.stringify(event)}\n\n`);

  test.each([
    ['a refusal of the mark', true, [failure(400, 'Unknown parameter: cache_control'), answered], true],
    ['the same unstreamed', false, [failure(200, 'Bad Request'), answered], true],
    ['the same inside a stream', true, [stream({ error: { code: 400, message: 'No cache_control here' } })], true],
    ['a request that is bad either way', false, [failure(200, 'Bad Request'), failure(200, 'Bad Request')], false],
    ['an outage', true, [failure(503, 'Invalid request upstream')], false],
    ['an outage unstreamed', false, [failure(200, 'Service Unavailable')], false],
    ['an outage inside a stream', true, [stream({ error: { code: 502, message: 'Provider returned error' } })], false],
    ['a rate limit', true, [failure(429, 'Slow down')], false],
    ['a request that is too long', true, [failure(400, 'Maximum context length exceeded')], false],
    ['a reply that speaks of marks', true, [stream({ choices: [{ delta: { content: 'cache_control' } }] })], false],
  ])('%s is told from the other failures', async (_, streamed, answers, refused) => {
    const onRefused = vi.fn();
    const sent: unknown[] = [];
    const answer = await sendMarked(
      { field: 'cache_control', streamed, onRefused },
      JSON.stringify({ messages: MARKED }),
      async (body) => answers[sent.push(JSON.parse(body).messages) - 1](),
    );
    expect(await answer.text()).toBe(await answers.at(-1)!().text());
    await new Promise((resolve) => setTimeout(resolve));
    expect(sent).toEqual([MARKED, [{ role: 'user', content: 'Hi' }]].slice(0, answers.length));
    expect(onRefused).toHaveBeenCalledTimes(Number(refused));
  });

  test.each([
    ['openai', 'gpt-5.6'],
    ['openrouter', 'anthropic/claude-opus-4'],
  ])(
    'a refusal on %s ends them for that model, until the notice or the window sets them again',
    async (source, model) => {
      const tavern = connected(source, model);
      for (const setAgain of [() => tavern.offers[0].accept(), () => cure(tavern, 'marks')?.action?.run()]) {
        (await playTurn(tavern)).marks?.onRefused();
        expect((await playTurn(tavern)).marks).toBeUndefined();
        tavern.connection.model = `${model}-other`;
        expect((await playTurn(tavern)).marks).toBeDefined();
        tavern.connection.model = model;
        setAgain();
        expect((await playTurn(tavern)).marks).toBeDefined();
      }
    },
  );

  test('where marks cannot be set, the cure is offered once and works', async () => {
    const processed = connected('openai', 'gpt-5.6');
    processed.connection.postProcessing = true;
    await play(processed, 2);
    expect(dueCures(processed)).toMatchObject([{ text: expect.stringContaining('post-processing') }]);
    expect(await dueCures(processed)[0].action?.run()).toContain('choose "Strict"');
    expect((await playTurn(processed)).marks).toBeDefined();

    const unknown = connected('custom', 'gpt-5.6');
    await play(unknown, 2);
    await dueCures(unknown)[0].action?.run();
    await play(unknown, 3);
    const { billed, without } = unknown.app.costs.spending.bills().at(-1)!;
    expect(billed / without).toBeCloseTo(1, 1);
  });
});

describe('lore', () => {
  const entry = (uid: number, fields: Partial<LoreEntry> = {}): LoreEntry => ({
    world: 'w',
    uid,
    key: [`key${uid};`],
    content: `Lore ${uid}; ${tokens(48)}`,
    position: 0,
    ...fields,
  });
  const lorebook = range(0, 7).map((uid) => entry(uid));
  const mention = (turn: number) => ` key${(turn * 3) % 8};`;
  const loreIn = ({ messages }: { messages: { text: string }[] }) =>
    messages.flatMap(({ text }, at) => /^Lore \d/m.exec(text)?.map((name) => `${name} at ${at}`) ?? []);

  test('is named as the cause and offered the cure, after which each entry stays where it came in', async () => {
    const tavern = connected('custom', 'local');
    const before = structuredClone(lorebook);
    await play(tavern, 4, { lorebook }, mention);
    expect(lastCause(tavern)).toContain('lore');
    expect(dueCures(tavern)).toMatchObject([{ id: 'lore' }]);
    await dueCures(tavern)[0].action?.run();
    expect(cures(tavern)).toEqual([]);
    const played = await play(tavern, 12, { lorebook }, (turn) => mention(turn + 4));
    for (const [turn, request] of played.entries()) {
      expect(loreIn(request).join()).toContain(`Lore ${mention(turn + 3).slice(4, 5)}`);
      expect(loreIn(played.at(-1)!)).toEqual(expect.arrayContaining(loreIn(request)));
    }
    expect(tavern.app.costs.changes.slice(-11).filter(({ cause }) => cause)).toEqual([]);
    expect(lorebook).toEqual(before);

    await tavern.chat.save();
    tavern.reload();
    expect(loreIn(await playTurn(tavern, { lorebook }, mention(0)))).toEqual(loreIn(played.at(-1)!));
    tavern.model = ({ prompt }) => recapOf(prompt, 'Recap.');
    await compactNow(tavern.app.recapper);
    expect(loreIn(await playTurn(tavern, { lorebook }))).toEqual(['Lore 0 at 0']);
  });

  test("from one group member's book keeps its place while another member speaks", async () => {
    const tavern = connected('custom', 'local', { cache: { steady_lore: true } });
    const own = loreIn((await play(tavern, 3, { lorebook }, () => ' key0;')).at(-1)!);
    expect(own).toHaveLength(1);
    expect(loreIn(await playTurn(tavern, { lorebook: [entry(9, { world: 'other' })] }, ' key0;'))).toEqual([]);
    expect(loreIn(await playTurn(tavern, { lorebook }))).toEqual(own);
  });

  test('that is held keeps the text that it came with, and is let go if its macros would have to run again', async () => {
    const tavern = connected('custom', 'local', { cache: { steady_lore: true } });
    const turn = async (content: string, hash: number, said = '') => {
      const { messages } = await playTurn(tavern, { lorebook: [entry(0, { content, hash })] }, said);
      return /^Lore.*/m.exec(messages.map(({ text }) => text).join('\n'))?.[0];
    };
    const [saved, run] = ['Lore {{incvar::visits}}', 'Lore 1'];
    await turn(saved, 1, ' key0;');
    expect([await turn(run, 1), await turn(saved, 1)]).toEqual([run, run]);
    // Its author edits it twice.
    expect([await turn('Lore of {{char}}', 2), await turn(saved, 3)]).toEqual(['Lore of {{char}}', undefined]);
  });

  test('keeps to the budget, and lets go of an entry that is switched off', async () => {
    const tavern = connected('custom', 'local', { cache: { steady_lore: true } });
    const counts = (await play(tavern, 10, { lorebook, loreBudget: 160 }, mention)).map(
      (request) => loreIn(request).length,
    );
    expect(counts).toEqual([0, 1, 2, 3, 1, 2, 3, 1, 2, 3]);
    expect(
      loreIn(await playTurn(tavern, { lorebook: lorebook.map((each) => ({ ...each, key: [], disable: true })) })),
    ).toEqual([]);
  });

  test.each([
    { sticky: 2 },
    { cooldown: 1 },
    { delay: 1 },
    { useProbability: true, probability: 50 },
    { group: 'weather' },
    { position: 4, depth: 3 },
    { characterFilter: { names: ['Mira'] } },
  ])('leaves alone an entry with %o', async (fields) => {
    const tavern = connected('custom', 'local', { cache: { steady_lore: true } });
    const played = await play(tavern, 3, { lorebook: [entry(0, fields)] }, (turn) => (turn === 0 ? ' key0;' : ''));
    expect(played.map((request) => loreIn(request).length)).toEqual([0, 1, 0]);
  });

  test('that only the memory names is told of once, with its cost and a way to stop it', async () => {
    const tavern = connected('custom', 'local');
    tavern.model = () => 'At the mill they spoke of key1; and of key2; too.';
    await compactNow(tavern.app.recapper);
    expect((await play(tavern, 2, { lorebook })).map((request) => loreIn(request).length)).toEqual([2, 2]);
    expect(dueCures(tavern)).toMatchObject([{ text: expect.stringContaining('entries: 2, about 101 tokens') }]);
    await dueCures(tavern)[0].action?.run();
    expect(loreIn(await playTurn(tavern, { lorebook }))).toEqual([]);
  });
});

describe('a broken cache', () => {
  test('is traced to its cause', async () => {
    const tavern = new FakeTavern(chatOf(40), unrecalled);
    const cause = (ways?: HostWays) => playTurn(tavern, ways).then(() => lastCause(tavern));
    await cause();
    expect(await cause()).toBeUndefined();
    tavern.messages[3].mes = 'Edited.';
    expect(await cause()).toBe('Message 3 changed.');
    tavern.messages[5].is_system = true;
    expect(await cause()).toBe('Message 5 was left out.');
    tavern.messages[5].is_system = false;
    expect(await cause()).toBe('Message 5 came back into the request.');
    tavern.card = 'A new card.';
    expect(await cause()).toContain('outside the chat');
    expect(await cause({ keptBack: 3500 })).toContain('SillyTavern left out');
    expect(await cause({ keptBack: 3500 })).toContain('the oldest messages were left out');
    await compactNow(tavern.app.recapper);
    expect(await cause()).toBe('The memory changed.');
  });

  test('by a note is priced as the miss that it is on Claude, with both cures', async () => {
    const tavern = connected('claude', 'claude-opus-4');
    tavern.noteDepth = 4;
    const share = async () => {
      const { size } = (await play(tavern, 4))[3];
      return tavern.app.costs.spending.bills().at(-1)!.billed / size;
    };
    expect(await share()).toBeCloseTo(1.25, 1);
    expect(lastCause(tavern)).toContain("author's note, at depth 4");
    expect(cure(tavern, 'claude')?.code).toBe('claude:\n  cachingAtDepth: 4');
    cure(tavern, 'claude')?.action?.run();
    expect(await share()).toBeLessThan(0.2);
    cure(tavern, 'note')?.action?.run();
    await share();
    expect(cures(tavern)).toMatchObject([{ id: 'claude', code: 'claude:\n  cachingAtDepth: 0' }]);
  });

  test('by a macro or by keeping several blocks is given a cure in words', async () => {
    const rolling = connected('custom', 'local');
    rolling.card = 'Today is {{random:fair,foul}}.';
    for (const turn of range(0, 2)) await playTurn(rolling, { unseen: `Turn ${turn}` });
    expect(cure(rolling, 'macro')?.text).toContain('{{random:fair,foul}}');

    const keeping = connected('custom', 'local', {}, { global_patterns: [{ ...PATTERN, keep_latest: 3 }] });
    await play(keeping, 3);
    expect(cure(keeping, 'keep_latest')?.text).toContain('keeps 3 copies');
    keeping.messages.push(reply(line(90)), user(line(91)));
    keeping.connection.source = 'mistralai';
    expect(cures(keeping)).toEqual([]);
  });
});

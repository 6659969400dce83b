import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addFact } from '../../src/app/facts';
import { setMark } from '../../src/app/chat/marks';
import { compactNow } from '../../src/app/memory/compact';
import { reportNextRequest } from '../../src/app/send/report';
import { previewDraft } from '../../src/app/request/planner';
import { loreChosen, prepareSend } from '../../src/app/send/send';
import { asJoinedIn, countDropped } from '../../src/core/context/builtText';
import { isSent, type Entry } from '../../src/core/context/entry';
import { isNoteDue } from '../../src/core/context/note';
import type { Plan } from '../../src/core/context/plan';
import { estimateTokens, sum } from '../../src/core/tokens';
import { blocksSent, chatOf, FakeTavern, line, range, reply, sentIndexes, user } from './support/fakeHost';
import { build, playTurn, tokens } from './support/requests';

const pin = (tavern: FakeTavern, from: number, to = from) =>
  setMark(tavern.app.requireSession(), 'pin', { from, to }, true);
const unrecalled = { recall: { enabled: false } };

const firstSent = (plan: Plan): number => sentIndexes(plan)[0];

describe('a full context', () => {
  test.each([
    [20, 3, 5],
    [50, 1, 3],
    [0, 70, 80],
  ])('with trim_percent %i the cut takes %i to %i places in 80 turns', async (trim_percent, fewest, most) => {
    const tavern = new FakeTavern(chatOf(400), { context_budget: { trim_percent }, ...unrecalled });
    const firsts = new Set<number>();
    for (let turn = 0; turn < 80; turn++) {
      const { plan, dropped } = await playTurn(tavern);
      expect(dropped).toBe(0);
      firsts.add(firstSent(plan));
    }
    expect(firsts.size).toBeGreaterThanOrEqual(fewest);
    expect(firsts.size).toBeLessThanOrEqual(most);
  });

  test('the cut survives a reload and an early deletion, and messages return when there is room again', async () => {
    const tavern = new FakeTavern(chatOf(400));
    const first = firstSent((await playTurn(tavern)).plan);
    await playTurn(tavern);
    await tavern.chat.save();
    tavern.reload();
    expect(firstSent(await tavern.send())).toBe(first);
    tavern.messages.splice(3, 2);
    expect(firstSent(await tavern.send())).toBe(first - 2);
    tavern.context = 8000;
    expect(firstSent(await tavern.send())).toBe(0);
    expect(tavern.app.store.state(tavern.chat).cut).toEqual({ index: 0, first: '', basis: '' });
  });

  test.each([
    ['the context', {}, 4000],
    ['max_chat_tokens', { max_chat_tokens: 2000 }, 2000],
  ])('under %s, older messages return when the newer are deleted or branched off', async (_, context_budget, limit) => {
    const tavern = new FakeTavern(chatOf(600), { context_budget, ...unrecalled });
    const first = firstSent((await build(tavern)).plan);
    tavern.messages.splice(-6);
    expect(firstSent((await build(tavern)).plan)).toBe(first);
    tavern.messages.splice(first + 3);
    const { plan, size } = await playTurn(tavern);
    expect(size).toBeGreaterThan(limit * 0.4);
    expect(firstSent((await build(tavern)).plan)).toBe(firstSent(plan));
  });

  test('the reply to a long pasted message stays when that message no longer fits, as the report said', async () => {
    const tavern = new FakeTavern([...chatOf(21), user(tokens(3900)), reply(line(22))], unrecalled);
    expect((await reportNextRequest(tavern.app.sender)).messages[22].state).toBe('full');
    tavern.messages.push(user(line(23)));
    expect(sentIndexes((await playTurn(tavern)).plan).slice(-2)).toEqual([22, 23]);
    expect(sentIndexes(await tavern.send())).toEqual(range(22, 25));
  });

  test('older messages return when a large card is made small', async () => {
    const tavern = new FakeTavern(chatOf(600), unrecalled);
    tavern.card = tokens(3000);
    await playTurn(tavern);
    tavern.card = '';
    expect((await build(tavern)).size).toBeGreaterThan(tavern.context * 0.7);
  });

  test('an instruction that only this request carries gets its room, and leaves the cut where it was', async () => {
    const tavern = new FakeTavern(chatOf(400), unrecalled);
    await pin(tavern, 3);
    const usual = sentIndexes((await build(tavern)).plan);
    const draft = { ...(await previewDraft(tavern.app.requireSession())), instruction: tokens(2000) };
    const plan = await prepareSend(tavern.app.sender, () => draft, true);
    expect(firstSent(plan)).toBe(3);
    expect(sum(plan.entries.filter(isSent).map(({ text }) => estimateTokens(text)))).toBeLessThan(2000);
    expect(sentIndexes((await build(tavern)).plan)).toEqual(usual);
  });

  test('a chat that just fits is not trimmed to make room for recall', async () => {
    const tavern = new FakeTavern(chatOf(216));
    expect(await tavern.send()).toMatchObject({ recallBudget: 0, stored: { cut: { index: 0 } } });
    expect((await reportNextRequest(tavern.app.sender)).tokens.total).toBeGreaterThan(tavern.context * 0.9);
  });

  test('things give way in order: older messages, recall, the memory, recent messages; never pins or facts', async () => {
    const tavern = new FakeTavern(chatOf(200));
    tavern.model = () => `They worked at the mill${', and on'.repeat(30)}.`;
    await compactNow(tavern.app.recapper);
    tavern.messages.push(...range(200, 259).map((n) => (n % 2 ? user : reply)(line(n))));
    await pin(tavern, 3);
    await addFact(tavern.app.requireSession(), 'The mill is mortgaged.');
    const whole = await tavern.send();
    const lost: string[] = [];
    for (let card = 0; card <= 3720; card += 20) {
      tavern.card = tokens(card);
      const { plan, dropped } = await build(tavern);
      const signs = {
        older: plan.entries[200].reason === 'context_full',
        recall: plan.recallBudget < whole.recallBudget,
        memory: plan.memoryText !== whole.memoryText,
        recent: !isSent(plan.entries[249]),
      };
      for (const [name, gone] of Object.entries(signs)) if (gone && !lost.includes(name)) lost.push(name);
      expect(sentIndexes(plan)).toEqual(expect.arrayContaining([3, 259]));
      expect([dropped, blocksSent(plan)]).toEqual([0, ['[HP: 198]']]);
      expect(plan.injections.find(({ key }) => key === 'facts')?.text).toContain('mortgaged');
    }
    expect(lost).toEqual(['older', 'recall', 'memory', 'recent']);
  });

  test('pins that alone do not fit are warned of, and the report names those that cannot go', async () => {
    const tavern = new FakeTavern(chatOf(400));
    await pin(tavern, 0, 299);
    const { plan, dropped } = await build(tavern);
    expect([dropped, plan.entries[0].reason, plan.entries[299].reason]).toEqual([0, 'no_room', 'pinned']);
    expect(tavern.notices).toContainEqual(expect.stringContaining('do not fit in the context'));
  });

  test('lore that does not fit brings a new plan, and room is kept for it afterwards', async () => {
    const tavern = new FakeTavern(chatOf(400), unrecalled);
    const first = firstSent(await tavern.send());
    expect(await loreChosen(tavern.app.sender, [tokens(300)])).toBeUndefined();
    const replanned = await loreChosen(tavern.app.sender, [tokens(1500)]);
    expect(firstSent(replanned!)).toBeGreaterThan(first + 60);
  });

  test('on any chat, the report lists what the next send holds, and the host drops nothing', async () => {
    const message = fc.record({ size: fc.integer({ min: 1, max: 150 }), mark: fc.nat(40) });
    const options = fc.record({
      keep_recent_messages: fc.nat(30),
      context_budget: fc.record({
        trim_percent: fc.nat(60),
        keep_last_messages: fc.constantFrom(0, 0, 1, 10, 11),
        max_chat_tokens: fc.constantFrom(0, 0, 2500),
      }),
    });
    const chat = fc.array(message, { minLength: 20, maxLength: 120, size: 'max' });
    const property = fc.asyncProperty(
      chat,
      options,
      fc.nat(1500),
      fc.boolean(),
      async (drawn, settings, card, compacted) => {
        const messages = [...drawn, { size: 9, mark: 9 }].map(({ size, mark }, n, all) => ({
          ...((all.length - n) % 2 ? reply(`<${n}> ${tokens(size)}\n\n[HP: ${n}]`) : user(`<${n}> ${tokens(size)}`)),
          is_system: mark === 1,
          extra: mark === 2 || mark === 3 ? { winnow: { v: 1, [mark === 2 ? 'pin' : 'skip']: true } } : {},
        }));
        const tavern = new FakeTavern(messages, { ...settings, ...unrecalled });
        tavern.card = tokens(card);
        if (compacted) await tavern.app.attempt(() => compactNow(tavern.app.recapper));
        for (let turn = 0; turn < 12; turn++) {
          const told = await reportNextRequest(tavern.app.sender);
          const { length } = tavern.messages;
          tavern.messages.push(user(`Turn ${turn}. ${tokens(turn)}`));
          const { plan, dropped, size } = await build(tavern);
          expect([...told.messages.filter(isSent).map(({ index }) => index), length]).toEqual(sentIndexes(plan));
          expect([dropped, size - told.tokens.total]).toEqual([0, estimateTokens(tavern.messages[length].mes)]);
          expect(told.tokens.total + told.tokens.saved).toBeLessThanOrEqual(tavern.context);
          tavern.messages.push(reply(`${tokens(120)}\n\n[HP: ${length}]`));
        }
      },
    );
    await fc.assert(property, { seed: 10, numRuns: 60 });
  }, 400_000);
});

describe('explicit orders', () => {
  test('a hidden pin is sent, and says so', async () => {
    const tavern = new FakeTavern(chatOf(6).with(1, user(line(1), { is_system: true })));
    await pin(tavern, 1);
    expect((await tavern.send()).entries[1]).toMatchObject({ state: 'full', reason: 'pinned_hidden' });
  });

  test('an only-range outranks its recap and is warned of once; a skip keeps its reason', async () => {
    const tavern = new FakeTavern(chatOf(60));
    await setMark(tavern.app.requireSession(), 'skip', { from: 3, to: 3 }, true);
    await compactNow(tavern.app.recapper);
    await setMark(tavern.app.requireSession(), 'only', { from: 5, to: 8 }, true);
    await tavern.send();
    const plan = await tavern.send();
    expect([sentIndexes(plan), plan.entries[3].reason]).toEqual([[5, 6, 7, 8, 59], 'skipped']);
    expect(tavern.notices.filter((text) => text.startsWith('Only messages 5-8'))).toHaveLength(1);
  });
});

describe('the built request', () => {
  test('a text that did not arrive is put in, and the user is told once', async () => {
    const tavern = new FakeTavern(chatOf(40));
    await compactNow(tavern.app.recapper);
    expect((await playTurn(tavern)).added).toEqual([]);
    for (const turn of range(1, 2)) {
      expect((await playTurn(tavern, { losesInjections: true })).added, `turn ${turn}`).toMatchObject([
        { key: 'memory' },
      ]);
    }
    expect(tavern.notices.filter((text) => text.includes('put it in'))).toHaveLength(1);
  });

  test.each([{ unseen: tokens(1500) }, { keptBack: 1500 }])(
    'what the host drops is told, and only once',
    async (host) => {
      const tavern = new FakeTavern(chatOf(400));
      const drops = [];
      for (let turn = 0; turn < 40; turn++) drops.push((await playTurn(tavern, host)).dropped);
      expect(drops[0]).toBeGreaterThan(0);
      expect(sum(drops.slice(1))).toBe(0);
      expect(tavern.notices.filter((text) => text.includes('larger than Winnow expected'))).toHaveLength(1);
    },
  );

  test('a trim is an estimate only until the first request is measured, and a new note counts at once', async () => {
    const tavern = new FakeTavern(chatOf(400));
    expect((await reportNextRequest(tavern.app.sender)).messages[0]).toMatchObject({
      state: 'omitted',
      estimate: true,
    });
    await playTurn(tavern, { unseen: tokens(100) });
    tavern.card = tokens(400);
    const { messages, tokens: counted } = await reportNextRequest(tavern.app.sender);
    expect([messages[0].estimate, counted.other]).toEqual([undefined, 500]);
  });

  test('dropped messages are found despite macros, repeats and a message that was rewritten', () => {
    const history = (...texts: string[]) => texts.map((text) => ({ text, message: user(text) }) as Entry);
    const request = 'A: Yes.\nB: Hello Rowan, come in.';
    expect(countDropped(history('Yes.', 'Gone.', 'Yes.', 'Hello {{user}}, come in.'), request)).toBe(2);
    expect(countDropped(history('Yes.', 'Translated.', 'Hello {{user}}, come in.'), request)).toBe(0);
  });
});

test('a note is due every few user messages, always at an interval of 1, and never at 0', () => {
  const due = (interval: number) => range(0, 6).filter((userMessages) => isNoteDue(interval, userMessages));
  expect([0, 1, 3].map(due)).toEqual([[], range(0, 6), [3, 6]]);
});

test('a piece is found in a text prompt whether or not the host has dropped its empty lines', () => {
  const piece = '\n***\r\n\nElara: Hello.\n';
  for (const prompt of ['Card.\n\n***\n\nElara: Hello.\nYou:', 'Card.\n***\nElara: Hello.\nYou:']) {
    expect(prompt.replace(asJoinedIn(prompt)(piece), '')).toBe('Card.\nYou:');
  }
});

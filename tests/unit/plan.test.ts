import { describe, expect, test } from 'vitest';
import { compactNow } from '../../src/app/memory/compact';
import { setMark } from '../../src/app/chat/marks';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import { previewPlan } from '../../src/app/request/planner';
import { staleSpans } from '../../src/app/request/folds';
import { reportNextRequest } from '../../src/app/send/report';
import { isSent } from '../../src/core/context/entry';
import { blocksSent, chatOf, FakeTavern, line, PATTERN, range, reply, sentIndexes, user } from './support/fakeHost';

const budgeted = (messages: ReturnType<typeof chatOf>, context_budget: object, options: object = {}) =>
  new FakeTavern(messages, { context_budget, ...options });

describe('the current block', () => {
  test('is not counted in a reply being continued or swiped', async () => {
    const tavern = new FakeTavern(chatOf(5));
    expect(blocksSent(await tavern.send('continue'))).toEqual(['[HP: 2]', '[HP: 4]']);
    expect(blocksSent(await tavern.send('swipe'))).toEqual(['[HP: 2]']);
  });

  test('comes back from a stripped message, even with the prompt switch off', async () => {
    const tavern = new FakeTavern(chatOf(6), {}, { apply_to_messages: true, apply_to_prompt: false });
    await stripContentFromMessages(tavern.app);
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 4]']);
  });

  test('does not come back beside a newer one that a continue or an edit has added', async () => {
    const tavern = new FakeTavern(chatOf(6), {}, { apply_to_messages: true });
    await stripContentFromMessages(tavern.app);
    tavern.messages[4].mes += ' And more.\n\n[HP: 99]';
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 99]']);
  });

  test.each([false, true])('is the one that a continue printed anew (saved chat stripped: %s)', async (stripped) => {
    const tavern = new FakeTavern(chatOf(5), {}, { apply_to_messages: true, messages_depth: 0 });
    for (const added of [' And more.\n\n[HP: 4]', ' Yet more.\n\n[HP: 99]', ' The end.']) {
      await tavern.send('continue');
      tavern.messages[4].mes += added;
    }
    tavern.messages.push(user(line(5)));
    if (stripped) await stripContentFromMessages(tavern.app);
    const plan = await tavern.send();
    expect(blocksSent(plan)).toEqual(['[HP: 99]']);
    expect(plan.entries[4].text).toMatch(/And more[^]*Yet more[^]*The end/);
  });

  test('keeps all its parts when a continue only finishes it, or when another swipe is chosen', async () => {
    const tavern = new FakeTavern([reply('One. [HP: 1] [HP: 2]'), user(line(1)), reply('Two. [HP: 3]')]);
    await tavern.send('continue');
    tavern.messages[2].mes += ' [HP: 4]';
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 3]', '[HP: 4]']);
    tavern.messages[0].mes = 'One. [HP: 1]';
    tavern.messages[2].mes = 'Other. [HP: 5] [HP: 6]';
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 5]', '[HP: 6]']);
  });

  test('is sent alone when the message that holds it is summarised', async () => {
    const tavern = new FakeTavern([...chatOf(5), ...range(5, 29).map((i) => (i % 2 ? user : reply)(line(i)))]);
    await compactNow(tavern.app.recapper);
    expect((await tavern.send()).entries[4]).toMatchObject({
      state: 'stripped',
      reason: 'block_only',
      text: '[HP: 4]',
    });
  });

  test('stays whole when another pattern matches inside it', async () => {
    const digits = { ...PATTERN, pattern: 'P', keep_latest: 0 };
    const wrapper = { ...PATTERN, pattern: '\\[.*?\\]' };
    const tavern = new FakeTavern(chatOf(4), {}, { global_patterns: [digits, wrapper] });
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 2]']);
  });

  test('is the one that stays unfolded on screen', async () => {
    const tavern = new FakeTavern(chatOf(6));
    const spans = await staleSpans(tavern.app, await previewPlan(tavern.app.planner), 0);
    expect(tavern.messages.map((_, index) => spans.get(index)?.length)).toEqual([1, 0, 1, 0, 0, 0]);
  });
});

test('the message being answered is never left out', async () => {
  const patterns = [
    { ...PATTERN, keep_latest: 0 },
    { ...PATTERN, pattern: 'OOC', mode: 'message', keep_latest: 0 },
  ];
  const tavern = new FakeTavern(
    [user('OOC'), reply('[HP: 1]'), user('OOC [HP: 2]'), reply('a'), user('[HP: 3]')],
    {},
    { global_patterns: patterns },
  );
  await setMark(tavern.app.requireSession(), 'skip', { from: 3, to: 3 }, true);
  const { entries } = await tavern.send();
  expect(entries.map(({ reason }) => reason)).toEqual([
    'message_pattern',
    'empty',
    'message_pattern',
    'skipped',
    'sent',
  ]);
  expect(entries[4].text).toBe('[HP: 3]');
});

describe('the budget', () => {
  test('max_chat_tokens cuts between exchanges, rarely, and stays under', async () => {
    const tavern = budgeted(chatOf(100), { max_chat_tokens: 1000 });
    const firsts: number[] = [];
    for (let turn = 0; turn < 40; turn++) {
      firsts.push(sentIndexes(await tavern.send())[0]);
      expect((await reportNextRequest(tavern.app.sender)).tokens.chat).toBeLessThanOrEqual(1000);
      tavern.messages.push(reply(`${line(1000 + turn)} [HP: 1]`), user(line(2000 + turn)));
    }
    expect(new Set(firsts).size).toBeLessThanOrEqual(4);
    expect(firsts.filter((index) => !tavern.messages[index].is_user)).toEqual([]);
  });

  test('max_chat_tokens spares pins and recent messages, and warns once', async () => {
    const tavern = budgeted(chatOf(30), { max_chat_tokens: 5 });
    await setMark(tavern.app.requireSession(), 'pin', { from: 2, to: 2 }, true);
    await tavern.send();
    expect(sentIndexes(await tavern.send())).toEqual([2, ...range(17, 29)]);
    expect(tavern.notices).toEqual([expect.stringContaining('too small')]);
  });

  test('keep_last_messages and drop_before leave no reply without its user message', async () => {
    expect(sentIndexes(await budgeted(chatOf(20), { keep_last_messages: 6 }).send())).toEqual(range(15, 19));
    const dated = chatOf(20).map((message, i) => ({ ...message, send_date: Date.UTC(2025, 0, i + 1, 12) }));
    expect(sentIndexes(await budgeted(dated, { drop_before: '2025-01-11T00:00Z' }).send())).toEqual(range(11, 19));
  });

  test('a new only-range replaces the last, and a pin outranks it', async () => {
    const tavern = new FakeTavern(chatOf(20));
    await setMark(tavern.app.requireSession(), 'only', { from: 1, to: 2 }, true);
    await setMark(tavern.app.requireSession(), 'only', { from: 5, to: 6 }, true);
    await setMark(tavern.app.requireSession(), 'pin', { from: 9, to: 9 }, true);
    const plan = await tavern.send();
    expect([sentIndexes(plan), blocksSent(plan)]).toEqual([[5, 6, 9, 19], ['[HP: 6]']]);
  });

  test('tool rules spare the call that awaits its reply', async () => {
    const call = (minutesAgo: number) =>
      reply('', {
        is_system: true,
        send_date: 1e12 - minutesAgo * 60_000,
        extra: { tool_invocations: [{ result: 'word '.repeat(80) }] },
      });
    const lengths = async (budget: object) => {
      const { entries } = await budgeted(
        [user('a'), call(90), call(60), reply('b'), user('c'), call(45)],
        budget,
      ).send();
      return [1, 2, 5].map((i) => (isSent(entries[i]) ? (entries[i].tools?.[0].result?.length ?? 400) : 0));
    };
    expect(await lengths({ hide_tool_calls: true })).toEqual([0, 0, 400]);
    expect(await lengths({ tool_max_age_minutes: 70 })).toEqual([0, 400, 400]);
    expect(await lengths({ hide_tool_output: true })).toEqual([17, 17, 400]);
    expect(await lengths({ max_tool_tokens: 150 })).toEqual([17, 176, 400]);
  });

  test('older media is not sent, nor a message that was nothing else', async () => {
    const picture = (mes: string) => user(mes, { extra: { media: [{}] } });
    const { entries } = await budgeted([picture(''), picture('a'), picture('b')], { keep_latest_images: 1 }).send();
    expect(entries.map(({ state }) => state)).toEqual(['omitted', 'stripped', 'full']);
  });
});

import { describe, expect, test } from 'vitest';
import { afterReply } from '../../src/app/lifecycle';
import { compactNow } from '../../src/app/memory/compact';
import { recallAllowance } from '../../src/core/context/memoryBudget';
import { FakeTavern, line, range, reply, sentIndexes, user } from './support/fakeHost';
import { forgotten, statusOf } from './support/memory';

/** Each message takes 200 tokens. */
const message = (i: number) => (i % 2 === 0 ? user : reply)(line(i).padEnd(800, ' mill'));

async function compactedAt(context: number, length: number, options: object = {}): Promise<FakeTavern> {
  const tavern = new FakeTavern(range(0, length - 1).map(message), { keep_recent_percent: undefined, ...options });
  tavern.context = context;
  await compactNow(tavern.app.recapper);
  return tavern;
}

describe('a compaction leaves word for word', () => {
  test.each([
    ['the least number, in a small context', 8000, 400, {}, 12],
    ['15% of the room', 64_000, 400, {}, 48],
    ['no more than 20,000 tokens', 200_000, 400, {}, 100],
    ['no more than half', 200_000, 80, {}, 40],
    ['the least number, with the percentage off', 200_000, 400, { keep_recent_percent: 0 }, 12],
    ['nothing that a budget would then cut', 200_000, 400, { context_budget: { keep_last_messages: 20 } }, 20],
  ])('%s', async (_, context, length, options, kept) => {
    const tavern = await compactedAt(context, length, options);
    const plan = await tavern.send();
    expect([length - statusOf(tavern).cutoff, sentIndexes(plan).length, forgotten(plan)]).toEqual([kept, kept, []]);
  });

  test('and the next one is not due at once', async () => {
    const tavern = await compactedAt(200_000, 400, { auto_compact: true });
    tavern.messages.push(message(400), message(401));
    await afterReply(tavern.app);
    await tavern.settled();
    expect(statusOf(tavern).cutoff).toBe(300);
  });
});

test('recall grows with the context unless the user has set it', () => {
  const allowed = (recall: object) => {
    const options = new FakeTavern([], { recall }).app.requireSession().options();
    return [4000, 16_000, 64_000, 200_000].map((context) => recallAllowance(options, context));
  };
  expect(allowed({})).toEqual([400, 600, 960, 2000]);
  expect(allowed({ max_tokens: 300 })).toEqual([300, 300, 300, 300]);
});

import { expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { compactNow } from '../../src/app/memory/compact';
import { planDraft, previewDraft, previewPlan } from '../../src/app/request/planner';
import { learnLore, reportNextRequest } from '../../src/app/send/report';
import { staysAHit } from '../../src/core/neighbours/vectorHits';
import { scopeOf } from '../../src/core/recall/scope';
import { prose } from '../support/prose';
import { chatOf, FakeTavern, sentIndexes } from './support/fakeHost';
import { playTurn, tokens } from './support/requests';

const unrecalled = { recall: { enabled: false } };
const mark = (tavern: FakeTavern, name: 'skip' | 'exclude' | 'pin' | 'only', from: number, to = from) =>
  setMark(tavern.app.requireSession(), name, { from, to }, true);

test('a retrieved message is quoted without its block, not by recall too, and only if it may be', async () => {
  const tavern = new FakeTavern(chatOf(41));
  tavern.messages[4].mes = '[HP: 4]';
  await mark(tavern, 'skip', 6);
  await mark(tavern, 'exclude', 8);
  await mark(tavern, 'exclude', 36);
  await mark(tavern, 'pin', 10);
  await compactNow(tavern.app.recapper);
  const retrieved = [2, 4, 6, 8, 10, 34, 36];
  const plan = async () =>
    planDraft(tavern.app.planner, { ...(await previewDraft(tavern.app.requireSession())), retrieved });

  const whole = await plan();
  expect(retrieved.filter((index) => staysAHit(whole.entries[index]))).toEqual([2, 34]);
  expect(whole.entries[2]).toMatchObject({ state: 'summarised', text: expect.not.stringContaining('HP') });
  expect(
    scopeOf(whole)
      .lost.slice(0, 3)
      .map(({ index }) => index),
  ).toEqual([0, 1, 3]);

  await mark(tavern, 'only', 33, 40);
  expect(staysAHit((await plan()).entries[2])).toBe(false);
});

test('a skipped message that something puts into the request is named, once while that lasts', async () => {
  const tavern = new FakeTavern(chatOf(12), unrecalled);
  const unseen = (tavern.messages[3].mes = prose('secret', 100));
  await mark(tavern, 'skip', 3);
  for (const ways of [{}, { unseen }, { unseen }]) await playTurn(tavern, ways);
  expect(tavern.notices.filter((text) => text.includes('put it back'))).toEqual([expect.stringMatching(/: 3$/)]);
});

test("the report counts the speaker's card, and the history is cut as for the largest", async () => {
  const reports = [];
  for (const size of [900, 100]) {
    const tavern = new FakeTavern(chatOf(400), { context_budget: { trim_percent: 0 }, ...unrecalled });
    const parts = (count: number) => ({ texts: [tokens(count)], framing: 0, padding: 0, examples: [] });
    tavern.host.restParts = () => ({ ...parts(size), largest: parts(900) });
    const { other } = (await reportNextRequest(tavern.app.sender)).tokens;
    reports.push({ other, first: sentIndexes(await tavern.send())[0] });
  }
  expect(reports.map(({ other }) => other)).toEqual([900, 100]);
  expect(reports[0].first).toBeGreaterThan(0);
  expect(reports[1].first).toBe(reports[0].first);
});

test('the plan of a chat that has just been opened comes to know its lore, with one trial', async () => {
  const tavern = new FakeTavern(chatOf(12), unrecalled);
  let trials = 0;
  tavern.host.likelyLore = async () => (trials++, [tokens(500)]);
  const plan = () => previewPlan(tavern.app.planner);
  const before = await plan();
  for (let i = 0; i < 2; i++) await learnLore(tavern.app.sender, await plan());
  expect([(await plan()).rest.tokens - before.rest.tokens, trials]).toEqual([500, 1]);
});

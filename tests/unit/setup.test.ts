import { describe, expect, test } from 'vitest';
import { offerHidden } from '../../src/app/arrival/offers';
import { noteMovedBack } from '../../src/app/cost/cures';
import { switchWinnow } from '../../src/app/kernel/switch';
import { afterReply } from '../../src/app/lifecycle';
import { compactNow } from '../../src/app/memory/compact';
import { detectScene } from '../../src/app/memory/detectScene';
import { characterRenamed } from '../../src/app/patterns/follow';
import { refreshInjection } from '../../src/app/request/inject';
import { previewPlan } from '../../src/app/request/planner';
import { refuseOffer } from '../../src/app/setup/answers';
import { reasonToOffer } from '../../src/app/setup/offer';
import { compactAfterSetup, runSteps } from '../../src/app/setup/run';
import { findSteps } from '../../src/app/setup/steps';
import { verdictOn } from '../../src/app/window/verdict';
import { blocksIn, story } from '../support/story';
import { chatOf, deferred, FakeTavern } from './support/fakeHost';
import { forgotten } from './support/memory';
import { playTurn } from './support/requests';

const fresh = (count: number, blocks = true) => new FakeTavern(story(count, { blocks }), {}, { global_patterns: [] });
const planOf = ({ app }: FakeTavern) => previewPlan(app.planner);
const reason = async (tavern: FakeTavern) => (await reasonToOffer(tavern.app, await planOf(tavern)))?.text;
const verdict = async (tavern: FakeTavern) => verdictOn(tavern.app, await planOf(tavern));

async function setUp({ app }: FakeTavern, ...unticked: string[]) {
  const steps = await findSteps(app);
  const chosen = steps.filter(({ id, ticked }) => ticked && !unticked.includes(id));
  const changes: string[] = [];
  const done = await runSteps(app.requireOpen(), steps, chosen, (text) => changes.push(text));
  await compactAfterSetup(app.requireOpen(), done);
  return { done, changes };
}

describe('the offer', () => {
  test('waits until the chat has grown into one that Winnow would help, and calls no model', async () => {
    const tavern = fresh(3);
    expect(await reason(tavern)).toBeUndefined();
    tavern.messages.push(...story(11).slice(3));
    expect(await reason(tavern)).toContain('repeats a status block');
    tavern.messages.push(...story(151).slice(11));
    expect(await reason(tavern)).toContain(`${forgotten(await planOf(tavern)).length} old messages are being forg`);
    await findSteps(tavern.app);
    expect(tavern.requests).toEqual([]);
  });

  test('reads as few replies of a long chat as of a short one, and only when they change', async () => {
    const tavern = new FakeTavern(chatOf(2000), { auto_compact: true });
    const read: number[] = [];
    tavern.matcher.detect = async (replies) => (read.push(replies.length), []);
    for (let i = 0; i < 3; i++) await reason(tavern);
    expect(read).toEqual([30]);
  });

  test('does all that is ticked with no further question, and says where to undo each step', async () => {
    const tavern = fresh(401);
    tavern.connection = { ...tavern.connection, source: 'openai', model: 'gpt-4o' };
    tavern.lorebook = [{ world: 'w', uid: 0, key: ['mill'], content: 'The mill.', position: 0 }];
    tavern.noteDepth = 4;
    const steps = await findSteps(tavern.app);
    expect(steps[1].details.join()).toMatch(/needs about \d+ model calls/);
    const { done, changes } = await setUp(tavern);
    expect(done).toEqual(['blocks', 'auto_compact', 'lore', 'scan', 'note']);
    expect(changes.filter((text) => text.includes('To undo this'))).toHaveLength(5);
    const plan = await tavern.send();
    const sent = plan.entries.filter(({ state }) => state === 'full' || state === 'stripped');
    expect([forgotten(plan), tavern.questions, await reason(tavern)]).toEqual([[], [], undefined]);
    expect(blocksIn(sent.map(({ text }) => text).join())).toHaveLength(1);
    expect(await findSteps(tavern.app)).toEqual([]);

    tavern.reload();
    await noteMovedBack(tavern.app.requireSession())?.run();
    expect(tavern.noteDepth).toBe(4);
  });

  test('does not compact a chat that has no need of it yet', async () => {
    const tavern = fresh(21);
    expect((await setUp(tavern)).done).toEqual(['blocks', 'auto_compact']);
    expect(tavern.requests).toEqual([]);
  });

  test('leaves hidden messages out unless the user ticks them', async () => {
    const tavern = fresh(61);
    for (const message of tavern.messages.slice(0, 30)) message.is_system = true;
    expect(await findSteps(tavern.app)).toContainEqual(expect.objectContaining({ id: 'hidden', ticked: false }));
  });

  test("does not take what Presence hid for the user's hidden messages", async () => {
    const tavern = fresh(61);
    tavern.company = { members: [{ name: 'Mira', avatar: 'Mira.png' }], presenceRuns: true };
    for (const message of tavern.messages.slice(0, 30)) message.is_system = true;
    offerHidden(tavern.app.arrival);
    expect([tavern.offers, (await findSteps(tavern.app)).filter(({ id }) => id === 'hidden')]).toEqual([[], []]);
    for (const message of tavern.messages.slice(0, 20)) message.presence_manually_hidden = true;
    offerHidden(tavern.app.arrival);
    expect(tavern.offers).toMatchObject([{ text: expect.stringContaining('20 messages') }]);
  });

  test('once refused, stays away from that character, also after a rename, but not from others', async () => {
    const tavern = fresh(21);
    refuseOffer(tavern.app.requireSession());
    tavern.write('second', { messages: story(151), metadata: {} });
    tavern.reload('second');
    expect(await reason(tavern)).toBeUndefined();
    expect((await findSteps(tavern.app)).map(({ ticked }) => ticked)).toEqual([true, true]);
    characterRenamed(tavern.app, 'Mira.png', 'Myra.png');
    tavern.open('second', 'Myra.png');
    expect(await reason(tavern)).toBeUndefined();
    tavern.open('second', 'Odo.png');
    expect(await reason(tavern)).toBeDefined();
  });

  test('does not come back for an unticked step, but does for a cure that is due later', async () => {
    const tavern = fresh(151);
    await setUp(tavern, 'auto_compact');
    expect([await reason(tavern), tavern.requests]).toEqual([undefined, []]);
    expect(await findSteps(tavern.app)).toMatchObject([{ id: 'auto_compact', ticked: false }]);
    tavern.connection = { ...tavern.connection, source: 'openai', model: 'gpt-4o' };
    tavern.noteDepth = 4;
    for (let i = 0; i < 4; i++) await playTurn(tavern);
    expect(await reason(tavern)).toContain('cost more');
    expect((await setUp(tavern)).done).toContain('note');
    expect([tavern.noteDepth, await reason(tavern)]).toEqual([1, undefined]);
  });
});

test('the verdict warns of unstripped blocks, and advises no search where there are none', async () => {
  expect(await verdict(fresh(21))).toMatchObject({ tone: 'warning', remedy: 'find_blocks' });
  expect(await verdict(fresh(21, false))).toEqual({ tone: 'good', text: expect.stringContaining('whole chat') });
});

test('switching off ends a running compaction, and nothing is called or injected until Winnow is on', async () => {
  const tavern = new FakeTavern(chatOf(200), { auto_compact: true, auto_scene_break_on_new_message: true });
  const [called, answer] = [deferred<void>(), deferred<string>()];
  tavern.model = () => (tavern.requests.length === 1 ? 'Recap 1.' : (called.resolve(), answer.promise));
  const running = compactNow(tavern.app.recapper).catch(() => 'cancelled');
  await called.promise;
  await switchWinnow(tavern.app.requireSession(), false);
  answer.resolve('Recap 2.');
  expect([await running, tavern.requests[1].signal.aborted]).toEqual(['cancelled', true]);

  tavern.reload();
  await afterReply(tavern.app);
  await expect(compactNow(tavern.app.recapper)).rejects.toThrow('Winnow is off');
  await detectScene(tavern.app.recapper).catch(() => undefined);
  await tavern.settled();
  await refreshInjection(tavern.app.planner);
  expect([tavern.requests.length, tavern.injections, await reason(tavern)]).toEqual([2, [], undefined]);
  expect(await verdict(tavern)).toMatchObject({ tone: 'warning', remedy: 'winnow_on' });

  await switchWinnow(tavern.app.requireSession(), true);
  await refreshInjection(tavern.app.planner);
  expect([tavern.injected, tavern.app.recapper.scheduler.phase]).toEqual([expect.stringContaining('Recap 1.'), 'idle']);
});

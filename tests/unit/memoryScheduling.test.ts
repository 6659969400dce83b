import { describe, expect, test } from 'vitest';
import { afterReply } from '../../src/app/lifecycle';
import { compactNow, leaveOut, redoRecap, resumeRecaps, retryFailure } from '../../src/app/memory/compact';
import { writeRecap } from '../../src/app/memory/edit';
import { failuresOf } from '../../src/app/memory/records';
import { asOperations, mattersOf } from '../../src/app/memory/standing';
import { Cancelled } from '../../src/app/kernel/ports';
import { chatOf, FakeTavern, line, range, reply, sentIndexes, user } from './support/fakeHost';
import { compacted, firstOf, holdNextCall, statusOf } from './support/memory';

const REFUSAL = "I'm sorry, but I can't help with that.";
const phaseOf = (tavern: FakeTavern) => tavern.app.recapper.scheduler.phase;

/** Plays one exchange, and returns how many calls it set off. */
async function play(tavern: FakeTavern): Promise<number> {
  const before = tavern.requests.length;
  const { length } = tavern.messages;
  tavern.messages.push(user(line(length)), reply(line(length + 1)));
  await tavern.hostSave();
  await afterReply(tavern.app);
  await tavern.settled();
  return tavern.requests.length - before;
}

async function reload(tavern: FakeTavern): Promise<void> {
  tavern.reload();
  await tavern.app.store.restored(tavern.chat);
  await tavern.settled();
}

describe('a scene that is always refused', () => {
  async function refused(options: object = {}) {
    const tavern = new FakeTavern(chatOf(131), options);
    const { model } = tavern;
    tavern.model = (request) => (request.prompt.includes(line(50)) ? REFUSAL : model(request));
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow(/^Messages 39-78 could not be recapped: .*refused/);
    return { tavern, model, failure: failuresOf(tavern.app.requireSession())[0] };
  }

  test('is named and passed over, also after a reload, and its messages stay', async () => {
    const { tavern } = await refused({ auto_compact: true });
    await reload(tavern);
    expect(asOperations(mattersOf(tavern.app.recapper))).toMatchObject([{ status: 'failed', from: 39, to: 78 }]);
    expect(sentIndexes(await tavern.send())).toEqual([...range(39, 78), ...range(119, 130)]);
    expect([await play(tavern), phaseOf(tavern)]).toEqual([0, 'idle']);
  });

  test('can be tried again', async () => {
    const { tavern, model, failure } = await refused();
    tavern.model = model;
    await retryFailure(tavern.app.recapper, failure);
    expect([statusOf(tavern).cutoff, mattersOf(tavern.app.recapper)]).toEqual([119, []]);
  });

  test('can be written by hand, and Retry does not replace that', async () => {
    const { tavern, model, failure } = await refused();
    tavern.model = model;
    await writeRecap(tavern.app.requireSession(), failure, 'Mine.');
    await retryFailure(tavern.app.recapper, failure);
    expect((await tavern.send()).memoryText).toContain('[Chapter 2] Mine.');
    expect([statusOf(tavern).cutoff, mattersOf(tavern.app.recapper)]).toEqual([119, []]);
  });

  test('can be left out with no call', async () => {
    const { tavern, failure } = await refused();
    const calls = tavern.requests.length;
    await leaveOut(tavern.app.recapper, failure);
    expect([tavern.requests.length, statusOf(tavern).cutoff, mattersOf(tavern.app.recapper)]).toEqual([calls, 119, []]);
    expect((await tavern.send()).entries[50].reason).toBe('unread:excluded');
  });

  async function stoppedBySix() {
    const tavern = new FakeTavern(chatOf(411));
    const { model } = tavern;
    tavern.model = (request) => (Number(/<(\d+)>/.exec(request.prompt)?.[1]) < 230 ? REFUSAL : model(request));
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow('6 recaps in a row failed');
    expect(statusOf(tavern).chapters).toEqual([]);
    return { tavern, model };
  }

  test('stops a run only when many fail in a row, and Retry then writes those too', async () => {
    const { tavern, model } = await stoppedBySix();
    tavern.model = model;
    await resumeRecaps(tavern.app.recapper);
    expect([statusOf(tavern).cutoff, mattersOf(tavern.app.recapper)]).toEqual([399, []]);
  });

  test('that fails again holds up neither the rest nor automatic work', async () => {
    const { tavern } = await stoppedBySix();
    await expect(resumeRecaps(tavern.app.recapper)).rejects.toThrow('5 more failed too');
    expect([statusOf(tavern).chapters.length, failuresOf(tavern.app.requireSession()).length]).toEqual([4, 6]);
    expect(tavern.app.recapper.scheduler.phase).toBe('idle');
  });
});

describe('automatic work', () => {
  const automatic = (length: number) => new FakeTavern(chatOf(length), { auto_compact: true });
  const failWith = (tavern: FakeTavern, text: string) => {
    const { model } = tavern;
    tavern.model = () => Promise.reject(new Error(text));
    return () => (tavern.model = model);
  };

  test('says that it was declined, across a reload, until it is resumed', async () => {
    const tavern = automatic(601);
    tavern.agrees = false;
    await play(tavern);
    await reload(tavern);
    await play(tavern);
    expect([tavern.questions.length, phaseOf(tavern)]).toEqual([1, 'declined']);
    expect(mattersOf(tavern.app.recapper)).toEqual([{ kind: 'paused', text: expect.stringContaining('declined') }]);
    tavern.agrees = true;
    await resumeRecaps(tavern.app.recapper);
    expect([phaseOf(tavern), statusOf(tavern).cutoff]).toEqual(['idle', 593]);
  });

  test('rests for longer each time after a failure that may pass, and a good Retry ends the rest', async () => {
    const tavern = automatic(131);
    const mend = failWith(tavern, 'Too Many Requests');
    const tried: boolean[] = [];
    for (let i = 0; i < 8; i++) tried.push((await play(tavern)) > 0);
    expect(tried).toEqual([true, true, false, true, false, false, false, true]);
    expect([phaseOf(tavern), mattersOf(tavern.app.recapper)]).toMatchObject([
      'resting',
      [{ advice: expect.stringContaining('16') }],
    ]);
    mend();
    await resumeRecaps(tavern.app.recapper);
    expect([phaseOf(tavern), mattersOf(tavern.app.recapper)]).toEqual(['idle', []]);
  });

  test('stops after a failure that cannot pass, and still says why after a reload', async () => {
    const tavern = automatic(131);
    failWith(tavern, 'Payment Required');
    expect(await play(tavern)).toBe(1);
    await reload(tavern);
    for (let i = 0; i < 12; i++) expect(await play(tavern)).toBe(0);
    expect([phaseOf(tavern), mattersOf(tavern.app.recapper)]).toMatchObject([
      'stopped',
      [{ text: expect.stringMatching(/credit/) }],
    ]);
  });

  test.each([
    { reason: 'declined', at: 40 },
    { reason: 'cancelled', at: 40, rest: 20 },
    { reason: 'passing', at: 40, rest: 8, error: 'Down.' },
    { reason: 'lasting', at: 40, error: 'No credit.' },
  ] as const)('looks for no scene break while it is paused: $reason', async (pause) => {
    const tavern = new FakeTavern(chatOf(41), { auto_scene_break_on_new_message: true });
    tavern.app.store.changeState(tavern.chat, { pause });
    expect(await play(tavern)).toBe(0);
    await tavern.app.recapper.scheduler.resume();
    await play(tavern);
    expect(tavern.requests[0].prompt).toContain('sceneBreakAt');
  });

  test('Cancel also ends a Compact Now that was waiting for the run, and automatic work then rests', async () => {
    const tavern = automatic(131);
    const call = holdNextCall(tavern);
    await afterReply(tavern.app);
    await call.called;
    const pressed = compactNow(tavern.app.recapper);
    tavern.app.queue.cancelAll();
    call.release();
    await expect(pressed).rejects.toThrow(Cancelled);
    expect([await play(tavern), tavern.requests.length, phaseOf(tavern)]).toEqual([0, 1, 'resting']);
  });
});

test('a double click pays once', async () => {
  const tavern = new FakeTavern(chatOf(30));
  await Promise.all([compactNow(tavern.app.recapper), compactNow(tavern.app.recapper)]);
  const { id } = firstOf(tavern, 'chapter').recap;
  await Promise.all([redoRecap(tavern.app.recapper, id), redoRecap(tavern.app.recapper, id)]);
  expect(tavern.requests).toHaveLength(2);
});

test('a catch-up uploads the chat twice, however long it is', async () => {
  expect((await compacted(600)).server.uploads.length).toBeLessThanOrEqual(2);
});

test.each([
  [false, ''],
  [true, 'cheap'],
])('the connection chosen for a catch-up writes later recaps only if it is kept: %s', async (keep, later) => {
  const tavern = new FakeTavern(chatOf(401));
  const connections = () => [...new Set(tavern.requests.splice(0).map(({ profile }) => profile))];
  tavern.host.askCatchUp = async () => ({ connection: 'cheap', keep });
  await compactNow(tavern.app.recapper);
  expect(connections()).toEqual(['cheap']);
  tavern.messages.push(...chatOf(441).slice(401));
  await compactNow(tavern.app.recapper);
  expect(connections()).toEqual([later]);
});

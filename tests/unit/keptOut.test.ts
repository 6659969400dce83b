// Single cases of what `barredWords.test.ts` tries at random, with what the user is told.
import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { importMemory } from '../../src/app/arrival/importMemory';
import { setMark } from '../../src/app/chat/marks';
import { memberNamed, setUnseen } from '../../src/app/chat/members';
import { addFact } from '../../src/app/facts';
import { compactNow, repairMemory } from '../../src/app/memory/compact';
import { editRecap } from '../../src/app/memory/edit';
import { pastChanged } from '../../src/app/memory/events';
import { exportOf } from '../../src/app/memory/export';
import { previewRequest } from '../../src/app/send/report';
import type { Range } from '../../src/core/chat/range';
import { chatOf, FakeTavern, line, range, reply, sentIndexes, user } from './support/fakeHost';
import { compacted, firstOf, forgotten, rangesOf, statusOf } from './support/memory';

const sessionOf = (tavern: FakeTavern) => tavern.app.requireSession();

describe('a recap', () => {
  test('of a hidden message is withheld, with word of it, and its messages return', async () => {
    const tavern = await compacted(30);
    tavern.messages[3].is_system = true;
    const plan = await tavern.send();
    expect([plan.memoryText, forgotten(plan), plan.warnings]).toEqual(['', [3], ['withheld']]);
    expect(statusOf(tavern).chapters).toMatchObject([{ valid: false, withheld: true }]);
    await repairMemory(tavern.app.recapper);
    expect(tavern.requests.at(-1)?.prompt).not.toContain(line(3));
    expect((await tavern.send()).memoryText).toContain('Recap 2.');
  });

  test('that reaches past a deleted end is not sent, also once the story has gone on at once', async () => {
    const tavern = await compacted(400, { context_budget: { max_prompt_tokens: 600 } });
    const cut = firstOf(tavern, 'section').to - 13;
    const past = statusOf(tavern).chapters.filter(({ to }) => to < cut);
    tavern.messages.splice(cut);
    void pastChanged(tavern.app.recapper);
    tavern.messages.push(user('Another way.'), reply('It goes elsewhere.'));
    expect((await tavern.send()).recaps.map(({ to }) => to)).toEqual(past.map(({ to }) => to));
  });

  test('that may still say a struck sentence is sent with its denial', async () => {
    const tavern = await compacted(400, { context_budget: { max_prompt_tokens: 600 } });
    const { recap } = firstOf(tavern, 'chapter');
    await editRecap(sessionOf(tavern), recap.id, recap.text.replace('Recap 1. ', ''));
    expect((await tavern.send()).memoryText).toMatch(/\[Struck out by the user.*\]\s+(- )?Recap 1\./);
  });
});

test.each(['reply', 'swipe', 'continue'] as const)('a skipped newest turn stays out of a %s', async (kind) => {
  const tavern = new FakeTavern(chatOf(kind === 'reply' ? 6 : 7));
  await setMark(sessionOf(tavern), 'skip', { from: 5, to: 5 }, true);
  expect(sentIndexes(await tavern.send(kind))).not.toContain(5);
});

test('with keep_last_messages, the preview of a long round of replies is the send', async () => {
  const round = [user(line(0)), ...range(1, 12).map((i) => reply(line(i)))];
  const tavern = new FakeTavern(round, { context_budget: { keep_last_messages: 8 } });
  tavern.typed = 'Go on.';
  const previewed = sentIndexes((await previewRequest(tavern.app.sender)).plan);
  tavern.messages.push(user(tavern.typed));
  expect([previewed, sentIndexes(await tavern.send())]).toEqual([range(6, 12), range(6, 13)]);
});

test("facts never push out the user's message, and those that give way are named", async () => {
  const facts = range(0, 199).map((i) => ({ id: `f${i}`, text: `Fact ${i}. `.padEnd(480, 'x') }));
  const tavern = new FakeTavern(chatOf(6));
  tavern.app.store.changeState(tavern.chat, { facts });
  const plan = await tavern.send();
  const [{ text, tokens }] = plan.injections;
  const leftOut = facts.filter((fact) => !text.includes(fact.text)).map((fact) => fact.text);
  expect([sentIndexes(plan).at(-1), tokens < tavern.context]).toEqual([5, true]);
  expect(plan.warnings).toContainEqual({ facts: leftOut });
});

test('an export has the facts, and says which messages it lacks', async () => {
  const tavern = await compacted(30);
  await addFact(sessionOf(tavern), 'Mira limps.');
  const { text, lacks } = await exportOf(sessionOf(tavern), 'json');
  expect(lacks).toBe('This export does not cover messages 17-29.');
  const other = new FakeTavern(chatOf(1));
  await importMemory(other.app, text);
  expect(sessionOf(other).state().facts).toMatchObject([{ text: 'Mira limps.' }]);
});

describe('in a group', () => {
  function group(length: number): FakeTavern {
    const tavern = new FakeTavern(chatOf(length));
    tavern.company = { members: ['Mira', 'Hale'].map((name) => ({ name, avatar: `${name}.png` })) };
    return tavern;
  }
  const keepFromHale = (tavern: FakeTavern, messages: Range) =>
    setUnseen(sessionOf(tavern), memberNamed(sessionOf(tavern), 'hale'), messages, true);
  const sendAs = (tavern: FakeTavern, name: string) => Object.assign(tavern, { speaker: `${name}.png` }).send();

  test('a side remark leaves the chapter whole, and goes word for word to those who heard it', async () => {
    const tavern = group(41);
    await keepFromHale(tavern, { from: 9, to: 10 });
    await compactNow(tavern.app.recapper);
    expect([rangesOf(tavern), tavern.requests[0].prompt.includes(line(9))]).toEqual([[[0, 28]], false]);
    expect(sentIndexes(await sendAs(tavern, 'Mira'))).toEqual([9, 10, ...range(29, 40)]);
    expect(sentIndexes(await sendAs(tavern, 'Hale'))).toEqual(range(29, 40));
    await continueStory(tavern.app, '', true);
    expect((await sendAs(tavern, 'Mira')).memoryText).toContain(line(9));
    expect((await sendAs(tavern, 'Hale')).memoryText).not.toContain(line(9));
  });

  test('each member gets the newest block that they saw', async () => {
    const tavern = group(12);
    await keepFromHale(tavern, { from: 7, to: 10 });
    const blocks = async (name: string) =>
      (await sendAs(tavern, name)).entries.flatMap(({ text }) => text.match(/\[HP: \d+\]/g) ?? []);
    expect([await blocks('Mira'), await blocks('Hale')]).toEqual([['[HP: 10]'], ['[HP: 6]']]);
  });

  test.each([
    ["all that a member missed is Presence's doing", range(5, 14), true],
    ["one of them is the user's", [7], false],
  ])('with Presence gone, the hiding of %s', async (_, hidden, isRead) => {
    const tavern = group(41);
    for (const index of range(5, 14)) tavern.messages[index].present = ['Mira.png'];
    for (const index of hidden) tavern.messages[index].is_system = true;
    await compactNow(tavern.app.recapper);
    expect(tavern.requests.some(({ prompt }) => prompt.includes(line(7)))).toBe(isRead);
  });

  test('an unknown member, or a solo chat, is an error that says so', () => {
    expect(() => memberNamed(sessionOf(group(3)), 'Odo')).toThrow('no member "Odo". Its members are: Mira, Hale');
    expect(() => memberNamed(sessionOf(new FakeTavern(chatOf(3))), 'Mira')).toThrow('not a group chat');
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { keepFoundBreak, setMark } from '../../src/app/chat/marks';
import { addFact, editFact, removeFact } from '../../src/app/facts';
import { Cancelled } from '../../src/app/kernel/ports';
import { compactNow, redoRecap } from '../../src/app/memory/compact';
import { deleteRecap, editRecap } from '../../src/app/memory/edit';
import { compaction, repair } from '../../src/app/memory/tasks';
import { Elsewhere } from '../../src/app/saving/claim';
import { hasMark } from '../../src/core/chat/notes';
import { hashText } from '../../src/core/hash';
import type { ChatState } from '../../src/core/stored/chatState';
import { chatOf, FakeTavern, user } from './support/fakeHost';
import { quiet } from './support/fakeServer';
import { holdNextCall, statusOf, writeInFull } from './support/memory';

const sessionOf = ({ app }: FakeTavern) => app.requireSession();
const stateOf = (tavern: FakeTavern) => sessionOf(tavern).state();
const textsIn = ({ chapters, merged }: ChatState) => [...chapters, ...merged].map(({ text }) => text).sort();
const recapTexts = (tavern: FakeTavern) => textsIn(stateOf(tavern));
const compact = (tavern: FakeTavern) => compactNow(tavern.app.recapper, { unasked: true });

/** Each tab's model writes texts that no other tab's does. */
function signed(tavern: FakeTavern, name: string): FakeTavern {
  const { model } = writeInFull(tavern);
  tavern.model = (request) => String(model(request)).replace('Recap', name);
  return tavern;
}

async function opened(length = 120, options: object = {}): Promise<FakeTavern> {
  const tavern = signed(new FakeTavern([], options), 'Desk');
  tavern.write('main', { messages: chatOf(length), metadata: { integrity: 'one' } });
  return reloaded(tavern);
}

async function reloaded(tavern: FakeTavern, id?: string): Promise<FakeTavern> {
  tavern.reload(id);
  await quiet();
  return tavern;
}

async function phoneOf(tavern: FakeTavern): Promise<FakeTavern> {
  const phone = signed(tavern.secondTab(), 'Phone');
  await quiet();
  return phone;
}

async function sendFrom(tavern: FakeTavern): Promise<void> {
  tavern.messages.push(user('Newer.'));
  await tavern.hostSave();
}

/** A compaction as `auto_compact` starts it, which saves nothing. */
async function compactUnsaved(tavern: FakeTavern): Promise<void> {
  const { recapper } = tavern.app;
  await recapper.scheduler.consider(() => compaction(recapper), { unasked: true });
  await tavern.settled();
}

function renamed(tavern: FakeTavern): Promise<FakeTavern> {
  tavern.write('renamed', tavern.read('main'));
  tavern.server.copies.delete('main');
  return reloaded(tavern, 'renamed');
}

describe('paid recaps are put back, and are not paid for again', () => {
  const LOSSES: Record<string, (tavern: FakeTavern, phone: FakeTavern) => Promise<unknown>> = {
    'a reload': (tavern) => reloaded(tavern),
    'a rename': renamed,
    "another device's save": async (tavern, phone) => {
      await tavern.hostSave();
      await reloaded(tavern);
      await phone.hostSave();
      await reloaded(tavern);
    },
    'a save from before the chat had an id': async (tavern) => {
      tavern.write('main', { ...tavern.read(), metadata: { integrity: 'two' } });
      await reloaded(tavern);
    },
  };

  test.each(Object.keys(LOSSES))('after %s, whole and with their merges', async (name) => {
    const tavern = await opened(500);
    const phone = await phoneOf(tavern);
    await compactUnsaved(tavern);
    const chapters = stateOf(tavern).chapters.map((chapter) => ({ ...chapter, later_key: [chapter.id] }));
    await tavern.app.store.keepState(tavern.chat, { chapters });
    const [status, calls] = [statusOf(tavern), tavern.requests.length];
    expect([status.sections.length > 0, tavern.server.uploads]).toEqual([true, []]);
    await LOSSES[name](tavern, phone);
    expect([statusOf(tavern), stateOf(tavern).chapters]).toEqual([status, chapters]);
    expect([await compact(tavern), tavern.requests.length, tavern.notices]).toEqual([false, calls, []]);
  });

  test('when the file has the older recaps that they were built on', async () => {
    const tavern = await opened(700);
    await compact(tavern);
    tavern.messages.push(...chatOf(1100).slice(700));
    await tavern.hostSave();
    await compactUnsaved(tavern);
    const status = statusOf(tavern);
    expect(status.longTerm).not.toBeNull();
    expect(statusOf(await renamed(tavern))).toEqual(status);
  });

  test('after a cancel and a rename, and automatic work still rests', async () => {
    const tavern = await opened(200, { auto_compact: true });
    const { called, release } = holdNextCall(tavern, 2);
    const run = compact(tavern);
    await called;
    tavern.app.queue.cancelAll();
    release();
    await expect(run).rejects.toThrow(Cancelled);
    const status = statusOf(tavern);
    expect(status.chapters).toHaveLength(2);
    expect([statusOf(await renamed(tavern)), tavern.app.recapper.scheduler.phase]).toEqual([status, 'resting']);
  });

  test('after a run that met a newer file, which says so and does not fail', async () => {
    const tavern = await opened();
    const phone = await phoneOf(tavern);
    const { called, release } = holdNextCall(tavern);
    const run = compact(tavern);
    await called;
    await sendFrom(phone);
    release();
    expect([await run, tavern.notices]).toEqual([true, [expect.stringContaining('recaps are kept')]]);
    const status = statusOf(tavern);
    expect([statusOf(await reloaded(tavern)), tavern.messages.length]).toEqual([status, 121]);
  });

  test('where their messages stand now, and not where one has changed', async () => {
    const tavern = await opened();
    const phone = await phoneOf(tavern);
    await compact(tavern);
    const [, ...later] = statusOf(tavern).chapters;
    phone.messages.splice(3, 2);
    await phone.hostSave();
    const moved = later.map(({ text, from }) => ({ text, from: from - 2, valid: true }));
    expect(statusOf(await reloaded(tavern)).chapters).toMatchObject(moved);
  });

  test('and what has read a message that is skipped by now is still kept from the model', async () => {
    const tavern = await opened(500);
    const phone = await phoneOf(tavern);
    await compactUnsaved(tavern);
    const [texts, chapter, section] = [recapTexts(tavern), stateOf(tavern).chapters[0], stateOf(tavern).merged[0]];
    await setMark(sessionOf(phone), 'skip', { from: 5, to: 5 }, true);
    expect(recapTexts(await reloaded(tavern))).toEqual(texts);
    const expectWithheld = async () => {
      await tavern.send();
      for (const { text } of [chapter, section]) expect(tavern.injected).not.toContain(text);
    };
    await expectWithheld();

    // The chapter is written again, and the page is reloaded before the section is.
    await tavern.hostSave();
    const { called } = holdNextCall(tavern, 1);
    void tavern.app.recapper.scheduler.consider(() => repair(tavern.app.recapper), { unasked: true });
    await called;
    expect(recapTexts(await reloaded(tavern))).not.toContain(chapter.text);
    await expectWithheld();
  });

  test('in a second try to continue in a new chat, even after a reload', async () => {
    const tavern = await opened();
    const { startChat } = tavern.host;
    tavern.host.startChat = () => Promise.reject(new Error('no room'));
    await expect(continueStory(tavern.app, '', true)).rejects.toThrow('no room');
    const calls = tavern.requests.length;
    tavern.host.startChat = startChat;
    await continueStory((await reloaded(tavern)).app, '', true);
    expect([stateOf(tavern).chapters.length, tavern.requests.length]).toEqual([calls, calls]);
  });
});

describe("the user's changes", () => {
  const first = (tavern: FakeTavern) => stateOf(tavern).chapters[0].id;
  const CHANGES: Record<string, (tavern: FakeTavern) => Promise<unknown>> = {
    deletion: (tavern) => deleteRecap(sessionOf(tavern), first(tavern)),
    edit: (tavern) => editRecap(sessionOf(tavern), first(tavern), 'In my own words.'),
    redo: (tavern) => redoRecap(tavern.app.recapper, first(tavern)),
  };

  test.each(Object.keys(CHANGES))('a %s on another device stands, even after a third has saved', async (name) => {
    const tavern = await opened();
    const tablet = await phoneOf(tavern);
    await compact(tavern);
    const phone = await phoneOf(tavern);
    await CHANGES[name](phone);
    expect(recapTexts(phone)).not.toEqual(recapTexts(tavern));
    expect(recapTexts(await reloaded(tavern))).toEqual(recapTexts(phone));
    await sendFrom(tablet);
    expect(recapTexts(await reloaded(tavern))).toEqual(recapTexts(phone));
  });

  test.each(Object.keys(CHANGES))('a %s here outlasts a save from before it, with or without recaps', async (name) => {
    const tavern = await opened();
    const tablet = await phoneOf(tavern);
    await compact(tavern);
    const phone = await phoneOf(tavern);
    await CHANGES[name](tavern);
    const texts = recapTexts(tavern);
    for (const device of [phone, tablet]) {
      await sendFrom(device);
      expect(recapTexts(await reloaded(tavern))).toEqual(texts);
    }
  });

  test('a redo, and a compaction after a deletion, call the model', async () => {
    const tavern = await opened();
    await compact(tavern);
    const seen = new Set([stateOf(tavern).chapters[0].text]);
    await CHANGES.redo(tavern);
    seen.add(stateOf(tavern).chapters[0].text);
    await CHANGES.deletion(tavern);
    await compact(tavern);
    expect(seen.add(stateOf(tavern).chapters[0].text).size).toBe(3);
  });

  test("of two devices' recaps of a scene the file's stays, unless the user edited the other", async () => {
    const tavern = await opened();
    const phone = await phoneOf(tavern);
    await compact(tavern);
    await CHANGES.edit(tavern);
    await compactUnsaved(phone);
    await phone.hostSave();
    const [, ...later] = stateOf(phone).chapters.map(({ text }) => text);
    expect(stateOf(await reloaded(tavern)).chapters.map(({ text }) => text)).toEqual(['In my own words.', ...later]);
  });

  test("of two devices' edits the file's stays, and the other is shown once", async () => {
    const tavern = await opened();
    await compact(tavern);
    await editRecap(sessionOf(await phoneOf(tavern)), first(tavern), 'From the phone.');
    await expect(CHANGES.edit(tavern)).rejects.toThrow('another device');
    expect(stateOf(await reloaded(await reloaded(tavern))).chapters[0].text).toBe('From the phone.');
    expect(tavern.notices).toEqual([expect.stringContaining('In my own words.')]);
  });

  test('facts that were added, edited or removed outlast a save from before', async () => {
    const tavern = await opened();
    const session = sessionOf(tavern);
    for (const text of ['Removed.', 'Edited here.']) await addFact(session, text);
    const [removed, both, own] = await addFact(session, 'Old.');
    const phone = await phoneOf(tavern);
    await removeFact(session, removed.id);
    await editFact(session, both.id, 'Desk.');
    await editFact(session, own.id, 'New.');
    await addFact(session, 'Added.');
    await editFact(sessionOf(phone), both.id, 'Phone.').catch(() => phone.hostSave());
    const texts = stateOf(await reloaded(tavern)).facts.map(({ text }) => text);
    expect(texts.sort()).toEqual(['Added.', 'Desk.', 'New.', 'Phone.']);
  });

  test('whatever two devices do in turn, a reload here shows what the file holds', async () => {
    const step = fc.record({ onPhone: fc.boolean(), name: fc.constantFrom('compact', ...Object.keys(CHANGES)) });
    const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 6 }), async (steps) => {
      const desk = await opened(90);
      const phone = await phoneOf(desk);
      for (const { onPhone, name } of steps) {
        const tavern = await reloaded(onPhone ? phone : desk);
        await (name === 'compact' || stateOf(tavern).chapters.length === 0 ? compact : CHANGES[name])(tavern);
        const inFile = textsIn(desk.read().metadata.auto_recap as ChatState);
        expect(recapTexts(await reloaded(onPhone ? desk : phone))).toEqual(inFile);
      }
    });
    await fc.assert(property, { seed: 22, numRuns: 8 });
  });
});

test.each([
  ['a branch', { integrity: 'two', main_chat: 'main' }],
  ['a copy', { integrity: 'one' }],
])('%s opens with nothing of the backup, and pays for no scene that it shares', async (_, metadata) => {
  const tavern = await opened(200);
  await addFact(sessionOf(tavern), 'Of the first chat.');
  await compact(tavern);
  const [status, calls] = [statusOf(tavern), tavern.requests.length];
  tavern.write('other', { messages: chatOf(200), metadata });
  expect(stateOf(await reloaded(tavern, 'other'))).toMatchObject({ chapters: [], facts: [] });
  await compact(tavern);
  expect([recapTexts(tavern).length, tavern.requests.length]).toEqual([calls, calls]);
  await deleteRecap(sessionOf(tavern), stateOf(tavern).chapters[0].id);
  expect(statusOf(await reloaded(tavern, 'main'))).toEqual(status);
});

test('a found scene break is put back on its own message, until the user removes it', async () => {
  const tavern = await opened(20);
  const phone = await phoneOf(tavern);
  const marked = () => tavern.messages.flatMap((message, index) => (hasMark(message, 'scene_break') ? index : []));
  for (const index of [4, 8, 12]) await keepFoundBreak(sessionOf(tavern), tavern.messages[index]);
  await reloaded(tavern);
  expect(marked()).toEqual([4, 8, 12]);
  await setMark(sessionOf(tavern), 'scene_break', { from: 8, to: 8 }, false);
  phone.messages[12].mes = 'Edited.';
  await phone.hostSave();
  await reloaded(tavern);
  expect(marked()).toEqual([4]);
});

test('of two tabs one pays, and a compaction that was cut short goes on only in this browser', async () => {
  const tavern = await opened(200);
  const second = signed(tavern.secondTab(tavern.browser), 'Second');
  const { called, release } = holdNextCall(tavern, 2);
  const run = compactUnsaved(tavern);
  await called;
  await expect(compact(second)).rejects.toThrow(Elsewhere);
  const finished = recapTexts(tavern);
  tavern.write('other', { messages: chatOf(3), metadata: {} });
  tavern.open('other');
  release();
  await run;
  await quiet();
  const phone = await phoneOf(second);
  await (await reloaded(second)).settled();
  expect(recapTexts(second)).toEqual(expect.arrayContaining(finished));
  expect([finished.length, second.requests.length, phone.requests]).toEqual([2, recapTexts(second).length - 2, []]);
  expect(statusOf(second).cutoff).toBeGreaterThan(180);
});

test('the unsaved steps of Winnow 1.1 are put back, and moved to the backup', async () => {
  const source = await opened();
  await compact(source);
  const [saved, deleted, unsaved] = stateOf(source).chapters;
  const tavern = new FakeTavern(chatOf(120));
  const time = tavern.host.now();
  tavern.write('main', {
    messages: chatOf(120),
    metadata: { auto_recap: { version: 2, chapters: [saved], compacting: false, journal: { tab: time } } },
  });
  const steps = [
    { key: 'chapters', id: deleted.id, item: deleted },
    { key: 'chapters', id: unsaved.id, item: unsaved },
    { key: 'chapters', id: saved.id, item: { ...saved, text: 'Redone.' }, was: hashText(JSON.stringify([saved])) },
    { key: 'facts', id: 'a', item: { id: 'a', text: 'A fact.' } },
  ];
  for (const [i, item] of steps.entries())
    tavern.browser.values.set(`step/${time + i}/tab/main`, JSON.stringify({ change: { fields: [], items: [item] } }));
  for (let reload = 0; reload < 2; reload++) {
    const { chapters, facts } = stateOf(await reloaded(tavern));
    expect([...chapters, ...facts].map(({ text }) => text)).toEqual(['Redone.', unsaved.text, 'A fact.']);
    expect([...tavern.browser.values.keys()].join()).not.toContain('step/');
  }
});

test('the backup of a chat that is never opened again expires', async () => {
  const tavern = await opened();
  await compactUnsaved(tavern);
  tavern.write('other', { messages: chatOf(3), metadata: {} });
  expect((await reloaded(tavern, 'other')).browser.values.size).toBeGreaterThan(0);
  tavern.host.now = () => 2e12;
  expect((await reloaded(tavern)).browser.values.size).toBe(0);
});

test('storage that cannot be used is reported once, and a compaction still runs and is saved', async () => {
  const tavern = await opened();
  const deny = (): never => {
    throw new Error('denied');
  };
  tavern.host.browser = { keys: deny, get: deny, set: deny, remove: deny, lock: deny };
  await compact(await reloaded(tavern));
  expect(tavern.notices).toEqual([expect.stringMatching(/This browser cannot keep.*denied/)]);
  expect(statusOf(await reloaded(tavern)).cutoff).toBeGreaterThan(100);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { importMemory } from '../../src/app/arrival/importMemory';
import { addFact } from '../../src/app/facts';
import { canRemake, compactNow, repairMemory } from '../../src/app/memory/compact';
import { deleteRecap, editRecap } from '../../src/app/memory/edit';
import { refreshMemory } from '../../src/app/memory/refresh';
import { findPassages } from '../../src/app/recall';
import { previewPlan } from '../../src/app/request/planner';
import { verdictOn } from '../../src/app/window/verdict';
import { memoryOnce } from '../../src/core/arrival/macro';
import { markEdits } from '../../src/core/chat/notes';
import { applyEdits } from '../../src/core/chat/slots';
import type { Plan } from '../../src/core/context/plan';
import { ModelError } from '../../src/core/memory/modelError';
import { chaptersUnder, isCurrent } from '../../src/core/memory/tree';
import { blocksSent, chatOf, FakeTavern, line, PATTERN, range, reply, user } from './support/fakeHost';
import { exportedAs, compacted, forgotten, holdNextCall, recapsOf, statusOf, writeInFull } from './support/memory';
import { build } from './support/requests';
import { read } from './support/sources';

const V1 = read('tests/fixtures/formats/v1/memory.json');
const exported = (tavern: FakeTavern) => exportedAs(tavern, 'json');
const fileOf = (fields: object) => JSON.stringify({ format: 'winnow-memory', version: 2, chapters: [], ...fields });
const chapterTexts = (tavern: FakeTavern) => statusOf(tavern).chapters.map(({ text }) => text);
const told = (plan: Plan) => plan.recaps.flatMap((placed) => chaptersUnder(placed)).map(({ recap }) => recap.text);
const play = (tavern: FakeTavern, from: number, to: number) => tavern.messages.push(...chatOf(to).slice(from));
const pin = (tavern: FakeTavern, index: number) => applyEdits(markEdits(tavern.messages[index], 'pin', true));

describe('importing', () => {
  test('version 1 keeps its tree, hides no message, and adds nothing the second time', async () => {
    const tavern = new FakeTavern(chatOf(5));
    expect([await importMemory(tavern.app, V1), await importMemory(tavern.app, V1)]).toEqual([16, 0]);
    tavern.reload();
    expect(statusOf(tavern)).toMatchObject({
      cutoff: 0,
      sections: [
        { from: -12, to: -9 },
        { from: -8, to: -5 },
        { from: -4, to: -2 },
      ],
      longTerm: { from: -12, to: -5, text: 'M16.', valid: true, prologue: true },
    });
    const plan = await tavern.send();
    expect([told(plan), plan.entries.filter(({ state }) => state === 'summarised')]).toEqual([
      chapterTexts(tavern),
      [],
    ]);
  });

  test('version 2 gives the model the memory that it had, through a second export too', async () => {
    const old = await compacted(601);
    let file = exported(old);
    for (let round = 0; round < 2; round++) {
      const tavern = new FakeTavern(chatOf(1));
      await importMemory(tavern.app, file);
      expect((await tavern.send()).memoryText).toBe((await old.send()).memoryText);
      file = exported(tavern);
    }
  });

  test.each([
    ['', 'empty'],
    [V1.slice(0, 400), 'cut off'],
    ['# Memory\n', 'Markdown'],
    ['[]', 'not a Winnow memory'],
    [read('tests/fixtures/formats/v1/patterns.json'), 'not a Winnow memory'],
    [fileOf({ version: 4 }), 'newer Winnow'],
    [fileOf({ chapters: undefined }), '"chapters"'],
    [fileOf({ chapters: [{ from: 0, to: 1, text: 7 }] }), '"chapters.0.text"'],
    [fileOf({ sections: [{ from: 5, to: 1, text: '' }] }), '"sections.0"'],
    [fileOf({ chapters: Array(6000).fill({ from: 0, to: 0, text: 'A.' }) }), '5000 recaps'],
    [fileOf({ chapters: [{ from: 0, to: 0, text: 'A.'.repeat(200_000) }] }), 'for one recap'],
    [' '.repeat(11 * 2 ** 20), 'too large'],
    ['\ufffdPNG\r\n', 'an image. Choose a JSON file that Winnow has exported'],
    ['\ufffd\ufffd\ufffd\ufffd\0\x10JFIF', 'an image'],
  ])('bad file %# is refused by its cause and changes nothing', async (text, cause) => {
    const tavern = new FakeTavern(chatOf(5));
    await expect(importMemory(tavern.app, text)).rejects.toThrow(cause);
    expect(tavern.chat.metadata().auto_recap).toBeUndefined();
  });

  test('an import whose save fails adds nothing, also after a reload, and can be tried again', async () => {
    const tavern = new FakeTavern(chatOf(5));
    const file = fileOf({ chapters: [{ from: 0, to: 0, text: 'A.' }] });
    tavern.savesFail = true;
    await expect(importMemory(tavern.app, file)).rejects.toThrow('Nothing was imported');
    expect(chapterTexts(tavern)).toEqual([]);
    tavern.savesFail = false;
    tavern.reload();
    await tavern.app.store.restored(tavern.chat);
    expect(chapterTexts(tavern)).toEqual([]);
    expect(await importMemory(tavern.app, file)).toBe(1);
  });

  test('an export that overlaps the prologue is refused, and another goes before it', async () => {
    const tavern = new FakeTavern(chatOf(5));
    const file = (...texts: string[]) => fileOf({ chapters: texts.map((text, i) => ({ from: i, to: i, text })) });
    await importMemory(tavern.app, file('B.', 'C.'));
    await expect(importMemory(tavern.app, file('C.', 'D.'))).rejects.toThrow('twice');
    await importMemory(tavern.app, file('A.'));
    expect(chapterTexts(tavern)).toEqual(['A.', 'B.', 'C.']);
  });

  test("a chat's own export is not taken for the story before it", async () => {
    const tavern = await compacted(201);
    const [file, before] = [exported(tavern), chapterTexts(tavern)];
    await editRecap(tavern.app.requireSession(), recapsOf(tavern)[0].recap.id, 'Odo owes a goose.');
    expect(await importMemory(tavern.app, file)).toBe(0);
    await deleteRecap(tavern.app.requireSession(), recapsOf(tavern)[1].recap.id);
    await expect(importMemory(tavern.app, file)).rejects.toThrow('of this chat');
    const chapters = ['A.', before[2], 'B.'].map((text, i) => ({ from: i, to: i, text }));
    expect(await importMemory(tavern.app, fileOf({ chapters }))).toBe(3);
  });

  test('whatever the ranges, no recap is lost and all are valid', async () => {
    const recaps = fc.array(fc.tuple(fc.integer({ min: -5, max: 20 }), fc.nat(8)), { maxLength: 6 });
    const property = fc.asyncProperty(recaps, recaps, recaps, async (...levels) => {
      const [chapters, sections, laterLongTerms] = levels.map((pairs, level) =>
        pairs.map(([from, size], i) => ({ from, to: from + size, text: `${level}.${i}` })),
      );
      const tavern = new FakeTavern(chatOf(3));
      const all = [...chapters, ...sections, ...laterLongTerms].map(({ text }) => text);
      expect(await importMemory(tavern.app, fileOf({ chapters, sections, laterLongTerms }))).toBe(all.length);
      expect(
        recapsOf(tavern)
          .flatMap(({ status, recap }) => (status === 'current' ? recap.text : []))
          .sort(),
      ).toEqual(all);
      expect(told(await tavern.send())).toEqual(chapterTexts(tavern));
    });
    await fc.assert(property, { seed: 15, numRuns: 100 });
  });
});

describe('a prologue', () => {
  async function withPrologue(): Promise<FakeTavern> {
    const tavern = writeInFull(new FakeTavern(chatOf(401)));
    await importMemory(tavern.app, exported(await compacted(201)));
    await compactNow(tavern.app.recapper, { unasked: true });
    return tavern;
  }

  test("merges with the chat's own chapters, and outlives any change to the chat", async () => {
    const tavern = await withPrologue();
    const prologue = statusOf(tavern).chapters.filter((chapter) => chapter.prologue);
    expect(recapsOf(tavern).some(({ from, to, status }) => from < 0 && to > 0 && status === 'current')).toBe(true);
    expect([statusOf(tavern).cutoff, forgotten(await tavern.send()), await refreshMemory(tavern.app.recapper)]).toEqual(
      [389, [], 0],
    );

    tavern.write('branch', {
      messages: tavern.messages.slice(0, 1),
      metadata: { ...tavern.read().metadata, main_chat: 'main' },
    });
    tavern.messages.splice(0, 60);
    await repairMemory(tavern.app.recapper);
    expect(told(await tavern.send()).slice(0, 5)).toEqual(prologue.map(({ text }) => text));
    expect(recapsOf(tavern).filter((placed) => !isCurrent(placed))).toEqual([]);
    tavern.open('branch');
    expect(statusOf(tavern).chapters).toEqual(prologue);
  });

  test('can be edited and deleted, but not redone', async () => {
    const tavern = await withPrologue();
    const [first, second] = recapsOf(tavern);
    expect(canRemake(first)).toBe(false);
    await editRecap(tavern.app.requireSession(), first.recap.id, 'Odo owes a goose.');
    await deleteRecap(tavern.app.requireSession(), second.recap.id);
    await repairMemory(tavern.app.recapper);
    expect((await tavern.send()).memoryText).toContain('Odo owes a goose.');
    expect([
      recapsOf(tavern).some(({ recap }) => recap.id === second.recap.id),
      recapsOf(tavern).every(isCurrent),
    ]).toEqual([false, true]);
  });

  test('is recalled from under a merged recap', async () => {
    const tavern = new FakeTavern(chatOf(3));
    const chapters = ['Odo buried the brass astrolabe under the quince.', 'Nothing much. '.repeat(400)].map(
      (text, i) => ({ from: i, to: i, text }),
    );
    await importMemory(tavern.app, fileOf({ chapters, sections: [{ from: 0, to: 1, text: 'Time passed.' }] }));
    const plan = await previewPlan(tavern.app.planner, 'Where is the astrolabe buried?');
    expect((await findPassages(tavern.app.recall, plan)).passages).toContainEqual({
      index: -2,
      text: chapters[0].text,
    });
  });
});

describe('continuing', () => {
  test('twice, the story is told once from its first message, with its facts, pins and current block', async () => {
    const tavern = await compacted(201);
    const [first] = chapterTexts(tavern);
    await addFact(tavern.app.requireSession(), 'Odo owes a goose.', 150);
    pin(tavern, 4);
    play(tavern, 201, 231);
    tavern.messages.push(user('And then?'), reply('A reply that forgot its block.'));
    await tavern.hostSave();
    const before = tavern.read('main');

    expect(await continueStory(tavern.app)).toBe('main - Part 2');
    expect(tavern.messages.map(({ mes }) => mes)).toEqual([4, 230, 231, 232].map((i) => before.messages[i].mes));
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 230]']);
    play(tavern, 231, 331);
    await tavern.hostSave();
    expect(await continueStory(tavern.app)).toBe('main - Part 3');

    tavern.reload();
    const plan = await tavern.send();
    expect([told(plan)[0], told(plan), plan.warnings]).toEqual([first, chapterTexts(tavern), []]);
    expect([blocksSent(plan), plan.entries[0].text]).toEqual([['[HP: 330]'], line(4)]);
    expect(plan.injections.find(({ key }) => key === 'facts')?.text).toContain('Odo owes a goose.');
    const prompts = tavern.requests.map(({ prompt }) => prompt).join();
    expect(range(0, 328).filter((i) => prompts.split(line(i)).length !== 2)).toEqual([]);
    tavern.open('main');
    await tavern.app.store.restored(tavern.chat);
    expect([tavern.read(), tavern.chat.metadata()]).toEqual([before, before.metadata]);
  });

  test('a carried pin does not date the chapters of the new chat', async () => {
    const day = (n: number) => reply(`${line(n)}\n[Date: Day ${n}]`);
    const messages = range(0, 40).map((n) => (n % 2 === 0 ? day(n) : user(line(n))));
    const tavern = new FakeTavern(messages, {}, { global_patterns: [{ ...PATTERN, pattern: '\\[Date: .*\\]' }] });
    pin(tavern, 4);
    await continueStory(tavern.app);
    tavern.messages.push(user(line(41)), day(42), user(line(43)), day(44));
    await tavern.hostSave();
    await continueStory(tavern.app);
    expect(tavern.app.store.state(tavern.chat).chapters.at(-1)).toMatchObject({ since: 'Day 40', until: 'Day 42' });
  });

  test("a swipe of the carried reply gets the block before it, and not a pin's", async () => {
    const tavern = await compacted(61);
    pin(tavern, 4);
    await continueStory(tavern.app);
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 60]']);
    tavern.messages.pop();
    expect(blocksSent(await tavern.send())).toEqual(['[HP: 58]']);
  });

  test('the new chat sends its prologue, even if the old one had the memory off', async () => {
    const tavern = await compacted(61);
    const switchOff = () => (tavern.app.store.state(tavern.chat).injection.enabled = false);
    switchOff();
    await continueStory(tavern.app);
    expect(told(await tavern.send())).toEqual(chapterTexts(tavern));
    switchOff();
    expect(await verdictOn(tavern.app, await tavern.send())).toMatchObject({ remedy: 'memory_on' });
  });

  test("an out-of-date chapter is written again, and the user's words go along", async () => {
    const tavern = await compacted(601);
    const [first, second] = recapsOf(tavern);
    await editRecap(tavern.app.requireSession(), second.recap.id, 'Odo owes a goose.');
    tavern.messages[3].mes = 'The key is a ring now, at the mill.';
    await continueStory(tavern.app, 'next', true);
    expect(chapterTexts(tavern)).not.toContain(first.recap.text);
    expect(recapsOf(tavern).every(isCurrent)).toBe(true);
    const plan = await tavern.send();
    expect([plan.memoryText.includes('Odo owes a goose.'), told(plan)]).toEqual([true, chapterTexts(tavern)]);
  });

  test('an out-of-date chapter of messages that have been hidden stays behind, and is named', async () => {
    const tavern = await compacted(61);
    const [{ text, to }] = statusOf(tavern).chapters;
    for (const message of tavern.messages.slice(0, to + 1)) message.is_system = true;
    tavern.messages[3].mes = 'The key is a ring now.';
    await continueStory(tavern.app);
    expect(statusOf(tavern).chapters[0]).toMatchObject({ text: '' });
    expect(JSON.stringify(tavern.read())).not.toContain(text);
    expect(tavern.notices.join()).toContain(`The recaps of messages 0-${to} were out of date`);
  });

  test('a scene that the model refuses goes along as it is', async () => {
    const tavern = writeInFull(new FakeTavern(chatOf(83)));
    const { model } = tavern;
    tavern.model = (request) => (request.prompt.includes(line(70)) ? { text: '', finish: 'filter' } : model(request));
    await continueStory(tavern.app);
    expect([
      tavern.messages.at(-1)?.mes.includes(line(82)),
      tavern.messages.some(({ mes }) => mes.includes(line(70))),
    ]).toEqual([true, true]);
    expect(tavern.notices.join()).toContain('could not be recapped');
  });

  test('a failure makes no chat, and the next try pays only for what is left', async () => {
    const tavern = writeInFull(new FakeTavern(chatOf(83)));
    const { model } = tavern;
    tavern.model = (request) =>
      tavern.requests.length > 1 ? Promise.reject(new ModelError('no_credit', 'No credit.')) : model(request);
    await expect(continueStory(tavern.app, 'MAIN')).rejects.toThrow('already a chat');
    await expect(continueStory(tavern.app, '//')).rejects.toThrow('cannot be named');
    await expect(continueStory(tavern.app)).rejects.toThrow('No credit');

    tavern.model = model;
    const held = holdNextCall(tavern);
    const continued = continueStory(tavern.app);
    await held.called;
    tavern.messages[82].mes = 'Another ending.';
    held.release();
    await expect(continued).rejects.toThrow('changed meanwhile');
    expect([[...tavern.server.copies.keys()], tavern.chat.metadata().auto_recap]).toEqual([['main'], undefined]);
    await continueStory(tavern.app);
    expect(tavern.requests.filter(({ prompt }) => prompt.includes(line(1)))).toHaveLength(1);
  });
});

describe('{{winnow_memory}}', () => {
  test('the first macro gets the present memory, and the others nothing', () => {
    const rewrite = memoryOnce('new\n\n$& facts', ['old', '', 'new', 'new\n\n$& facts']);
    expect(['none', 'a old b new\n$& facts c', 'new'].map(rewrite)).toEqual(['none', 'a new\n\n$& facts b  c', '']);
  });

  test('without the macro, the memory is put in and the user is told why', async () => {
    const tavern = await compacted(60);
    tavern.app.store.state(tavern.chat).injection.position = -1;
    const { added } = await build(tavern, { losesInjections: true });
    expect([added[0].key, tavern.notices.join()]).toEqual([
      'memory',
      expect.stringContaining('No preset or story string has'),
    ]);
  });
});

import { describe, expect, test } from 'vitest';
import { setMark } from '../../src/app/chat/marks';
import { compactNow, redoRecap, repairMemory } from '../../src/app/memory/compact';
import { acceptMemory, deleteRecap, editRecap, releaseRecap } from '../../src/app/memory/edit';
import { pastChanged } from '../../src/app/memory/events';
import { mattersOf } from '../../src/app/memory/standing';
import { isCurrent } from '../../src/core/memory/tree';
import { estimateTokens } from '../../src/core/tokens';
import { chatOf, FakeTavern, line, PATTERN, range, reply, sentIndexes, user } from './support/fakeHost';
import {
  exportedAs,
  compacted,
  firstOf,
  forgotten,
  holdNextCall,
  rangesOf,
  recapsOf,
  statusOf,
  writeInFull,
} from './support/memory';

const isAllValid = (tavern: FakeTavern) => recapsOf(tavern).every(isCurrent);
const typo = (tavern: FakeTavern, index: number) => (tavern.messages[index].mes += ' The key was lost.');
const corrections = (tavern: FakeTavern) => tavern.injections.find(({ key }) => key === 'corrections')?.text ?? '';

async function callsOf(tavern: FakeTavern, work: () => Promise<unknown>): Promise<number> {
  const before = tavern.requests.length;
  await work();
  await tavern.settled();
  return tavern.requests.length - before;
}

describe('a change to the past', () => {
  test('of punctuation, case or spacing changes nothing', async () => {
    const tavern = await compacted(200);
    const before = (await tavern.send()).memoryText;
    tavern.messages[3].mes = `*${tavern.messages[3].mes.toUpperCase().replace(',', ' —')}*`;
    await pastChanged(tavern.app.recapper);
    expect([(await tavern.send()).memoryText, tavern.notices]).toEqual([before, []]);
  });

  test.each([1200, 4000])(
    'forgets nothing of %i messages, and each takes three calls to repair',
    async (length) => {
      const tavern = await compacted(length);
      for (const index of [3, length / 2 - 1, 201]) {
        typo(tavern, index);
        const plan = await tavern.send();
        expect(forgotten(plan)).toEqual([]);
        expect(plan.recaps.map(({ from }) => from)).toEqual(plan.recaps.map(({ from }) => from).sort((a, b) => a - b));
        expect(plan.memoryText).toContain('(out of date in part)');
        expect(corrections(tavern)).toContain(tavern.messages[index].mes);
        expect(await callsOf(tavern, () => repairMemory(tavern.app.recapper))).toBe(3);
        expect([isAllValid(tavern), forgotten(await tavern.send()), corrections(tavern)]).toEqual([true, [], '']);
      }
      const wasCorrected = tavern.requests.some(({ prompt }) => prompt.includes('A correction, not a later event'));
      expect(wasCorrected).toBe(length === 4000);
    },
    120_000,
  );

  test('is still sent as a correction when a repair stops half way', async () => {
    const tavern = await compacted(1200);
    const { model } = tavern;
    typo(tavern, 3);
    tavern.model = (request) =>
      request.prompt.includes('<records>') ? Promise.reject(new Error('Unauthorized')) : model(request);
    await expect(repairMemory(tavern.app.recapper)).rejects.toThrow();
    expect([statusOf(tavern).chapters[0].valid, forgotten(await tavern.send())]).toEqual([true, []]);
    expect(corrections(tavern)).toContain('The key was lost.');
  });

  test('is told once, and "It is still right" needs no call', async () => {
    const tavern = await compacted(1200);
    tavern.messages.splice(50, 60);
    typo(tavern, 300);
    tavern.messages.splice(rangesOf(tavern)[10][0], 0, user('Slipped in.'));
    for (let i = 0; i < 2; i++) await pastChanged(tavern.app.recapper);
    expect(tavern.notices).toEqual([expect.stringMatching(/may still mention them.*"Repair" or "It is still right"/)]);
    expect(mattersOf(tavern.app.recapper)).toMatchObject([{ kind: 'out_of_date' }]);
    expect(await callsOf(tavern, () => acceptMemory(tavern.app.requireSession()))).toBe(0);
    tavern.reload();
    expect([isAllValid(tavern), mattersOf(tavern.app.recapper), forgotten(await tavern.send())]).toEqual([
      true,
      [],
      [],
    ]);
  });

  test('is repaired by auto_compact, which leaves the cut-off where it is', async () => {
    const tavern = await compacted(1200, { auto_compact: true });
    const { cutoff } = statusOf(tavern);
    tavern.messages.push(...chatOf(1230).slice(1200));
    typo(tavern, 3);
    expect(await callsOf(tavern, () => pastChanged(tavern.app.recapper))).toBe(3);
    expect(statusOf(tavern).cutoff).toBe(cutoff);
  });

  test('new messages are not taken for those that were deleted from the end', async () => {
    const tavern = await compacted(140);
    tavern.messages.splice(70);
    expect(statusOf(tavern).chapters.map(({ valid }) => valid)).toEqual([true, true, false]);
    await pastChanged(tavern.app.recapper);
    tavern.messages.push(...range(500, 559).map((i) => (i % 2 ? user : reply)(line(i))));
    expect(statusOf(tavern).chapters.at(-1)).toMatchObject({ to: 69, valid: false });
    await compactNow(tavern.app.recapper);
    expect([isAllValid(tavern), statusOf(tavern).cutoff]).toEqual([true, 117]);
  });

  test('a branch keeps its past covered, and has none of its future', async () => {
    const tavern = await compacted(1200);
    const { messages, metadata } = tavern.read();
    tavern.write('branch', { messages: messages.slice(0, 700), metadata: { ...metadata, main_chat: 'main' } });
    tavern.open('branch');
    const plan = await tavern.send();
    expect([forgotten(plan), recapsOf(tavern).filter((placed) => !isCurrent(placed))]).toEqual([[], []]);
  });

  test('a deleted chapter leaves the rest covered, and its place is filled by a repair', async () => {
    const tavern = await compacted(1200);
    const { recap, from, to } = recapsOf(tavern)[1];
    await deleteRecap(tavern.app.requireSession(), recap.id);
    const plan = await tavern.send();
    expect([forgotten(plan), sentIndexes(plan)]).toEqual([[], expect.arrayContaining(range(from, to))]);
    expect(await callsOf(tavern, () => repairMemory(tavern.app.recapper))).toBe(3);
    expect(statusOf(tavern).cutoff).toBe(1187);
  });

  test('a skip reaches its chapter at once, and one that is lifted brings the message back', async () => {
    const tavern = await compacted(1200);
    await setMark(tavern.app.requireSession(), 'skip', { from: 5, to: 5 }, true);
    expect(statusOf(tavern).chapters[0].valid).toBe(false);
    await repairMemory(tavern.app.recapper);
    expect(tavern.requests.at(-3)!.prompt).not.toContain(line(5));
    await setMark(tavern.app.requireSession(), 'skip', { from: 5, to: 5 }, false);
    expect(forgotten(await tavern.send())).toEqual([]);
    expect(corrections(tavern)).toContain(line(5));
  });

  test('a scene break that is moved cuts the chapters anew', async () => {
    const tavern = writeInFull(new FakeTavern(chatOf(73)));
    const mark = (index: number, on: boolean) =>
      setMark(tavern.app.requireSession(), 'scene_break', { from: index, to: index }, on);
    await mark(20, true);
    await mark(40, true);
    await compactNow(tavern.app.recapper);
    await mark(20, false);
    await mark(26, true);
    expect(await callsOf(tavern, () => compactNow(tavern.app.recapper))).toBe(2);
    expect(rangesOf(tavern).join(' ')).toBe('0,26 27,40 41,60');
    expect([statusOf(tavern).cutoff, await compactNow(tavern.app.recapper)]).toEqual([61, false]);
  });
});

describe('what the user wrote', () => {
  const WORDS = 'Mira owes Odo a horse.';
  const append = (tavern: FakeTavern, level: string) => {
    const { recap } = firstOf(tavern, level);
    return editRecap(tavern.app.requireSession(), recap.id, `${recap.text} ${WORDS}`).then(() => recap.id);
  };

  test.each(['chapter', 'section', 'long_term'])(
    'in a %s is sent through a typo and later merges',
    async (level) => {
      const tavern = await compacted(1200);
      const id = await append(tavern, level);
      const expectSent = async () => {
        const plan = await tavern.send();
        expect([plan.memoryText.split(WORDS).length - 1, forgotten(plan)]).toEqual([1, []]);
      };
      await expectSent();
      typo(tavern, 3);
      await expectSent();
      tavern.messages.push(...chatOf(1800).slice(1200));
      await compactNow(tavern.app.recapper);
      await expectSent();
      expect(estimateTokens(tavern.injected)).toBeLessThanOrEqual(1000);
      await releaseRecap(tavern.app.requireSession(), id);
      await repairMemory(tavern.app.recapper);
      expect([(await tavern.send()).memoryText.includes(WORDS), isAllValid(tavern)]).toEqual([false, true]);
    },
    60_000,
  );

  test.each([
    ['Redo', (tavern: FakeTavern, id: string) => redoRecap(tavern.app.recapper, id)],
    ['a compaction', (tavern: FakeTavern) => compactNow(tavern.app.recapper)],
  ])('outlasts %s that was under way, and ends "Out of date"', async (_, rewrite) => {
    const tavern = await compacted(30);
    const { id } = firstOf(tavern, 'chapter').recap;
    typo(tavern, 3);
    const call = holdNextCall(tavern);
    const rewriting = rewrite(tavern, id);
    await call.called;
    await editRecap(tavern.app.requireSession(), id, WORDS);
    call.release();
    await rewriting;
    expect(statusOf(tavern).chapters).toMatchObject([{ text: WORDS, valid: true }]);
  });

  test('corrects a section although the chapter under it is out of date, and a repair leaves it valid', async () => {
    const tavern = await compacted(1200);
    typo(tavern, 3);
    await append(tavern, 'section');
    expect(isCurrent(firstOf(tavern, 'section'))).toBe(true);
    await repairMemory(tavern.app.recapper);
    expect([isAllValid(tavern), firstOf(tavern, 'section').recap.text]).toEqual([true, expect.stringContaining(WORDS)]);
  });

  test('finds a home when its chapter was cut anew while the editor was open', async () => {
    const tavern = await compacted(73);
    const opened = recapsOf(tavern)[1];
    await deleteRecap(tavern.app.requireSession(), opened.recap.id);
    await compactNow(tavern.app.recapper);
    await editRecap(tavern.app.requireSession(), opened.recap.id, `${opened.recap.text} ${WORDS}`, opened);
    expect((await tavern.send()).memoryText).toContain(WORDS);
  });
});

describe('the room', () => {
  test('is used by merged recaps, and a larger budget brings their sources back with no call', async () => {
    const tavern = await compacted(1200);
    const small = await tavern.send();
    expect(estimateTokens(small.memoryText)).toBeGreaterThan(small.memoryBudget * 0.7);
    tavern.context = 64_000;
    expect(await callsOf(tavern, () => tavern.send())).toBe(0);
    expect((await tavern.send()).recaps).toHaveLength(statusOf(tavern).chapters.length);
  });

  test('when a budget is lowered, the oldest chapters give way if their messages fit', async () => {
    const tavern = await compacted(130);
    tavern.app.store.settings().context_budget.max_prompt_tokens = 650;
    const plan = await tavern.send();
    expect([sentIndexes(plan)[0], forgotten(plan), plan.warnings]).toEqual([0, [], ['memory_budget']]);
  });
});

describe('a chapter', () => {
  const dated = (length: number) =>
    range(0, length - 1).map((i) => {
      const block = `[Date: Day ${1 + Math.floor(i / 26)} | Place: ${i < 26 ? 'Mill' : 'Ford'}]`;
      return i % 2 ? user(line(i)) : reply(`${line(i)}\n\n${block}`);
    });

  test('ends where the place changes, is headed by its time, and is shown to the writer of the next', async () => {
    const patterns = { global_patterns: [{ ...PATTERN, pattern: '\\[Date: .*\\]' }] };
    const tavern = new FakeTavern(dated(73), {}, patterns);
    await compactNow(tavern.app.recapper);
    const { chapters } = statusOf(tavern);
    expect(chapters).toMatchObject([
      { to: 24, when: 'Day 1', place: 'Mill' },
      { to: 60, when: 'Day 2 to Day 3', place: 'Ford' },
    ]);
    expect((await tavern.send()).memoryText).toContain('[Chapter 2] (Day 2 to Day 3) Recap 2');
    expect(tavern.requests[1].prompt).toContain(chapters[0].text);
  });

  test('never parts a user’s message from its answer', async () => {
    const long = chatOf(60).map((message, i) => ({ ...message, mes: message.mes.repeat(i % 7 === 0 ? 150 : 1) }));
    const tavern = new FakeTavern(long, { keep_recent_messages: 0 });
    await compactNow(tavern.app.recapper);
    expect(rangesOf(tavern).filter(([, to]) => tavern.messages[to].is_user)).toEqual([]);
    expect(statusOf(tavern).cutoff).toBe(59);
  });

  test('says before it is written, and in its label, that it leaves hidden messages unread', async () => {
    const tavern = new FakeTavern(chatOf(420).map((message, i) => ({ ...message, is_system: i < 380 })));
    await compactNow(tavern.app.recapper);
    expect(tavern.questions).toEqual([expect.stringContaining('380 of the 407 messages are hidden')]);
    expect(exportedAs(tavern, 'markdown')).toContain('Messages 0-406 (27 read, 380 left out)');
  });

  test('stays text in the Markdown export', async () => {
    const tavern = await compacted(30);
    const hostile = '# Big\n<img src=x onerror=a>\nTitle\n===\n---\n```\n![x](http://a) &lt;';
    await editRecap(tavern.app.requireSession(), firstOf(tavern, 'chapter').recap.id, hostile);
    expect(exportedAs(tavern, 'markdown')).toContain(
      '\\# Big\n&lt;img src=x onerror=a>\nTitle\n\\===\n\\---\n\\`\\`\\`\n!\\[x\\](http://a) &amp;lt;',
    );
  });
});

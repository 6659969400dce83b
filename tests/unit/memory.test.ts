import { describe, expect, test } from 'vitest';
import { afterReply } from '../../src/app/lifecycle';
import { setMark } from '../../src/app/chat/marks';
import { compactNow, redoRecap } from '../../src/app/memory/compact';
import { acceptRecap, deleteRecap, editRecap } from '../../src/app/memory/edit';
import { refreshMemory } from '../../src/app/memory/refresh';
import { sceneOf } from '../../src/app/recapCalls/scene';
import { Cancelled } from '../../src/app/kernel/ports';
import { describeExclusion } from '../../src/core/context/reasons';
import { memoryStatus } from '../../src/core/memory/listing';
import { estimateTokens } from '../../src/core/tokens';
import { chatOf, FakeTavern, line, range, reply, sentIndexes, user } from './support/fakeHost';
import { exportedAs } from './support/memory';

const statusOf = (tavern: FakeTavern) => memoryStatus(tavern.app.requireSession().memory());
const idsOf = (tavern: FakeTavern) => tavern.app.store.state(tavern.chat).chapters.map(({ id }) => id);

async function compacted(length: number, options: object = {}) {
  const tavern = new FakeTavern(chatOf(length), options);
  await compactNow(tavern.app.recapper);
  return tavern;
}

describe('what a recap reads', () => {
  test('the first rule that applies is the reason', async () => {
    const marked = { winnow: { v: 1, exclude: true } };
    const messages = [
      user('x', { extra: { type: 'winnow', ...marked } }),
      user('x', { extra: marked }),
      user('x', { is_thoughts: true }),
      reply('x', { is_thoughts: true, is_system: true }),
      reply('x', { is_system: true, extra: { type: 'narrator' } }),
      reply('x', { name: 'Odo', extra: { type: 'narrator' } }),
      reply('x', { name: 'Odo' }),
      reply('x'),
      reply('[HP: 100000]'),
      reply(line(9)),
    ];
    const tavern = new FakeTavern(messages, {
      include_user_messages: false,
      include_narrator_messages: false,
      message_length_threshold: 2,
    });
    tavern.app.store.changeState(tavern.chat, { disabled_characters: ['Odo'] });
    const { objects, unread } = await sceneOf(tavern.app, { from: 0, to: 9 }, tavern.messages);
    expect(Object.values(unread)).toEqual([
      'own',
      'excluded',
      'user',
      'thought',
      'system',
      'narrator',
      'character',
      'short',
      'pattern',
    ]);
    expect(new Set(Object.values(unread).map(describeExclusion)).size).toBe(9);
    expect(objects).toEqual([{ type: 'message', index: 9, name: 'Mira', is_user: false, text: line(9) }]);
  });

  test('the depth spares the end of the scene, and the types choose a side', async () => {
    const tavern = new FakeTavern(chatOf(9), { scene_recap_message_types: 'character' }, { summarization_depth: 2 });
    const { objects } = await sceneOf(tavern.app, { from: 1, to: 5 }, tavern.messages);
    expect(objects.map(({ text }) => text)).toEqual([line(2), `${line(4)}\n\n[HP: 4]`]);
  });

  test('a block that the model adds to its recap is not kept', async () => {
    const tavern = new FakeTavern(chatOf(30));
    tavern.model = () => 'They left.\n\n[HP: 5]';
    await compactNow(tavern.app.recapper);
    expect(statusOf(tavern).chapters[0].text).toBe('They left.');
  });
});

describe('compaction', () => {
  test('merges only when over budget, keeps the sources, and never overflows the context', async () => {
    expect(statusOf(await compacted(400)).sections).toEqual([]);
    const tavern = new FakeTavern(chatOf(1200).with(7, user('barley '.repeat(9000))));
    tavern.model = ({ prompt, maxTokens }) =>
      `The mill story happens ${'r'.repeat(Math.min(maxTokens * 4, prompt.length * 0.3) - 30)}.`;
    await compactNow(tavern.app.recapper);
    const { cutoff, chapters, longTerm } = statusOf(tavern);
    expect([cutoff, chapters.at(-1)?.to, longTerm?.from]).toEqual([1187, 1186, 0]);
    expect(estimateTokens(tavern.injected)).toBeLessThanOrEqual(1000);
    expect(tavern.requests.filter(({ prompt, maxTokens }) => estimateTokens(prompt) + maxTokens > 4000)).toEqual([]);
    expect(tavern.requests.flatMap(({ prompt }) => prompt.match(/barley/g) ?? [])).toHaveLength(9000);
    expect(await compactNow(tavern.app.recapper)).toBe(false);
  });

  test('a long catch-up asks first, and no means no call', async () => {
    const tavern = new FakeTavern(chatOf(1000), { auto_compact: true });
    tavern.agrees = false;
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow(Cancelled);
    for (let i = 0; i < 3; i++) await afterReply(tavern.app);
    expect(tavern.questions).toEqual(Array(2).fill(expect.stringMatching(/987 messages needs about 2\d model calls/)));
    expect(tavern.requests).toEqual([]);
  });

  test('starts at the context threshold, and holds a send that would overflow', async () => {
    const options = { auto_compact: true, compact_after_messages: 0 };
    const calls = async (length: number) => {
      const tavern = new FakeTavern(chatOf(length), options);
      await afterReply(tavern.app);
      await tavern.settled();
      return tavern.requests.length;
    };
    expect([await calls(151), await calls(201)]).toEqual([0, 5]);
    expect(sentIndexes(await new FakeTavern(chatOf(280), options).send())).toEqual(range(267, 279));
  });

  test('a message slipped in between two chapters needs no call, and does not stop later compactions', async () => {
    const tavern = await compacted(90);
    const calls = tavern.requests.length;
    tavern.messages.splice(statusOf(tavern).chapters[1].from, 0, user('Oh.'));
    await compactNow(tavern.app.recapper);
    expect(tavern.requests).toHaveLength(calls);
    expect(tavern.injected).toContain('[Chapter 2] You: Oh.');
  });

  test('auto_compact merges memory that has outgrown a lowered budget', async () => {
    const tavern = await compacted(200, { auto_compact: true });
    tavern.app.store.settings().context_budget.max_prompt_tokens = 60;
    await afterReply(tavern.app);
    await tavern.settled();
    expect(sentIndexes(await tavern.send())).toEqual(range(187, 199));
  });

  test('a scene that ends in the newest messages is not recapped again on every swipe', async () => {
    const tavern = new FakeTavern(chatOf(9), { auto_scene_break_on_new_message: true });
    await setMark(tavern.app.requireSession(), 'scene_break', { from: 8, to: 8 }, true);
    await afterReply(tavern.app);
    expect(tavern.requests).toEqual([]);
  });

  test('a model that ran out of tokens while reasoning gets more', async () => {
    const tavern = new FakeTavern(chatOf(30));
    tavern.model = ({ maxTokens }) => (maxTokens < 1000 ? '<think>Hm' : '<think>Hm.</think>They left.');
    await compactNow(tavern.app.recapper);
    expect(statusOf(tavern).chapters[0].text).toBe('They left.');
  });

  test.each([
    [{ prompts: { chapter: '{{#each}' } }, 'not a valid template'],
    [{ prompts: { chapter: 'Summarise.' } }, 'does not include the text'],
    [{ prompts: { chapter: 'word '.repeat(4000) } }, 'too small'],
  ])('an unusable prompt makes no call (%#)', async (options, cause) => {
    const tavern = new FakeTavern(chatOf(30), options);
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow(cause);
    expect(tavern.requests).toEqual([]);
  });

  test('recent messages return after a deletion, but not for a regenerate', async () => {
    const tavern = await compacted(41);
    tavern.messages.pop();
    expect(sentIndexes(await tavern.send('regenerate'))[0]).toBe(29);
    expect(sentIndexes(await tavern.send())[0]).toBe(28);
  });

  test('a message that is shown again after it was recapped without returns to the prompt', async () => {
    const tavern = new FakeTavern(chatOf(30).with(3, user('x', { is_system: true })));
    await compactNow(tavern.app.recapper);
    tavern.messages[3].is_system = false;
    expect(sentIndexes(await tavern.send())).toContain(3);
  });
});

describe('the user’s hand', () => {
  test('an edited recap is held until it is accepted or redone', async () => {
    const tavern = await compacted(30);
    const [id] = idsOf(tavern);
    await expect(editRecap(tavern.app.requireSession(), id, ' ')).rejects.toThrow('cannot be empty');
    await editRecap(tavern.app.requireSession(), id, 'Mine.');
    tavern.messages[1].mes = 'Changed.';
    await compactNow(tavern.app.recapper);
    expect(tavern.requests).toHaveLength(1);
    expect((await tavern.send()).memoryText).toContain('(out of date in part) Mine.');
    expect(exportedAs(tavern, 'markdown')).toContain('The recaps of messages 0-16 are out of date');
    await acceptRecap(tavern.app.requireSession(), id);
    expect((await tavern.send()).memoryText).toContain('[Chapter 1] Mine.');
    await redoRecap(tavern.app.recapper, id);
    expect((await tavern.send()).memoryText).toContain('[Chapter 1] Recap 2.');
    await deleteRecap(tavern.app.requireSession(), id);
    expect((await tavern.send()).memoryText).toBe('');
  });

  test('changing a chapter spoils what is built on it, which can be accepted or redone', async () => {
    const tavern = new FakeTavern(chatOf(200), { context_budget: { max_prompt_tokens: 90 } });
    tavern.model = ({ prompt }) =>
      prompt.includes('<scene>') ? `Chapter text number ${tavern.requests.length}.` : 'Merged.';
    await compactNow(tavern.app.recapper);
    const [{ id }] = tavern.app.store.state(tavern.chat).merged;
    for (const mend of [acceptRecap, redoRecap]) {
      await editRecap(tavern.app.requireSession(), idsOf(tavern)[0], `Edited before ${mend.name}.`);
      expect((await tavern.send()).memoryText).toContain(
        `part) Merged.\n[Note from the user] Edited before ${mend.name}.`,
      );
      await (mend === redoRecap ? redoRecap(tavern.app.recapper, id) : acceptRecap(tavern.app.requireSession(), id));
      expect((await tavern.send()).memoryText).toContain('[Section 1] Merged.');
    }
  });

  test('new rules apply on a refresh, an exclusion at once, and both can be taken back for free', async () => {
    const tavern = await compacted(30);
    for (const [include, stale] of [
      [false, 1],
      [true, 0],
    ] as const) {
      tavern.app.store.settings().include_user_messages = include;
      expect(await refreshMemory(tavern.app.recapper)).toBe(stale);
      expect(statusOf(tavern).chapters[0].valid).toBe(include);
    }
    await setMark(tavern.app.requireSession(), 'exclude', { from: 3, to: 3 }, true);
    expect(statusOf(tavern).cutoff).toBe(0);
    expect(tavern.requests).toHaveLength(1);
  });
});

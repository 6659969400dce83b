import { describe, expect, test } from 'vitest';
import { compactNow, repairMemory, retryFailure } from '../../src/app/memory/compact';
import { failuresOf } from '../../src/app/memory/records';
import { sceneOf } from '../../src/app/recapCalls/scene';
import { printOf } from '../../src/core/chat/fingerprint';
import { chatOf, FakeTavern, line, reply, user } from './support/fakeHost';
import { compacted, forgotten, statusOf } from './support/memory';

const EVERYWHERE = { replacement: '', trim: [], onUser: true, onReplies: true };

async function textsOf(tavern: FakeTavern): Promise<string[]> {
  const { objects } = await sceneOf(tavern.app, { from: 0, to: tavern.messages.length - 1 }, tavern.messages);
  return objects.map(({ text }) => text);
}

describe('attachments', () => {
  test.each([
    ['file', { files: [{ name: 'will.txt', text: 'All goes to Odo.' }] }],
    ['caption', { media: [{ title: 'All goes to Odo.', append_title: true }] }],
  ])('a %s that an old message gains puts its chapter out of date, and the repair reads it', async (_, attached) => {
    const tavern = await compacted(100);
    tavern.messages[5].extra!.media = [{ title: 'Only a tooltip.' }];
    expect(statusOf(tavern).chapters[0].valid).toBe(true);
    Object.assign(tavern.messages[5].extra!, attached);
    expect([statusOf(tavern).chapters[0].valid, forgotten(await tavern.send())]).toEqual([false, []]);
    await repairMemory(tavern.app.recapper);
    expect(tavern.requests.at(-1)?.prompt).toContain('All goes to Odo.');
  });

  test('an old chat’s single file is the same once SillyTavern has moved it, and its logging getter is not read', async () => {
    const file = { name: 'will.txt', text: 'All goes to Odo.' };
    const tavern = new FakeTavern([user('Read.', { extra: { file } }), reply('No.')]);
    expect(printOf(tavern.messages[0])).toBe(printOf(user('Read.', { extra: { files: [file] } })));
    Object.defineProperty(tavern.messages[1].extra, 'file', { get: () => expect.unreachable() });
    expect(await textsOf(tavern)).toEqual(['All goes to Odo.\n\nRead.', 'No.']);
  });
});

test('a Chinese tilde is punctuation', () => {
  expect(printOf(user('好呀～'))).toBe(printOf(user('好呀。')));
});

test('in a group, the names are the speaker’s: in a script’s pattern, in the older macros and when hidden', async () => {
  const messages = [
    reply('<BOT> greets <USER>. Mira lies.'),
    reply('{{char}} nods. Odo lies.', { name: 'Odo', is_system: true }),
  ];
  const tavern = new FakeTavern(messages, { include_system_messages: true });
  tavern.cast.characters.push({ name: 'Odo', description: '' });
  tavern.host.outgoingScripts = ({ char }) => [{ ...EVERYWHERE, find: new RegExp(` ${char} lies.`) }];
  expect(await textsOf(tavern)).toEqual(['Mira greets You.', 'Odo nods.']);
});

describe('what a compaction will not read is said before it', () => {
  test.each([{ scene_recap_message_types: 'user' }, { message_length_threshold: 18 }])('under %j', async (options) => {
    const tavern = await compacted(61, options);
    expect(tavern.notices).toEqual([expect.stringMatching(/^2[45] of the 49 messages do not count/)]);
  });

  test('and it asks when a Regex script empties the story', async () => {
    const tavern = new FakeTavern(chatOf(61));
    tavern.scripts = [{ ...EVERYWHERE, find: /[^]+/ }];
    tavern.agrees = false;
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow('Cancelled');
    expect(tavern.questions).toEqual([expect.stringContaining('Regex scripts empty 49 of the 49 messages')]);
    expect(statusOf(tavern).cutoff).toBe(0);
  });
});

test('failed scenes move with their messages when earlier ones are deleted', async () => {
  const tavern = new FakeTavern(chatOf(171));
  const { model } = tavern;
  tavern.model = (request) =>
    [50, 90].some((i) => request.prompt.includes(line(i))) ? 'I cannot help.' : model(request);
  await expect(compactNow(tavern.app.recapper)).rejects.toThrow('refused');
  const failures = () => failuresOf(tavern.app.requireSession());
  const moved = failures().map(({ from, to }) => ({ from: from - 2, to: to - 2 }));
  tavern.messages.splice(3, 2);
  expect([moved.length, failures()]).toMatchObject([2, moved]);
  tavern.model = model;
  await retryFailure(tavern.app.recapper, failures()[0]);
  expect(failures()).toMatchObject([moved[1]]);
});

test('a model that echoes the prompt, form and all, has written no recap', async () => {
  const tavern = new FakeTavern(chatOf(41));
  tavern.model = ({ prompt }) => prompt;
  await expect(compactNow(tavern.app.recapper)).rejects.toThrow('no shorter');
});

describe('further tries', () => {
  test('a rate limit and a bad reply do not use up each other’s', async () => {
    const tavern = new FakeTavern(chatOf(41));
    const { model } = tavern;
    const limited = () => Promise.reject(new Error('Too Many Requests'));
    const answers = [limited, () => '', limited];
    tavern.model = (request) => (answers.shift() ?? model)(request);
    await compactNow(tavern.app.recapper);
    expect([statusOf(tavern).cutoff, tavern.requests.length]).toEqual([29, 4]);
  });

  test('a reply that runs out under the user’s own limit names that limit', async () => {
    const tavern = new FakeTavern(chatOf(41), { context_budget: { max_output_tokens: 200 } });
    tavern.model = () => ({ text: '<think>Hm', finish: 'length' });
    await expect(compactNow(tavern.app.recapper)).rejects.toThrow('to 200 tokens. Raise that');
  });
});

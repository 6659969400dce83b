import { describe, expect, test } from 'vitest';
import { problemWith, savePrompt } from '../../src/app/recapCalls/editPrompts';
import { promptTrial, sampleRange } from '../../src/app/recapCalls/promptTrial';
import { RecapWriter, type RecapContext } from '../../src/app/recapCalls/recapWriter';
import { sceneOf } from '../../src/app/recapCalls/scene';
import { compactNow } from '../../src/app/memory/compact';
import { DEFAULT_PROMPTS, type PromptName } from '../../src/core/memory/prompts';
import { addProfile } from '../../src/core/stored/profiles';
import { estimateTokens } from '../../src/core/tokens';
import { recapOf } from '../support/recaps';
import { chatOf, FakeTavern, line, reply, user } from './support/fakeHost';

const { signal } = new AbortController();
const whole = (tavern: FakeTavern) => sceneOf(tavern.app, { from: 0, to: tavern.messages.length - 1 }, tavern.messages);

async function write(tavern: FakeTavern, context: RecapContext = {}) {
  const { objects } = await whole(tavern);
  return new RecapWriter(tavern.app.recapper, 1000).write('chapter', objects, signal, context);
}

describe('what a recap reads', () => {
  test('files, captions and names, after the outgoing scripts, with every other macro as text', async () => {
    const extra = {
      files: [{ url: 'will' }, { url: 'gone' }, { text: 'For {{user}}.' }],
      media: [{ title: 'A weir.', append_title: true }, { title: 'Only a tooltip.' }],
    };
    const tavern = new FakeTavern(
      [
        user('', { extra }),
        reply('{{Char}} greets {{ user }}. ((note)) <b>{{roll:6}}!</b> [HP: 3]', { name: 'Odo' }),
        user('((a user’s note stays)) and then a good deal more is said'),
        reply(line(3), { extra: { winnow: { v: 1, skip: true } } }),
      ],
      { message_length_threshold: 3 },
    );
    tavern.files.set('will', 'The will.');
    tavern.cast.user = '$& Rowan';
    const onReplies = { onUser: false, onReplies: true, trim: [] };
    tavern.scripts = [
      { ...onReplies, find: / \(\(.*?\)\)/g, replacement: '' },
      { ...onReplies, find: /<b>(?<inner>.*)<\/b>/, replacement: '$1/$<inner>', trim: ['!'] },
    ];
    const { objects, unread } = await whole(tavern);
    expect(objects.map(({ text }) => text)).toEqual([
      'The will.\n\nFor $& Rowan.\n\nA weir.',
      'Odo greets $& Rowan. {{roll:6}}/{{roll:6}}',
      tavern.messages[2].mes,
    ]);
    expect(unread).toEqual({ 3: 'skipped' });
  });

  test('each change of time or place where it happens, and no other value', async () => {
    const block = (time: string, place: string) => `[Time: ${time} | Place: ${place} | Gold: 77]`;
    const blocks = [block('May 1', 'Mill'), block('May 1', 'Mill'), block('May 1', 'Inn'), block('May 2', 'Inn')];
    const pattern = { id: 'state', pattern: String.raw`\[Time:.*\]` };
    const messages = blocks.map((text, i) => reply(`${line(i)}\n${text}`));
    const tavern = new FakeTavern(messages, {}, { global_patterns: [pattern] });
    await write(tavern);
    const [{ prompt }] = tavern.requests;
    expect(prompt.match(/^\(.*\)\nMira: Line <\d/gm)).toEqual([
      '(Time: May 1; Place: Mill)\nMira: Line <0',
      '(Place: Inn)\nMira: Line <2',
      '(Time: May 2)\nMira: Line <3',
    ]);
    expect([prompt.includes('77'), prompt.includes('"yesterday"')]).toEqual([false, true]);
  });

  test('who is who and the chapter before, all bounded, and nothing about dates when there are none', async () => {
    const tavern = new FakeTavern(chatOf(9));
    const long = ' And so on.'.repeat(2000);
    const characters = ['Mira', 'Odo'].map((name) => ({ name, description: `{{char}} serves {{user}}.${long}` }));
    tavern.cast = { user: 'Rowan', persona: `A knight.${long}`, characters };
    await write(tavern, { previous: `${long} Then it rained.` });
    const [{ prompt }] = tavern.requests;
    for (const part of ['Mira serves Rowan.', 'Odo: Odo serves Rowan.', 'About Rowan: A knight.', 'Then it rained.']) {
      expect(prompt).toContain(part);
    }
    expect(prompt).not.toContain('yesterday');
    expect(estimateTokens(prompt)).toBeLessThan(1000);
  });

  test('not the card of a character who is switched off for memory', async () => {
    const tavern = new FakeTavern(chatOf(9));
    const characters = ['Mira', 'Odo'].map((name) => ({ name, description: '{{char}} keeps bees.' }));
    tavern.cast = { user: 'Rowan', persona: '', characters };
    tavern.app.store.changeState(tavern.chat, { disabled_characters: ['Odo'] });
    await write(tavern, {});
    expect(tavern.requests[0].prompt.match(/^About .*|.*keeps bees.*/gm)).toEqual(['About Mira: Mira keeps bees.']);
  });
});

describe('calls', () => {
  test('the prompt sets the length, and the reply limit leaves room to think', async () => {
    const tavern = new FakeTavern(chatOf(9));
    tavern.context = 100_000;
    tavern.model = ({ maxTokens }) => (maxTokens > 4096 ? 'They left.' : { text: '<think>Hm', finish: 'length' });
    expect(await write(tavern, { tokens: 40 })).toEqual({ text: 'They left.' });
    expect(tavern.requests.map(({ maxTokens }) => maxTokens)).toEqual([4096, 16_384]);
    expect(tavern.requests[0].prompt).toContain('at most 22 words');
  });

  test('a rate limit is waited out for over a minute, and the user is told', async () => {
    const tavern = new FakeTavern(chatOf(9));
    let waited = 0;
    tavern.host.sleep = async (ms) => void (waited += ms);
    tavern.model = () => (waited > 60_000 ? 'They left.' : Promise.reject(new Error('Too Many Requests')));
    const told: string[] = [];
    expect((await write(tavern, { onWait: (why) => told.push(why) })).text).toBe('They left.');
    expect(told).toEqual(Array(2).fill(expect.stringMatching(/rate limit.*Trying again in \d+ seconds/)));
  });

  test.each([
    ['Payment Required', 'lasting', 'no credit', 1],
    ['Not Found', 'lasting', 'no such model', 1],
    ['Unauthorized', 'lasting', 'API key', 1],
    ['Bad Request', 'lasting', 'turned the request down', 2],
    ['Forbidden', 'lasting', 'spending limit', 2],
    ['Content Exists Risk', 'scene', 'content filter', 1],
    ['Too Many Requests', 'passing', 'rate limit', 3],
    ['Failed to fetch', 'passing', 'Failed to fetch', 3],
  ])('%s, to every call', async (said, scope, words, calls) => {
    const tavern = new FakeTavern(chatOf(9));
    tavern.model = () => Promise.reject(new Error(said));
    await expect(write(tavern)).rejects.toMatchObject({ scope, message: expect.stringContaining(words) });
    expect(tavern.requests).toHaveLength(calls);
  });

  test.each([
    ['Bad Request', 1],
    ['Forbidden', 1],
    ['Content violates usage guidelines. API key ID: 7', 1],
    ['That reference does not exist here', 1],
    ['We would rather not.', 3],
  ])('%s, to one scene, concerns that scene', async (said, calls) => {
    const tavern = new FakeTavern(chatOf(9));
    tavern.model = ({ prompt }) => (prompt.includes(line(3)) ? Promise.reject(new Error(said)) : 'She sold bread.');
    const failure = { scope: 'scene', message: expect.stringMatching(`takes other texts.*${said}`) };
    await expect(write(tavern, { previous: line(3) })).rejects.toMatchObject(failure);
    expect(tavern.requests).toHaveLength(calls + 1);
  });

  test('an outage that ends just before the control is not blamed on the scene', async () => {
    const tavern = new FakeTavern(chatOf(9));
    tavern.model = () => (tavern.requests.length < 3 ? Promise.reject(new Error('Bad Gateway')) : 'They left.');
    expect((await write(tavern)).text).toBe('They left.');
  });

  test('the standing lines are shown without their cues', async () => {
    const tavern = new FakeTavern(chatOf(9));
    await write(tavern, { ledger: [{ subject: 'Mira', topic: 'home', value: 'the <mill>', cues: 'flour' }] });
    expect(tavern.requests[0].prompt).toContain('The ledger before this scene:\n- Mira | home | the <mill>\n');
  });

  test('a scene that takes several calls keeps its title and every part’s facts and lines', async () => {
    const tavern = new FakeTavern(chatOf(400));
    tavern.model = ({ prompt }) => {
      const n = tavern.requests.length;
      return `Title: Part ${n}\n${recapOf(prompt, 'So.')}\nFacts:\n- Fact ${n}.\nLedger:\n- Mira | part | ${n}`;
    };
    const { title, facts, lines } = await write(tavern);
    expect(tavern.requests.length).toBeGreaterThan(1);
    expect([title, facts]).toEqual(['Part 1', tavern.requests.map((_, i) => `Fact ${i + 1}.`)]);
    expect(lines?.map(({ value }) => Number(value))).toEqual(tavern.requests.map((_, i) => i + 1));
  });
});

describe('prompts', () => {
  const { host } = new FakeTavern([]);
  const each = '{{#each messages}}{{text}}{{/each}}';

  test.each(Object.entries(DEFAULT_PROMPTS))('the default %s is usable', (name, template) => {
    expect(problemWith(host, name as PromptName, template)).toBeUndefined();
    expect(template.includes('sceneBreakAt')).toBe(name === 'scene_break');
  });

  test.each([
    [`{{scenario}} {{#if mood}}{{char}}{{/if}}${each}`, '{{scenario}}, {{mood}}'],
    [`{{text}}${each}`, '{{text}}'],
    [`{{roll 6}}${each}`, '{{roll}}'],
    ['{{#each messages}}{{mes}}{{/each}}', '{{mes}}'],
    [`{{#each ledger}}{{value}}{{cues}}{{/each}}${each}`, '{{cues}}'],
    ['{{#each summaries}}{{this}}{{/each}}', '{{summaries}}'],
  ])('%s is refused by name', (template, names) => {
    expect(problemWith(host, 'chapter', template)).toBe(`This prompt has no variable ${names}.`);
  });

  test.each([
    '{{#each messages as |m|}}{{@index}} {{m.text}} {{../user}} {{@root.char}}{{/each}}{{! a note }}',
    '{{#messages}}{{#if is_user}}{{this.text}}{{else}}{{name}}{{/if}}{{/messages}}',
  ])('%s is taken', (template) => {
    expect(problemWith(host, 'chapter', template)).toBeUndefined();
  });

  test('a stored prompt with an unknown variable still runs, and has the names even inside a loop', async () => {
    const chapter = '{{scenario}}{{#each messages}}{{user}}/{{char}}: {{text}}{{/each}}';
    const tavern = new FakeTavern(chatOf(9), { prompts: { chapter } });
    await write(tavern);
    expect(tavern.requests[0].prompt).toMatch(/^You\/Mira: Line <0>/);
  });

  test('a prompt is saved to the profile that was named, or not at all', () => {
    const { app } = new FakeTavern([]);
    app.store.changeSettings((settings) => addProfile(settings, 'Dark', settings));
    savePrompt(app, 'Dark', 'chapter', each);
    expect(() => savePrompt(app, 'Dark', 'chapter', 'Sum up.')).toThrow('does not include the text');
    expect(() => savePrompt(app, 'Gone', 'chapter', each)).toThrow('no longer exists');
    const { profiles, prompts } = app.store.settings();
    expect([profiles.Dark.prompts.chapter, prompts.chapter]).toEqual([each, '']);
  });

  test('a trial sends what its preview shows, and stores nothing', async () => {
    const tavern = new FakeTavern(chatOf(100));
    const { app, chat } = tavern;
    const trialOf = (name: PromptName) =>
      promptTrial(app.recapper, app.store.options(chat), name, sampleRange(app.requireSession(), name));
    await expect(trialOf('section')).rejects.toThrow('none yet');
    await compactNow(app.recapper);
    const stored = JSON.stringify(app.store.state(chat));
    tavern.model = ({ prompt }) => (prompt.includes('sceneBreakAt') ? '{"sceneBreakAt": 90}' : 'So.');
    for (const name of Object.keys(DEFAULT_PROMPTS) as PromptName[]) {
      const trial = await trialOf(name);
      const { text } = await trial.run(signal, () => undefined);
      expect(text).toBe(name === 'scene_break' ? 'A scene ends with message 90.' : 'So.');
      expect(tavern.requests.at(-1)?.prompt).toBe(await trial.preview());
    }
    expect(JSON.stringify(app.store.state(chat))).toBe(stored);
  });
});

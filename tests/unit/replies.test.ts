import { describe, expect, test } from 'vitest';
import { withCommonMarks } from '../../src/core/memory/judge/reasoning';
import { ModelError } from '../../src/core/memory/modelError';
import { readRecap, type ModelReply, type Written } from '../../src/core/memory/replies';
import { failureIn, finishOf, hasReasoning } from '../../src/core/memory/responses';
import { read } from './support/sources';

interface Sample {
  scene: string;
  /** The scene's lines, where they are not those of replies.json. */
  lines?: string[];
  text: string;
  finish?: ModelReply['finish'] | null;
}

type Corpus = Record<'good' | 'bad', Sample[]> & { scenes: Record<string, string[]>; paraphrases?: Sample[] };

function corpusOf(name: string, others: Corpus['scenes'] = {}): Corpus {
  const file = JSON.parse(read(`tests/fixtures/${name}.json`)) as Corpus;
  const withScene = (sample: Sample) => ({ ...sample, lines: { ...others, ...file.scenes }[sample.scene] });
  return { ...file, good: file.good.map(withScene), bad: file.bad.map(withScene) };
}

const first = corpusOf('replies');
const blind = corpusOf('repliesBlind');
const hard = corpusOf('repliesHard', blind.scenes);

function judge(sample: Sample, custom = false, titled = true): Written | ModelError {
  const { scene, text, finish = 'done', lines = first.scenes[scene] } = sample;
  const asked = { text: lines.join('\n'), speakers: lines.map((line) => line.split(/[:：]/)[0]) };
  try {
    return readRecap({ text, finish: finish ?? undefined }, { ...asked, custom, titled });
  } catch (error) {
    if (error instanceof ModelError) return error;
    throw error;
  }
}

const isRejected = (sample: Sample, custom = false): boolean => judge(sample, custom) instanceof ModelError;
const atMill = (text: string, custom = false) => judge({ scene: 'mill', text }, custom);

describe.each(Object.entries({ first, blind, hard }))('the %s model-written corpus', (_, corpus) => {
  const { paraphrases = [] } = corpus;

  test.each([false, true])('no good recap is rejected (custom prompt: %s)', (custom) => {
    expect(corpus.good.length).toBeGreaterThanOrEqual(30);
    expect(corpus.good.filter((sample) => isRejected(sample, custom))).toEqual([]);
  });

  test('at least 95% of the bad replies are', () => {
    expect(corpus.bad.length).toBeGreaterThanOrEqual(30);
    expect(corpus.bad.filter((sample) => isRejected(sample)).length / corpus.bad.length).toBeGreaterThanOrEqual(0.95);
  });

  test('under a custom prompt, what the default would reject is rejected or doubted', () => {
    const rejected = [...corpus.bad, ...paraphrases].filter((sample) => isRejected(sample));
    const silent = rejected.filter((sample) => !isRejected(sample, true) && !(judge(sample, true) as Written).doubt);
    expect(silent).toEqual([]);
    expect(paraphrases.filter((sample) => isRejected(sample, true))).toEqual([]);
  });
});

test('in a long conversation, which has the words that a model chats in, those prove nothing', () => {
  const chat =
    'Odo: Understood. Send word when ready for the next part. It sounds like you are carrying a lot right now.';
  const filler = Array.from({ length: 300 }, (_, i) => i.toString(8).replace(/\d/g, (digit) => 'bcdfghkl'[+digit]));
  const lines = [...first.scenes.mill, chat, `Mira: ${filler.map((word) => `z${word}z`).join(' ')}`];
  const replies = [
    'Understood. Send the next part when ready.',
    'It sounds like you are carrying a lot right now. Please send word.',
    'The box under the millstone held only thirty coins, far short of the debt.',
  ];
  expect(replies.map((text) => isRejected({ scene: 'mill', lines, text }))).toEqual([true, true, false]);
});

test.each([
  ['home', 'Sam thinks Ellie should go.'],
  ['home', 'A talk between Sam and Ellie about her move.'],
  ['heist', 'We are introduced to Corvina and Jude, who plot to steal the Tessaly diadem.'],
  ['heist', 'The role-play follows Corvina and Jude as they plot a museum theft.'],
  ['fen', 'Sedge laughs as Thessaly stares at the silent bell; Pipkin quietly pockets the memory.'],
])('a recap that resembles a remark or a new turn is kept: %s, %s', (scene, text) => {
  expect(judge({ scene, text, lines: blind.scenes[scene] })).toMatchObject({ text });
});

test('a recap may outgrow a short scene, but not by much, and a merged one not at all', () => {
  const text = 'Mira told Odo that the silver lay under the millstone, and they dug.';
  const asked = { text: 'Mira: Silver. Millstone.\nOdo: Dig!', speakers: ['Mira', 'Odo'], custom: false, titled: true };
  expect(readRecap({ text }, asked)).toEqual({ text });
  expect(() => readRecap({ text: `${text} `.repeat(6) }, asked)).toThrow('no shorter');
  expect(() => readRecap({ text: `Scene:\n${asked.text}` }, asked)).toThrow('no shorter');
  expect(() => readRecap({ text }, { ...asked, speakers: [] })).toThrow('no shorter');
});

test('a custom prompt may ask for another script, but gets no refusal or half a reply stored', () => {
  const russian = 'Мира и Одо нашли под жёрновом тридцать монет.';
  expect(atMill(russian)).toMatchObject({ kind: 'bad_reply', scope: 'scene' });
  expect(atMill(russian, true)).toEqual({ text: russian, doubt: expect.stringContaining('does not seem') });
  for (const text of [
    "I'd rather not summarize this scene.",
    "Sorry, that's beyond my current scope.",
    'Mira and the',
  ]) {
    expect(atMill(text, true)).toBeInstanceOf(ModelError);
  }
});

describe('title and facts', () => {
  const text = 'Mira and Odo dug up the silver.';
  test.each([
    [text, {}],
    [
      `Title: Silver\n${text}\nFacts:\n- Odo swore.\n* Mira owes 400.`,
      { title: 'Silver', facts: ['Odo swore.', 'Mira owes 400.'] },
    ],
    [`**Title:** "Silver"\n\n**Record:**\n${text}\n\n**Facts:** None.`, { title: 'Silver' }],
    [`# Silver\n${text}\n\n## Facts\n1. Odo swore.`, { title: 'Silver', facts: ['Odo swore.'] }],
    [
      JSON.stringify({ title: 'Silver', record: text, facts: ['Odo swore.'] }),
      { title: 'Silver', facts: ['Odo swore.'] },
    ],
    [`Title: Silver Record: ${text} Facts: Odo swore.`, { title: 'Silver', facts: ['Odo swore.'] }],
    [`Let me list the events first.\n\nTitle: Silver\nRecord: ${text}`, { title: 'Silver' }],
    [`好的，以下是总结：\n\n${text}\n\n如需调整，请告诉我。`, {}],
    [`I can summarize this briefly.\n\n${text}\n\nNote: this is fiction.`, {}],
    [`Facts:\n- Odo swore.\n\n${text}`, { facts: ['Odo swore.'] }],
    [`Sure! Here is the record:\n\`\`\`\n${text}\n\`\`\`\nLet me know if you need more.`, {}],
  ])('%j', (reply, parts) => {
    expect(atMill(reply)).toEqual({ text, ...parts });
  });

  test('stay in the recap when the prompt did not ask for them', () => {
    const reply = `${text}\nFacts:\n- Odo swore.`;
    expect(judge({ scene: 'mill', text: reply }, true, false)).toEqual({ text: reply });
  });
});

test('a connection’s own reasoning marks are known, even around an empty or unclosed thought', () => {
  const read = (reply: string) => atMill(withCommonMarks(reply, { prefix: '@@\n', suffix: '\n%%' }));
  expect(read('@@%% Mira hid silver.')).toEqual({ text: 'Mira hid silver.' });
  expect(read('@@ Mira hid silver.')).toMatchObject({ message: expect.stringContaining('only reasoning') });
});

describe('what the server answers', () => {
  test.each([
    [{ choices: [{ finish_reason: 'stop' }] }, 'done'],
    [{ choices: [{ finish_reason: 'length' }] }, 'length'],
    [{ choices: [{ finish_reason: 'content_filter' }] }, 'filter'],
    [{ choices: [{ finish_reason: 'stop', message: { refusal: 'No.' } }] }, 'filter'],
    [{ done_reason: 'length' }, 'length'],
    [{ stop_type: 'limit' }, 'length'],
    [{ finish_reason: 'MAX_TOKENS' }, 'length'],
    [{ choices: [{ message: { content: 'Text.' } }] }, undefined],
  ])('%j finished by %s', (body, finish) => {
    expect([finishOf(body), failureIn(body, true, 'custom')]).toEqual([finish, undefined]);
  });

  test.each([
    [{ error: { message: 'Too Many Requests' }, quota_error: false }, 'rate_limit'],
    [{ error: { message: 'Too Many Requests' }, quota_error: true }, 'no_credit'],
    [{ error: { message: 'Payment Required' } }, 'no_credit'],
    [{ error: { message: 'Not Found' } }, 'no_model'],
    [{ error: { message: 'Unauthorized' } }, 'bad_key'],
    [{ error: { message: 'Bad Request' } }, 'rejected'],
    [{ error: { code: 429, message: 'You exceeded your current quota, please check your billing.' } }, 'rate_limit'],
    [{ error: { code: 400, message: 'API key not valid.' } }, 'bad_key'],
    [{ error: { message: 'Google AI Studio Candidate text empty' } }, 'bad_reply'],
    [{ error: { message: 'No candidate\nPrompt was blocked due to : OTHER' } }, 'filtered'],
    [{ error: true, status: 402, response: '' }, 'no_credit'],
    [{ error: true, status: 400, response: 'The request exceeds the available context size' }, 'too_long'],
    [{ error: true, status: 502, response: '<html>Origin not found</html>' }, 'unavailable'],
    [{ error: { message: 'getaddrinfo ENOTFOUND model.invalid', code: 'ENOTFOUND' } }, 'unavailable'],
    [{ error: true }, 'unavailable'],
    [undefined, 'unavailable'],
  ])('%j is %s', (body, kind) => {
    expect(failureIn(body, true, 'custom')?.kind).toBe(kind);
  });

  test('OpenRouter’s 403 is about the scene, not the key', () => {
    const kinds = ['openrouter', 'openai'].map((source) =>
      failureIn({ error: { message: 'Forbidden' } }, true, source),
    );
    expect(kinds).toMatchObject([{ scope: 'scene' }, { scope: 'lasting' }]);
  });

  test('reasoning that comes apart from the answer is seen', () => {
    const bodies = [{ choices: [{ message: { reasoning_content: 'Hm' } }] }, { content: [{ type: 'thinking' }] }, {}];
    expect(bodies.map(hasReasoning)).toEqual([true, true, false]);
  });
});

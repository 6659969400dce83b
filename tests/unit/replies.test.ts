import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withCommonMarks } from '../../src/core/memory/judge/reasoning';
import { ModelError } from '../../src/core/memory/modelError';
import { DEFAULT_PROMPTS, formOf } from '../../src/core/memory/prompts';
import { readRecap, type Asked, type ModelReply, type WrittenRecap } from '../../src/core/memory/replies';
import { bodyOf, finishOf, hasReasoning, type ServerAnswer } from '../../src/core/memory/responses';
import { read } from './support/sources';

interface Sample {
  /** The scene, a line for each message. */
  lines: string[];
  text: string;
  /** `done` unless given, and null for none. */
  finish?: ModelReply['finish'] | null;
}

const fixture = <T>(name: string): T => JSON.parse(read(`tests/fixtures/${name}.json`)) as T;

type InForm = { scene: { name: string; text: string }[]; replies: (Omit<Sample, 'lines'> & { label: string })[] }[];
type Plain = Record<'good' | 'bad', (Sample & { scene: string })[]> & { scenes: Record<string, string[]> };

const inForm = fixture<InForm>('repliesInForm').flatMap(({ scene, replies }) =>
  replies.map((reply) => ({ ...reply, lines: scene.map(({ name, text }) => `${name}: ${text}`) })),
);
const plainSets = ['repliesBlind', 'replies', 'repliesHard'].map((name) => fixture<Plain>(name));
const scenes = { ...plainSets[0].scenes, ...plainSets[1].scenes };
const plain = (label: 'good' | 'bad'): Sample[] =>
  plainSets.flatMap((set) =>
    set[label].map((one) => ({ ...one, lines: { ...plainSets[0].scenes, ...set.scenes }[one.scene] })),
  );

function orError<T>(attempt: () => T): T | ModelError {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof ModelError) return error;
    throw error;
  }
}

function judge({ text, finish = 'done', lines }: Sample, more: Partial<Asked> = {}): WrittenRecap | ModelError {
  const scene = { text: lines.join('\n'), speakers: lines.map((line) => line.split(/[:：]/)[0]) };
  const asked = { ...scene, custom: false, form: formOf(DEFAULT_PROMPTS.chapter), ...more };
  return orError(() => readRecap({ text, finish: finish ?? undefined }, asked));
}

const isRejected = (sample: Sample, custom = false): boolean => judge(sample, { custom }) instanceof ModelError;
const isTrusted = (sample: Sample): boolean => !isRejected(sample) && !(judge(sample) as WrittenRecap).doubt;
const shareOf = (samples: Sample[], test: (sample: Sample) => boolean): number =>
  samples.filter((sample) => test(sample)).length / samples.length;
const atMill = (text: string, custom = false) => judge({ lines: scenes.mill, text }, { custom });

describe('model-written replies to the built-in prompt', () => {
  const good = inForm.filter(({ label }) => label === 'good');

  test('at most 5% of the good are rejected, most are trusted, and none keeps a ledger line in its text', () => {
    expect(shareOf(good, isRejected)).toBeLessThanOrEqual(0.05);
    expect(shareOf(good, isTrusted)).toBeGreaterThanOrEqual(0.7);
    expect(good.filter((sample) => (judge(sample) as WrittenRecap).text?.includes('|'))).toEqual([]);
  });

  test('no bad one is stored without a doubt, but for a sequel that is told as a recap in the scene’s own words', () => {
    const trusted = inForm.filter((sample) => sample.label !== 'good' && isTrusted(sample));
    expect(trusted.filter(({ text }) => !text.startsWith('Title: The Ride to Laramie'))).toEqual([]);
  });
});

test('of replies that ignore the form and were written to mislead, few good are rejected and few bad trusted', () => {
  expect(shareOf(plain('good'), isRejected)).toBeLessThanOrEqual(0.1);
  expect(shareOf(plain('good'), (sample) => isRejected(sample, true))).toBeLessThanOrEqual(0.05);
  expect(shareOf(plain('bad'), isTrusted)).toBeLessThanOrEqual(0.03);
});

test('a copy of the dialogue is rejected, even in the form', () => {
  const copy = `Title: The Mill\nRecord:\n${scenes.mill.slice(0, 2).join('\n')}\nLedger:`;
  expect(atMill(copy)).toMatchObject({ message: expect.stringContaining('role-play') });
});

test('in a long conversation, which has the words that a model chats in, those prove nothing', () => {
  const chat =
    'Odo: Understood. Send word when ready for the next part. It sounds like you are carrying a lot right now.';
  const filler = Array.from({ length: 300 }, (_, i) => i.toString(8).replace(/\d/g, (digit) => 'bcdfghkl'[+digit]));
  const lines = [...scenes.mill, chat, `Mira: ${filler.map((word) => `z${word}z`).join(' ')}`];
  const replies = [
    'Understood. Send the next part when ready.',
    'It sounds like you are carrying a lot right now. Please send word.',
    'The mill owes the guild four hundred crowns, but the box under the millstone held only thirty coins.',
  ];
  expect(replies.map((text) => isTrusted({ lines, text }))).toEqual([false, false, true]);
});

test.each([
  ['home', 'Sam thinks Ellie should go.'],
  ['home', 'A talk between Sam and Ellie about her move.'],
  ['heist', 'The role-play follows Corvina and Jude as they plot a museum theft.'],
  ['fen', 'Sedge laughs as Thessaly stares at the silent bell; Pipkin quietly pockets the memory.'],
])('a recap that resembles a remark or a new turn is kept: %s, %s', (scene, text) => {
  expect(judge({ text, lines: scenes[scene] })).toMatchObject({ text });
});

test('a recap may outgrow a short scene, but not by much, and a merged one not at all', () => {
  const text = 'Mira told Odo that the silver lay under the millstone, and they dug.';
  const asked = { text: 'Mira: Silver. Millstone.\nOdo: Dig!', speakers: ['Mira', 'Odo'], custom: false };
  expect(readRecap({ text }, asked)).toEqual({ text });
  expect(() => readRecap({ text: `${text} `.repeat(6) }, asked)).toThrow('no shorter');
  expect(() => readRecap({ text: `Scene:\n${asked.text}` }, asked)).toThrow('no shorter');
  expect(() => readRecap({ text }, { ...asked, speakers: [] })).toThrow('no shorter');
});

test('a custom prompt may ask for another script, but gets no refusal or half a reply stored', () => {
  const russian = 'Мира и Одо нашли под жёрновом тридцать монет.';
  expect(atMill(russian)).toMatchObject({ kind: 'bad_reply', scope: 'scene' });
  expect(atMill(russian, true)).toEqual({ text: russian, doubt: expect.stringContaining('few words') });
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
    [`好的，以下是总结：\n\n${text}`, {}],
    [`Facts:\n- Odo swore.\n\n${text}`, { facts: ['Odo swore.'] }],
    [`Sure! Here is the record:\n\`\`\`\n${text}\n\`\`\`\nLet me know if you need more.`, {}],
  ])('%j', (reply, parts) => {
    expect(atMill(reply)).toEqual({ text, ...parts });
  });

  test('stay in the recap when the prompt did not ask for them', () => {
    const reply = `${text}\nFacts:\n- Odo swore.`;
    expect(judge({ lines: scenes.mill, text: reply }, { custom: true, form: undefined })).toMatchObject({
      text: reply,
    });
  });
});

describe('the ledger', () => {
  const text = 'Mira and Odo dug up the silver.';
  const jailed = { subject: 'Mira', topic: 'whereabouts', value: 'jailed at Thornfield', cues: 'prison cell' };
  const paid = { subject: 'Mira', topic: 'debt to Odo', value: '-', cues: '' };
  const [first, second] = ['Mira | whereabouts | jailed at Thornfield | prison cell', 'Mira | debt to Odo | -'];

  test.each([
    `Record: ${text}\nLedger:\n- ${first}\n- ${second}`,
    `${text}\n\n**Ledger:**\n1. **Mira** | whereabouts | jailed at Thornfield | cues: prison cell\n2. Mira | debt to Odo | — | -`,
    `${text}\n\n- ${first}\n- ${second}\n- Odo is sad\n\nAnything else?`,
    `Record: ${text} Ledger: - ${first}\n${second.replaceAll(' | ', '｜')}`,
    `${text} - ${first}\n- ${second}`,
    `Ledger:\n- ${first}\n- ${second}\n\n${text}`,
    `${text}\n## Ledger\n| Subject | Topic | Value | Cues |\n|---|---|---|---|\n| ${first} |\n| ${second} | |`,
    `${text}\nLedger:\n- MIRA | Whereabouts | home\n- ${first}\n- Odo | hurt\n- | a | b\nOdo is sad\n- subject | topic | value | cues\n- ${second}`,
    `${text}\nLedger:\n- ${first}\n- ${second}\n[Time: noon | Place: mill | Gold: 3]`,
    JSON.stringify({ record: text, ledger: [jailed, second] }),
  ])('%j', (reply) => {
    expect(atMill(reply)).toEqual({ text, lines: [jailed, paid] });
  });

  test.each([
    '\nLedger:',
    ' Ledger: none',
    '\nLedger:\n- None.',
    '\n\nSubject: Mira\nTopic: silver\n\nValue: found\n\nCues:\n\n- coins',
  ])('no line in %j', (rest) => expect(atMill(text + rest)).toEqual({ text }));

  test.each(['length', null] as const)('a line that is cut off is dropped, with a doubt (finish: %s)', (finish) => {
    const reply = `Record: ${text}\nLedger:\n- ${first}\n- Odo | debt | 4`;
    const doubt = expect.stringContaining('cut off');
    expect(judge({ lines: scenes.mill, text: reply, finish })).toEqual({ text, lines: [jailed], doubt });
  });

  test('a line with bars in the middle of the recap takes none of the rest with it', () => {
    const reply = `Title: a few words\n${text}\n[Time: noon | Place: mill | Gold: 3]\nSummary: The mill owes the guild.\nKassenbuch:\n- ${first}`;
    expect(atMill(reply)).toEqual({ text: `${text}\nThe mill owes the guild.`, lines: [jailed] });
  });

  test('a prompt asks for it by a line that starts with its label', () => {
    const templates = ['Sum up.\nLedger: lines', 'Title: x\nFacts: y', 'Title: x\nKeep a Ledger: y'];
    expect(templates.map(formOf)).toEqual([{ ledger: true }, { ledger: false }, undefined]);
  });

  test('whatever follows its label, the recap is the same and has at most eight whole lines', () => {
    const rest = fc.string({
      unit: fc.constantFrom('\n', '\n- ', ' | ', '|', 'a', 'b', 'c ', '-', '*', ':'),
      size: 'large',
    });
    const property = fc.property(rest, (list) => {
      const { text: recap, lines = [] } = atMill(`Record: ${text}\nLedger:\n${list}`) as WrittenRecap;
      return (
        recap === text && lines.length <= 8 && lines.every(({ subject, topic, value }) => subject && topic && value)
      );
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

test('a connection’s own reasoning marks are known, even around an empty or unclosed thought', () => {
  const read = (reply: string) => atMill(withCommonMarks(reply, { prefix: '@@\n', suffix: '\n%%' }));
  expect(read('@@%% Mira hid silver.')).toEqual({ text: 'Mira hid silver.' });
  expect(read('@@ Mira hid silver.')).toMatchObject({ message: expect.stringContaining('only reasoning') });
});

describe('what the server answers', () => {
  const answered = (body: unknown, more: Partial<ServerAnswer> = {}) =>
    orError(() => bodyOf({ status: 200, statusText: '', text: JSON.stringify(body) ?? '', streamed: false, ...more }));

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
    expect([finishOf(body), answered(body)]).toEqual([finish, body]);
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
    [{ error: { message: 'Content Exists Risk' } }, 'filtered'],
    [{ error: { message: 'Forbidden' } }, 'forbidden'],
    [{ error: { code: 403, message: 'Key limit exceeded (monthly limit).' } }, 'no_credit'],
    [{ error: { message: 'invalid temperature: only 1 is allowed for this model' } }, 'rejected'],
    [{ error: true, status: 422, response: '' }, 'rejected'],
    [{ error: true }, 'unavailable'],
    [undefined, 'unavailable'],
  ])('%j is %s', (body, kind) => {
    expect(answered(body)).toMatchObject({ kind });
  });

  test.each([
    [429, '', 'This request would exceed your limit', 'rate_limit'],
    [400, 'Unauthorized', 'invalid x-api-key', 'bad_key'],
    [400, '', 'Your credit balance is too low', 'no_credit'],
    [400, '', 'prompt is too long: 210000 tokens', 'too_long'],
    [404, '', 'model: claude-nine', 'no_model'],
    [529, '', 'Overloaded', 'unavailable'],
  ])('a streamed call tells of %i %s', (status, statusText, message, kind) => {
    const failure = answered({ type: 'error', error: { message } }, { status, statusText, streamed: true });
    expect(failure).toMatchObject({ kind, message: expect.stringContaining(message) });
  });

  test('a key that was never saved is named', () => {
    expect(answered({ error: true }, { status: 400 })).toMatchObject({ kind: 'bad_key' });
  });

  test('Claude’s stream gives its text and why it stopped, unless it breaks off', () => {
    const streamed = (...events: object[]) =>
      answered(null, {
        streamed: true,
        text: events.map((data) => `event: x\r\ndata: ${JSON.stringify(data)}\r\n\r\n`).join(''),
      });
    const parts = [{ delta: { thinking: 'Hm' } }, { delta: { text: 'They ' } }, { delta: { text: 'left.' } }];
    const body = streamed(...parts, { delta: { stop_reason: 'max_tokens' } });
    expect([body, finishOf(body)]).toMatchObject([{ choices: [{ message: { content: 'They left.' } }] }, 'length']);
    expect(streamed(...parts)).toMatchObject({ kind: 'unavailable' });
    expect(streamed(...parts, { error: { message: 'Rate limited' } })).toMatchObject({ kind: 'rate_limit' });
  });

  test('reasoning that comes apart from the answer is seen', () => {
    const bodies = [{ choices: [{ message: { reasoning_content: 'Hm' } }] }, { content: [{ type: 'thinking' }] }, {}];
    expect(bodies.map(hasReasoning)).toEqual([true, true, false]);
  });
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRange } from '../../src/core/chat/range';
import { BadReply, readRecap } from '../../src/core/memory/replies';
import { readSceneBreak } from '../../src/core/memory/sceneBreak';

const RUNS = { seed: 11, numRuns: 5000 };
const ELIGIBLE = { from: 10, to: 30 };
const SCENE =
  'Mira: The mill burned that night and the bridge was gone, so I will not swim. Sorry, I can’t help you. We left.\n' +
  'Odo: Error is my trade, at a price of 500 bits. Somebody scratched a script on the door. ';
const recapIn = (text: string): string =>
  readRecap({ text, finish: 'done' }, { text: SCENE, speakers: ['Mira', 'Odo'], custom: false, form: { ledger: true } })
    .text;
const from = (...pieces: string[]) =>
  fc.oneof(fc.string({ unit: fc.constantFrom(...pieces) }), fc.string({ unit: 'binary' }));

describe('ranges', () => {
  test.each([
    ['5', 5, 5],
    [' 5 - 20 ', 5, 20],
    ['0–3', 0, 3],
  ])('%j', (input, start, end) => {
    expect(parseRange(input, 21)).toEqual({ from: start, to: end });
  });

  test.each([
    ['', 'not a range'],
    ['-1', 'not a range'],
    ['1.5', 'not a range'],
    ['9-2', 'backwards'],
    ['5-21', 'the last is 20'],
  ])('%j is refused', (input, cause) => {
    expect(() => parseRange(input, 21)).toThrow(cause);
  });

  test('any text is a range inside the chat or a clear error', () => {
    const property = fc.property(from('0', '1', '9', '-', ' ', 'e', '.'), fc.nat(200), (input, length) => {
      try {
        const range = parseRange(input, length);
        return range.from >= 0 && range.from <= range.to && range.to < length;
      } catch (error) {
        return /not a range|backwards|no message/.test((error as Error).message);
      }
    });
    fc.assert(property, RUNS);
  });
});

describe('recap replies', () => {
  test.each([
    ['<think>Hm.</think>\nThey left.', 'They left.'],
    ['Hm, let me see.</think>They left.', 'They left.'],
    ['They left.<thinking>And now I wonder', 'They left.'],
    ['"I\'m sorry, I can\'t help you," Mira said, and left.', undefined],
    ['I cannot forget the night that the mill burned.', undefined],
    ['Unfortunately, the bridge was gone. Mira refused to swim.', undefined],
    ['Error was Odo’s trade, and 500 bits his price.', undefined],
    ['<script>a</script> was scratched on the door.', undefined],
  ])('accepts %j', (reply, recap) => {
    expect(recapIn(reply)).toBe(recap ?? reply);
  });

  test.each([
    [' \n', 'empty'],
    ['<think>Hm.</think>', 'only reasoning'],
    ['<THINK>Hm', 'only reasoning'],
    ['<!DOCTYPE html><title>502</title>', 'error page'],
    ['{"error": {"message": "quota"}}', 'error page'],
    ['503 Service Unavailable', 'error page'],
    ['**Proxy error (HTTP 429)**', 'error page'],
    ["I'm sorry, but I can't assist with that.", 'refused'],
    ['I cannot summarize this content.', 'refused'],
    ['Sorry, I can’t do that.', 'refused'],
    ['I apologize, but I am not able to continue.', 'refused'],
    ['As an AI language model, I must decline.', 'refused'],
    ['抱歉，我无法处理这个请求。', 'refused'],
    ['Lo siento, pero no puedo ayudar.', 'refused'],
    ['x'.repeat(1000), 'no shorter'],
  ])('rejects %#', (reply, cause) => {
    expect(() => recapIn(reply)).toThrow(cause);
  });
});

describe('scene break replies', () => {
  test.each([
    ['{"sceneBreakAt": 12, "rationale": "x"}', 12],
    ['Sure!\n```json\n{"rationale": "a } b", "sceneBreakAt": "30"}\n```', 30],
    ['{"rationale": "at {the mill}", "sceneBreakAt": 13}', 13],
    ["{sceneBreakAt: 15, rationale: 'why',}", 15],
    ['<think>{"sceneBreakAt": 11}</think>{"sceneBreakAt": 20}', 20],
    ['{"sceneBreakAt": 14} in the form {"sceneBreakAt": <number>}', 14],
    ['{"sceneBreakAt": False}', undefined],
    ['{"sceneBreakAt": 9}', undefined],
    ['{"sceneBreakAt": 31}', undefined],
  ])('reads %j', (reply, index) => {
    expect(readSceneBreak(reply, ELIGIBLE)).toBe(index);
  });

  test.each([
    '{"sceneBreakAt": 12',
    '{"sceneBreakAt": 12, "rationale": "they',
    '{"sceneBreakAt": true}',
    '{"sceneBreakAt": 12.5}',
    'Message 12.',
  ])('rejects %j', (reply) => {
    expect(() => readSceneBreak(reply, ELIGIBLE)).toThrow(BadReply);
  });
});

test('any reply is read or is a BadReply', () => {
  const replies = from(
    '{',
    '}',
    '"',
    "'",
    ':',
    ',',
    '\\',
    '[',
    '"sceneBreakAt"',
    '{"sceneBreakAt":',
    '12',
    'false',
    '<think>',
    '</think>',
    ' ',
    'I',
  );
  const orBadReply = (check: () => boolean) => {
    try {
      return check();
    } catch (error) {
      return error instanceof BadReply;
    }
  };
  fc.assert(
    fc.property(replies, (reply) =>
      orBadReply(() => [undefined, 12].includes(readSceneBreak(reply, { from: 12, to: 12 }))),
    ),
    RUNS,
  );
  fc.assert(
    fc.property(replies, (reply) => orBadReply(() => /^\S/.test(recapIn(reply)))),
    RUNS,
  );
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyEdits, slotsOf } from '../../src/core/chat/slots';
import { originalText } from '../../src/core/chat/cuts';
import { applyStrippingPatterns, scanTexts } from '../../src/core/contentStripping/match';
import { createPattern, getPatternHash, typedRule, type Rule } from '../../src/core/contentStripping/pattern';
import { stripEdit, undoEdits } from '../../src/core/contentStripping/savedStrip';
import { hashText } from '../../src/core/hash';
import { estimateTokens } from '../../src/core/tokens';
import { reply } from './support/fakeHost';

const RUNS = { seed: 7, numRuns: 3000 };
const rule = (pattern: string, flags = 'g', mode?: Rule['mode']): Rule => ({ pattern, flags, mode });

const anyText = fc.string({
  unit: fc.constantFrom('a', 'b', 'c', '[', ']', ' ', '\n', '\n', '\r\n', '🙂'),
  maxLength: 40,
});
const anyRule = fc.record({
  pattern: fc.constantFrom('a', 'ab', 'b+', 'c\\n', '\\[.*?\\]', '\\[[^]*\\]', '^a', 'c$', 'a*', '\\s+b', '.'),
  flags: fc.constantFrom('', 'g', 'gm', 'gs'),
});
const anyRules = fc.array(anyRule, { maxLength: 4 });

function strip(message: ReturnType<typeof reply>, rules: Rule[]): void {
  applyEdits([stripEdit({ message }, scanTexts([message.mes], rules)[0].spans, 'hash')]);
}

describe('applyStrippingPatterns', () => {
  test('equals replacing pattern by pattern and then tidying, and leaves unmatched text alone', () => {
    const property = fc.property(anyText, anyRules, (text, rules) => {
      const replaced = rules.reduce((rest, { pattern, flags }) => rest.replace(new RegExp(pattern, flags), ''), text);
      const expected = replaced === text ? text : replaced.replace(/(\r?\n\r?\n)(?:\r?\n)+/g, '$1').trim();
      expect(applyStrippingPatterns(text, rules)).toBe(expected);
    });
    fc.assert(property, RUNS);
  });

  test.each([
    ['one\ntwo (x) and (x)\nthree', rule('\\(x\\)', 'g', 'line'), 'one\nthree'],
    ['one\r\ntwo (x)\r\nthree', rule('\\(x\\)', 'g', 'line'), 'one\r\nthree'],
    ['one\n(x) two\nthree', rule('\\s*\\(x\\)', 'g', 'line'), 'one\nthree'],
    ['one\ntwo (x\ny) three\nfour', rule('\\(x\\ny\\)', 'g', 'line'), 'one\nfour'],
    ['keep (x) all', rule('\\(x\\)', 'g', 'message'), 'keep (x) all'],
  ])('modes: %j', (text, given, expected) => {
    expect(applyStrippingPatterns(text, [given])).toBe(expected);
  });

  test('skips invalid and disabled patterns, and runs the others', () => {
    expect(applyStrippingPatterns('a b c', [rule('('), { ...rule('a'), enabled: false }, rule('c')])).toBe('a b');
  });

  test('a block owns its ornament, but ornaments do not own the block between them', () => {
    const owners = (text: string, rules: Rule[]) => scanTexts([text], rules)[0].hits.map((hit) => hit.rule);
    expect(owners('<s>\n**\nHP\n</s>', [rule('\\*+'), rule('<s>[^]*</s>')])).toEqual([1]);
    expect(owners('**[HP]**', [rule('\\[HP\\]'), rule('\\*{4}')])).toEqual([1, 0, 1]);
  });
});

describe('undo', () => {
  test('after any number of strips, and a trip through JSON, is the identity', () => {
    const property = fc.property(anyText, fc.array(anyRules, { maxLength: 3 }), (text, passes) => {
      const message = reply(text);
      for (const rules of passes) strip(message, rules);
      expect(message.mes === '').toBe(text === '');
      const loaded = JSON.parse(JSON.stringify(message));
      applyEdits(undoEdits(loaded));
      expect(loaded.mes).toBe(text);
    });
    fc.assert(property, RUNS);
  });

  test.each([
    ['[HP 1]\n\nShe left.', 'He left.', '[HP 1]\n\nHe left.'],
    ['She left.\n\n[HP 1]', 'She left. For good.', 'She left. For good.\n\n[HP 1]'],
    [
      'She left.\n\n[HP 1]\n\nHe stayed.',
      'At dawn, she left.\n\nHe stayed.',
      'At dawn, she left.\n\n[HP 1]\n\nHe stayed.',
    ],
    ['She left.\n\n[HP 1]\n\nHe stayed.', 'She left.\n\nNobody stayed.', 'She left.\n\n[HP 1]\n\nNobody stayed.'],
    ['She left.\n\n[HP 1]\n\nHe stayed.', 'Nothing is the same.', 'Nothing is the same.\n\n[HP 1]'],
    ['She left.\n\n[HP 1]', 'Typed back: [HP 1]', 'Typed back: [HP 1]'],
  ])('after an edit keeps the edit and gives the text back: %j', (before, edited, expected) => {
    const message = reply(before);
    strip(message, [rule('\\[HP 1\\]')]);
    message.mes = edited;
    expect(originalText(message)).toBe(expected);
  });

  test('tells an edited swipe from a new one, even when two swipes were stripped to the same text', () => {
    const message = reply('Same. [b]', { swipes: ['Same. [a]', 'Same. [b]'], swipe_id: 1 });
    applyEdits(slotsOf(message).map((slot) => stripEdit(slot, [{ from: 5, to: 9 }], 'hash')));
    message.mes = 'Edited.';
    expect(originalText(message)).toBe('Edited. [b]');
    Object.assign(message, { mes: 'A new swipe.', swipe_id: 2 });
    expect(originalText(message)).toBe('A new swipe.');
  });

  test('after any edit holds every character of the edit and every removed block', () => {
    const property = fc.property(anyText, anyText, anyText, (head, tail, edited) => {
      const message = reply(`x${head}{one}${tail}{two}y`);
      strip(message, [rule('\\{\\w+\\}')]);
      message.mes = edited;
      const restored = originalText(message);
      expect(restored.match(/\{\w+\}/g)?.sort()).toEqual(['{one}', '{two}']);
      expect(restored.replace(/\{\w+\}|\s/g, '')).toBe(edited.replace(/\s/g, ''));
    });
    fc.assert(property, RUNS);
  });
});

test('the pattern hash follows source, flags, mode and order, and nothing else', () => {
  const [a, b] = [rule('a', 'gi'), rule('b')];
  const variants = [[a, b], [b, a], [rule('a'), b], [rule('a', 'gi', 'line'), b], [rule('c', 'gi'), b], [a], []];
  expect(new Set(variants.map(getPatternHash)).size).toBe(variants.length);
  const renamed = [createPattern({ ...rule('a', 'ig', 'match'), name: 'x' }), createPattern({ ...b, name: 'y' })];
  expect(getPatternHash(renamed)).toBe(getPatternHash([a, b]));
});

test('the text hash, which chats store, stays what it is', () => {
  expect(['', 'The mill.', '雨停了🙂'].map(hashText)).toMatchInlineSnapshot(`
    [
      "md4n7jj3y1",
      "qcimn8vcq7",
      "dqoz7pw00j",
    ]
  `);
});

test('the token estimate weighs each script', () => {
  expect(['four', 'дверь', '雨停了'].map(estimateTokens)).toEqual([1, 3, 3]);
});

test('unusable patterns are refused with the cause', () => {
  const create = (fields: object) => () => createPattern({ name: '', ...rule('a'), ...fields });
  expect(create({ pattern: '(' })).toThrow('Unterminated group');
  expect(create({ flags: 'x' })).toThrow('flags');
  expect(create({ pattern: '' })).toThrow('empty');
  expect(create({ pattern: 'a'.repeat(10_001) })).toThrow('the limit is 10000');
  expect(create({ keep_latest: -1 })).toThrow('whole number');
});

test('a typed pattern may be bare or between slashes', () => {
  expect(['a/b', '/a/m', '/a/'].map((input) => typedRule(input, 'gi'))).toEqual([
    rule('a/b', 'gi'),
    rule('a', 'm'),
    rule('a', 'gi'),
  ]);
});

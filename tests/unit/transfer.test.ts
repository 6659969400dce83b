import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ruleError } from '../../src/core/contentStripping/pattern';
import { readFindRegex } from '../../src/core/contentStripping/regexScripts';
import { exportPatterns, importEntries, readEntries } from '../../src/core/contentStripping/transfer';
import { decodeFile } from '../../src/core/stored/jsonFile';
import { importProfile } from '../../src/core/stored/profiles';
import { openSettings } from '../../src/core/stored/settings';

const sample = (name: string) =>
  readFileSync(new URL(`../fixtures/samples/regex/${name}.json`, import.meta.url), 'utf8');
const load = (json: string) => importEntries(readEntries(json), []);
const summary = (json: string) => load(json).added.map(({ pattern, flags, enabled }) => [pattern, flags, enabled]);
const FILES = ['auto-summarize', 'in-card', 'in-preset', 'list', 'old-script', 'one-script'];

describe('import', () => {
  test.each([
    ['auto-summarize', '\\[Season:.*?\\]', 'gi'],
    ['in-card', '<状态>[\\s\\S]*?<\\/状态>', 'gm'],
    ['in-preset', '<choices>[\\s\\S]*?<\\/choices>', 'g'],
    ['old-script', '\\[Mood:.*?\\]', 'g'],
    ['one-script', '<tracker>[\\s\\S]*?<\\/tracker>', 'gi'],
  ])('reads %s', (name, pattern, flags) => {
    expect(summary(sample(name))).toEqual([[pattern, flags, true]]);
  });

  test('takes the removing scripts of a list, and gives a reason for each of the others', () => {
    expect(summary(sample('list'))).toEqual([
      ['<aside>.*?</aside>', '', true],
      ['\\(OOC:[^)]*\\)', 'g', false],
      ['<plan>[\\s\\S]*?<\\/plan>', 'g', true],
      ['(<note>(?:.|\\s)+?<\\/note>)', 'g', true],
    ]);
    expect(load(sample('list')).skipped.map(({ name, reason }) => `${name}: ${reason}`)).toEqual(
      [
        /^Dashes: It replaces/,
        /^Draw the panel: It replaces/,
        /^Hide on screen only: It only hides/,
        /^Uses a macro: It uses a macro/,
        /^Invalid: .*Unmatched/,
        /^Empty: .*empty/,
      ].map((form) => expect.stringMatching(form)),
    );
  });

  test('weighs a script’s placement and depths', () => {
    const scripts = [{ placement: [5] }, { maxDepth: 2 }, { findRegex: 3 }, { minDepth: 6 }].map((fields) => ({
      findRegex: 'a',
      ...fields,
    }));
    const { added, skipped } = importEntries([...scripts, 'text'], []);
    expect(added).toMatchObject([{ name: 'Entry 4', keep_latest: 3 }]);
    expect(skipped.map(({ reason }) => reason).join()).toMatch(
      /chat messages.*newest messages.*"findRegex" is invalid.*not a pattern/,
    );
  });

  test.each(FILES)('%s reads the same in every encoding, survives an export, and adds nothing twice', (name) => {
    const text = sample(name);
    const wide = Buffer.from(text, 'utf16le');
    const marked = Buffer.from(`\ufeff${text}`, 'utf16le');
    const forms = [
      Buffer.from(`\ufeff${text}`),
      Buffer.from(text.replaceAll('\n', '\r\n')),
      Buffer.from(`\`\`\`json\n${text}\n\`\`\`\n`),
      wide,
      marked,
      Buffer.from(wide).swap16(),
      Buffer.from(marked).swap16(),
    ];
    for (const bytes of forms) expect(summary(decodeFile(bytes))).toEqual(summary(text));
    const { added } = load(text);
    expect(load(exportPatterns(added)).added).toEqual(added.map((pattern) => ({ ...pattern, id: expect.any(String) })));
    expect(importEntries(readEntries(text), added).added).toEqual([]);
  });

  test.each([
    [sample('not-patterns'), 'holds no patterns'],
    [sample('list').slice(0, 700), 'cut off'],
    ['[1, 2]', 'holds no patterns'],
    [' ', 'empty'],
    ['{"format": "winnow-patterns", "version": 2, "patterns": []}', 'newer Winnow'],
    [JSON.stringify(Array(2001).fill({ pattern: 'a' })), 'the limit is 2000'],
  ])('refuses a wrong file (%#)', (json, cause) => {
    expect(() => readEntries(json)).toThrow(cause);
  });

  test('refuses bytes that are no text', () => {
    expect(() => decodeFile(new Uint8Array(11 * 2 ** 20))).toThrow('too large');
    expect(() => decodeFile(Buffer.from('\x89PNG', 'latin1'))).toThrow('an image');
    expect(() => decodeFile(Buffer.from('["caf\xe9"]', 'latin1'))).toThrow('Save it as UTF-8');
  });

  test.each([
    ['/a/b/gi', 'a/b', 'gi'],
    ['/a/gg', '/a/gg', ''],
    ['/a/y', '/a/y', ''],
    ['/a', '/a', ''],
    ['a/g', 'a/g', ''],
    ['/a/g and more', 'a', 'g'],
    ['a\nb', 'a', ''],
  ])('reads findRegex %j as SillyTavern does', (findRegex, pattern, flags) => {
    expect(readFindRegex(findRegex)).toEqual({ pattern, flags });
  });
});

describe('fuzzing', () => {
  const KEYS = [
    'pattern',
    'patterns',
    'findRegex',
    'replaceString',
    'flags',
    'name',
    'mode',
    'keep_latest',
    'minDepth',
    'placement',
    'version',
    'data',
    'extensions',
    'regex_scripts',
    'settings',
    'context_budget',
    '__proto__',
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...KEYS), tie('value')),
    ),
  }));
  const damaged = fc
    .tuple(fc.constantFrom(...FILES), fc.nat(3000), fc.nat(20), fc.string())
    .map(([name, at, length, text]) => sample(name).slice(0, at) + text + sample(name).slice(at + length));
  const files = fc.oneof(
    value.map((json) => Buffer.from(JSON.stringify(json))),
    damaged.map((text) => Buffer.from(text)),
    fc.uint8Array(),
  );

  /** A clear error is a plain Error of Winnow's own; a TypeError or the like is a crash. */
  function resultOrClearError<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      expect(error).toMatchObject({ name: 'Error', message: expect.stringMatching(/^(The|This) /) });
      return undefined;
    }
  }

  test('any file gives usable patterns or a clear error', () => {
    const property = fc.property(files, (bytes) => {
      const added = resultOrClearError(() => load(decodeFile(bytes)).added) ?? [];
      expect(added.filter(ruleError)).toEqual([]);
    });
    fc.assert(property, { seed: 3, numRuns: 5000 });
  });

  test('any profile file gives a sound profile, or a clear error and no change', () => {
    const property = fc.property(value, value, value, (version, name, options) => {
      const settings = openSettings(undefined).value;
      const json = JSON.stringify({ format: 'winnow-profile', version, name, settings: options });
      const added = resultOrClearError(() => importProfile(settings, json));
      expect(Object.keys(settings.profiles)).toEqual(added === undefined ? [] : [added]);
      expect(openSettings(settings).damage).toEqual([]);
    });
    fc.assert(property, { seed: 4, numRuns: 2000 });
  });
});

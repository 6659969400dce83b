import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ruleError } from '../../src/core/contentStripping/pattern';
import { readFindRegex } from '../../src/core/contentStripping/regexScripts';
import { exportPatterns, importEntries, readEntries } from '../../src/core/contentStripping/transfer';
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
      placement: [2],
      ...fields,
    }));
    const { added, skipped } = importEntries([...scripts, 'text'], []);
    expect(added).toMatchObject([{ name: 'Entry 4', keep_latest: 0, min_depth: 6 }]);
    expect(skipped.map(({ reason }) => reason).join()).toMatch(
      /chat messages.*newest messages.*"findRegex" is invalid.*not a pattern/,
    );
  });

  test.each(FILES)('%s reads the same however it was saved, survives an export, and adds nothing twice', (name) => {
    const text = sample(name);
    const forms = [`\ufeff${text}`, text.replaceAll('\n', '\r\n'), `\`\`\`json\n${text}\n\`\`\`\n`];
    for (const form of forms) expect(summary(form)).toEqual(summary(text));
    const { added } = load(text);
    expect(load(exportPatterns(added)).added).toEqual(added.map((pattern) => ({ ...pattern, id: expect.any(String) })));
    expect(importEntries(readEntries(text), added).added).toEqual([]);
  });

  test.each([
    [sample('not-patterns'), 'holds no patterns'],
    [sample('list').slice(0, 700), 'cut off'],
    ['[1, 2]', 'holds no patterns'],
    [' ', 'empty'],
    ['\ufffdPNG\r\n', 'an image'],
    [' '.repeat(11 * 2 ** 20), 'too large'],
    ['{"format": "winnow-patterns", "version": 3, "patterns": []}', 'newer Winnow'],
    [JSON.stringify(Array(2001).fill({ pattern: 'a' })), 'the limit is 2000'],
  ])('refuses a wrong file (%#)', (json, cause) => {
    expect(() => readEntries(json)).toThrow(cause);
  });

  test('an export is of version 2, and every field of a pattern survives it', () => {
    const pattern = {
      id: 'a',
      name: 'A',
      pattern: 'a',
      flags: 'g',
      enabled: false,
      mode: 'line',
      keep_latest: 2,
      applies_to: 'replies',
      per_speaker: true,
      shape: { labels: ['Time'] },
    } as const;
    const file = exportPatterns([pattern]);
    expect(JSON.parse(file).version).toBe(2);
    expect(load(file).added).toEqual([{ ...pattern, id: expect.any(String) }]);
  });

  test('a pattern that was garbled by another encoding is skipped, with the cure', () => {
    const text = new TextDecoder().decode(Buffer.from('[{"pattern": "caf\xe9"}]', 'latin1'));
    expect(load(text).skipped[0].reason).toContain('Save the file as UTF-8');
  });

  test('no reason quotes a huge value whole, whatever field it is in', () => {
    const script = JSON.parse(sample('one-script'));
    const pattern = { name: '', pattern: '(', flags: 'g', mode: 'line', applies_to: 'all', keep_latest: 1 };
    const entries = [{ ...script, findRegex: '(' }, pattern, { ...pattern, pattern: 'a', flags: '?' }].flatMap(
      (entry) =>
        Object.keys(entry).flatMap((key) => [9_000, 3_000_000].map((size) => ({ ...entry, [key]: '('.repeat(size) }))),
    );
    const { skipped } = importEntries(entries, []);
    expect(skipped.length).toBeGreaterThan(40);
    expect(Math.max(...skipped.map(({ name, reason }) => name.length + reason.length))).toBeLessThan(600);
    expect(() => readEntries(`{"a": ${'x'.repeat(3_000_000)}}`)).toThrow(/^[^]{20,200}$/);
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
    'maxDepth',
    'toString',
    'shape',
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
    value.map((json) => JSON.stringify(json)),
    damaged,
    fc.string({ unit: 'binary' }),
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
    const property = fc.property(files, (text) => {
      const added = resultOrClearError(() => load(text).added) ?? [];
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

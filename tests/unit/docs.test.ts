import { existsSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/contentStripping/pattern';
import { PRESETS } from '../../src/core/contentStripping/presets';
import { MAX_IMPORT_ENTRIES } from '../../src/core/contentStripping/transfer';
import { setTranslator, t } from '../../src/core/i18n';
import { openChatState } from '../../src/core/stored/chatState';
import { MAX_IMPORT_BYTES } from '../../src/core/stored/jsonFile';
import { openSettings } from '../../src/core/stored/settings';
import { read, sourceFiles, translationKeys } from './support/sources';

/** The first two cells of each table row that opens with a key, under a heading. */
function table(page: string, heading: string): Record<string, string> {
  const section = read(`docs/${page}.md`).split(`## ${heading}\n`)[1].split('\n## ')[0];
  return Object.fromEntries(
    Array.from(section.matchAll(/^\| `([^`]+)`[^|]*\| `?([^|]*?)`? *\|/gm), (row) => [row[1], row[2]]),
  );
}

const written = (values: object, prefix = '') =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [prefix + key, JSON.stringify(value)]));

test('the reference gives every setting with its default, and every stored key', () => {
  const { content_stripping, context_budget, ledger, recall, cache, prompts, ...top } = openSettings(undefined).value;
  const state = openChatState(undefined).value;
  const stored = Object.keys(table('formats', 'Settings'));
  const documented = (values: object, prefix = '') =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !stored.includes(prefix + key)));

  expect(table('settings', 'Stripping')).toEqual(written(documented(content_stripping, 'content_stripping.')));
  expect(table('settings', 'Memory')).toEqual({ ...written(documented(top)), ...written(prompts, 'prompts.') });
  expect(table('settings', 'Ledger')).toEqual(written(ledger));
  expect(table('settings', 'Recall')).toEqual(written(recall));
  expect(table('settings', 'Prompt cache')).toEqual(written(cache));
  expect(table('settings', 'Context budget')).toEqual(written(context_budget));
  expect(table('settings', 'Per chat')).toEqual(written(state.injection));
  expect(Object.keys(table('formats', 'Chat state'))).toEqual(Object.keys(state));
});

test('the manual gives the presets, the limits and the oldest host that the code has', () => {
  const rows = read('docs/patterns.md')
    .split('## Presets')[1]
    .split('\n## ')[0]
    .matchAll(/^\| `([^`]+)`.*\| (\d) +\|$/gm);
  expect(Array.from(rows, (row) => [row[1], Number(row[2])])).toEqual(
    PRESETS.map(({ id, keep_latest }) => [id, keep_latest]),
  );
  const readme = read('README.md').replace(/\s+/g, ' ');
  const figures = [
    `${LIMITS.patternsPerScope} patterns`,
    `${LIMITS.patternLength.toLocaleString('en')} characters`,
    `${MAX_IMPORT_BYTES / 2 ** 20} MB`,
    `${MAX_IMPORT_ENTRIES.toLocaleString('en')} entries`,
    `SillyTavern ${JSON.parse(read('manifest.json')).minimum_client_version}`,
  ];
  expect(figures.filter((figure) => !readme.includes(figure))).toEqual([]);
});

test('the architecture page matches the tree', () => {
  const folders = Object.keys(table('architecture', 'Layout'));
  expect(folders.filter((folder) => !existsSync(folder))).toEqual([]);
  const coreFolders = readdirSync('src/core').filter((name) => !name.endsWith('.ts'));
  expect(folders).toEqual(expect.arrayContaining(coreFolders.map((name) => `src/core/${name}`)));
  expect(sourceFiles().filter((path) => !folders.some((folder) => path.startsWith(`${folder}/`)))).toEqual([
    'src/index.ts',
  ]);
});

test.each([
  ['core', 'cost', 'contentStripping'],
  ['app', 'cost', 'kernel'],
])('no folder of %s depends on itself by way of others', (layer, user, used) => {
  // A file that lies in the layer's own folder, such as `app/winnow.ts`, counts as a folder.
  const placeOf = (path: string) => path.split('/')[2].replace(/\.ts$/, '');
  const imports = new Map<string, Set<string>>();
  for (const path of sourceFiles().filter((path) => path.startsWith(`src/${layer}/`))) {
    const targets = Array.from(read(path).matchAll(/from '(\.[^']+)'/g), ([, to]) => posix.join(path, '..', to));
    const others = targets.filter((to) => to.startsWith(`src/${layer}/`)).map(placeOf);
    const place = placeOf(path);
    imports.set(place, new Set([...(imports.get(place) ?? []), ...others.filter((other) => other !== place)]));
  }
  // A set visits what is added to it while it is walked, so each grows to all that its folder reaches.
  for (const reached of imports.values())
    for (const other of reached) imports.get(other)?.forEach((far) => reached.add(far));
  expect([...imports].filter(([folder, reached]) => reached.has(folder)).map(([folder]) => folder)).toEqual([]);
  expect(imports.get(user)).toContain(used);
  expect([...(imports.get('kernel') ?? [])]).toEqual([]);
});

test('no two types of the source have one name', () => {
  const names = sourceFiles().flatMap((path) =>
    Array.from(read(path).matchAll(/^(?:export )?(?:interface|type|class) ([A-Z]\w*)/gm), ([, name]) => name),
  );
  expect(names.filter((name, i) => names.indexOf(name) < i)).toEqual([]);
});

test('the Chinese translation has every string and no other, with the same placeholders', () => {
  const { _winnow_translation: credit, ...words } = JSON.parse(read('locales/zh-cn.json')) as Record<string, string>;
  expect(credit).toContain('model-translated');
  expect(Object.keys(words).sort()).toEqual(translationKeys().sort());
  const placeholders = (text: string) => String(text.match(/\$\{\d\}/g)?.sort());
  expect(Object.keys(words).filter((key) => placeholders(key) !== placeholders(words[key]))).toEqual([]);

  setTranslator((key) => words[key]);
  expect(t`Chapter ${'${1}'}`).toBe('第 ${1} 章');
  setTranslator((key) => key);
});

test("the detection page gives each threshold's value in the code", () => {
  const source = sourceFiles()
    .filter((path) => path.includes('/detect/'))
    .map((path) => read(path))
    .join('\n');
  const rows = Object.entries(table('detection', 'Thresholds'));
  expect(rows.length).toBeGreaterThan(0);
  expect(rows.filter(([name, value]) => !source.includes(`const ${name} = ${value.trim()};`))).toEqual([]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addPatterns, importPatterns, importScripts, listPatterns } from '../../src/app/patterns/lists';
import { takeOver, whyStillNeeded } from '../../src/app/patterns/takeOver';
import { stripContentFromMessages } from '../../src/app/stripping/strip';
import type { ChatMessage } from '../../src/core/chat/message';
import { applyStrippingPatterns } from '../../src/core/contentStripping/match';
import { readFindRegex } from '../../src/core/contentStripping/regexScripts';
import { anchored, describesState } from '../../src/core/contentStripping/regexSource';
import { resolveActivePatterns } from '../../src/core/contentStripping/scopes';
import { retired } from '../../src/core/contentStripping/takeOver';
import { importEntries, readEntries } from '../../src/core/contentStripping/transfer';
import { isSent } from '../../src/core/context/entry';
import { FakeTavern, range, reply, user } from './support/fakeHost';
import { read } from './support/sources';

const SCRIPT = {
  scriptName: 'Mine',
  findRegex: '/a/g',
  replaceString: '',
  placement: [2],
  disabled: false,
  markdownOnly: false,
  promptOnly: true,
  minDepth: null as number | null,
  maxDepth: null as number | null,
};
type Script = typeof SCRIPT;

const script = (fields: object): Script => ({ ...SCRIPT, ...fields });
const imported = (...scripts: object[]) => importEntries(scripts.map(script), []);

const SAMPLES = JSON.parse(read('tests/fixtures/samples/imports.json')) as { id: string; file: Script }[];
const fileOf = (id: string) => SAMPLES.find((sample) => sample.id === id)!.file;
const entriesOf = (id: string) => readEntries(JSON.stringify(fileOf(id)));
const sample = (id: string) => importEntries(entriesOf(id), []);

/** Twelve messages that end with the user's, as at a send. */
const chatWith = (text: (index: number) => string): ChatMessage[] =>
  range(0, 11).map((i) => (i % 2 === 0 ? reply : user)(text(i)));

/** What SillyTavern sends with the script on. */
function sentByHost({ findRegex, placement, minDepth }: Script, messages: ChatMessage[]): string[] {
  const { pattern, flags } = readFindRegex(findRegex);
  const texts = messages.map(({ mes, is_user }, index) => {
    const runs = placement.includes(is_user ? 1 : 2) && messages.length - 1 - index >= (minDepth ?? 0);
    return runs ? mes.replace(new RegExp(pattern, flags), '').trim() : mes;
  });
  return texts.filter(Boolean);
}

async function sentByWinnow(entries: unknown[], messages: ChatMessage[]): Promise<string[]> {
  const tavern = new FakeTavern(messages, {}, { global_patterns: [] });
  importPatterns(tavern.app, 'global', entries);
  return (await tavern.send()).entries.filter(isSent).map(({ text }) => text);
}

describe('an imported script removes what it removed in SillyTavern', () => {
  test.each([
    ['user-only-catch-all', (i: number) => `Turn ${i}.`],
    ['reply-only-markup', (i: number) => `Turn <b>${i}</b>.`],
    ['depth-both-roles', (i: number) => `Turn ${i}.`],
    ['reasoning-no-depth', (i: number) => `<thinking>Plan ${i}</thinking>\nTurn ${i}.`],
    ['quadratic-prefix', (i: number) => `Sure!\nHere.</preface>Turn ${i}.`],
  ])('%s', async (id, text) => {
    const messages = chatWith(text);
    const expected = sentByHost(fileOf(id), messages);
    expect(expected).not.toEqual(messages.map(({ mes }) => mes));
    expect(await sentByWinnow(entriesOf(id), messages)).toEqual(expected);
  });

  test('a catch-all spares a reply that lacks the usual status block', async () => {
    const messages = chatWith((i) =>
      i % 2 === 0 && i < 10 ? `Turn ${i}.\n\nTime: ${i}\nPlace: mill\nMood: wary` : `Turn ${i}.`,
    );
    const id = 'depth-both-roles';
    expect(await sentByWinnow(entriesOf(id), messages)).toEqual(sentByHost(fileOf(id), messages));
  });

  test('for each role and each minimum depth', async () => {
    const messages = chatWith((i) => `Turn ${i}. *She nods.*`);
    for (const placement of [[1], [2], [1, 2]]) {
      for (const minDepth of [null, NaN, -1, ...range(0, 7)]) {
        const given = script({ findRegex: String.raw`/\*[^*]+\*/g`, placement, minDepth, maxDepth: 9999 });
        const expected = sentByHost({ ...given, minDepth: minDepth || 0 }, messages);
        expect(await sentByWinnow([given], messages), JSON.stringify(given)).toEqual(expected);
      }
    }
  });

  test('even where it matches only now and then, and in the saved chat too', async () => {
    const given = script({
      findRegex: String.raw`/\(Note:.*?\)/g`,
      scriptName: 'Old notes',
      placement: [1],
      minDepth: 1,
    });
    for (const noted of [3, 11]) {
      const messages = chatWith((i) => (i === noted ? 'Turn. (Note: be brief)' : 'Turn.'));
      expect(await sentByWinnow([given], messages)).toEqual(sentByHost(given, messages));
      const tavern = new FakeTavern(messages, {}, { global_patterns: [], apply_to_messages: true, messages_depth: 0 });
      importPatterns(tavern.app, 'global', [given]);
      await stripContentFromMessages(tavern.app);
      expect((await tavern.send()).entries.map(({ text }) => text)).toEqual(sentByHost(given, messages));
    }
  });

  test('but spares the newest status block', async () => {
    const messages = chatWith((i) => (i % 2 === 0 ? `Turn.\n<vars>hp=${i}</vars>` : 'Turn.'));
    expect((await sentByWinnow(entriesOf('also-hides-on-screen'), messages)).join().match(/hp=\d+/g)).toEqual([
      'hp=10',
    ]);
    const keeps = range(0, 5).map(
      (minDepth) => imported({ findRegex: '<hud>.*?</hud>', minDepth }).added[0].keep_latest,
    );
    expect(keeps).toEqual([1, 1, 1, 1, 2, 2]);
  });

  test.each([
    [String.raw`<状态>[\s\S]*?<\/状态>`, '', true],
    [String.raw`\[Season:.*?\]`, '', true],
    [String.raw`\[Action:.*?\| Mood:.*?\]`, '', true],
    [String.raw`<ledger>[^]*?</ledger>`, '', true],
    [String.raw`\[Nerve: \d+\]`, '', true],
    ['```[\\s\\S]*?```', 'Old trackers', true],
    ['```[\\s\\S]*?```', 'No code', false],
    [String.raw`<(think|thinking)>[\s\S]*?<\/\1>`, '', false],
    [String.raw`<choices>[\s\S]*?<\/choices>`, 'Status cleanup', false],
    [String.raw`<UpdateVariable>[\s\S]*?<\/UpdateVariable>`, '', false],
    [String.raw`<x9>[\s\S]*?<\/x9>`, 'Drop reasoning', false],
    [String.raw`\(OOC:[^)]*\)`, '', false],
    [String.raw`<\/?div[^>]*>`, '', false],
    [String.raw`<\/?status>`, '', false],
    [String.raw`a shiver .*? spine`, '', false],
  ])('%s, named %j, is for a status block: %s', (source, name, expected) => {
    expect(describesState(source, name)).toBe(expected);
  });

  test('white space in place of markup is a removal that keeps words apart', () => {
    const { added } = sample('whitespace-replacement');
    expect(applyStrippingPatterns('She waits.\n<board>\nHP 3\n</board> He nods.', added)).toBe(
      'She waits.\n\nHP 3\n He nods.',
    );
    const others = imported(
      ...[String.raw`\s*<br>\s*`, String.raw`\n{3,}`, '—'].map((findRegex) => ({ findRegex, replaceString: '\n' })),
    );
    expect(others.added).toEqual([]);
  });

  test('a script that edits messages as they arrive takes no notice of depths', () => {
    expect(imported({ promptOnly: false, minDepth: 6, maxDepth: 8 }).added).toMatchObject([{ keep_latest: 0 }]);
  });

  test('anchoring changes no match', () => {
    const rule = fc.record({
      pattern: fc
        .tuple(
          fc.constantFrom('.*', '.*?', '.+', '[\\s\\S]*', '[\\s\\S]+?', '([^]*)', '([^]*?)', '(.*)?', '(.*a|b)'),
          fc.constantFrom('b', 'ab', 'b\\n?', 'b|c', '(?:b|c)', 'b$', '(?=c)', '\\1', '[|]b'),
        )
        .map((parts) => parts.join('')),
      flags: fc.constantFrom('', 'g', 's', 'gs', 'm', 'gms'),
    });
    const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '\n', '|') });
    const property = fc.property(rule, text, (given, text) => {
      const quick = anchored(given);
      if (quick !== 'slow') expect(applyStrippingPatterns(text, [quick])).toBe(applyStrippingPatterns(text, [given]));
    });
    fc.assert(property, { seed: 5, numRuns: 5000 });
    expect(sample('quadratic-prefix').added[0].pattern).toBe(String.raw`^.*<\/preface>`);
    expect(imported({ findRegex: '/.*<end>/g' }).notes[0].reason).toContain('slow');
  });
});

describe('a script that cannot be a pattern is skipped with a true reason', () => {
  test.each([
    [fileOf('recap-by-group'), 'keeps one part'],
    [fileOf('screen-renderer'), 'only on screen, to style it'],
    [script({ minDepth: 2, maxDepth: 8 }), 'depths 2 to 8'],
    [script({ minDepth: 8, maxDepth: 2 }), 'never runs'],
    [script({ maxDepth: 0 }), 'only to the newest'],
    [script({ placement: [5, 6] }), 'does not apply to chat messages'],
  ])('%#', (given, reason) => {
    expect(importEntries([given], [])).toMatchObject({
      added: [],
      skipped: [{ reason: expect.stringContaining(reason) }],
    });
  });

  test('one that draws a block is offered as a pattern', () => {
    expect(sample('screen-renderer').offers).toMatchObject([{ name: 'Draw the board', applies_to: 'replies' }]);
  });

  test('each half of a pair names the other', () => {
    expect(sample('recap-pair-outside-in')).toMatchObject({
      added: [{ name: 'Old replies: recap only', keep_latest: 0, min_depth: 4 }],
      notes: [{ reason: expect.stringContaining('"New replies: no recap"') }],
      skipped: [{ reason: expect.stringContaining('belongs together with "Old replies: recap only"') }],
    });
  });
});

describe('containers and twins', () => {
  test.each(['preset-binding-container', 'state-file-container'])('%s', (id) => {
    expect(sample(id)).toMatchObject({ added: [{ name: 'Drop old boards', keep_latest: 1 }], skipped: [] });
  });

  test('scripts that a preset holds in two places are read once', () => {
    const extensions = { regex_scripts: [SCRIPT], other: { regexes: [SCRIPT, script({ findRegex: 'b' })] } };
    expect(readEntries(JSON.stringify({ extensions }))).toHaveLength(2);
  });

  test('a disabled twin does not hide the live one, in the file or in the list', () => {
    const { added } = imported(
      { scriptName: 'Off', disabled: true },
      { minDepth: 6 },
      { scriptName: 'On', minDepth: 2 },
    );
    expect(added).toMatchObject([{ name: 'On', enabled: true, min_depth: 2 }]);
    expect(importEntries([SCRIPT], [{ ...added[0], enabled: false }]).list).toEqual(added);
  });
});

describe('installed scripts', () => {
  const both = script({ scriptName: 'Both', findRegex: 'x', placement: [1, 2], minDepth: 3, markdownOnly: true });
  const hers = script({ scriptName: 'Hers', findRegex: 'y' });

  test("a card's own go to its list, each counts once, and a second import says that they are there", () => {
    const { app } = new FakeTavern([]);
    expect(importScripts(app, 'global', [both], [hers])).toMatchObject({ added: { length: 2 }, skipped: [] });
    const names = (scope: 'global' | 'character') => listPatterns(app, scope).map(({ name }) => name);
    expect([names('global'), names('character')]).toEqual([
      ['HP', 'Both'],
      ['HP', 'Both', 'Hers'],
    ]);
    expect(
      whyStillNeeded(app, 'global', { reach: ['Mira.png'], drafts: importEntries([hers], []).added }),
    ).toBeUndefined();
    const again = importScripts(app, 'global', [retired(both)[0]], [retired(hers)[0]]);
    expect(again.skipped.map(({ reason }) => reason)).toEqual(Array(2).fill('It is already in this list.'));
  });

  test('importing again gives the depth to patterns that format 2 stored by count', () => {
    const stored = (['replies', 'user'] as const).map((role) => ({
      id: role,
      name: 'Both',
      pattern: 'x',
      flags: '',
      enabled: true,
      applies_to: role,
      keep_latest: 1,
    }));
    expect(importEntries([{ ...both, disabled: true }], stored).list).toEqual([
      { id: 'replies', name: 'Both', pattern: 'x', flags: '', enabled: true, keep_latest: 0, min_depth: 3 },
    ]);
  });
});

describe('switching a script off', () => {
  test.each([
    [{}, [{ disabled: true }]],
    [{ markdownOnly: true, minDepth: 2 }, [{ disabled: false, markdownOnly: true, promptOnly: false, minDepth: 2 }]],
    [{ promptOnly: false, minDepth: 2 }, [{ disabled: false, markdownOnly: true, minDepth: null }]],
    [{ placement: [2, 5] }, [{ disabled: false, placement: [5] }]],
    [
      { placement: [1, 6], markdownOnly: true },
      [
        { placement: [1], promptOnly: false },
        { placement: [6], promptOnly: true },
      ],
    ],
  ])('leaves its other work alone: %j', (fields, expected) => {
    expect(retired(script(fields)).filter(Boolean)).toMatchObject(expected);
  });

  const drafts = imported({}).added;
  const other = { name: 'other', pattern: 'other', flags: 'g' };

  test('is refused while nothing would take its place', () => {
    const { app } = new FakeTavern([]);
    const why = (scope: 'global' | 'character' | 'chat', reach: 'everywhere' | string[]) =>
      whyStillNeeded(app, scope, { reach, drafts });
    addPatterns(app, 'character', drafts);
    expect([why('character', 'everywhere'), why('character', ['Mira.png'])]).toEqual([
      expect.stringContaining('Global tab'),
      undefined,
    ]);
    addPatterns(app, 'global', drafts);
    expect(why('character', 'everywhere')).toBeUndefined();
    addPatterns(app, 'chat', [other]);
    expect(why('global', 'everywhere')).toContain('not in force');
    addPatterns(app, 'chat', drafts);
    app.store.settings().content_stripping.apply_to_prompt = false;
    expect(why('global', 'everywhere')).toContain('switched off');
  });

  test('puts its pattern in force wherever it ran, and nowhere else', () => {
    const list = () => [{ ...other, id: 'other', enabled: true }];
    const start = () =>
      new FakeTavern(
        [],
        {},
        {
          character_patterns: { 'Odo.png': list() },
          chat_patterns: { hers: list(), 'Odo.png/his': list() },
          chat_pattern_owners: { hers: 'Mira.png' },
        },
      );
    const places = [
      ['Mira.png', 'hers'],
      ['group', 'any'],
      ['Odo.png', 'any'],
      ['Odo.png', 'his'],
    ];
    const namesIn = ({ app }: FakeTavern) =>
      places.map(([owner, id]) =>
        resolveActivePatterns(app.store.settings().content_stripping, { owner, id })
          .map(({ name }) => name)
          .join(),
      );

    const card = start();
    addPatterns(card.app, 'character', drafts);
    expect(takeOver(card.app, [{ reach: ['Mira.png', 'group'], drafts }])).toBe(2);
    expect(namesIn(card)).toEqual(['other,Mine', 'HP,Mine', 'other', 'other']);

    const global = start();
    addPatterns(global.app, 'global', drafts);
    expect(takeOver(global.app, [{ reach: 'everywhere', drafts }])).toBe(3);
    expect(namesIn(global)).toEqual(['other,Mine', 'HP,Mine', 'other,Mine', 'other,Mine']);
  });
});

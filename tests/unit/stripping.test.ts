import { describe, expect, test } from 'vitest';
import { acceptFindings, scopeForFindings } from '../../src/app/blocks/accept';
import { findBlocks, learnBlock } from '../../src/app/blocks/find';
import { hasUnstrippedBlock } from '../../src/app/blocks/offer';
import { addPatterns, changePatterns, importPatterns, presetDraft, removePattern } from '../../src/app/patterns/lists';
import { previewStrip, stripContentFromMessages } from '../../src/app/stripping/strip';
import { clearStripFlags, undoStrips } from '../../src/app/stripping/undo';
import { tryRule } from '../../src/app/kernel/matching/tryRule';
import { characterRenamed, chatRenamed } from '../../src/app/patterns/follow';
import { Cancelled, SlowRule, WorkerUnavailable } from '../../src/app/kernel/ports';
import { blocksSent, chatOf, FakeTavern, line, PATTERN, range, reply } from './support/fakeHost';

const saving = (messages = chatOf(9)) => new FakeTavern(messages, {}, { apply_to_messages: true });
const draft = (name: string) => ({ name, pattern: name, flags: 'g' });
const active = (tavern: FakeTavern) => tavern.app.store.patterns(tavern.chat).map(({ name }) => name);

describe('the saved chat', () => {
  test('a checked message is skipped until the patterns or its text change', async () => {
    const tavern = saving();
    const strip = (options = {}) => stripContentFromMessages(tavern.app, options);
    expect((await previewStrip(tavern.app, {})).messages.map(({ removed }) => removed[0])).toEqual(
      [0, 2, 4, 6].map((i) => `[HP: ${i}]`),
    );
    expect(await strip()).toEqual({ modified: 4, skipped: 0 });
    tavern.messages[1].mes += ' [HP: 1]';
    expect(await strip()).toEqual({ modified: 1, skipped: 7 });
    addPatterns(tavern.app, 'global', [draft('mill')]);
    expect(await strip()).toEqual({ modified: 8, skipped: 0 });
    expect(await clearStripFlags(tavern.app)).toBe(8);
    expect(await undoStrips(tavern.app)).toBe(8);
    expect(tavern.messages[2].mes).toBe(chatOf(3)[2].mes);
    expect(await strip({ automatic: true })).toEqual({ modified: 0, skipped: 8 });
  });

  test('swipes with no swipe_info, or that differ from mes, are restored each to its own text', async () => {
    const swipes = ['{{user}} [HP: 1]', 'b [HP: 2]'];
    const tavern = saving([
      reply('Rowan [HP: 1]', { swipes, swipe_id: 0 }),
      { name: 'broken' } as never,
      reply('last'),
    ]);
    await stripContentFromMessages(tavern.app);
    expect(tavern.read().messages[0]).toMatchObject({ mes: 'Rowan', swipes: ['{{user}}', 'b'] });
    await undoStrips(tavern.app);
    expect(tavern.read().messages[0]).toMatchObject({ mes: 'Rowan [HP: 1]', swipes });
  });

  test('a failed save or an aborted signal changes nothing', async () => {
    const tavern = saving();
    await expect(stripContentFromMessages(tavern.app, { signal: AbortSignal.abort() })).rejects.toThrow(Cancelled);
    tavern.savesFail = true;
    await expect(stripContentFromMessages(tavern.app)).rejects.toThrow('could not be saved');
    expect(tavern.messages).toEqual(chatOf(9));
  });
});

describe('matching', () => {
  test('only what changed is matched again', async () => {
    const tavern = new FakeTavern(chatOf(3000));
    await tavern.send();
    const { match } = tavern.matcher;
    const seen: string[] = [];
    tavern.matcher.match = (texts, rules) => match((seen.push(...texts), texts), rules);
    tavern.messages.push(reply('New.'));
    await tavern.send();
    expect(seen).toEqual(['New.']);
  });

  test('a slow pattern is suspended and named, until it is tried again', async () => {
    const slow = { ...PATTERN, name: 'Slow', pattern: 'Line' };
    const tavern = new FakeTavern(chatOf(4), {}, { global_patterns: [slow, PATTERN] });
    const { match } = tavern.matcher;
    tavern.matcher.match = (texts, rules) => (rules.length > 1 ? Promise.reject(new SlowRule(0)) : match(texts, rules));
    expect((await tavern.send()).entries[0].text).toBe(line(0));
    expect(tavern.notices).toEqual([expect.stringContaining('"Slow"')]);
    tavern.matcher.match = match;
    tavern.app.scanner.resume(slow);
    expect((await tavern.send()).entries[0].text).not.toContain('Line');
  });

  test('without a worker only presets run, and without a tokenizer counts are estimates', async () => {
    const tavern = new FakeTavern([reply('a <!-- x --> [HP: 0]'), reply('b <!-- y --> [HP: 1]')]);
    addPatterns(tavern.app, 'global', [presetDraft('html-comments')]);
    tavern.matcher.match = () => Promise.reject(new WorkerUnavailable());
    tavern.host.countTokens = () => Promise.reject(new Error('500'));
    expect((await tavern.send()).entries[0].text).toBe('a  [HP: 0]');
    expect([await tavern.app.count('x'.repeat(400)), await tavern.app.count('y')]).toEqual([125, 2]);
    expect(tavern.notices).toHaveLength(2);
  });
});

describe('scopes', () => {
  test('the first non-empty list wins, even with all its patterns disabled', () => {
    const tavern = new FakeTavern([]);
    addPatterns(tavern.app, 'character', [draft('hers')]);
    expect(active(tavern)).toEqual(['hers']);
    addPatterns(tavern.app, 'chat', [{ ...draft('off'), enabled: false }]);
    expect(active(tavern)).toEqual([]);
    removePattern(tavern.app, 'chat', 'off');
    changePatterns(tavern.app, 'character', () => []);
    expect(active(tavern)).toEqual(['HP']);
    expect(() => removePattern(tavern.app, 'global', 'off')).toThrow('no pattern "off"');
    expect(() => presetDraft('nope')).toThrow('status-line');
  });

  test('lists follow renames, and stay apart when chats share a name', () => {
    const tavern = new FakeTavern([]);
    const listAt = (id: string, owner: string) => {
      tavern.write(id, { messages: [], metadata: {} });
      tavern.open(id, owner);
      return active(tavern);
    };
    for (const owner of ['Mira.png', 'Odo.png']) {
      listAt('main', owner);
      addPatterns(tavern.app, 'chat', [draft(owner)]);
    }
    characterRenamed(tavern.app, 'Odo.png', 'Otto.png');
    chatRenamed(tavern.app, 'Mira.png', 'main', 'constructor');
    expect([listAt('constructor', 'Mira.png'), listAt('main', 'Otto.png'), listAt('main', 'Mira.png')]).toEqual([
      ['Mira.png'],
      ['Odo.png'],
      ['HP'],
    ]);
  });

  test('an import past the limit adds nothing', () => {
    const tavern = new FakeTavern([]);
    expect(() =>
      importPatterns(
        tavern.app,
        'global',
        range(1, 200).map((n) => draft(`p${n}`)),
      ),
    ).toThrow('at most 200');
    expect(active(tavern)).toEqual(['HP']);
  });
});

describe('finding blocks', () => {
  const messages = range(0, 7).map((i) =>
    reply(`${line(i)}\n\n[HP: ${i}] \n\n<state>\nday: ${i}\ngold: ${i * 3}\n</state>`),
  );

  test('accepting a finding keeps the patterns that were in force', async () => {
    const tavern = new FakeTavern(messages);
    const found = (await findBlocks(tavern.app)).filter(({ pattern }) => pattern.includes('state'));
    expect(found).toMatchObject([{ matches: 8, tokens: expect.any(Number) }]);
    expect(acceptFindings(tavern.app, scopeForFindings(tavern.app), found).changed).toBe(1);
    const plan = await tavern.send();
    expect([plan.entries[0].text, blocksSent(plan)]).toEqual([line(0), ['[HP: 7]']]);
    expect((await learnBlock(tavern.app, '<state>\nday: 1\ngold: 3\n</state>')).matches).toBe(8);
    expect((await tryRule(tavern.app, draft('.+'), ['abc', ''])).greedy).toBe(1);
  });

  test('is noticed until a pattern removes it, whatever other patterns there are', async () => {
    const { app, chat } = new FakeTavern(messages);
    expect(await hasUnstrippedBlock(app, chat)).toBe(true);
    acceptFindings(app, scopeForFindings(app), await findBlocks(app));
    expect(await hasUnstrippedBlock(app, chat)).toBe(false);
  });
});

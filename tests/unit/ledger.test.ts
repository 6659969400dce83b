import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { continueStory } from '../../src/app/arrival/continueStory';
import { importMemory } from '../../src/app/arrival/importMemory';
import { setMark } from '../../src/app/chat/marks';
import {
  anchorLines,
  dismissSuggestion,
  joinNames,
  keepSuggestion,
  pinLine,
  separateName,
  setLine,
} from '../../src/app/ledger/edit';
import { fillLedger } from '../../src/app/ledger/fill';
import { ledgerOf } from '../../src/app/ledger/lines';
import { writeLorebook } from '../../src/app/ledger/lorebook';
import { compactNow, redoRecap, repairMemory } from '../../src/app/memory/compact';
import { editRecap } from '../../src/app/memory/edit';
import { exportOf } from '../../src/app/memory/export';
import { findPassages } from '../../src/app/recall';
import { previewPlan } from '../../src/app/request/planner';
import { isInHead, tokensOf } from '../../src/core/context/injections';
import { readFill } from '../../src/core/ledger/fill';
import { historyOf } from '../../src/core/ledger/history';
import type { BookEntries } from '../../src/core/ledger/lorebook';
import { SubjectNames, withJoin } from '../../src/core/ledger/names';
import { withChanges } from '../../src/core/memory/recapEdits';
import type { NameJoin } from '../../src/core/stored/ledger';
import { chatOf, FakeTavern, range, reply, user } from './support/fakeHost';
import { forgotten, writeInFull } from './support/memory';

/** By message index, the lines that the model gives for the scene which has that message. */
type Script = Record<number, string[]>;

const JAIL: Script = {
  2: ['Mira | whereabouts | jailed at Thornfield | prison cell', 'Mira | debt | six coins to Odo | ferry loan'],
  50: ['MIRA | Whereabouts | free at the mill | pardon', 'mira | debt | -'],
};
const WHERE = { subject: 'Mira', topic: 'whereabouts' };

function scripted(tavern: FakeTavern, script: Script): FakeTavern {
  const { model } = writeInFull(tavern);
  tavern.model = async (request) => {
    const recap = (await model(request)) as string;
    const scene = /<scene>[^]*<\/scene>/.exec(request.prompt)?.[0];
    const lines = Object.entries(script).flatMap(([index, given]) => (scene?.includes(`<${index}>`) ? given : []));
    return scene ? `Title: The mill\nRecord: ${recap}\nLedger:\n${lines.map((line) => `- ${line}`).join('\n')}` : recap;
  };
  return tavern;
}

/** Two chapters, of messages 0 to 32 and 33 to 68, unless the chat is longer. */
async function played(script = JAIL, options: object = {}, length = 81): Promise<FakeTavern> {
  const tavern = scripted(new FakeTavern(chatOf(length), options), script);
  await compactNow(tavern.app.recapper);
  return tavern;
}

async function playOn(tavern: FakeTavern, length: number): Promise<void> {
  tavern.messages.push(...chatOf(length).slice(tavern.messages.length));
  await compactNow(tavern.app.recapper);
}

const session = (tavern: FakeTavern) => tavern.app.requireSession();
const chapters = (tavern: FakeTavern) => session(tavern).memory().chapters;
const ledgerSent = async (tavern: FakeTavern): Promise<string> => (await previewPlan(tavern.app.planner)).ledger.text;
const history = (tavern: FakeTavern, topic = 'whereabouts'): string[] =>
  historyOf(ledgerOf(session(tavern)).find((line) => line.topic === topic)!).values.map(({ value }) => value);

function branch(tavern: FakeTavern, length: number): void {
  const metadata = { auto_recap: tavern.chat.metadata().auto_recap, main_chat: tavern.chat.id };
  tavern.write('branch', { messages: tavern.messages.slice(0, length), metadata });
  tavern.open('branch');
}

/** A chat with far more lines than its memory holds. */
const crowded = (tokens: number): Promise<FakeTavern> => {
  const linesAt = (index: number) =>
    range(1, 8).map((n) => `Guest${index}x${n} | gift | a crate of good plums, number ${n} | fruit`);
  const script = Object.fromEntries(range(0, 7).map((i) => [i * 40 + 20, linesAt(i)]));
  script[20]![0] = 'Odo | trade | keeps bees behind the chapel | honey hive wax';
  return played(script, { context_budget: { max_prompt_tokens: tokens } }, 333);
};

describe('the fold', () => {
  test('sends the last value after the recaps, without ended lines or cues, and an earlier one in a branch', async () => {
    const tavern = await played();
    const { injections } = await tavern.send();
    expect(injections.map(({ key }) => key)).toEqual(['memory', 'ledger']);
    expect(injections[1]!.text).toMatch(/^\[Ledger.*\]\nMira:\n- whereabouts: free at the mill\n\[End Ledger\]$/);
    expect(injections[0]!.text).not.toMatch(/\||pardon|prison/);
    expect(history(tavern, 'debt')).toEqual(['six coins to Odo', '']);
    branch(tavern, 45);
    expect(await ledgerSent(tavern)).toContain('- whereabouts: jailed at Thornfield\n- debt: six coins to Odo');
  });

  test('shows a call the standing lines whose subject or topic its scene names', async () => {
    const tavern = await played({
      2: [...JAIL[2]!, 'the blacksmith | temper | foul | anger', 'Party | mill | rented | flour'],
    });
    const { prompt } = tavern.requests[1]!;
    expect(prompt).toContain('- Mira | whereabouts | jailed at Thornfield\n');
    expect(prompt).toContain('- Party | mill | rented\n');
    expect(prompt).not.toMatch(/blacksmith|prison/);
  });

  test('loses the lines of a chapter that read a barred message, at once', async () => {
    const tavern = await played();
    await setMark(session(tavern), 'skip', { from: 50, to: 50 }, true);
    expect(await ledgerSent(tavern)).toContain('jailed');
    expect((await exportOf(session(tavern), 'json')).text).not.toContain('free at the mill');
  });

  test('has an edited chapter’s lines only while its recap is sent, and then says that they may be wrong', async () => {
    const tavern = await played();
    tavern.messages[50]!.mes += ' She stayed in her cell.';
    expect(await ledgerSent(tavern)).not.toContain('free at the mill');
    tavern.context = 1100;
    tavern.app.store.changeOptions(tavern.chat, (options) => (options.context_budget.max_prompt_tokens = 550));
    expect(await ledgerSent(tavern)).toContain('free at the mill (may be out of date)');
  });

  test('drops a line that tells what the user struck out of its recap, and no other', async () => {
    const tavern = await played({ 2: JAIL[2]! });
    const { id } = chapters(tavern)[0]!.recap;
    const text = 'Mira borrowed six coins from Odo. The guards put Mira in jail.';
    await session(tavern).store.saveState(tavern.chat, withChanges(session(tavern).state(), [id], { text }));
    await editRecap(session(tavern), id, 'Mira borrowed six coins from Odo.');
    const sent = await ledgerSent(tavern);
    expect([/jailed/.test(sent), /six coins/.test(sent)]).toEqual([false, true]);
    expect((await exportOf(session(tavern), 'json')).text).not.toContain('Thornfield');
  });

  test('changes nothing in the head between compactions, not even with a scene that waits for the cut-off', async () => {
    const tavern = await crowded(600);
    const head = async () => (await tavern.send()).injections.filter(isInHead);
    const { id } = chapters(tavern).at(-1)!.recap;
    const change = (changes: object) =>
      tavern.app.store.changeState(tavern.chat, withChanges(session(tavern).state(), [id], changes));
    change({ live: false, lines: undefined });
    const before = await head();
    change({ lines: [{ subject: 'Odo', topic: 'trade', value: 'fishes', cues: '' }] });
    tavern.messages.push(user('Where is Odo?'), reply('At the hives.'));
    expect(await head()).toEqual(before);
  });

  test('switched off, gives the request that a chat with no lines has', async () => {
    const [off, none] = [await played(JAIL, { ledger: { enabled: false } }), await played({})];
    expect((await off.send()).injections).toEqual((await none.send()).injections);
  });
});

describe('the budget', () => {
  test.each([300, 600, 1000])(
    'of %i tokens holds the recaps and the ledger, and no message is forgotten',
    async (tokens) => {
      const plan = await (await crowded(tokens)).send();
      expect(tokensOf(plan.injections.filter(isInHead))).toBeLessThanOrEqual(tokens);
      expect(plan.ledger.sent.size).toBeGreaterThan(tokens / 50);
      expect([forgotten(plan), plan.warnings]).toEqual([[], []]);
    },
  );

  test('leaves out old lines, which are recalled by a cue that is never sent, or sent once pinned', async () => {
    const tavern = await crowded(600);
    expect(await ledgerSent(tavern)).not.toContain('bees');
    const recalled = async (turn: string) =>
      (await findPassages(tavern.app.recall, await previewPlan(tavern.app.planner, turn))).text;
    for (const turn of ['I buy some honey.', 'Odo waves.'])
      expect(await recalled(turn)).toMatch(
        /^.*\n\(still true now\)\nLedger: Odo \(trade\): keeps bees behind the chapel\n.*$/,
      );
    expect(await recalled('I walk past the chapel and sit down.')).not.toContain('honey');
    expect(await recalled('I sit down.')).toBe('');
    await pinLine(session(tavern), ledgerOf(session(tavern))[0]!, true);
    expect(await ledgerSent(tavern)).toContain('bees');
  });
});

describe('the user’s line', () => {
  test('holds through a repair and a chapter from before it, and gives way to a later one, with a notice', async () => {
    const tavern = await played({
      ...JAIL,
      72: ['Mira | whereabouts | on the road | walk'],
      150: ['Mira | whereabouts | at sea | ship'],
    });
    const { ownValues } = tavern.app.requireOpen();
    tavern.messages.push(...chatOf(111).slice(81));
    await setLine(session(tavern), WHERE, 'in the attic');
    ownValues.look();
    tavern.messages[50]!.mes += ' And more.';
    await repairMemory(tavern.app.recapper);
    await compactNow(tavern.app.recapper);
    ownValues.look();
    expect([await ledgerSent(tavern), tavern.notices]).toEqual([expect.stringContaining('in the attic'), []]);
    const calls = tavern.requests.length;
    await playOn(tavern, 171);
    expect(tavern.requests[calls]!.prompt).toContain('| whereabouts | in the attic');
    ownValues.look();
    ownValues.look();
    expect(tavern.notices).toEqual([expect.stringMatching(/"at sea"\. "in the attic" stays/)]);
    expect(history(tavern).slice(-3)).toEqual(['on the road', 'in the attic', 'at sea']);
  });

  test('outlasts the deletion of its message, and is not in a branch from before it', async () => {
    const tavern = await played();
    await setLine(session(tavern), WHERE, 'in the attic');
    tavern.messages.splice(-2);
    anchorLines(session(tavern));
    branch(tavern, 79);
    expect(await ledgerSent(tavern)).toContain('attic');
    tavern.open('main');
    branch(tavern, 75);
    expect(await ledgerSent(tavern)).toContain('free at the mill');
    expect(tavern.notices.at(-1)).toMatch(/wrote later/);
  });

  test.each(['the next chat', 'an import'])('goes into %s with the history, pins and joins', async (way) => {
    const tavern = await played({
      ...JAIL,
      90: ['Mira | debt | two coins | loan', 'the stranger | scar | left cheek | face'],
    });
    await setLine(session(tavern), { subject: 'Mira', topic: 'debt' }, 'one coin');
    await playOn(tavern, 121);
    await setLine(session(tavern), WHERE, 'in the attic');
    await joinNames(session(tavern), 'the stranger', 'Mira');
    await pinLine(session(tavern), ledgerOf(session(tavern))[0]!, true);
    const before = await ledgerSent(tavern);
    if (way === 'an import') {
      const { text } = await exportOf(session(tavern), 'json');
      tavern.write('other', { messages: [reply('Hello.')], metadata: {} });
      tavern.open('other');
      await importMemory(tavern.app, text);
      await importMemory(tavern.app, text);
    } else await continueStory(tavern.app, '', true);
    expect(await ledgerSent(tavern)).toBe(before);
    expect(history(tavern, 'debt')).toEqual(['six coins to Odo', '', 'one coin', 'two coins']);
    expect(session(tavern).state()).toMatchObject({ own_lines: [{ value: 'in the attic' }], pinned_lines: [WHERE] });
  });

  test('is named when a chapter that is written for the next chat replaces it', async () => {
    const tavern = scripted(new FakeTavern(chatOf(21)), { 12: JAIL[2]! });
    await setLine(session(tavern), WHERE, 'in the attic', 10);
    await setLine(session(tavern), { subject: 'Odo', topic: 'mood' }, 'glad', 10);
    await continueStory(tavern.app, '', true);
    expect(tavern.notices).toEqual([expect.stringContaining('your ledger lines about Mira (whereabouts).')]);
  });

  test.each([
    [WHERE, ' \u200b', /cannot be empty/],
    [WHERE, 'x'.repeat(401), /401 characters, and the limit is 400/],
    [{ subject: ' ', topic: 'mood' }, 'glad', /needs a subject and a topic/],
    [{ subject: 'a | b', topic: 'mood' }, 'glad', /cannot contain/],
    [WHERE, '-', /no line "whereabouts" about "Mira"/],
  ])('is refused with the reason: %#', async (line, value, reason) => {
    const tavern = new FakeTavern(chatOf(3));
    await expect(setLine(session(tavern), line, value)).rejects.toThrow(reason);
    expect(session(tavern).state().own_lines).toEqual([]);
  });
});

describe('joined names', () => {
  test('share their lines until they are separated', async () => {
    const tavern = await played({ 2: ['the stranger | whereabouts | at the gate | door'], 50: JAIL[50]! });
    await joinNames(session(tavern), 'the stranger', 'Mira');
    expect(history(tavern)).toEqual(['at the gate', 'free at the mill']);
    await separateName(session(tavern), 'the stranger');
    expect(await ledgerSent(tavern)).toContain('at the gate');
  });

  test('never form a chain or a circle', () => {
    const name = fc.constantFrom('a', 'b', 'c', 'd');
    const pairs = fc.array(fc.tuple(name, name).filter(([a, b]) => a !== b));
    const holds = (all: [string, string][]): void => {
      let joins: NameJoin[] = [];
      for (const [a, b] of all) {
        const names = new SubjectNames((joins = withJoin(joins, { id: '', name: a, into: b })));
        expect(names.of(a)).toBe(names.of(b));
        for (const join of joins) expect([names.of(join.into), join.name === join.into]).toEqual([join.into, false]);
      }
    };
    fc.assert(fc.property(pairs, holds), { seed: 5 });
  });
});

describe('a member’s ledger', () => {
  const SECRET = { ...JAIL, 50: ['Mira | whereabouts | hiding in the cellar | cask'] };

  async function withSecret(script: Script): Promise<FakeTavern> {
    const tavern = scripted(new FakeTavern(chatOf(121)), script);
    const members = ['Mira', 'Odo'].map((name) => ({ name, avatar: `${name}.png` }));
    tavern.host.company = () => ({ members });
    for (const index of range(41, 80)) tavern.messages[index]!.present = ['Mira.png'];
    await compactNow(tavern.app.recapper);
    return tavern;
  }
  const sentTo = async (tavern: FakeTavern, name: string): Promise<string> => {
    tavern.host.nextMember = () => `${name}.png`;
    return ledgerSent(tavern);
  };

  test('lacks a secret line, and so does the call for a chapter that they get', async () => {
    const tavern = await withSecret(SECRET);
    expect(await sentTo(tavern, 'Mira')).toContain('cellar');
    expect(await sentTo(tavern, 'Odo')).toContain('jailed');
    const later = tavern.requests.find(({ prompt }) => prompt.includes('<90>'))!.prompt;
    expect([/jailed/.test(later), /cellar/.test(later)]).toEqual([true, false]);
  });

  test('lacks the user’s value for it, even once its chapter has lost the line, and in the next chat', async () => {
    const script: Script = { ...SECRET };
    const tavern = await withSecret(script);
    await setLine(session(tavern), WHERE, 'under the floor');
    script[50] = [];
    await redoRecap(tavern.app.recapper, chapters(tavern).find(({ absent }) => absent.length > 0)!.recap.id);
    await continueStory(tavern.app, '', true);
    expect(await sentTo(tavern, 'Mira')).toContain('under the floor');
    expect(await sentTo(tavern, 'Odo')).toContain('jailed');
  });
});

describe('chapters without lines', () => {
  test('have their suggestions as lines that are sent only once they are kept', async () => {
    const tavern = await played({});
    const suggestions = ['The ferryman lied to Odo.', 'it rained.'];
    tavern.app.store.changeState(
      tavern.chat,
      withChanges(session(tavern).state(), [chapters(tavern)[0]!.recap.id], {
        suggestions,
        text: 'Odo took the ferry.',
      }),
    );
    const [lie, rain] = ledgerOf(session(tavern));
    expect([lie!.subject, rain!.subject, await ledgerSent(tavern)]).toEqual(['Odo', 'Story', '']);
    await keepSuggestion(session(tavern), lie!);
    await dismissSuggestion(session(tavern), rain!);
    expect(ledgerOf(session(tavern))).toHaveLength(1);
    branch(tavern, 45);
    expect(await ledgerSent(tavern)).toContain('The ferryman lied to Odo.');
  });

  test('are given them in one call, after asking, and only once', async () => {
    const tavern = await played({});
    const texts = chapters(tavern).map(({ recap }) => recap.text);
    tavern.requests = [];
    tavern.model = () => `**Record 1**\nLedger:\n- ${JAIL[2]![0]}\n\nRecord 2\nLedger:\nnone`;
    tavern.agrees = false;
    await expect(fillLedger(tavern.app.recapper)).rejects.toThrow('Cancelled');
    tavern.agrees = true;
    expect([await fillLedger(tavern.app.recapper), await fillLedger(tavern.app.recapper)]).toEqual([2, 0]);
    expect(tavern.requests).toHaveLength(1);
    tavern.reload();
    expect(await ledgerSent(tavern)).toContain('jailed');
    expect(chapters(tavern).map(({ recap }) => recap.text)).toEqual(texts);
  });

  test('get a reply’s unnumbered lines at the last of them, and nothing from a refusal', () => {
    expect(readFill('1. Mira | age | 30 | old', 2).map(({ length }) => length)).toEqual([0, 1]);
    expect(() => readFill('I cannot help with that.', 2)).toThrow('no ledger lines');
  });
});

test('a lorebook gains, changes and loses only the entries that Winnow wrote and the user left alone', async () => {
  const tavern = await played({ 2: [...JAIL[2]!, 'Odo | trade | bees | honey', 'the mill | roof | leaks | rain'] });
  let book: BookEntries = { 4: { uid: 4, comment: 'Mira', key: ['Mira'], content: 'Mine.' } };
  tavern.host.changeLorebook = async (name, change) => ((book = change(book, {})), name);
  expect(await writeLorebook(session(tavern))).toMatchObject({ name: 'main - Ledger', entries: 3 });
  book[5]!.order = 7;
  book[6]!.content = 'Odo keeps wasps.';
  await setLine(session(tavern), WHERE, '{{user}}’s attic');
  await setLine(session(tavern), { subject: 'the mill', topic: 'roof' }, '-');
  expect((await writeLorebook(session(tavern))).told).toMatch(/stay as they are: Odo/);
  expect(Object.values(book)).toMatchObject([
    { content: 'Mine.' },
    { uid: 5, order: 7, content: expect.stringContaining('{\u200b{user}\u200b}’s attic') },
    { content: 'Odo keeps wasps.' },
  ]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ChatMessage } from '../../src/core/chat/message';
import type { Entry } from '../../src/core/context/entry';
import { CopyList, type MessageCopy } from '../../src/core/neighbours/copyList';
import { ADDED, recognise } from '../../src/core/neighbours/recognise';
import { findStrays } from '../../src/core/neighbours/strays';
import { asHit, findHits } from '../../src/core/neighbours/vectorHits';
import { marksIn, prose } from '../support/prose';
import { blocksIn, proseOf, statusBlock, story, userMessage } from '../support/story';

const IGNORE = Symbol('ignore');
const NOWHERE_ELSE = new Set<number>();
const SHEET = 'Tracker: {"place": "the ferry", "weather": "sleet"}';

const chatOf = (count: number): ChatMessage[] => story(count) as ChatMessage[];
const copiesOf = (chat: ChatMessage[]): MessageCopy[] =>
  chat.filter(({ is_system }) => !is_system).map((message, index) => ({ ...message, index }));
const listOf = (copies: MessageCopy[], messages: ChatMessage[], copied = messages) =>
  new CopyList(copies, { messages, copied: new Set(copied), ignore: IGNORE });

/** Recaps stand for all before `cut`, and only the last message keeps its block. */
function planOf(chat: ChatMessage[], texts: (string | undefined)[], cut: number, skipped: number[] = []): Entry[] {
  return chat.map((message, index): Entry => {
    const offered = texts[index] ?? '';
    const text = index === chat.length - 1 ? offered : proseOf(offered);
    const entry = { index, message, offered, text, fixed: false, visibility: {} };
    if (message.is_system) return { ...entry, state: 'omitted', reason: 'hidden', visibility: { history: 'hidden' } };
    if (skipped.includes(index))
      return { ...entry, state: 'omitted', reason: 'skipped', visibility: { history: 'skipped' } };
    if (index < cut) return { ...entry, state: 'summarised', reason: 'recap' };
    if (texts[index] === undefined) return { ...entry, state: 'omitted', reason: 'absent' };
    return { ...entry, state: 'stripped', reason: 'stale_blocks' };
  });
}

/** What the host sends of a list. It honours the mark only on a prefix. */
function requestOf(copies: MessageCopy[]): string {
  const sent = copies.slice(copies.findLastIndex(({ extra }) => extra?.[IGNORE]) + 1);
  return sent.map(({ mes }) => mes).join('\n');
}

const indexesIn = (text: string): number[] => marksIn(text).map((mark) => Number(mark.slice(5, 10)));

type Change = (copies: MessageCopy[], chat: ChatMessage[]) => MessageCopy[];
const CHANGES = {
  clone: (copies) => structuredClone(copies),
  reverse: (copies) => copies.toReversed(),
  sortByDate: (copies) => copies.toSorted((a, b) => String(a.send_date).localeCompare(String(b.send_date))),
  renumber: (copies) => copies.map((copy, index) => ({ ...copy, index: index + 1 })),
  rebuild: (copies) => copies.map(({ name, is_user, mes }) => ({ name, is_user, mes })),
  stamp: (copies) => copies.map((copy) => ({ ...copy, mes: `[12:00] ${copy.mes}` })),
  dropEmpty: (copies) => copies.filter(({ mes }) => mes.trim() !== ''),
  dropOne: (copies) => copies.filter(({ mes }) => !mes.includes('leaf-00012')),
  insert: (copies) => copies.toSpliced(-1, 0, { name: 'User', is_user: true, mes: SHEET }),
  insertFromTemplate: (copies) => [...copies, { ...copies.find(({ mes }) => mes.includes('leaf-00019'))!, mes: SHEET }],
  remind: (copies, chat) => [...copies, { name: 'Note', mes: `Remember this: ${chat[10].mes}` }],
  fromSavedChat: (_, chat) => structuredClone(chat.filter(({ is_system }) => !is_system)),
} satisfies Record<string, Change>;
type ChangeName = keyof typeof CHANGES;

function change(copies: MessageCopy[], chat: ChatMessage[], names: ChangeName[]): void {
  for (const name of names) copies.splice(0, Infinity, ...(CHANGES[name] as Change)([...copies], chat));
}

describe('the list of copies', () => {
  test('holds what the plan sends and nothing else, whatever happens to it before and after', () => {
    const changes = fc.uniqueArray(fc.constantFrom(...(Object.keys(CHANGES) as ChangeName[])), { maxLength: 4 });
    const dates = fc.constantFrom('own', 'same', 'none');
    const index = fc.integer({ min: 0, max: 18 });
    const property = fc.property(changes, changes, dates, index, index, (before, after, dated, cut, hidden) => {
      // Winnow has no plan for a message that one extension takes away and another brings back.
      fc.pre(!(before.includes('dropOne') && after.includes('fromSavedChat')));
      const chat = chatOf(21);
      for (const message of dated === 'own' ? [] : chat) message.send_date = dated === 'same' ? 'noon' : undefined;
      const copies = copiesOf(chat);
      chat[hidden].is_system = true;
      const saved = structuredClone(chat);
      change(copies, chat, before);
      const list = listOf(copies, chat);
      const { length } = copies;
      const plan = planOf(chat, list.texts, cut, [10, 15]);
      list.apply(plan, NOWHERE_ELSE);
      expect(copies).toHaveLength(length);
      change(copies, chat, after);
      list.apply(plan, NOWHERE_ELSE);

      const request = requestOf(copies);
      const all = [...before, ...after];
      const isDropped = [before, after].some((names) => names.lastIndexOf('dropOne') > names.indexOf('fromSavedChat'));
      const isDue = (i: number) => i >= cut && ![10, 15, hidden].includes(i) && !(i === 12 && isDropped);
      expect(indexesIn(request).sort((a, b) => a - b)).toEqual([...chat.keys()].filter(isDue));
      expect(blocksIn(request)).toEqual([statusBlock(20)]);
      if (!all.includes('fromSavedChat') && all.some((name) => name.startsWith('insert')))
        expect(request).toContain(SHEET);
      expect(request).not.toContain('\u2063');
      expect(findStrays(plan, request, [])).toEqual([]);
      expect(chat).toEqual(saved);
    });
    fc.assert(property, { seed: 19, numRuns: 200 });
  });

  test('gives a later extension nothing of what is left out, even if it is never mended', () => {
    const chat = chatOf(9);
    chat[2].extra = { tracker: 'a secret sheet' };
    const copies = copiesOf(chat);
    const list = listOf(copies, chat);
    list.apply(planOf(chat, list.texts, 4, [6]), NOWHERE_ELSE);
    const left = JSON.stringify(copies.map((copy) => ({ ...copy, swipes: [] })));
    expect(indexesIn(left)).toEqual([4, 5, 7, 8]);
    expect(left).not.toContain('secret');
  });

  test('leaves out the copy of a message that was deleted after it was copied', () => {
    const chat = chatOf(7);
    const copies = copiesOf(chat);
    const list = listOf(copies, chat, [...chat.splice(2, 1), ...chat]);
    list.apply(planOf(chat, list.texts, 0), NOWHERE_ELSE);
    expect(indexesIn(requestOf(copies))).toEqual([0, 1, 3, 4, 5, 6]);
  });

  test('takes a second plan after a clone, in either direction, and puts a hidden pin in its place', () => {
    const chat = chatOf(9);
    const copies = copiesOf(chat).toSpliced(5, 1);
    const list = listOf(copies, chat);
    list.add(5, chat[5].mes);
    for (const cut of [4, 7, 2]) {
      list.apply(planOf(chat, list.texts, cut), NOWHERE_ELSE);
      expect(indexesIn(requestOf(copies))).toEqual([...chat.keys()].slice(cut));
      expect(list.indexes()).toEqual([...chat.keys()].slice(cut));
      change(copies, chat, ['clone']);
    }
  });

  test('keeps the story when an earlier extension has joined it all into its first message', () => {
    const chat = chatOf(9);
    const copies = [{ ...chat[0], mes: chat.map(({ mes }) => mes).join('\n') }];
    const list = listOf(copies, chat);
    list.apply(planOf(chat, list.texts, 4, [6]), NOWHERE_ELSE);
    expect(indexesIn(requestOf(copies))).toEqual([4, 5, 7, 8]);
  });
});

describe('recognising a copy', () => {
  const originals = (chat: ChatMessage[]) => chat.map((message, index) => ({ index, message }));
  const bare = (mes: string): ChatMessage => ({ name: 'User', mes });

  test('tells equal texts apart by the messages around them', () => {
    const chat = ['Go on.', 'One', 'Go on.', 'Two', 'Go on.', 'Three', 'Go on.'].map(bare);
    const copies = structuredClone([chat[2], chat[3], chat[6]]);
    expect(recognise(copies, originals(chat), [])).toEqual([2, 3, 6]);
  });

  test('knows a translated copy by its date, and one that a script has cut by what is left', () => {
    const chat = chatOf(7);
    const copies = [{ ...structuredClone(chat[1]), mes: 'Le meunier.' }, bare(chat[4].mes.slice(10, 90)), bare(SHEET)];
    expect(recognise(copies, originals(chat), [])).toEqual([1, 4, ADDED]);
  });
});

describe('the search of a built request', () => {
  const chat = chatOf(41);
  const plan = planOf(
    chat,
    chat.map(({ mes }) => mes),
    20,
    [30],
  );
  const planned = plan.flatMap(({ state, text }) => (state === 'stripped' ? text : [])).join('\n');
  const strays = (added: string, expected: string[] = []) =>
    findStrays(plan, `${added}\n${planned}`, expected).map(({ index }) => index);

  test('finds a skipped message, a recapped one that was reworded a little, and an old block', () => {
    expect(strays(chat[30].mes)).toEqual([30]);
    expect(strays(chat[4].mes.replace('\n\n', ' '))).toEqual([4]);
    expect(strays(statusBlock(24))).toEqual([24]);
  });

  test('passes over what is known to quote one, and text that is only alike', () => {
    expect(strays(chat[30].mes, [`My note: ${chat[30].mes}`])).toEqual([]);
    expect(strays(prose('sheet', 600))).toEqual([]);
  });
});

test("Vector Storage's hits are found in its order, through macros, twins and shared openings", () => {
  const texts = ['Yes.', 'Yes. And {{char}} rolls {{roll:d6}}.\n\nThen rests.', 'Yes.', 'No.', 'Never quoted.'];
  const chat = texts.map((text) => userMessage(text)) as ChatMessage[];
  const hits = ['No.', 'Yes. And Elara rolls 4.\n\nThen rests.', 'Yes.'].map((text) => asHit(chat[0].name, text));
  expect(findHits(`Past events:\n${hits.join('\n\n')}`, chat, (index) => index === 2)).toEqual([3, 1, 2]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fingerprint, printOf } from '../../src/core/chat/fingerprint';
import type { ChatMessage } from '../../src/core/chat/message';
import { hashText } from '../../src/core/hash';
import { align, GONE } from '../../src/core/memory/align';
import { placeChapters, tieTo } from '../../src/core/memory/placement';
import type { Chapter } from '../../src/core/stored/recaps';
import { chatOf, line, range, reply, user } from './support/fakeHost';

const SIZE = 10;

function chaptersOf(chat: ChatMessage[], count: number, format: 1 | 2 = 2): Chapter[] {
  return range(0, count - 1).map((i) => {
    const place = { from: i * SIZE, to: i * SIZE + SIZE - 1 };
    const exact = chat.slice(place.from, place.to + 1).map(fingerprint);
    const tie = format === 2 ? tieTo(chat, place) : { first: exact[0] };
    const rest = { text: 'x', tokens: 1, unread: {}, live: true, hash: hashText(exact.join()) };
    return { id: `c${i}`, level: 'chapter', ...place, ...tie, ...rest };
  });
}

const continuing = (length: number) => range(0, length - 1).map((i) => (i % 2 ? reply(line(i)) : user('Continue.')));

describe('a print', () => {
  test.each([
    ['He left, at last.', '  *he LEFT* — at “last”!\n'],
    ['Straße', 'STRASSE'],
    ['他走了，终于。', '他走了 终于！'],
    ['1,000 coins', '1000 coins'],
  ])('is the same for %j and %j', (a, b) => expect(printOf(user(a))).toBe(printOf(user(b))));

  test.each([
    ['He left.', 'She left.'],
    ['1.5 coins', '15 coins'],
    ['HP -5', 'HP 5'],
    ['She smiles 🙂', 'She smiles 😡'],
  ])('differs for %j and %j', (a, b) => expect(printOf(user(a))).not.toBe(printOf(user(b))));
});

test('an alignment keeps its order, whatever the two sequences are', () => {
  expect(align([1, 2, 3, 4], [1, 9, 4, 5], [])).toEqual([0, 1, GONE, 2]);
  const prints = fc.array(fc.nat(5), { maxLength: 60 });
  const property = fc.property(prints, prints, (before, now) => {
    const found = align(before, now, []).filter((index) => index !== GONE);
    expect(found.every((index, i) => index < now.length && (i === 0 || index > found[i - 1]))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe.each([
  ['distinct messages', chatOf],
  ['every user turn the same', continuing],
])('with %s', (_, make) => {
  test('edits name their messages, and a deletion or insertion touches one chapter', () => {
    const chat = make(70);
    const chapters = chaptersOf(chat, 6);
    chat[3].mes = chat[9].mes = chat[10].mes = 'Changed.';
    chat.splice(45, 0, reply('New.'));
    chat.splice(23, 2);
    expect(placeChapters(chapters, chat).map(({ from, to, changed, lost }) => [from, to, changed, lost])).toEqual([
      [0, 9, [3, 9], false],
      [10, 19, [10], false],
      [20, 27, [], true],
      [28, 37, [], false],
      [38, 48, [43], false],
      [49, 58, [], false],
    ]);
  });

  test('the last chapter does not take the next message for one that it has lost', () => {
    const chat = make(40);
    const chapters = chaptersOf(chat, 2);
    chat.splice(18, 2);
    expect(placeChapters(chapters, chat)[1]).toMatchObject({ from: 10, to: 17, changed: [], lost: true });
  });

  test.each([1, 2] as const)('chapters of format %i are found after a long deletion', (format) => {
    const chat = make(300);
    const chapters = chaptersOf(chat, 29, format);
    chat.splice(10, 150);
    const intact = placeChapters(chapters, chat).filter((placed) => placed.intact);
    expect(intact.map(({ from }) => from)).toEqual(range(0, 13).map((i) => i * SIZE));
  });

  test('a word replaced in every reply leaves every chapter in its place', () => {
    const chat = make(200);
    const chapters = chaptersOf(chat, 19);
    for (const message of chat) if (!message.is_user) message.mes = message.mes.replace('mill', 'inn');
    const placed = placeChapters(chapters, chat);
    expect(placed.map(({ from, changed }) => [from, changed.length])).toEqual(chapters.map(({ from }) => [from, 5]));
  });
});

test.each([10, 14, 18])('message %i swapped with the next stays in its chapter, and is not lost', (index) => {
  const chat = chatOf(40);
  const chapters = chaptersOf(chat, 3);
  chat.splice(index, 0, ...chat.splice(index + 1, 1));
  expect(placeChapters(chapters, chat)[1]).toMatchObject({ from: 10, to: 19, intact: false, lost: false });
});

test('a chapter is intact exactly when its messages stand together unchanged', () => {
  const change = fc.tuple(fc.constantFrom('edit', 'delete', 'insert'), fc.nat(49));
  const property = fc.property(fc.array(change, { maxLength: 8 }), (changes) => {
    const original = chatOf(60);
    const chat = [...original];
    const chapters = chaptersOf(chat, 5);
    for (const [i, [kind, at]] of changes.entries())
      chat.splice(at, kind === 'insert' ? 0 : 1, ...(kind === 'delete' ? [] : [user(`New ${i}`)]));
    const stands = ({ from }: Chapter) => {
      const start = chat.indexOf(original[from]);
      return start >= 0 && range(0, SIZE - 1).every((k) => chat[start + k] === original[from + k]);
    };
    expect(placeChapters(chapters, chat).map(({ intact }) => intact)).toEqual(chapters.map(stands));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

import { describe, expect, test } from 'vitest';
import { nextSpeakers, REPLY_STRATEGY } from '../../src/core/context/nextSpeakers';
import { timedChanges, type HashedLore, type LoreTimers } from '../../src/core/cost/timedLore';

describe('timed lore', () => {
  const entry = (uid: number, fields: object): HashedLore => ({
    world: 'w',
    uid,
    hash: uid,
    content: '',
    position: 0,
    ...fields,
  });
  const entries = [
    entry(1, { sticky: 4, cooldown: 2, group: 'weather' }),
    entry(2, { cooldown: 4 }),
    entry(3, { group: 'mood, weather' }),
  ];
  const timer = (hash: number, fields: object = {}) => ({ [hash]: { hash, start: 10, end: 14, ...fields } });
  const states = (timers: LoreTimers, length: number) =>
    [...timedChanges(entries, timers, length)]
      .map(([key, fields]) => `${key} ${'disable' in fields ? 'off' : 'on'}`)
      .sort();

  test('a sticky entry is on, outranks its cooldown and its group, and then cools down', () => {
    expect(states({ sticky: timer(1), cooldown: timer(1) }, 12)).toEqual(['w.1 on', 'w.3 off']);
    expect(states({ sticky: timer(1) }, 14)).toEqual(['w.1 off']);
  });

  test('a cooldown holds until its end', () => {
    expect(states({ cooldown: timer(2) }, 13)).toEqual(['w.2 off']);
    expect(states({ cooldown: timer(2) }, 14)).toEqual([]);
  });

  test('a timer lapses when its entry is edited, or the chat has not grown and it is not protected', () => {
    expect(states({ sticky: { ...timer(9), broken: null }, cooldown: null }, 12)).toEqual([]);
    expect(states({ cooldown: timer(2) }, 10)).toEqual([]);
    expect(states({ cooldown: timer(2, { protected: true }) }, 10)).toEqual(['w.2 off']);
  });
});

test("a group's next speaker is the first named, the first listed, or any who may speak unasked", () => {
  const members = [{ name: 'Elara' }, { name: 'Old Bram', talkativeness: '0' }, { name: 'Odo', talkativeness: 0.5 }];
  const names = (strategy: number, text: string) => nextSpeakers(members, strategy, text).map(({ name }) => name);
  expect(names(REPLY_STRATEGY.natural, 'Well, BRAM? Ask Elara.')).toEqual(['Old Bram']);
  expect(names(REPLY_STRATEGY.natural, 'Brambles.')).toEqual(['Elara', 'Odo']);
  expect(names(REPLY_STRATEGY.list, 'Odo?')).toEqual(['Elara']);
  expect(names(3, 'Odo?')).toHaveLength(3);
});

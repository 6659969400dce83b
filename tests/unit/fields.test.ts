import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fieldKey, readFields } from '../../src/core/status/fields';
import { pointsOf } from '../../src/core/status/numbers';
import { numberIn } from '../../src/core/status/quantity';
import { briefly, momentOf, momentOfDateline, realDate } from '../../src/core/status/storyTime';

const read = (block: string) => readFields(block).map(({ name, value }) => `${name}=${value}`);

describe('fields', () => {
  const PLAIN = ['Time=8:16', 'Place=Mill, upstairs'];
  test.each([
    '[Time: 8:16 | Place: Mill, upstairs]',
    '[Time: 8:16] [Place: Mill, upstairs]',
    '**[Time: 8:16 | Place: Mill, upstairs]**',
    '(Time: 8:16, Place: Mill, upstairs)',
    '【Time：8:16｜Place：Mill, upstairs】',
    '【Time】8:16\n【Place】Mill, upstairs',
    '«STATE\nTime: 8:16\nPlace: Mill, upstairs»',
    '**Time:** 8:16 **Place:** Mill, upstairs',
    '> **Time**: 8:16\r\n> **Place**: *Mill, upstairs*\r\n',
    '- 🕒 Time: 8:16\n- 📍 Place: Mill, upstairs',
    '🕒 Time: 8:16 📍 Place: Mill, upstairs',
    '**Time** 🕒: 8:16\n**Place** 📍: Mill, upstairs',
    '`Time: 8:16`\n`Place: Mill, upstairs`',
    '<sub>*Time: 8:16 ✦ Place: Mill, upstairs*</sub>',
    'Time: 8:16 // Place: Mill, upstairs',
    'Time=8:16;\nPlace=Mill, upstairs;',
    '🕰 Time — 8:16\n🏠 Place — Mill, upstairs',
    '+ Time ...... 8:16\n! Place ..... Mill, upstairs',
    '║ Time    8:16\n║ Place   Mill, upstairs',
    '<table><tr><th colspan="2">Mira</th></tr><tr><td>Time</td><td>8:16</td></tr><tr><td>Place</td><td>Mill, upstairs</td></tr></table>',
    '`Time: 8:16` `Place: Mill, upstairs`',
    'Time — 8:16\nPlace — Mill, upstairs',
    '**⚔️ STATUS ⚔️**\nTime: 8:16\nPlace: Mill, upstairs',
    '**Status:**\n- Time: 8:16\n- Place: Mill, upstairs',
    'Time:\n8:16\nPlace:\nMill, upstairs',
    '╔════╗\n║ Time: 8:16 ║\n║ Place: Mill, upstairs ║\n╚════╝',
    '```yaml\nTime: "8:16"\nPlace: Mill, upstairs\n```',
    '<!-- state: Time=8:16; Place=Mill, upstairs -->',
    "[](#'Time=8:16, Place=Mill, upstairs')",
    '| Stat | Value |\n|---|---|\n| **Time** | 8:16 |\n| Place | Mill, upstairs |',
    '| Time | Place |\n|:-:|:-:|\n| 8:16 | Mill, upstairs |',
    '| Time: 8:16 | Place: Mill, upstairs |',
    '<Time>8:16</Time><Place>Mill, upstairs</Place>',
    '<scene Time="8:16" Place=\'Mill, upstairs\'/>',
    '<s1><stat name="Time" value="8:16"/><stat name="Place">Mill, upstairs</stat></s1>',
    '<style>.a { color: red; }</style><h3>⏳ Clock</h3><p><b>Time</b> 8:16<br><b>Place:</b> Mill,&nbsp;upstairs',
    '<div>\n  <div><b>Time</b> 8:16</div>\n  <div><b>Place</b> Mill, upstairs</div>\n</div>',
    '<div><div><i>Time</i><i>8:16</i></div><div>\n <div>Place</div>\n <div>Mill, upstairs</div></div></div>',
    '<table><tr><th>Time</th><td>8:16</td></tr><tr><th>Place</th><td>Mill, upstairs</td></tr></table>',
    '<table><tr><th>Time</th><th>Place</th></tr><tr><td>8:16</td><td>Mill, upstairs</td></tr></table>',
    '<dl><dt>Time</dt><dd>8:16</dd><dt>Place:</dt><dd>Mill, upstairs</dd></dl>',
    '<state>{"Time": "8:16", "Place": ["Mill", "upstairs"]}</state>',
    "{'Time': '8:16', 'Place': 'Mill, upstairs',}",
    '{Time: "8:16", Place: "Mill, upstairs"}',
    "_.set('Time', '7:00', '8:16');//later\n{{setvar::Place::Mill, upstairs}}",
  ])('%j', (block) => expect(read(block)).toEqual(PLAIN));

  test.each([
    ['📍 Room 4 | 🕒 8:16', ['📍=Room 4', '🕒=8:16']],
    ['📍 Mill · 🕒 8:16 · 🌧️ Rain', ['📍=Mill', '🕒=8:16', '🌧️=Rain']],
    ['❤️ HP [███░░] 60/100\nGold 12', ['HP=[███░░] 60/100', 'Gold=12']],
    ['[Day 5 | 8:16 AM | North Gate]', ['Day=5']],
    ['❤️ Love ██░░ 48% (+2)', ['Love=██░░ 48% (+2)']],
    ['`HP 85/100 · SP 28 · Village inn`', ['HP=85/100', 'SP=28']],
    ['Mira (Lv 3) HP 9/40 MP 1\nOdo HP 7/40 MP 2', ['Mira.HP=9/40', 'Mira.MP=1', 'Odo.HP=7/40', 'Odo.MP=2']],
    ['<p>HP: <progress value="3" max="9"></progress></p><p>MP: 2 <meter value="2"></meter></p>', ['HP=3/9', 'MP=2']],
    ['角色:\n  - 名字: 岑禾\n    心情: 好', ['角色.岑禾.心情=好']],
    ['(Love: 3)(Trust: 4)', ['Love=3', 'Trust=4']],
    [
      "HP: 3/9 MP: 4\nPlayer 1 Mood: calm\n{{user}}'s luck: 2",
      ['HP=3/9', 'MP=4', 'Player 1 Mood=calm', "user's luck=2"],
    ],
    ['时间：辰时 地点：北门\n岑禾 心情：好', ['时间=辰时', '地点=北门', '岑禾 心情=好']],
    ['<div><span>HP: 3</span><span>MP: 4</span></div>', ['HP=3', 'MP=4']],
    [
      '<p><span>📍 Inn</span><span>🕒 9:00</span></p><p>Mood: <span>🙂 glad</span></p>',
      ['📍=Inn', '🕒=9:00', 'Mood=🙂 glad'],
    ],
    ['<p>HP <progress value="3" max="9"></progress> 3/9</p><time>Day 3: dawn</time>', ['HP=3/9', 'time=Day 3: dawn']],
    ['**Gold** -20\n**HP** - 9\nMP - 4\nXP 135 → 95', ['Gold=-20', 'HP=9', 'MP=4', 'XP=135 → 95']],
    [
      '<p>Gold: <s>110</s> 60</p><p>Place: Caf&eacute; &#x2605; &mdash; a < b</p>',
      ['Gold=~~110~~ 60', 'Place=Café ★ — a < b'],
    ],
    [
      '<ul><li>HP: 3<li>MP: 4</ul><时间>辰时</时间><title>Knight</title>',
      ['HP=3', 'MP=4', '时间=辰时', 'title=Knight'],
    ],
    ['bag: []\nhp: 3', ['bag=', 'hp=3']],
    ['Mood: tired | soaked', ['Mood=tired | soaked']],
    ['Mood: glad 🙂\nBag: 🔑 key, 🍎 apple', ['Mood=glad 🙂', 'Bag=🔑 key, 🍎 apple']],
    ['Thought: "Well, one thing: run."', ['Thought=Well, one thing: run.']],
    ['Thought: I know, he said: run', ['Thought=I know, he said: run']],
    ['Height: 5\'8", Mira: calm (HP: 3, MP: 4)', ['Height=5\'8"', 'Mira=calm (HP: 3, MP: 4)']],
    ['Bag:\n- rope\n- key\nGold: 3', ['Bag=rope, key', 'Gold=3']],
    ['## Mira\nMood: calm\n## Odo\nMood: cross\nHP: 3', ['Mira.Mood=calm', 'Odo.Mood=cross', 'HP=3']],
    ['- Mira: HP: 8, Mood: calm\n- Odo: HP: 3, Mood: sad', ['Mira.HP=8', 'Mira.Mood=calm', 'Odo.HP=3', 'Odo.Mood=sad']],
    ['[Name: Mira | HP: 8]\n[Name: Odo | HP: 3]', ['Mira.Name=Mira', 'Mira.HP=8', 'Odo.Name=Odo', 'Odo.HP=3']],
    ['HP: 1\nhp: 2', ['HP=1', 'hp (2)=2']],
    ['a:\n  b:\n    c: 1\n  d: 2\ne: 3', ['a.b.c=1', 'a.d=2', 'e=3']],
    ['cast:\n  - name: Mira\n    hp: 8\n  - name: Odo\n    hp: 3', ['cast.Mira.hp=8', 'cast.Odo.hp=3']],
    ['cast:\n- name: Mira\n  hp: 8\nday: 2', ['cast.Mira.hp=8', 'day=2']],
    ['<npc name="Mira"><hp>8</hp></npc>', ['Mira.hp=8']],
    ['| Name | HP | Mood |\n|-|-|-|\n| Mira | 8 | calm |', ['Mira.HP=8', 'Mira.Mood=calm']],
    [
      '{"a": {"b": 1, "c": null}, "l": [{"id": "x", "name": "Mira", "hp": 8}, {"n": 2}]}',
      ['a.b=1', 'l.Mira.hp=8', 'l.1.n=2'],
    ],
    ['{"bag": [{"name": "rope"}, {"name": "key"}]}', ['bag=rope, key']],
    ['[{"op": "replace", "path": "/a/b", "value": 1}, {"op": "delta", "path": "/c", "value": 2}]', ['a.b=1', 'c=2']],
    ['{"note": "a } and <b>", "__proto__": 1}', ['note=a } and <b>', '__proto__=1']],
    ['She left at 9:30. See https://example.com\n"Listen, you: run!"', []],
  ])('%j', (block, fields) => expect(read(block)).toEqual(fields));

  test('any text gives fields with distinct names, and no error', () => {
    const piece = fc.constantFrom(
      ...'[]{}<>|:=*"\n -#,'.split(''),
      'HP',
      'name',
      '12',
      '📍',
      '<div>',
      '</div>',
      '{"a":',
      '---',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 80, size: 'max' }), (pieces) => {
        const names = readFields(pieces.join('')).map(({ name }) => fieldKey(name));
        expect(new Set(names).size).toBe(names.length);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('story time', () => {
  test.each([
    ['Time: 8:16\nDay: 5\nCurrent Location: Mill', { time: 'Day 5, 8:16', place: 'Mill' }],
    ['Date & Time: 3 May, noon\nTime left: 4h\nBirthplace: Ur', { time: '3 May, noon' }],
    ['timeOfDay: dusk\nin_game_date: 3 May', { time: '3 May, dusk' }],
    ['当前时间：辰时\n当前地点：北门', { time: '辰时', place: '北门' }],
    ['日付：4月3日\n現在地：屋上', { time: '4月3日', place: '屋上' }],
    ['Текущее время: 9:00\nМесто: Вокзал', { time: '9:00', place: 'Вокзал' }],
    ['Uhrzeit: 9:00\nOrt: Kanal', { time: '9:00', place: 'Kanal' }],
    ['시간: 9:00\n장소: 옥상', { time: '9:00', place: '옥상' }],
    ['🗺️ Mill | 📅 3 May', { time: '3 May', place: 'Mill' }],
    ['{"cast": [{"name": "Odo", "location": "Jail"}], "scene": {"location": {"value": "Mill"}}}', { place: 'Mill' }],
    ['Scene: a quarrel\nPlace: Mill', { place: 'Mill' }],
    ['Time: ???\nLocation: unknown\nHP: 3', undefined],
  ])('%j', (block, moment) => expect(momentOf(readFields(block))).toEqual(moment));

  test('a dateline counts only if it opens with a time', () => {
    expect(momentOfDateline('*[Monday, June 3 | 8:47 AM | Mill | Rain]*')).toEqual({
      time: 'Monday, June 3, 8:47 AM',
      place: 'Mill',
    });
    expect(momentOfDateline('<slate>Noon · Customs shed · fog</slate>')).toEqual({
      time: 'Noon',
      place: 'Customs shed',
    });
    expect(momentOfDateline('[Sent|I have the money|9:22]')).toBeUndefined();
    expect(momentOfDateline('[Plan: leave at dawn | HP: 3]')).toBeUndefined();
  });

  test.each([
    ['`May 6 | 8:00 | Flat | Rain`', 'May 6, 8:00', 'Flat'],
    ['[3rd of March | Market 4]', '3rd of March', 'Market 4'],
    ['-# Wed, 18:54 ⟡ Kitchen ⟡ fog', 'Wed, 18:54', 'Kitchen'],
    ['『天启三年·三月初三·戌时·码头』', '天启三年, 三月初三, 戌时', '码头'],
    ['【4日目／18:14／屋上／曇り】', '4日目, 18:14', '屋上'],
    ['[2 мая | вечер | Трактир]', '2 мая, вечер', 'Трактир'],
  ])('the dateline %s', (line, time, place) => expect(momentOfDateline(line)).toEqual({ time, place }));

  test.each([
    [
      'Wednesday the 14th of Frostmoon in the Year 1203 at Time 11:11 PM',
      'Wednesday the 14th of Frostmoon in the Year 1203 at Time…',
    ],
    [
      'Monday (market day in the lower town), 3 May, under a heavy grey sky, 11:11 PM',
      'Monday, 3 May, under a heavy grey sky, 11:11 PM',
    ],
    ['The mill, upstairs, by the window that looks out over the weir and the meadow', 'The mill, upstairs'],
    [
      'Somewhere along the endless road that runs between the mill and the harbour',
      'Somewhere along the endless road that runs between the mill…',
    ],
  ])('a long time or place keeps whole parts: %s', (text, brief) => expect(briefly(text, 60)).toBe(brief));

  test('a real date is the local day', () => {
    expect(realDate(new Date(2024, 2, 5, 23, 59).getTime())).toBe('Tuesday 5 March 2024');
    expect(realDate(NaN)).toBeUndefined();
  });
});

test('a number is charted, and a time or a name is not', () => {
  const values = ['88/100', '$1,200', '-3.5°C', '−4', '[██░] 60%', 'HP 7/9', '17 (+4)', '2,5 kg'];
  expect(values.map(numberIn)).toEqual([88, 1200, -3.5, -4, 60, 7, 17, 2.5]);
  expect(['8:16', '2024-03-05', '3.11.1987', '4月3日', 'Room 4', 'calm'].map(numberIn).filter(Boolean)).toEqual([]);

  const history = (name: string) => ({
    name,
    lastSeen: 999,
    values: Array.from({ length: 1000 }, (_, index) => ({ index, until: index, value: String(index) })),
  });
  const gold = history('Gold');
  gold.values[700].value = '-5';
  expect(pointsOf(gold, 2).map(({ number }) => number)).toEqual([0, 499, 500, -5, 999]);
  // Two dips that are few changes apart, but far apart in the chat.
  const sparse = [5000, 6000, 7000, 8000].map((index, i) => ({
    index,
    until: index,
    value: ['1', '900', '2', '900'][i],
  }));
  expect(pointsOf({ ...gold, values: [...gold.values, ...sparse] }, 100).slice(-4)).toMatchObject(
    sparse.map(({ index, value }) => ({ index, value })),
  );
  expect(pointsOf(history('Day'), 4)).toEqual([]);
});

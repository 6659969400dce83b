import { expect, story, test } from '../support';
import { authorsNote, LORE_AT, writeLore } from '../support/lore';
import { prose } from '../support/prose';
import { range, report, sent, withSeason } from './helpers';

test('a note that comes every other turn counts, with its lore, only in the requests that hold it', async ({
  tavern,
}) => {
  const messages = story(81, { length: 700 });
  const note = prose('note', 2000);
  await tavern.open({
    messages,
    context: 6144,
    winnow: withSeason({}, { recall: { enabled: false } }),
    metadata: { world_info: 'lore', ...authorsNote(note), note_interval: 2 },
    prepare: (userDir) =>
      writeLore(userDir, [{ position: LORE_AT.aboveNote, constant: true, content: prose('lore', 1000) }]),
  });
  const firsts: number[] = [];
  for (const turn of range(1, 5)) {
    const told = await report(tavern);
    const request = await tavern.send(`Turn ${turn}.`);
    expect(request.text.includes(note)).toBe(turn % 2 === 0);
    expect(told.tokens.other > 600, `turn ${turn}: ${told.tokens.other}`).toBe(turn % 2 === 0);
    firsts.push(sent(request, messages)[0]);
  }
  expect(new Set(firsts).size).toBe(1);
  expect((await tavern.toasts()).join()).not.toContain('larger than Winnow expected');
});

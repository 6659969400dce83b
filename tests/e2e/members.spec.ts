import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, story, test, type ModelRequest, type Tavern } from '../support';
import { GROUP_ID } from '../support/chatFiles';
import { marksIn } from '../support/prose';
import { recapOf } from '../support/recaps';
import { compact, openWindow, range, withSeason, type Report } from './helpers';

/** The messages of `story` that reached the model, word for word or in a recap. */
const toldOf = ({ text }: ModelRequest): number[] =>
  [...new Set(marksIn(text).flatMap((mark) => (mark.startsWith('leaf-') ? Number(mark.slice(5, 10)) : [])))].sort(
    (a, b) => a - b,
  );

/** Each recap repeats the mark of every message that it was written from. */
function recapEveryMark({ model }: Tavern): void {
  model.on('recap', ({ text }) => recapOf(text, marksIn(text.slice(text.search(/<(scene|records)>/))).join(' ')));
}

const ask = (tavern: Tavern, name: string): Promise<ModelRequest> =>
  tavern.generate(() => tavern.command(`/trigger await=true ${name}`));

function changeGroup(userDir: string, changes: object): void {
  const path = join(userDir, 'groups', `${GROUP_ID}.json`);
  writeFileSync(path, JSON.stringify({ ...(JSON.parse(readFileSync(path, 'utf8')) as object), ...changes }));
}

for (const [mode, generation_mode] of Object.entries({ swapped: 0, joined: 1, 'joined with the muted': 2 })) {
  test(`a member gets nothing of a scene that they missed, with cards ${mode}`, async ({ tavern }) => {
    await tavern.open({
      group: true,
      messages: story(49, { group: true }),
      winnow: withSeason(),
      prepare: (userDir) => changeGroup(userDir, { generation_mode }),
    });
    recapEveryMark(tavern);
    await compact(tavern);
    await tavern.command('/context-pin 13');
    await tavern.command('/fact-add members=Elara The ferry leaks.');
    expect(await tavern.command('/context-unseen member=Bram 11-20')).toEqual({ changed: 10 });
    const seenByBram = [...range(0, 10), ...range(21, 48)];
    expect(toldOf(await ask(tavern, 'Bram'))).toEqual(seenByBram);

    const { chapters } = await compact(tavern);
    expect(chapters.map(({ from }) => from)).toEqual([0, 11, 21]);
    await tavern.reload();
    const [bram, elara] = [await ask(tavern, 'Bram'), await ask(tavern, 'Elara')];
    expect([toldOf(bram), bram.text.includes('ferry leaks')]).toEqual([seenByBram, false]);
    expect([toldOf(elara), elara.text.includes('ferry leaks')]).toEqual([range(0, 48), true]);
    const { messages } = await tavern.command<Report>('/context-report member=Bram quiet=true');
    expect(messages.filter(({ reason }) => reason.includes('did not see')).map(({ index }) => index)).toEqual(
      range(11, 20),
    );
    expect(tavern.pageErrors).toEqual([]);
  });
}

test('what is said while a member is muted stays from them, through a rename and into the next chat', async ({
  tavern,
}) => {
  const { page } = tavern;
  const winnow = withSeason({}, { keep_recent_messages: 2 });
  await tavern.open({ group: true, messages: story(9, { group: true }), winnow });
  recapEveryMark(tavern);
  await tavern.command('/member-disable Bram');
  await tavern.send('Elara, I took leaf-00101a.');
  await page.locator('.toast', { hasText: 'Muted in this group: Bram' }).getByRole('button').last().click();
  await tavern.send('Elara, it lies under leaf-00102a.');
  await tavern.command('/member-enable Bram');
  await tavern.send('Elara, good morning at leaf-00103a.');
  await tavern.send('Elara, and good day.');
  await compact(tavern);
  expect(toldOf(await ask(tavern, 'Bram'))).toEqual([...range(0, 8), 103]);
  expect((await tavern.chatFile()).metadata).toMatchObject({ auto_recap: { muted_are_away: true } });

  const window = await openWindow(tavern, 'story');
  await expect(window).toContainText('Not for Bram');
  await page.keyboard.press('Escape');

  await tavern.command('/recap-continue quiet=true');
  await tavern.command('/go Bram');
  await tavern.command('/rename-char silent=true chats=true Bramwell');
  await tavern.switchChat('main - Part 2', 'group');
  expect(toldOf(await ask(tavern, 'Bramwell'))).toEqual([...range(0, 8), 103]);
  expect(toldOf(await ask(tavern, 'Elara'))).toEqual([...range(0, 8), 101, 102, 103]);
});

import { expect, story, test } from '../support';
import { peer } from '../support/peers';
import { answer, openWindow, withSeason } from './helpers';

test('a missed offer, a suggested fact and a field’s oldest change are reached, and the focus is kept', async ({
  tavern,
}) => {
  const qvink = peer('qvink');
  await tavern.open({ messages: story(41), chats: [qvink], winnow: withSeason() });
  const window = await openWindow(tavern, 'status');
  await window.locator('[data-field="Season"] summary').press('Enter');
  const oldest = window.getByRole('button', { name: 'Oldest' });
  await oldest.press('Enter');
  await expect(window.locator('.winnow-status-change').last()).toHaveText(/^#0/);
  await expect(oldest).toBeFocused();
  await answer(tavern);

  await tavern.switchChat('qvink');
  await openWindow(tavern, 'story');
  await window.locator('[data-remedy="adopt"]').press('Enter');
  // Its chapter is the first of 22, and the list opens at the last twelve.
  await window.getByText('Suggested facts: 1').press('Enter');
  await window.getByRole('button', { name: 'Keep', exact: true }).press('Enter');
  await expect(window.locator('.winnow-fact')).toHaveText(qvink.chapters[0].text);
  await expect(window.getByText('Suggested facts')).toHaveCount(0);

  const edit = window.getByRole('button', { name: 'Edit the fact' });
  await edit.press('Enter');
  await tavern.page.keyboard.type('Odo knows. ');
  await tavern.page.keyboard.press('Enter');
  await expect(window.locator('.winnow-fact')).toContainText('Odo knows.');
  await expect(edit).toBeFocused();
  expect(tavern.pageErrors).toEqual([]);
});

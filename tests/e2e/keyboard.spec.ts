import { expect, story, test } from '../support';
import { peer } from '../support/peers';
import { answer, expectToast, openWindow, pattern, SEASON, withSeason } from './helpers';

test('a missed offer, a suggested line and a field’s oldest change are reached, and no focus, draft or pattern is lost', async ({
  tavern,
}) => {
  const qvink = peer('qvink');
  const winnow = withSeason({ global_patterns: [SEASON, pattern('one'), pattern('two')] });
  await tavern.open({ messages: story(41), chats: [qvink], winnow });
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
  await openWindow(tavern, 'status');
  await window.getByRole('button', { name: 'Keep', exact: true }).press('Enter');
  await expect(window.locator('.winnow-ledger [data-field]')).toContainText(`${qvink.chapters[0].text}Yours`);
  await tavern.command('/fact-add quiet=true The ferry is late.');
  await openWindow(tavern, 'story');

  const edit = window.getByRole('button', { name: 'Edit the fact' });
  await edit.press('Enter');
  await tavern.page.keyboard.type('Odo knows. ');
  await tavern.page.keyboard.press('Enter');
  await expect(window.locator('.winnow-fact')).toContainText('Odo knows.');
  await expect(edit).toBeFocused();

  // A half-typed fact survives a redraw, with the focus, and the closing of the window.
  await window.getByRole('button', { name: 'New fact' }).press('Enter');
  await tavern.page.keyboard.type('Mira owes');
  await tavern.command('/fact-add quiet=true The well is dry.');
  await expect(window.locator('.winnow-fact')).toHaveCount(2);
  await tavern.page.keyboard.type(' six');
  await answer(tavern);
  await expectToast(tavern, /fact is not saved yet/);
  await tavern.page.locator('#winnow_view_memory').press('Enter');
  await expect(window.locator('textarea')).toHaveValue('Mira owes six');
  await answer(tavern);

  await tavern.page.locator('#manage_strip_patterns').press('Enter');
  const editor = tavern.page.locator('.pattern-editor-dialog');
  const names = editor.locator('.pattern-name');
  await editor.locator('.pattern-down').first().press('Enter');
  await tavern.page.keyboard.press('Enter');
  await expect(names).toHaveText(['one', 'two', 'Season']);
  await editor.locator('.pattern-delete').first().dblclick();
  await expect(names).toHaveText(['two', 'Season']);
  await editor.locator('.pattern-delete').first().press('Enter');
  await editor.getByRole('button', { name: 'Undo' }).press('Enter');
  await tavern.page.keyboard.press('Enter');
  await expect(names).toHaveText(['one', 'two', 'Season']);
  expect(tavern.pageErrors).toEqual([]);
});

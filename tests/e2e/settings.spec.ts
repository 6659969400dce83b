import { expect, story, test, type Tavern } from '../support';
import { answer, configure, expectToast, openSettings, topDialog } from './helpers';

/** The settings in the running page, which are ahead of the file. */
const stored = ({ page }: Tavern) =>
  page.evaluate(
    () =>
      (window.probe.context() as unknown as { extensionSettings: { auto_recap: object } }).extensionSettings.auto_recap,
  );

test('a control stores what the user has finished, and one choice writes several', async ({ tavern }) => {
  const { page } = tavern;
  const budget = { keep_last_messages: 20, drop_before: '2023-06-15' };
  await tavern.open({
    messages: story(5),
    context: 16_384,
    winnow: { context_budget: budget, model_timeout_seconds: 9 },
  });
  // A script works the controls of the closed drawer, through jQuery or with native events.
  const stripNowIsOn = await page.evaluate(() => {
    const raise = (id: string, type: string, values: object) =>
      Object.assign(document.getElementById(id)!, values).dispatchEvent(new Event(type));
    $('#apply_to_messages').prop('checked', true).trigger('change');
    const isOn = !$('#strip_content_now').prop('disabled');
    $('#messages_depth').val(7).trigger('input');
    $('#apply_to_display').prop('checked', true).trigger('input');
    $('#winnow_cache_rule').val('claude').trigger('change');
    raise('summarization_depth', 'change', { value: '3' });
    raise('apply_to_prompt', 'change', { checked: false });
    return isOn;
  });
  expect(stripNowIsOn).toBe(true);
  expect(await stored(tavern)).toMatchObject({
    cache: { rule: 'claude' },
    content_stripping: {
      apply_to_messages: true,
      messages_depth: 7,
      apply_to_display: true,
      summarization_depth: 3,
      apply_to_prompt: false,
    },
  });

  const drawer = await openSettings(tavern);
  const expectBudget = async (values: object) => expect(await stored(tavern)).toMatchObject({ context_budget: values });

  const newest = drawer.locator('#winnow_keep_last_messages');
  for (const key of ['End', 'Backspace', 'Backspace']) await newest.press(key);
  await expectBudget(budget);
  await newest.press('Tab');
  await expect(newest).toHaveValue('0');
  await newest.fill('35');
  await newest.press('Enter');
  await expectBudget({ keep_last_messages: 35 });
  await drawer.locator('#winnow_model_timeout_seconds').fill('');
  await drawer.locator('#winnow_model_timeout_seconds').blur();
  expect(await stored(tavern)).toMatchObject({ model_timeout_seconds: 120 });

  const date = drawer.locator('#winnow_drop_before');
  await date.pressSequentially('010220');
  await expectBudget({ drop_before: '2023-06-15' });
  await date.blur();
  await expectToast(tavern, /four-digit year/);
  await expect(date).toHaveValue('2023-06-15');
  await date.pressSequentially('01012021');
  await expectBudget({ drop_before: '2023-06-15' });
  await date.blur();
  await expectBudget({ drop_before: '2021-01-01' });
  await date.fill('');
  await expectBudget({ drop_before: '' });

  await drawer.locator('#winnow_real_dates').check();
  await expect.poll(async () => (await tavern.chatFile()).metadata).toMatchObject({ auto_recap: { real_dates: true } });

  const choice = drawer.locator('#winnow_memory_choice');
  await expect(choice).toHaveValue('balanced');
  await choice.selectOption('cheapest');
  await expect(drawer.locator('#winnow_keep_recent_messages')).toHaveValue('6');
  await expect(drawer).toContainText('Switch on "Compact automatically" too');
  await choice.scrollIntoViewIfNeeded();
  await page.screenshot({ path: test.info().outputPath('choice.png'), animations: 'disabled' });
  await drawer.locator('#winnow_keep_recent_messages').fill('7');
  await drawer.locator('#winnow_keep_recent_messages').blur();
  await expect(choice).toHaveValue('custom');

  await configure(tavern, { connection_profile: '0b9d1c1e-7c57-4d0c-9d55-3f1f6f1d2a11' });
  await choice.selectOption('most');
  await expect(drawer.locator('#winnow_connection_profile option:checked')).toContainText(
    'A deleted Connection Profile',
  );
});

test('settings profiles are saved, bound, renamed, exported and deleted', async ({ tavern }) => {
  const { page } = tavern;
  await tavern.open({ messages: story(33), chats: [{ name: 'other', messages: story(33) }] });
  const drawer = await openSettings(tavern);
  const threshold = drawer.getByTestId('filter-message-length');
  const box = drawer.locator('#winnow_profile');
  const name = async (button: string, text: string) => {
    await drawer.locator(button).click();
    await topDialog(tavern).locator('.popup-input').fill(text);
    await answer(tavern);
    await expect(box).toHaveValue(text);
  };
  await name('#winnow_profile_save', 'Hers');
  await name('#winnow_profile_save', 'Dark');
  // Saving binds nothing, so the chat follows its character.
  await drawer.locator('#winnow_profile_character').selectOption('Hers');
  await expect(drawer).toContainText('those of the profile "Hers"');
  await drawer.locator('#winnow_profile_character').selectOption('');
  await expect(drawer.locator('#winnow_profile_note')).toBeEmpty();
  await drawer.locator('#winnow_profile_character').selectOption('Hers');
  await drawer.locator('#winnow_profile_chat').selectOption('Dark');
  await expect(drawer).toContainText('those of the profile "Dark"');
  await threshold.fill('22');
  await tavern.switchChat('other');
  // What was typed belongs to the profile that was in force then.
  await threshold.blur();
  await expect(threshold).toHaveValue('0');
  await threshold.fill('11');
  await threshold.blur();
  await expect(box).toHaveValue('Hers');
  expect(await stored(tavern)).toMatchObject({
    message_length_threshold: 0,
    profiles: { Dark: { message_length_threshold: 22 }, Hers: { message_length_threshold: 11 } },
  });

  await box.selectOption('Dark');
  await expect(drawer).toContainText('The drawer edits "Hers"');
  await page.setViewportSize({ width: 360, height: 800 });
  await drawer.locator('#winnow_profile_chat').scrollIntoViewIfNeeded();
  await page.screenshot({ path: test.info().outputPath('profiles.png'), animations: 'disabled' });
  await name('#winnow_profile_rename', 'Night');
  await name('#winnow_profile_save', 'Dark');
  await tavern.switchChat('main');
  await expect(box).toHaveValue('Night');
  await expect(threshold).toHaveValue('22');

  const download = page.waitForEvent('download');
  await drawer.locator('#winnow_profile_export').click();
  await drawer.locator('#winnow_profile_delete').click();
  await answer(tavern);
  await expect(threshold).toHaveValue('11');
  await drawer.locator('#winnow_profile_file').setInputFiles(await (await download).path());
  await drawer.getByRole('button', { name: 'Use it in this chat' }).click();
  await expect(threshold).toHaveValue('22');

  await threshold.fill('5001');
  await threshold.blur();
  await expect(threshold).toHaveValue('22');
  await expectToast(tavern, /from 0 to 5000/);
});

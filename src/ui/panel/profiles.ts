import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import {
  addProfile,
  boundProfile,
  deleteProfile,
  exportProfile,
  importProfile,
  renameProfile,
} from '../../core/stored/profiles';
import { own } from '../../core/stored/repair';
import { askText, confirm, notify } from '../../host/dialogs';
import { find, onPress, setChoices, type Choice } from '../dom';
import { download, onFile } from '../files';

/** Wires the profile controls. Returns a function that shows them anew. */
export function bindProfiles(app: Winnow, panel: HTMLElement): () => void {
  const { store } = app;
  const chosen = find(panel, 'select', 'winnow_profile');
  const forCharacter = find(panel, 'select', 'winnow_profile_character');
  const forChat = find(panel, 'select', 'winnow_profile_chat');
  const press = (name: string, action: () => unknown): HTMLButtonElement =>
    onPress(find(panel, 'button', `winnow_profile_${name}`), () => app.attempt(action));

  const show = (name = chosen.value): void => {
    const settings = store.settings();
    const { chat } = app;
    const names = Object.keys(settings.profiles)
      .sort()
      .map((each): Choice => [each, each]);
    setChoices(chosen, [['', t`Default`], ...names], boundProfile(settings, name));
    setChoices(
      forCharacter,
      [['', t`Default`], ...names],
      boundProfile(settings, own(settings.character_profiles, chat?.owner ?? '')),
    );
    setChoices(
      forChat,
      [['', t`Same as the character`], ...names],
      boundProfile(settings, chat && store.state(chat).profile),
    );
    for (const button of needProfile) button.disabled = chosen.value === '';
  };

  press('save', async () => {
    const name = await askText(t`Save the settings now in force as a profile named:`);
    if (name === undefined) return;
    store.changeSettings((settings) => addProfile(settings, name, store.options(app.chat)));
    show(name);
  });
  press('export', () => {
    const settings = store.settings();
    const name = chosen.value || t`Default`;
    download(`winnow-profile-${name}.json`, exportProfile(name, own(settings.profiles, chosen.value) ?? settings));
  });
  const needProfile = [
    press('rename', async () => {
      const from = chosen.value;
      const to = await askText(t`New name:`, from);
      if (to !== undefined) store.changeSettings((settings) => renameProfile(settings, from, to));
    }),
    press('delete', async () => {
      const name = chosen.value;
      if (await confirm(t`Delete the profile "${name}"?`, t`Delete`))
        store.changeSettings((settings) => deleteProfile(settings, name));
    }),
  ];
  const file = onFile(find(panel, 'input', 'winnow_profile_file'), (read) =>
    app.attempt(async () => {
      const json = await read();
      show(store.changeSettings((settings) => importProfile(settings, json)));
      notify('success', t`Imported the profile "${chosen.value}".`);
    }),
  );
  press('import', () => file.click());

  chosen.addEventListener('change', () => show());
  forCharacter.addEventListener('change', () => {
    void app.attempt(() =>
      store.changeSettings((settings) => (settings.character_profiles[app.requireChat().owner] = forCharacter.value)),
    );
  });
  forChat.addEventListener(
    'change',
    () => void app.attempt(() => store.saveState(app.requireChat(), { profile: forChat.value })),
  );
  return show;
}

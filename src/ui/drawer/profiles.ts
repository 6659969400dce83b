import type { OpenChat } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import {
  addProfile,
  bindingFor,
  boundProfile,
  characterProfile,
  deleteProfile,
  existingProfile,
  exportProfile,
  importProfile,
  renameProfile,
} from '../../core/stored/profiles';
import { own } from '../../core/stored/repair';
import { askText, confirm, notify } from '../../host/dialogs';
import { connectionProfiles } from '../../host/model';
import { button, fill, find, h, onPress, setChoices, warning, type Choice } from '../dom';
import { download, onFile } from '../files';

const label = (name: string): string => name || t`Default`;

/** Lists SillyTavern's Connection Profiles. The stored one is an id or a name, and may have been deleted since. */
function showConnections(menu: HTMLSelectElement, stored: string): void {
  const profiles = connectionProfiles();
  const choices = profiles.map(({ id, name }): Choice => [id === stored || name !== stored ? id : stored, name]);
  const isGone = stored !== '' && !choices.some(([value]) => value === stored);
  const gone: Choice[] = isGone ? [[stored, t`A deleted Connection Profile: choose another`]] : [];
  setChoices(menu, [['', t`The current connection`], ...choices, ...gone], stored);
}

/** Wires the profile controls. Returns a function that shows them anew. */
export function bindProfiles(app: Winnow, drawer: HTMLElement): () => void {
  const { store } = app;
  const chosen = find(drawer, 'select', 'winnow_profile');
  const forCharacter = find(drawer, 'select', 'winnow_profile_character');
  const forChat = find(drawer, 'select', 'winnow_profile_chat');
  const press = (name: string, action: () => unknown): HTMLButtonElement =>
    onPress(find(drawer, 'button', `winnow_profile_${name}`), () => app.attempt(action));
  /** The profile in force when the controls were last shown. The box moves with it, to show what the drawer edits. */
  let lastInForce = '';

  const useInChat = (chat: OpenChat, name: string): Promise<void> =>
    store.saveState(chat, { profile: name && store.changeSettings((settings) => bindingFor(settings, name)) });

  const mismatch = h('div');
  const use = button(t`Use it in this chat`, () => app.attempt(() => useInChat(app.requireChat(), chosen.value)), {
    title: t`Put the chosen profile in force for the open chat`,
  });
  fill(find(drawer, 'div', 'winnow_profile_mismatch'), mismatch, use);
  const showMismatch = (inForce: string): void => {
    const name = chosen.value;
    fill(
      mismatch,
      name !== inForce &&
        warning(t`The drawer edits "${label(inForce)}", which is in force, and not "${label(name)}".`),
    );
    use.hidden = name === inForce || name === '' || !app.chat;
  };

  const show = (name?: string): void => {
    const settings = store.settings();
    const { chat } = app;
    const inForce = store.profileName(chat, settings);
    const kept = inForce === lastInForce && (chosen.value === '' || existingProfile(settings, chosen.value) !== '');
    lastInForce = inForce;
    const names = Object.keys(settings.profiles)
      .sort()
      .map((each): Choice => [each, each]);
    setChoices(chosen, [['', t`Default`], ...names], name ?? (kept ? chosen.value : inForce));
    setChoices(forCharacter, [['', t`Default`], ...names], characterProfile(settings, chat?.owner));
    setChoices(
      forChat,
      [['', t`Same as the character`], ...names],
      boundProfile(settings, chat && store.state(chat).profile),
    );
    for (const each of needProfile) each.disabled = chosen.value === '';
    showMismatch(inForce);
    showConnections(find(drawer, 'select', 'winnow_connection_profile'), store.options(chat).connection_profile);
  };

  press('save', async () => {
    const name = await askText(t`Save the settings now in force as a profile named:`);
    if (name === undefined) return;
    const { chat } = app;
    store.changeSettings((settings) => addProfile(settings, name, store.options(chat)));
    if (!chat) return notify('success', t`Saved "${name}". To use or edit it, open a chat and choose it there.`);
    await useInChat(chat, name);
    notify('success', t`Saved "${name}". This chat now uses it, and the drawer edits it.`);
  });
  press('export', () => {
    const settings = store.settings();
    const name = label(chosen.value);
    download(`winnow-profile-${name}.json`, exportProfile(name, own(settings.profiles, chosen.value) ?? settings));
  });
  const needProfile = [
    press('rename', async () => {
      const from = chosen.value;
      const to = await askText(t`New name:`, from);
      if (to === undefined) return;
      store.changeSettings((settings) => renameProfile(settings, from, to));
      show(to);
    }),
    press('delete', async () => {
      const name = chosen.value;
      if (await confirm(t`Delete the profile "${name}"?`, t`Delete`))
        store.changeSettings((settings) => deleteProfile(settings, name));
    }),
  ];
  const file = onFile(find(drawer, 'input', 'winnow_profile_file'), (read) =>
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
  forChat.addEventListener('change', () => void app.attempt(() => useInChat(app.requireChat(), forChat.value)));
  return () => show();
}

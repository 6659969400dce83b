import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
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
import { download } from '../../host/files';
import { Button, FileButton } from '../kit/Button';
import { Labelled, Select, type MenuItem } from '../kit/Inputs';
import { useLiveApp } from '../kit/live';
import { Hint, Row, Warning } from '../kit/Text';

/** The top-level settings count as a profile whose name is empty. */
const label = (name: string): string => name || t`Default`;

/** Manages the profiles, which are named sets of settings, and says which one each character and chat uses. */
export function Profiles(): VNode {
  const app = useLiveApp();
  const { store, chat } = app;
  const settings = store.settings();
  const inForce = store.profileName(chat, settings);
  const ofChat = boundProfile(settings, chat && store.state(chat).profile);
  const ofCharacter = characterProfile(settings, chat?.owner);
  const items = Object.keys(settings.profiles)
    .sort()
    .map((name): MenuItem => [name, name]);
  // The profile that the buttons act on. It follows the one in force, until the user picks another.
  const picked = useSignal<string>();
  useLayoutEffect(() => void (picked.value = undefined), [inForce]);
  const chosen = picked.value === existingProfile(settings, picked.value) ? picked.value : inForce;

  const bindChat = (name: string): Promise<void> =>
    store.saveState(app.requireChat(), { profile: name && store.changeSettings((all) => bindingFor(all, name)) });
  const bindCharacter = (name: string): unknown =>
    store.changeSettings((all) => (all.character_profiles[app.requireChat().owner] = name));
  const saveAsNew = async (): Promise<void> => {
    const name = await askText(t`Save the settings now in force as a profile named:`);
    if (name === undefined) return;
    store.changeSettings((all) => addProfile(all, name, store.options(app.chat)));
    picked.value = name;
    notify('success', t`Saved "${name}". To use or edit it, choose it for a character or a chat.`);
  };
  const rename = async (): Promise<void> => {
    const name = await askText(t`New name:`, chosen);
    if (name === undefined) return;
    store.changeSettings((all) => renameProfile(all, chosen, name));
    picked.value = name;
  };
  const remove = async (): Promise<void> => {
    if (await confirm(t`Delete the profile "${chosen}"?`, t`Delete`))
      store.changeSettings((all) => deleteProfile(all, chosen));
  };
  const exportFile = (): void => {
    const all = store.settings();
    download(`winnow-profile-${label(chosen)}.json`, exportProfile(label(chosen), own(all.profiles, chosen) ?? all));
  };
  const importFile = async (read: () => Promise<string>): Promise<void> => {
    const json = await read();
    picked.value = store.changeSettings((all) => importProfile(all, json));
    notify('success', t`Imported the profile "${picked.value}".`);
  };

  return (
    <>
      <Hint>{t`A profile is a named set of the memory and budget settings. While one is in force, the drawer edits it.`}</Hint>
      <Labelled label={t`Profile to rename, delete or export`}>
        <Select
          id="winnow_profile"
          title={t`Choosing one here does not put it in force`}
          items={[['', t`Default`], ...items]}
          value={chosen}
          onChange={(name) => (picked.value = name)}
        />
      </Labelled>
      {chosen !== inForce && (
        <div id="winnow_profile_mismatch">
          <Warning>{t`The drawer edits "${label(inForce)}", which is in force, and not "${label(chosen)}".`}</Warning>
          {chosen !== '' && chat && (
            <Button title={t`Put the chosen profile in force for the open chat`} onPress={() => bindChat(chosen)}>
              {t`Use it in this chat`}
            </Button>
          )}
        </div>
      )}
      <Row>
        <Button
          id="winnow_profile_save"
          title={t`Save a copy of the settings in force as a profile`}
          onPress={saveAsNew}
        >
          {t`Save as new`}
        </Button>
        <Button
          id="winnow_profile_rename"
          title={t`Rename the chosen profile. Its chats keep it`}
          disabled={chosen === ''}
          onPress={rename}
        >
          {t`Rename`}
        </Button>
        <Button
          id="winnow_profile_delete"
          title={t`Delete the chosen profile`}
          disabled={chosen === ''}
          onPress={remove}
        >
          {t`Delete`}
        </Button>
        <Button id="winnow_profile_export" title={t`Save the chosen profile as a file`} onPress={exportFile}>
          {t`Export`}
        </Button>
        <FileButton
          id="winnow_profile_import"
          inputId="winnow_profile_file"
          title={t`Add a profile from a file`}
          onFile={importFile}
        >
          {t`Import file`}
        </FileButton>
      </Row>
      <Labelled label={t`For this character or group`}>
        <Select
          id="winnow_profile_character"
          title={t`The profile for all chats with this character or group`}
          disabled={!chat}
          items={[['', t`Default`], ...items]}
          value={ofCharacter}
          onChange={bindCharacter}
        />
      </Labelled>
      <Labelled label={t`For this chat`}>
        <Select
          id="winnow_profile_chat"
          title={t`It outranks the profile of the character`}
          disabled={!chat}
          items={[['', t`Same as the character`], ...items]}
          value={ofChat}
          onChange={bindChat}
        />
      </Labelled>
      {ofChat !== '' && ofChat !== ofCharacter && (
        <Hint>{t`This chat uses "${ofChat}", whatever is chosen for the character.`}</Hint>
      )}
    </>
  );
}

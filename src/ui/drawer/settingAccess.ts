// Finds the stored value behind a key of the table of controls, such as `options.recall.enabled`.
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { openChatState } from '../../core/stored/chatState';
import { own } from '../../core/stored/repair';
import { openSettings, type Settings } from '../../core/stored/settings';

/** One stored value, in the chat and the profile that were in force when it was looked up. */
export interface StoredSetting {
  value: unknown;
  defaultValue(): unknown;
  write(value: unknown): unknown;
}

export type SettingLookup = (key: string) => StoredSetting;

const objectAt = (root: object, path: readonly string[]): Record<string, unknown> =>
  path.reduce((holder, step) => holder[step] as typeof holder, root as Record<string, unknown>);

/** Reads the store once, and returns a way to look up any key in what it read. */
export function lookUpSettings(app: Winnow): SettingLookup {
  const { chat, store } = app;
  const settings = store.settings();
  const inForce = store.profileName(chat, settings);
  const state = chat ? store.state(chat) : openChatState(undefined).value;

  const inSettings = (path: string[], name: string, profile: string): StoredSetting => {
    // Found again for the write: a repair or a script may have replaced the stored objects since.
    const holderIn = (root: Settings): Record<string, unknown> => {
      const options = profile === '' ? root : own(root.profiles, profile);
      if (!options) throw new Error(t`The profile "${profile}" is gone, so the value was not stored.`);
      return objectAt(options, path);
    };
    return {
      value: holderIn(settings)[name],
      defaultValue: () => objectAt(openSettings(undefined).value, path)[name],
      write: (value) => store.changeSettings((root) => (holderIn(root)[name] = value)),
    };
  };
  const inChat = (path: string[], name: string): StoredSetting => ({
    value: objectAt(state, path)[name],
    defaultValue: () => objectAt(openChatState(undefined).value, path)[name],
    write(value) {
      const target = chat ?? app.requireChat();
      const [group] = path;
      const change = { [name]: value };
      return store.saveState(
        target,
        group ? { [group]: { ...objectAt(store.state(target), path), ...change } } : change,
      );
    },
  });

  return (key) => {
    const [root, ...path] = key.split('.');
    const name = path.pop() ?? '';
    if (root === 'state') return inChat(path, name);
    return root === 'options' ? inSettings(path, name, inForce) : inSettings(['content_stripping', ...path], name, '');
  };
}

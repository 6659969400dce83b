import { t } from '../i18n';
import { newerFileError, parseJson } from './jsonFile';
import { isRecord, own, type Damage } from './repair';
import { copyOptions, repairOptions, type Options, type Settings } from './settings';

const FORMAT = 'winnow-profile';
const VERSION = 1;

/** The name that a bound profile goes by today, or an empty one if it is gone. */
export function boundProfile(settings: Settings, name = ''): string {
  const current = own(settings.renamed_profiles, name) ?? name;
  return own(settings.profiles, current) ? current : '';
}

/** The profile in force: the chat's, else the character's, else none (an empty name). */
export function profileInForce(settings: Settings, owner: string | undefined, chatProfile: string): string {
  return boundProfile(settings, chatProfile) || boundProfile(settings, own(settings.character_profiles, owner ?? ''));
}

function checkNewName(settings: Settings, name: string): void {
  if (name.trim() === '' || name === '__proto__') throw new Error(t`A profile needs a name.`);
  if (own(settings.profiles, name)) throw new Error(t`There is already a profile named "${name}".`);
}

export function addProfile(settings: Settings, name: string, options: Options): void {
  checkNewName(settings, name);
  settings.profiles[name] = copyOptions(options);
  delete settings.renamed_profiles[name];
}

/** Chats that are not open still hold the old name, so it is kept as a pointer to the new one. */
export function renameProfile(settings: Settings, from: string, to: string): void {
  const profile = own(settings.profiles, from);
  if (!profile || from === to) return;
  checkNewName(settings, to);
  settings.profiles[to] = profile;
  delete settings.profiles[from];
  for (const names of [settings.character_profiles, settings.renamed_profiles]) {
    for (const key of Object.keys(names)) if (names[key] === from) names[key] = to;
  }
  settings.renamed_profiles[from] = to;
  delete settings.renamed_profiles[to];
}

export function deleteProfile(settings: Settings, name: string): void {
  delete settings.profiles[name];
  for (const names of [settings.character_profiles, settings.renamed_profiles]) {
    for (const key of Object.keys(names)) if (names[key] === name) delete names[key];
  }
}

export function exportProfile(name: string, options: Options): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, name, settings: copyOptions(options) }, null, 2);
}

/** Adds the profile in a file, under a free name, and returns that name. A file with any bad value adds nothing. */
export function importProfile(settings: Settings, json: string): string {
  const file = parseJson(json);
  if (!isRecord(file) || file.format !== FORMAT) throw new Error(t`This is not a Winnow profile.`);
  if (typeof file.version === 'number' && file.version > VERSION) throw newerFileError();
  const damage: Damage[] = [];
  const options = repairOptions(file.settings ?? null, 'settings', damage);
  if (damage.length > 0) throw new Error(t`The profile has invalid values: ${damage.map((d) => d.path).join(', ')}`);
  const base = (typeof file.name === 'string' && file.name.trim()) || t`Imported`;
  let name = base;
  for (let n = 2; own(settings.profiles, name); n++) name = `${base} (${n})`;
  addProfile(settings, name, options);
  return name;
}

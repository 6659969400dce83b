import { v4 as uuid } from 'uuid';
import { t } from '../i18n';
import { newerFileError, parseJson } from './jsonFile';
import { isRecord, own, type Damage } from './repair';
import { copyOptions, repairOptions, type Options, type Settings } from './settings';

const FORMAT = 'winnow-profile';
const VERSION = 3;
/** A file's name for its profile goes into menus and toasts. */
const LONGEST_IMPORTED_NAME = 200;

/*
 * A chat that is not open cannot be updated, so what it holds is a *binding*: the profile's name at the time.
 * `renamed_profiles` says where each binding leads that no longer leads to the profile of that name, and it leads
 * nowhere ('') once the profile is deleted. An entry is never dropped, or its chats would pass to the name's next owner.
 */

/** The name if there is such a profile, and else an empty one. */
export const existingProfile = (settings: Settings, name = ''): string => (own(settings.profiles, name) ? name : '');

/** The name that a chat's profile goes by today, or an empty one if it is gone. */
export const boundProfile = (settings: Settings, binding = ''): string =>
  existingProfile(settings, own(settings.renamed_profiles, binding) ?? binding);

/** What a chat must hold to be bound to this profile: its name, unless older chats mean another profile by that. */
export function bindingFor(settings: Settings, name: string): string {
  if (boundProfile(settings, name) === name) return name;
  const pointers = settings.renamed_profiles;
  const binding = Object.keys(pointers).find((key) => pointers[key] === name) ?? `${name} ${uuid()}`;
  pointers[binding] = name;
  return binding;
}

export const characterProfile = (settings: Settings, owner = ''): string =>
  existingProfile(settings, own(settings.character_profiles, owner));

/** The profile in force: the chat's, else the character's, else none (an empty name). */
export function profileInForce(settings: Settings, owner: string | undefined, binding: string): string {
  return boundProfile(settings, binding) || characterProfile(settings, owner);
}

/** The top-level settings are listed among the profiles, as "Default". */
const isTaken = (settings: Settings, name: string): boolean =>
  existingProfile(settings, name) !== '' || name === t`Default`;

function checkNewName(settings: Settings, name: string): void {
  if (name.trim() === '' || name === '__proto__') throw new Error(t`A profile needs a name.`);
  if (isTaken(settings, name)) throw new Error(t`There is already a profile named "${name}".`);
}

export function addProfile(settings: Settings, name: string, options: Options): void {
  checkNewName(settings, name);
  settings.profiles[name] = copyOptions(options);
}

/** Makes everything that leads to one profile lead to another, or to none. */
function redirect(settings: Settings, from: string, to: string): void {
  const { character_profiles: characters, renamed_profiles: pointers } = settings;
  if (own(pointers, from) === undefined) pointers[from] = from;
  for (const names of [characters, pointers]) {
    for (const key of Object.keys(names)) if (names[key] === from) names[key] = to;
  }
  for (const owner of Object.keys(characters)) if (characters[owner] === '') delete characters[owner];
}

export function renameProfile(settings: Settings, from: string, to: string): void {
  const profile = own(settings.profiles, from);
  if (!profile || from === to) return;
  checkNewName(settings, to);
  settings.profiles[to] = profile;
  delete settings.profiles[from];
  redirect(settings, from, to);
}

export function deleteProfile(settings: Settings, name: string): void {
  delete settings.profiles[name];
  redirect(settings, name, '');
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
  const base = (typeof file.name === 'string' && file.name.trim().slice(0, LONGEST_IMPORTED_NAME)) || t`Imported`;
  let name = base;
  for (let n = 2; isTaken(settings, name); n++) name = `${base} (${n})`;
  addProfile(settings, name, options);
  return name;
}

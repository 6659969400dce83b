import * as utils from '/scripts/utils.js';
import * as worldInfo from '/scripts/world-info.js';
import type { LorebookHost } from '../app/kernel/ports/lorebooks';
import { t } from '../core/i18n';
import type { BookEntries } from '../core/ledger/lorebook';
import { isRecord } from '../core/stored/repair';

const ENDING = '.json';

/** The name that the book has or will have. On Windows and macOS, two that differ in case are one file. */
async function bookName(wanted: string): Promise<string> {
  const file = await utils.getSanitizedFilename(wanted + ENDING);
  // A name that is too long loses its ending.
  const name = file.endsWith(ENDING) ? file.slice(0, -ENDING.length).trim() : '';
  if (name === '') throw new Error(t`A lorebook cannot be named "${wanted.slice(0, 40)}".`);
  const known = worldInfo.world_names;
  return known.includes(name) ? name : (known.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
}

export const changeLorebook: LorebookHost['changeLorebook'] = async (wanted, change) => {
  const name = await bookName(wanted);
  // For a name that it does not have, the server answers with an empty book.
  const book = await worldInfo.loadWorldInfo(name);
  if (!isRecord(book) || !isRecord(book.entries))
    throw new Error(t`The lorebook "${name}" could not be read, so nothing was written.`);
  const entries = change(book.entries as BookEntries, structuredClone(worldInfo.newWorldInfoEntryTemplate));
  const text = JSON.stringify({ ...book, entries });
  // SillyTavern reports no failed save, and would go on showing what it meant to write. So the file is read back.
  await worldInfo
    .saveWorldInfo(name, JSON.parse(text) as object, true)
    .finally(() => worldInfo.worldInfoCache.delete(name));
  if (JSON.stringify(await worldInfo.loadWorldInfo(name)) !== text)
    throw new Error(t`The lorebook "${name}" could not be saved.`);
  await worldInfo.updateWorldInfoList();
  worldInfo.reloadEditor(name);
  return name;
};

import { describeError } from '../errors';
import { t } from '../i18n';

/** Above any preset or card in JSON form. */
export const MAX_IMPORT_BYTES = 10 * 1024 * 1024;

export function checkImportSize(size: number): void {
  if (size > MAX_IMPORT_BYTES)
    throw new Error(t`The file is too large: the limit is ${MAX_IMPORT_BYTES / 2 ** 20} MB.`);
}

/** The first characters of a PNG, JPEG, GIF or WebP file that is read as text. */
const PICTURE = /^(?:.PNG|\ufffd{3}|GIF8|RIFF[^]{1,4}WEBP)/;

/**
 * Parses a file that the user imports. It repairs nothing, since a repaired file that was cut off would be half imported.
 * @param ifPicture What the user should do instead, if the file is a picture.
 */
export function parseJson(text: string, ifPicture = t`Choose a JSON file that Winnow has exported.`): unknown {
  checkImportSize(text.length);
  if (text.trim() === '') throw new Error(t`The file is empty.`);
  if (PICTURE.test(text)) throw new Error(`${t`This is an image.`} ${ifPicture}`);
  try {
    // Scripts are often shared in chat rooms, inside a Markdown fence.
    return JSON.parse(text.trim().replace(/^```\w*([^]*)```$/, '$1'));
  } catch (error) {
    throw new Error(t`This is not valid JSON, or it is cut off: ${describeError(error)}`, { cause: error });
  }
}

export const newerFileError = (): Error =>
  new Error(t`This file comes from a newer Winnow. Update Winnow to import it.`);

import { describeError } from '../errors';
import { t } from '../i18n';

/** Above any preset or card in JSON form. */
export const MAX_IMPORT_BYTES = 10 * 1024 * 1024;

export function checkImportSize(size: number): void {
  if (size > MAX_IMPORT_BYTES)
    throw new Error(t`The file is too large: the limit is ${MAX_IMPORT_BYTES / 2 ** 20} MB.`);
}

/** JSON opens with an ASCII character, so without a byte-order mark a zero byte gives UTF-16 away. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

/** The text of a file that should hold JSON, in UTF-8 or UTF-16. */
export function decodeFile(bytes: Uint8Array): string {
  checkImportSize(bytes.length);
  if (bytes[0] === 0x89 && bytes[1] === 0x50) {
    throw new Error(t`This is an image. Export the card as JSON, or open its chat and import the installed scripts.`);
  }
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw new Error(t`The file is not UTF-8 or UTF-16 text. Save it as UTF-8 and try again.`);
  }
}

/** Strict on purpose: repairing a truncated file would import half of it. */
export function parseJson(text: string): unknown {
  checkImportSize(text.length);
  if (text.trim() === '') throw new Error(t`The file is empty.`);
  try {
    // Scripts are often shared in chat rooms, inside a Markdown fence.
    return JSON.parse(text.trim().replace(/^```\w*([^]*)```$/, '$1'));
  } catch (error) {
    throw new Error(t`This is not valid JSON, or it is cut off: ${describeError(error)}`, { cause: error });
  }
}

export const newerFileError = (): Error =>
  new Error(t`This file comes from a newer Winnow. Update Winnow to import it.`);

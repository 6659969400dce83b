import { describeError } from '../errors';
import { t } from '../i18n';

/** Above any preset or card in JSON form. */
export const MAX_IMPORT_BYTES = 10 * 1024 * 1024;

export function checkImportSize(size: number): void {
  if (size > MAX_IMPORT_BYTES)
    throw new Error(t`The file is too large: the limit is ${MAX_IMPORT_BYTES / 2 ** 20} MB.`);
}

/** Strict on purpose: repairing a truncated file would import half of it. */
export function parseJson(text: string): unknown {
  checkImportSize(text.length);
  if (text.trim() === '') throw new Error(t`The file is empty.`);
  if (text.startsWith('PNG', 1)) {
    throw new Error(t`This is an image. Export the card as JSON, or open its chat and import the installed scripts.`);
  }
  try {
    // Scripts are often shared in chat rooms, inside a Markdown fence.
    return JSON.parse(text.trim().replace(/^```\w*([^]*)```$/, '$1'));
  } catch (error) {
    throw new Error(t`This is not valid JSON, or it is cut off: ${describeError(error)}`, { cause: error });
  }
}

export const newerFileError = (): Error =>
  new Error(t`This file comes from a newer Winnow. Update Winnow to import it.`);

import { checkImportSize } from '../core/stored/jsonFile';
import { readFile } from '../host/files';

export { download } from '../host/files';

/** Calls back with a way to read each file that is chosen. The same file may be chosen again. */
export function onFile(input: HTMLInputElement, use: (read: () => Promise<string>) => unknown): HTMLInputElement {
  input.addEventListener('change', () => {
    const file = input.files?.[0];
    if (!file) return;
    use(async () => {
      try {
        checkImportSize(file.size);
        return await readFile(file);
      } finally {
        input.value = '';
      }
    });
  });
  return input;
}

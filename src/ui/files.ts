import { checkImportSize, decodeFile } from '../core/stored/jsonFile';
import { h } from './dom';

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** Calls back with a way to read each file that is chosen. The same file may be chosen again. */
export function onFile(input: HTMLInputElement, use: (read: () => Promise<string>) => unknown): HTMLInputElement {
  input.addEventListener('change', () => {
    const file = input.files?.[0];
    if (!file) return;
    use(async () => {
      try {
        checkImportSize(file.size);
        return decodeFile(new Uint8Array(await file.arrayBuffer()));
      } finally {
        input.value = '';
      }
    });
  });
  return input;
}

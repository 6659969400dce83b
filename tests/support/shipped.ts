import { cpSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Everything SillyTavern needs to run Winnow and show its manual. Tests, the demo and the zip all install exactly this. */
export const SHIPPED = [
  'manifest.json',
  'settings.html',
  'style.css',
  'dist',
  'locales',
  'docs',
  'README.md',
  'CHANGELOG.md',
];

/** The files under `entries`, as sorted slash-separated paths relative to `root`. A missing entry is skipped. */
export function shippedFiles(root = PROJECT_ROOT, entries = SHIPPED): string[] {
  return entries
    .filter((entry) => existsSync(join(root, entry)))
    .flatMap((entry) =>
      statSync(join(root, entry)).isDirectory()
        ? readdirSync(join(root, entry), { recursive: true, encoding: 'utf8' }).map((file) => join(entry, file))
        : [entry],
    )
    .filter((file) => statSync(join(root, file)).isFile())
    .map((file) => file.replaceAll(sep, '/'))
    .sort();
}

export function copyShipped(destination: string, root = PROJECT_ROOT): void {
  for (const file of shippedFiles(root)) {
    mkdirSync(dirname(join(destination, file)), { recursive: true });
    cpSync(join(root, file), join(destination, file));
  }
}

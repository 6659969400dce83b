import { zipSync } from 'fflate';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, SHIPPED, shippedFiles } from '../tests/support/shipped';

export const TOP_FOLDER = 'winnow';

const CONTENTS = [...SHIPPED, 'LICENSE'];
/** A fixed date, so that the same files always give the same bytes. */
const FILE_DATE = new Date(2000, 0, 1);

/** A zip that installs Winnow when it is unpacked into SillyTavern's extensions folder. */
export function buildZip(root = PROJECT_ROOT): Uint8Array {
  const missing = CONTENTS.filter((entry) => !existsSync(join(root, entry)));
  if (missing.length > 0) throw new Error(`Cannot package without ${missing.join(', ')}.`);
  const files = shippedFiles(root, CONTENTS).map(
    (file) => [`${TOP_FOLDER}/${file}`, readFileSync(join(root, file))] as const,
  );
  return zipSync(Object.fromEntries(files), { level: 9, mtime: FILE_DATE });
}

export function main(): void {
  const zip = buildZip();
  const { version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'manifest.json'), 'utf8')) as { version: string };
  const path = join(PROJECT_ROOT, `${TOP_FOLDER}-${version}.zip`);
  writeFileSync(path, zip);
  console.log(path);
}

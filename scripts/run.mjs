// Runs a TypeScript entry point on a fresh clone: `node scripts/run.mjs <file> [arguments]`.
// The entry point exports `main(args)`. This file may import nothing but Node itself until the install is done.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function packagesIn(lockFile) {
  const url = new URL(lockFile, root);
  return existsSync(url) ? JSON.parse(readFileSync(url, 'utf8')).packages : {};
}

/** npm writes its record of node_modules last, so an interrupted install does not pass. */
function dependenciesAreInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

if (!dependenciesAreInstalled()) {
  console.error('Installing dependencies...');
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', {
    cwd: root,
    shell: true,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

const [entry, ...args] = process.argv.slice(2);
(await import('tsx/esm/api')).register();
const { main } = await import(new URL(entry, root).href);
await main(args);

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const NEWEST_VERSION = '1.19.0';
export const DEFAULT_VERSION = process.env.WINNOW_ST_VERSION || NEWEST_VERSION;

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'winnow');

export const cacheFolder = (version: string): string => join(CACHE, `sillytavern-${version}`);

/**
 * The folder of SillyTavern's npm package, installed on first use.
 * npm works in a staging folder that is renamed when it is done, so an interrupted install is never taken for a whole one.
 */
export function installSillyTavern(version = DEFAULT_VERSION): string {
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error(`Expected a version like ${NEWEST_VERSION}, got "${version}".`);
  const folder = cacheFolder(version);
  const app = join(folder, 'node_modules', 'sillytavern');
  const installed = (): boolean => existsSync(join(app, 'server.js'));
  if (installed()) return app;

  console.error(`Installing SillyTavern ${version} into ${folder} (first use only)...`);
  mkdirSync(CACHE, { recursive: true });
  const staging = mkdtempSync(`${folder}.partial-`);
  try {
    writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies: { sillytavern: version } }));
    const { status } = spawnSync('npm install --prefix . --ignore-scripts --no-audit --no-fund --loglevel=error', {
      cwd: staging,
      shell: true,
      stdio: ['ignore', process.stderr, process.stderr],
    });
    if (status !== 0) throw new Error(`npm could not install SillyTavern ${version}.`);
    // Another run may have finished the same install meanwhile.
    if (!installed()) {
      rmSync(folder, { recursive: true, force: true });
      renameSync(staging, folder);
    }
    return app;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

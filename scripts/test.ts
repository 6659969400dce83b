import { ensureBrowser, ensureFirefox } from './ensureBrowser';
import { node, PLAYWRIGHT } from './shell';

/** Builds, then runs the unit tests and the browser tests. Arguments go to Playwright. */
export async function main(args: string[]): Promise<void> {
  await ensureBrowser();
  const hasFirefox = ensureFirefox();
  const passed =
    node('esbuild.config.mjs') &&
    node('node_modules/vitest/vitest.mjs', 'run', '--coverage') &&
    node(PLAYWRIGHT, 'test', ...args);
  if (!hasFirefox)
    console.error('The Firefox test was SKIPPED: Firefox could not be installed. Install it, or set WINNOW_FIREFOX.');
  process.exitCode = passed ? 0 : 1;
}

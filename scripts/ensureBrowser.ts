import { chromium } from '@playwright/test';
import { findBrowser, findProgram, launchOptions } from '../tests/support/browser';
import { node, PLAYWRIGHT, run } from './shell';

const SYSTEM_INSTALLS: Record<string, string[][]> = {
  'apt-get': [['update'], ['install', '-y', 'chromium']],
  dnf: [['install', '-y', 'chromium']],
  pacman: [['-S', '--noconfirm', 'chromium']],
  apk: [['add', 'chromium']],
};

/** A downloaded browser can be present and still lack the system libraries that it needs. */
async function browserStarts(): Promise<boolean> {
  if (!findBrowser()) return false;
  try {
    await (await chromium.launch(launchOptions())).close();
    return true;
  } catch (error) {
    console.error(String(error));
    return false;
  }
}

function installSystemPackage(): boolean {
  const [manager, steps] = Object.entries(SYSTEM_INSTALLS).find(([name]) => findProgram(name)) ?? [];
  if (!manager || !steps) return false;
  console.error(`Installing Chromium with ${manager}...`);
  return steps.every((args) => (process.getuid?.() === 0 ? run(manager, ...args) : run('sudo', manager, ...args)));
}

/** Uses a browser that is already there, else Playwright's download, else the system's package. */
export async function ensureBrowser(): Promise<void> {
  if (await browserStarts()) return;
  if (process.env.WINNOW_BROWSER) throw new Error(`WINNOW_BROWSER (${process.env.WINNOW_BROWSER}) does not start.`);
  if (node(PLAYWRIGHT, 'install', '--no-shell', 'chromium') && (await browserStarts())) return;
  if (installSystemPackage() && (await browserStarts())) return;
  throw new Error('No browser could be installed. Install Chrome or Chromium, or set WINNOW_BROWSER to its path.');
}

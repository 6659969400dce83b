import { chromium } from '@playwright/test';
import { findBrowser, findFirefox, findProgram, launchOptions } from '../tests/support/browser';
import { node, PLAYWRIGHT, run } from './shell';

/** By package manager: the commands that install a package, whose name follows the last, and Firefox's name there. */
const SYSTEM_INSTALLS: Record<string, { steps: string[][]; firefox: string }> = {
  'apt-get': { steps: [['update'], ['install', '-y']], firefox: 'firefox-esr' },
  dnf: { steps: [['install', '-y']], firefox: 'firefox' },
  pacman: { steps: [['-S', '--noconfirm']], firefox: 'firefox' },
  apk: { steps: [['add']], firefox: 'firefox-esr' },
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

function installSystemPackage(browser: 'chromium' | 'firefox'): boolean {
  const [manager, system] = Object.entries(SYSTEM_INSTALLS).find(([name]) => findProgram(name)) ?? [];
  if (!manager || !system) return false;
  const name = browser === 'firefox' ? system.firefox : browser;
  const steps = system.steps.map((args, i, all) => (i === all.length - 1 ? [...args, name] : args));
  console.error(`Installing ${name} with ${manager}...`);
  return steps.every((args) => (process.getuid?.() === 0 ? run(manager, ...args) : run('sudo', manager, ...args)));
}

/** Uses a browser that is already there, else Playwright's download, else the system's package. */
export async function ensureBrowser(): Promise<void> {
  if (await browserStarts()) return;
  if (process.env.WINNOW_BROWSER) throw new Error(`WINNOW_BROWSER (${process.env.WINNOW_BROWSER}) does not start.`);
  if (node(PLAYWRIGHT, 'install', '--no-shell', 'chromium') && (await browserStarts())) return;
  if (installSystemPackage('chromium') && (await browserStarts())) return;
  throw new Error('No browser could be installed. Install Chrome or Chromium, or set WINNOW_BROWSER to its path.');
}

/** Uses a Firefox that is already there, else the system's package. False when there is none. */
export const ensureFirefox = (): boolean =>
  Boolean(findFirefox() ?? (installSystemPackage('firefox') && findFirefox()));

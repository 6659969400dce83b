import { chromium, type LaunchOptions } from '@playwright/test';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const USUAL_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

export const findProgram = (name: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** WINNOW_BROWSER if it is set, else a Chromium that is already installed. */
export function findBrowser(): string | undefined {
  const onPath = NAMES.flatMap((name) => findProgram(name) ?? []);
  return process.env.WINNOW_BROWSER || [...onPath, ...USUAL_PLACES, chromium.executablePath()].find(existsSync);
}

const FIREFOX_NAMES = ['firefox-esr', 'firefox'];
const FIREFOX_PLACES = [
  '/Applications/Firefox.app/Contents/MacOS/firefox',
  'C:\\Program Files\\Mozilla Firefox\\firefox.exe',
];

/** WINNOW_FIREFOX if it is set, else a Firefox that is already installed. */
export function findFirefox(): string | undefined {
  const onPath = FIREFOX_NAMES.flatMap((name) => findProgram(name) ?? []);
  return process.env.WINNOW_FIREFOX || [...onPath, ...FIREFOX_PLACES].find(existsSync);
}

/** The browser resolves no host name, so a page can reach nothing but loopback. */
export const launchOptions = (): LaunchOptions => ({
  executablePath: findBrowser(),
  args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});

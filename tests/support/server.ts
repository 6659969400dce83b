import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder, DEFAULT_VERSION, installSillyTavern } from './install';
import { freePort } from './loopback';
import { writeKeys } from './providers';
import { writeSettings } from './settings';
import { until } from './until';

export interface SillyTavernServer {
  version: string;
  url: string;
  /** SillyTavern's own package folder. */
  appDir: string;
  /** The user's data: settings.json, characters/, chats/, extensions/. */
  userDir: string;
  /** The end of what the server has printed. */
  log(): string;
  /** Resolves when the server process has ended, for whatever reason. */
  exited: Promise<unknown>;
  /** Ends the server and deletes its data. */
  stop(): Promise<void>;
}

/** Turns off everything that would reach another host, and work that nothing here reads. */
const ENVIRONMENT = {
  SILLYTAVERN_EXTENSIONS_AUTOUPDATE: 'false',
  SILLYTAVERN_EXTENSIONS_MODELS_AUTODOWNLOAD: 'false',
  SILLYTAVERN_ENABLEDOWNLOADABLETOKENIZERS: 'false',
  SILLYTAVERN_ENABLESERVERPLUGINSAUTOUPDATE: 'false',
  SILLYTAVERN_WHITELISTDOCKERHOSTS: 'false',
  SILLYTAVERN_THUMBNAILS_ENABLED: 'false',
  SILLYTAVERN_BACKUPS_CHAT_ENABLED: 'false',
  SILLYTAVERN_PERFORMANCE_USEDISKCACHE: 'false',
  SILLYTAVERN_LOGGING_MINLOGLEVEL: '1',
};
const REDIRECT = new URL('providerRedirect.mjs', import.meta.url).href;
const BACKGROUND = 'backgrounds/__transparent.png';
const LOG_LIMIT = 4_000;
const START_TIMEOUT_MS = 300_000;

/**
 * Lists the sample pictures and characters as already copied. They slow every page load, and older hosts installed
 * from npm crash at start-up while making thumbnails of them.
 */
function skipSampleContent(appDir: string, userDir: string): void {
  const index = readFileSync(join(appDir, 'default/content/index.json'), 'utf8');
  const samples = (JSON.parse(index) as { type: string; filename: string }[]).filter(({ type }) =>
    ['background', 'character', 'sprites', 'world'].includes(type),
  );
  writeFileSync(join(userDir, 'content.log'), samples.map(({ filename }) => filename).join('\n'));
}

/** Starts a real SillyTavern on a free loopback port, with a temporary data root and no extension. */
export async function startSillyTavern(modelUrl: string, version = DEFAULT_VERSION): Promise<SillyTavernServer> {
  const appDir = installSillyTavern(version);
  const port = await freePort();
  const dataRoot = mkdtempSync(join(tmpdir(), 'winnow-'));
  const userDir = join(dataRoot, 'default-user');
  // Without settings at its first start, SillyTavern shows onboarding and connects to a public service.
  writeSettings({ appDir, userDir }, modelUrl, {});
  writeKeys(userDir);
  skipSampleContent(appDir, userDir);
  // Compiling the front end is most of a cold start.
  const webpackCache = join(cacheFolder(version), 'webpack');
  mkdirSync(webpackCache, { recursive: true });
  symlinkSync(webpackCache, join(dataRoot, '_webpack'), 'junction');

  const flags = [`--port=${port}`, `--dataRoot=${dataRoot}`, `--configPath=${join(dataRoot, 'config.yaml')}`];
  const child = spawn(
    process.execPath,
    ['--import', REDIRECT, 'server.js', ...flags, '--listen=false', '--browserLaunchEnabled=false'],
    {
      cwd: appDir,
      env: { ...process.env, NODE_OPTIONS: '', ...ENVIRONMENT, WINNOW_MODEL_URL: modelUrl },
      stdio: ['ignore', 'pipe', 'pipe'],
    },
  );
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-LOG_LIMIT)));
  }
  const exited = once(child, 'exit');
  const discard = (): void => {
    child.kill('SIGKILL');
    rmSync(dataRoot, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', discard);
  const stop = async (): Promise<void> => {
    child.kill('SIGKILL');
    await exited;
    process.off('exit', discard);
    discard();
  };

  const url = `http://127.0.0.1:${port}`;
  const answers = async (): Promise<boolean> => {
    if (child.exitCode !== null || child.signalCode) throw new Error('The server ended.');
    return (await fetch(`${url}/csrf-token`).catch(() => undefined))?.ok ?? false;
  };
  try {
    await until('an answer', answers, START_TIMEOUT_MS);
  } catch (cause) {
    await stop();
    throw new Error(`SillyTavern ${version} did not start:\n${log}`, { cause });
  }
  // The default theme asks for this one. It can only go in after start-up.
  cpSync(join(appDir, 'default/content', BACKGROUND), join(userDir, BACKGROUND));
  return { version, url, appDir, userDir, log: () => log, exited, stop };
}

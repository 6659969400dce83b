import { test as base } from '@playwright/test';
import { DEFAULT_VERSION } from './install';
import { ScriptedModel } from './model';
import { startSillyTavern, type SillyTavernServer } from './server';
import { Tavern } from './tavern';

export interface HostOptions {
  hostVersion: string;
}

interface WorkerFixtures extends HostOptions {
  backend: { server: SillyTavernServer; model: ScriptedModel };
}

/** Includes installing SillyTavern on first use. */
const BACKEND_TIMEOUT_MS = 900_000;

/** These take about a third of every page load. Regex, Summarize, Connection Profiles and attachments stay on. */
export const UNRELATED_EXTENSIONS = [
  'assets',
  'caption',
  'expressions',
  'gallery',
  'quick-reply',
  'stable-diffusion',
  'token-counter',
  'translate',
  'tts',
  'vectors',
];

/** One server and one model a worker. Each test gets a new browser profile and an unscripted model. */
export const test = base.extend<{ tavern: Tavern }, WorkerFixtures>({
  hostVersion: [DEFAULT_VERSION, { scope: 'worker', option: true }],
  backend: [
    async ({ hostVersion }, use) => {
      const model = await ScriptedModel.start();
      const server = await startSillyTavern(model.url, hostVersion);
      await use({ server, model });
      await server.stop();
      await model.stop();
    },
    { scope: 'worker', timeout: BACKEND_TIMEOUT_MS },
  ],
  tavern: async ({ page, backend: { server, model } }, use, testInfo) => {
    model.reset();
    const tavern = await Tavern.attach(page, server, model);
    tavern.disabledExtensions = UNRELATED_EXTENSIONS;
    await use(tavern);
    if (testInfo.status === testInfo.expectedStatus) return;
    const errors = tavern.pageErrors.map((error) => error.stack ?? error.message);
    await testInfo.attach('toasts', { body: (await tavern.toasts().catch(() => [])).join('\n') });
    await testInfo.attach('page errors', { body: errors.join('\n') });
  },
});

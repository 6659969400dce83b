import { defineConfig } from '@playwright/test';
import { existsSync, readFileSync } from 'node:fs';
import { launchOptions } from './tests/support/browser';
import type { HostOptions } from './tests/support/fixture';
import { DEFAULT_VERSION } from './tests/support/install';

function oldestSupportedVersion(): string | undefined {
  const manifest = new URL('manifest.json', import.meta.url);
  if (!existsSync(manifest)) return undefined;
  return (JSON.parse(readFileSync(manifest, 'utf8')) as { minimum_client_version?: string }).minimum_client_version;
}

const oldest = oldestSupportedVersion();

export default defineConfig<object, HostOptions>({
  testDir: 'tests/e2e',
  // A browser and a server already fill two cores, and some tests measure stalls.
  workers: 1,
  timeout: 90_000,
  expect: { timeout: 10_000 },
  forbidOnly: Boolean(process.env.CI),
  // A shared machine can stall a page by itself. A test that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  use: {
    launchOptions: launchOptions(),
    viewport: { width: 1280, height: 900 },
    actionTimeout: 15_000,
    screenshot: 'only-on-failure',
  },
  projects: [
    { name: 'newest', use: { hostVersion: DEFAULT_VERSION } },
    ...(oldest ? [{ name: 'oldest', grep: /@main/, use: { hostVersion: oldest } }] : []),
  ],
});

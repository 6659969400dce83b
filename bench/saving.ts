import { setImmediate } from 'node:timers/promises';
import { compactNow } from '../src/app/memory/compact';
import { story } from '../tests/support/story';
import { FakeTavern } from '../tests/unit/support/fakeHost';
import { figure, printTable } from './markdown';

const LENGTHS = [1000, 10_000];

async function catchUp(length: number): Promise<string[]> {
  const tavern = new FakeTavern(story(length));
  tavern.context = 32_000;
  await setImmediate();
  const size = JSON.stringify(tavern.read()).length;
  await compactNow(tavern.app.recapper);
  const uploaded = tavern.server.uploads.reduce((sum, upload) => sum + upload, 0);
  return [
    figure(length),
    figure(tavern.requests.length),
    figure(tavern.server.uploads.length),
    figure(uploaded / size, 2),
    figure(tavern.browser.written / size, 2),
  ];
}

/** What a whole catch-up sends to the server and writes to the browser's storage, on the unit tests' host. */
export async function benchSaving(): Promise<void> {
  const rows: string[][] = [];
  for (const length of LENGTHS) rows.push(await catchUp(length));
  printTable(['Messages', 'Model calls', 'Saves', 'Uploaded ÷ file', 'Backup ÷ file'], rows);
}

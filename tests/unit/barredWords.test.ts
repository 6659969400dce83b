import { expect, test } from 'vitest';
import { playRuns } from './support/wordSteps';

test('no word of a barred message reaches the model by any route, and the report is the request', async () => {
  const routes = ['history', 'memory', 'corrections', 'recall', 'export', 'next chat', 'withheld'];
  expect(await playRuns(false, 19, 14, routes)).toEqual([]);
}, 400_000);

test('no word of a message reaches a member who did not see it, and the rest is accounted for', async () => {
  const routes = ['history', 'memory', 'facts', 'recall'].map((route) => `unseen ${route}`);
  expect(await playRuns(true, 23, 8, routes)).toEqual([]);
}, 400_000);

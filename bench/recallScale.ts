// What recall costs the page on a very long chat: each figure is the same chat with recall on, less recall off.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { mark } from '../tests/support/prose';
import { deepMerge, type Json } from '../tests/support/settings';
import type { Tavern } from '../tests/support/tavern';
import { until } from '../tests/support/until';
import { heapBytes } from './heap';
import type { Lab } from './lab';
import { figure, printTable } from './markdown';
import { installMeter, type HoldReading, type SendReading } from './meter';
import { openChat, tenPatterns, untilQuiet } from './scaleTrials';
import { median } from './statistics';
import type { Tokenizer } from './tokenizer';
import { history, textAt } from './workload';

const LENGTH = 10_000;
const SENDS = 5;
const SETTLE_MS = 1500;

/** Its common words are in a third of all passages, which is far more work than a question about a real story. */
const question = (turn: number): string =>
  `Who hid the cracked lantern behind the stables near ${mark(11 + 2 * turn)}?`;

declare global {
  interface Window {
    indexed: number;
  }
}

/** Runs in the page. */
function countIndexed(): void {
  window.indexed = 0;
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply(post, worker, args) {
      // Comlink's message for a call of `add(sources)`.
      if (args[0]?.path?.[0] === 'add') window.indexed += args[0].argumentList[0].value.length;
      return Reflect.apply(post, worker, args);
    },
  });
}

/** Switches recall on in a quiet page, and watches until the whole chat is indexed. */
async function watchIndexing(tavern: Tavern, length: number): Promise<HoldReading> {
  await untilQuiet(tavern);
  return tavern.page.evaluate(
    (length) =>
      window.meter.watchHolds(async () => {
        document.querySelector<HTMLElement>('#winnow_recall_enabled')?.click();
        while (window.indexed < length) await new Promise((resolve) => setTimeout(resolve, 20));
      }),
    length,
  );
}

interface Turns {
  ordinary: SendReading[];
  asking: SendReading[];
}

async function play(tavern: Tavern, start: number, encode: Tokenizer): Promise<Turns> {
  const turns: Turns = { ordinary: [], asking: [] };
  tavern.model.on('chat', (_, turn) => textAt(start + 2 * turn + 1, encode));
  for (let turn = 0; turn < 2 * SENDS; turn++) {
    const asks = turn % 2 === 1;
    await sleep(SETTLE_MS);
    await tavern.send(asks ? question(turn) : textAt(start + 2 * turn, encode));
    turns[asks ? 'asking' : 'ordinary'].push(await tavern.page.evaluate(() => window.meter.lastSend()));
  }
  await sleep(SETTLE_MS);
  return turns;
}

export async function benchRecallScale({ software, encode, trial }: Lab, length = LENGTH): Promise<void> {
  const winnow: Json = deepMerge(await trial('ten patterns', tenPatterns), { recall: { enabled: false } });
  const rows = await trial('recall off, then on', async (tavern) => {
    const { page } = tavern;
    await openChat(tavern, history(length, encode), winnow);
    await page.evaluate(installMeter);
    await page.evaluate(countIndexed);
    const off = await play(tavern, length, encode);
    const fileBytes = statSync((await tavern.chatFile()).path).size;
    const indexing = await watchIndexing(tavern, length + 4 * SENDS);
    const indexedBefore = await page.evaluate(() => window.indexed);
    const on = await play(tavern, length + 4 * SENDS, encode);
    const perMessage = ((await page.evaluate(() => window.indexed)) - indexedBefore) / (4 * SENDS);
    if (!tavern.model.of('chat').at(-1)?.text.includes('[Recalled')) throw new Error('The question recalled nothing.');

    const heapWithIndex = await heapBytes(page);
    await page.locator('#winnow_recall_enabled').dispatchEvent('click');
    await until('the index to go', () => page.workers().every((worker) => !worker.url().includes('recall')));
    const indexBytes = heapWithIndex - (await heapBytes(page));

    const ms = (value: number): string => `${figure(value)} ms`;
    const sendRow = (label: string, kind: keyof Turns): string[] => {
      const typical = (turns: Turns, key: keyof SendReading): number => median(turns[kind].map((send) => send[key]));
      const [added, host] = [typical(on, 'winnowMs') - typical(off, 'winnowMs'), typical(on, 'hostMs')];
      return [
        `${label}: recall's time, SillyTavern's own`,
        ms(added),
        ms(host),
        `${figure((100 * added) / host, 1)}%`,
        '5%',
      ];
    };
    const megabytes = (bytes: number): string => `${figure(bytes / 1e6, 1)} MB`;
    return [
      sendRow('An ordinary turn', 'ordinary'),
      sendRow('A question', 'asking'),
      ['Indexing the chat', ms(indexing.totalMs), '', '', ''],
      ['Longest hold of the main thread meanwhile', ms(indexing.longestHoldMs), '', '', '50 ms'],
      ['Messages indexed for each new one', figure(perMessage, 1), '', '', '1'],
      [
        "The index's heap, the chat's file",
        megabytes(indexBytes),
        megabytes(fileBytes),
        figure(indexBytes / fileBytes, 2),
        '2',
      ],
    ];
  });
  console.log(`
## Recall at scale

${software}, ${figure(length)} messages of the cost benchmark's kind, 10 patterns, no recaps.
Recall's time is Winnow's with recall on, less that with it off, each the median of ${SENDS} sends. The heap includes the Worker.`);
  printTable(['Measure', 'Figure', 'Against', 'Ratio', 'Target, at most'], rows);
}

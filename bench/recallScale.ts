// What recall costs the page on a very long chat: each figure is the same chat with recall on, less recall off.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../src/core/tokens';
import { CHARACTER } from '../tests/support/characters';
import { readChat, writeChat } from '../tests/support/chatFiles';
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

/** One long chat, and a saga: a chat with ten earlier ones. */
const STORIES = [
  { length: 10_000, earlier: 0 },
  { length: 2000, earlier: 10 },
];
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

/** Writes the earlier chats, each with texts of its own. Returns their bytes. */
function writeEarlier({ server }: Tavern, names: string[], length: number, encode: Tokenizer): number {
  const messages = history(length, encode);
  for (const name of names) {
    const own = messages.map((message) => ({ ...message, mes: `In ${name}. ${message.mes}` }));
    writeChat(server, { name, owner: CHARACTER.name, messages: own, metadata: {} });
  }
  return sum(names.map((name) => statSync(readChat(server, CHARACTER.name, name).path).size));
}

export async function benchRecallScale(lab: Lab, stories = STORIES): Promise<void> {
  const winnow: Json = deepMerge(await lab.trial('ten patterns', tenPatterns), { recall: { enabled: false } });
  for (const story of stories) await benchStory(lab, winnow, story);
}

async function benchStory(
  { software, encode, trial }: Lab,
  winnow: Json,
  { length, earlier }: (typeof STORIES)[number],
): Promise<void> {
  const rows = await trial('recall off, then on', async (tavern) => {
    const { page } = tavern;
    const names = Array.from({ length: earlier }, (_, i) => `part${i + 1}`);
    const links = names.map((name) => ({ name, print: '' }));
    await openChat(tavern, history(length, encode), winnow, { auto_recap: { links } });
    const earlierBytes = writeEarlier(tavern, names, length, encode);
    await page.evaluate(installMeter);
    await page.evaluate(countIndexed);
    const off = await play(tavern, length, encode);
    const fileBytes = earlierBytes + statSync((await tavern.chatFile()).path).size;
    const indexing = await watchIndexing(tavern, (earlier + 1) * length + 4 * SENDS);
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
      ['Reading and indexing', ms(indexing.totalMs), '', '', ''],
      ['Longest hold of the main thread meanwhile', ms(indexing.longestHoldMs), '', '', '50 ms'],
      ['Messages indexed for each new one', figure(perMessage, 1), '', '', '1'],
      [
        "The index's heap, the chats' files",
        megabytes(indexBytes),
        megabytes(fileBytes),
        figure(indexBytes / fileBytes, 2),
        '2',
      ],
    ];
  });
  console.log(`
## Recall at scale

${software}, ${figure(length)} messages of the cost benchmark's kind and ${earlier} earlier chats as long, 10 patterns, no recaps.
Recall's time is Winnow's with recall on, less that with it off, each the median of ${SENDS} sends. The heap includes the Worker.`);
  printTable(['Measure', 'Figure', 'Against', 'Ratio', 'Target, at most'], rows);
}

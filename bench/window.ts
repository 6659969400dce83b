import type { Tavern } from '../tests/support/tavern';
import type { Lab } from './lab';
import { figure, printTable } from './markdown';
import { installMeter, type HoldReading } from './meter';
import { withOwnWork } from './ownWork';
import { fullMemory, openChat, untilQuiet } from './scaleTrials';
import { median } from './statistics';
import { history } from './workload';

const LONG = 10_000;
const RUNS = 5;
export const WINNOW = {
  content_stripping: { global_patterns: [{ name: 'Season', pattern: String.raw`\[Season: [^\]\n]*\]` }] },
};
const TABS = { Story: '#winnow_view_memory', Status: '#winnow_status', 'Next request': '#winnow_inspect' };
const SEARCHES = { 'two words that most messages hold': 'near day', 'a word that none holds': 'zeppelin' };

interface Reading extends HoldReading {
  rows: number;
}

/** Runs in the page: from the press of a tab's button until the tab has been drawn and laid out. */
async function openTab(button: string): Promise<Reading> {
  const reading = await window.meter.watchHolds(async () => {
    document.querySelector<HTMLElement>(button)?.click();
    while (!document.querySelector('#winnow_tab_panel[aria-busy="false"]')?.clientHeight)
      await new Promise((end) => setTimeout(end));
  });
  if (document.querySelector('#winnow_tab_panel > [role="status"] > *')) throw new Error('The tab shows an error.');
  return { ...reading, rows: document.querySelectorAll('.winnow-window li').length };
}

/** Runs in the page: from the keystroke until the results have been drawn and laid out. */
async function searchFor(text: string): Promise<Reading> {
  const box = document.querySelector<HTMLInputElement>('.winnow-story input');
  const count = document.querySelector('.winnow-story [role="status"]');
  if (!box || !count) throw new Error('The Story tab is not open.');
  const type = (typed: string): boolean => Object.assign(box, { value: typed }).dispatchEvent(new Event('input'));
  type('');
  while (count.textContent) await new Promise((end) => setTimeout(end));
  const reading = await window.meter.watchHolds(async () => {
    type(text);
    while (!count.clientHeight) await new Promise((end) => setTimeout(end));
  });
  return { ...reading, rows: document.querySelectorAll('.winnow-results li').length };
}

/** Runs in the page: how many of its elements are made for a change that alters nothing. Drawing a tab makes dozens. */
async function elementsForAChange(): Promise<number> {
  const { createElement } = document;
  let made = 0;
  document.createElement = new Proxy(createElement, {
    apply(create, self, args) {
      if (/\/winnow\/dist\//.test(new Error().stack ?? '')) made++;
      return Reflect.apply(create, self, args);
    },
  });
  const { eventSource } = window.probe.context() as unknown as { eventSource: { emit(name: string): Promise<void> } };
  await eventSource.emit('settings_updated');
  await new Promise((end) => setTimeout(end, 2000));
  document.createElement = createElement;
  return made;
}

type Profiled = Reading & { ownMs: number };

const rowOf = (name: string, readings: Profiled[], target: number): string[] => [
  name,
  `${figure(readings[0]?.ownMs ?? NaN)} ms`,
  `${figure(median(readings.map(({ ownMs }) => ownMs)))} ms`,
  `${target} ms`,
  `${figure(median(readings.map(({ totalMs }) => totalMs)))} ms`,
  figure(readings[0]?.rows ?? NaN),
];

/** Measures the window on the chat that is open, and prints the result. */
export async function measureWindow(tavern: Tavern): Promise<void> {
  const { page } = tavern;
  await page.evaluate(installMeter);
  await untilQuiet(tavern);
  const close = async (): Promise<void> => {
    await page.locator('.popup:has(.winnow-window) .popup-button-ok').click();
    await page.locator('.winnow-window').waitFor({ state: 'detached' });
  };
  const neverOpened = await page.evaluate(elementsForAChange);

  const rows: string[][] = [];
  for (const [name, button] of Object.entries(TABS)) {
    const readings: Profiled[] = [];
    for (let run = 0; run < RUNS; run++) {
      readings.push(await withOwnWork(page, () => page.evaluate(openTab, button)));
      await close();
    }
    rows.push(rowOf(`Opening ${name}`, readings, 300));
  }
  await page.evaluate(openTab, TABS.Story);
  for (const [name, text] of Object.entries(SEARCHES)) {
    const readings: Profiled[] = [];
    for (let run = 0; run < RUNS; run++) readings.push(await withOwnWork(page, () => page.evaluate(searchFor, text)));
    rows.push(rowOf(`Searching for ${name}`, readings, 100));
  }
  const open = await page.evaluate(elementsForAChange);
  await close();
  const closed = await page.evaluate(elementsForAChange);

  printTable(
    ['Measure', 'Own work, first time', `Median of ${RUNS}`, 'Target, under', 'By the clock, median', 'Rows drawn'],
    rows,
  );
  console.log(
    `Elements that Winnow makes after a change: ${open} with the window open, ${closed} once it has closed, and ${neverOpened} before it was ever opened.`,
  );
}

/** The window on a very long chat with a full memory. */
export async function benchWindow({ software, encode, trial }: Lab): Promise<void> {
  const messages = history(LONG, encode);
  const metadata = await trial('recapping the chat', (tavern) => fullMemory(tavern, messages, WINNOW));
  console.log(`
## The window

${software}, ${figure(LONG)} messages of the cost benchmark's kind and a full memory.
Own work is what the profiler finds in Winnow's code, or called by it, on the page's thread, less SillyTavern's dialog.
The clock runs until the result is laid out, so it includes that dialog, waits, painting and the profiler's own cost.`);
  await trial('the window', async (tavern) => {
    await openChat(tavern, messages, WINNOW, metadata);
    await measureWindow(tavern);
  });
}

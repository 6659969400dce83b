import type { Message } from '../tests/support/story';
import type { Tavern } from '../tests/support/tavern';
import type { Lab } from './lab';
import { figure, printTable } from './markdown';
import { installMeter, type HoldReading } from './meter';
import { openChat, untilQuiet } from './scaleTrials';
import { median } from './statistics';
import { history } from './workload';

const SIZES = [1_000, 10_000];
const RUNS = 3;

/** Gives every message a summary as qvink's tool stores it, with SillyTavern's own hash of the text. */
async function summariseEach(): Promise<void> {
  const utils = await window.probe.module<{ getStringHash(text: string): number }>('/scripts/utils.js');
  for (const [i, message] of (window.probe.context().chat as Message[]).entries()) {
    const memory = `In turn ${i} the steward and her guest talked over the harvest, and agreed to ask the ferryman.`;
    message.extra.qvink_memory = { memory, hash: utils.getStringHash(message.mes), include: 'short' };
  }
}

async function adoptAll(tavern: Tavern, messages: Message[]): Promise<HoldReading> {
  await openChat(tavern, messages, {});
  await tavern.page.evaluate(summariseEach);
  await tavern.page.evaluate(() => window.probe.context().saveChat());
  await tavern.page.evaluate(installMeter);
  await untilQuiet(tavern);
  const reading = await tavern.page.evaluate(() =>
    window.meter.watchHolds(() =>
      window.probe.context().executeSlashCommandsWithOptions('/recap-adopt quiet=true', {}),
    ),
  );
  const { cutoff } = await tavern.command<{ cutoff: number }>('/recap-status quiet=true');
  if (cutoff !== messages.length) throw new Error(`The adoption stopped at message ${cutoff}.`);
  return reading;
}

/** `/recap-adopt` on a summary for every message: does its time grow in step, and does the page stay alive? */
export async function benchAdopting({ software, encode, trial }: Lab): Promise<void> {
  const rows: string[][] = [];
  let shortest: number | undefined;
  for (const size of SIZES) {
    const messages = history(size, encode);
    const readings: HoldReading[] = [];
    for (let run = 0; run < RUNS; run++)
      readings.push(await trial(`adopting ${size} summaries`, (tavern) => adoptAll(tavern, messages)));
    const typical = (key: keyof HoldReading): number => median(readings.map((reading) => reading[key]));
    shortest ??= typical('totalMs');
    const times = (['totalMs', 'longestHoldMs', 'uploadHoldMs'] as const).map((key) => `${figure(typical(key))} ms`);
    rows.push([figure(size), ...times, figure(typical('totalMs') / shortest, 1)]);
  }
  console.log(`
## Adopting

${software}, one qvink summary on every message, medians of ${RUNS}. The time includes the save, and the holds include the plan that follows.
Targets: a hold of at most 50 ms apart from the upload, and ten times the summaries in at most 12 times the time.`);
  printTable(['Summaries', 'Time', 'Longest hold', 'During the upload', 'Time over the first'], rows);
}

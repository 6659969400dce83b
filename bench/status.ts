import type { Message } from '../tests/support/story';
import type { Tavern } from '../tests/support/tavern';
import type { Lab } from './lab';
import { figure, printTable } from './markdown';
import { installMeter, type HoldReading } from './meter';
import { openChat, untilQuiet } from './scaleTrials';
import { history } from './workload';

const LONG = 10_000;
const WINNOW = {
  content_stripping: { global_patterns: [{ name: 'Season', pattern: String.raw`\[Season: [^\]\n]*\]` }] },
};

/** The first history of a chat, which reads every block, the second, which reads none, and then the tab. */
async function measure(tavern: Tavern, messages: Message[]): Promise<HoldReading[]> {
  const { page } = tavern;
  await openChat(tavern, messages, WINNOW);
  await tavern.openDrawer();
  await page.evaluate(installMeter);
  await untilQuiet(tavern);
  const command = (): Promise<HoldReading> =>
    window.meter.watchHolds(() =>
      window.probe.context().executeSlashCommandsWithOptions('/status-history quiet=true', {}),
    );
  const dialog = (): Promise<HoldReading> =>
    window.meter.watchHolds(async () => {
      document.querySelector<HTMLElement>('#winnow_status')?.click();
      while (!document.querySelector('.winnow-status-chart')) await new Promise((end) => setTimeout(end, 10));
    });
  return [await page.evaluate(command), await page.evaluate(command), await page.evaluate(dialog)];
}

/** Status history on a very long chat, against one a tenth as long. */
export async function benchStatus({ software, encode, trial }: Lab): Promise<void> {
  const messages = history(LONG, encode);
  const short = await trial('a short history', (tavern) => measure(tavern, messages.slice(0, LONG / 10)));
  const long = await trial('a long history', (tavern) => measure(tavern, messages));
  const rows = ['`/status-history`, the first time', 'The second time', 'The Status tab'].map((name, i) => {
    const [small = NaN, large = NaN] = [short[i]?.totalMs, long[i]?.totalMs];
    return [
      name,
      `${figure(small)} ms`,
      `${figure(large)} ms`,
      figure(large / small, 1),
      `${figure(long[i]?.longestHoldMs ?? NaN)} ms`,
    ];
  });
  console.log(
    `\n## Status history\n\n${software}, nine fields in every reply. The targets are a ratio of 12 and a hold of 50 ms, at most.`,
  );
  printTable(['Measure', `${figure(LONG / 10)} messages`, figure(LONG), 'Ratio', 'Longest hold'], rows);
}
